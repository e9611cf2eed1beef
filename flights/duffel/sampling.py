"""Sampling a query. One Duffel search covers one pair of places on one day, so only a few can be run."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import product, zip_longest

from msgspec import Struct

from flights.coverage import Coverage
from flights.offers import Purpose, Query
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import Cabin

MAX_SEARCH_COUNTS = {Purpose.ASKED: 8, Purpose.WATCH: 8, Purpose.EXTRA: 2}
MAX_CONNECTION_COUNT = 2
SALE_HORIZON = timedelta(days=365)


class Endpoint(Struct, frozen=True):
    code: str  # A city or an airport.
    airports: tuple[str, ...]


class SearchRequest(Struct, frozen=True):
    origin: Endpoint
    destination: Endpoint
    day: date
    return_day: date | None
    adults: int
    child_ages: tuple[int, ...]
    cabin: Cabin

    @property
    def body(self) -> dict[str, object]:
        slices = [(self.origin, self.destination, self.day), (self.destination, self.origin, self.return_day)]
        return {
            "slices": [{"origin": a.code, "destination": b.code, "departure_date": day} for a, b, day in slices if day],
            "passengers": [{"type": "adult"}] * self.adults + [{"age": age} for age in self.child_ages],
            "cabin_class": self.cabin,
            "max_connections": MAX_CONNECTION_COUNT,
        }


def sample_requests(query: Query, today: date) -> list[SearchRequest]:
    days, max_count = _list_departure_days(query, today), MAX_SEARCH_COUNTS[query.purpose]
    origins, destinations = _build_endpoints(query.origins), _build_endpoints(query.destinations)
    # A date range gets at least two days.
    while len(origins) * len(destinations) > (max_count // 2 if len(days) > 1 else max_count):
        max(origins, destinations, key=len).pop()
    routes = list(product(origins, destinations))
    return [
        SearchRequest(
            *route, day, _get_return_day(query, day), query.adults, tuple(sorted(query.child_ages)), query.cabin
        )
        for route in routes
        for day in _sample_evenly(days, max_count // len(routes))
    ]


def compute_coverage(query: Query, today: date, answered: Collection[SearchRequest]) -> Coverage:
    return Coverage(
        _get_proper_subset(_list_departure_days(query, today), {request.day for request in answered}),
        _get_proper_subset(query.origins, {code for request in answered for code in request.origin.airports}),
        _get_proper_subset(query.destinations, {code for request in answered for code in request.destination.airports}),
    )


def _get_proper_subset[T](requested: Sequence[T], checked: set[T]) -> tuple[T, ...]:
    return () if checked.issuperset(requested) else tuple(item for item in requested if item in checked)


def _list_departure_days(query: Query, today: date) -> list[date]:
    first, last = max(query.first_day, today), min(query.last_day, query.return_day or date.max, today + SALE_HORIZON)
    days = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    return [day for day in days if (_get_return_day(query, day) or day) <= today + SALE_HORIZON]


def _get_return_day(query: Query, day: date) -> date | None:
    return query.return_day or (None if query.stay is None else day + timedelta(days=query.stay))


def _sample_evenly(days: list[date], count: int) -> list[date]:
    """Return the middle day of each of `count` equal parts."""
    return days if len(days) <= count else [days[len(days) * (2 * part + 1) // (2 * count)] for part in range(count)]


def _build_endpoints(airports: Sequence[str]) -> list[Endpoint]:
    """Order each city's main airport before any city's second airport."""
    gazetteer = load_gazetteer()
    by_city = defaultdict(list)
    for code in dict.fromkeys(airports):
        by_city[gazetteer.airports[code].city if code in gazetteer.airports else code].append(code)
    # A code that is both, like WAW, may mean only the airport to Duffel.
    groups = [
        [Endpoint(city, tuple(codes))]
        if len(codes) > 1 and city not in codes
        else [Endpoint(code, (code,)) for code in codes]
        for city, codes in by_city.items()
    ]
    return [end for rank in zip_longest(*groups) for end in rank if end]
