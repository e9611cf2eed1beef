"""The timetable's rows, and the departures that they stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain

import msgspec
from msgspec import Raw, Struct

from common.versioning import VersionedFormat
from flights.clocks import get_zone, timestamp_to_local_time
from flights.offers import Leg, Segment
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import Cabin

ROUTE_CACHE_SIZE = 512
IATA_CODE_LENGTH = 3


class Flight(Struct, frozen=True, array_like=True, gc=False):
    """One row: a flight on some weekdays of a period, in one cabin. Times are local, and prices are for one seat."""

    airline: str
    number: int
    origin: str
    destination: str
    departs: time
    arrives: time
    days_later: int  # By the local calendars at both ends.
    weekdays: int  # A bit for each, Monday's the lowest.
    first: date
    last: date
    price: Decimal
    currency: str
    seats: int  # On each departure.
    cabin: Cabin = Cabin.ECONOMY
    child_price: Decimal | None = None
    infant_price: Decimal | None = None
    checked_bags: int | None = None
    aircraft: str | None = None
    baggage: str | None = None  # The allowance as the sheet gives it, such as «20+7 кг».

    def flies_on(self, day: date) -> bool:
        return self.first <= day <= self.last and bool(self.weekdays >> day.weekday() & 1)


class Departure(Struct, frozen=True, gc=False):
    flight: Flight
    day: date

    @property
    def name(self) -> str:
        """The key of its seat allocations. They survive an import that changes any other field."""
        flight = self.flight
        return _format_name(flight, self.day, flight.cabin)

    def build_leg(self) -> Leg:
        flight = self.flight
        departs = localize_time(flight.origin, self.day, flight.departs)
        arrives = localize_time(flight.destination, self.day + timedelta(flight.days_later), flight.arrives)
        segment = Segment(
            flight.airline, flight.number, flight.origin, flight.destination, departs, arrives, flight.aircraft
        )
        return Leg((segment,), flight.baggage)


def build_departure_name(leg: Leg, cabin: Cabin) -> str:
    return _format_name(leg.segments[0], leg.departs.date(), cabin)


def _format_name(flight: Flight | Segment, day: date, cabin: Cabin) -> str:
    return f"{flight.airline}{flight.number}:{flight.origin}-{flight.destination}:{day}:{cabin}"


def localize_time(airport: str, day: date, time_of_day: time) -> datetime:
    zone = load_gazetteer().airports[airport].timezone
    return timestamp_to_local_time(int(datetime.combine(day, time_of_day, get_zone(zone)).timestamp()), zone)


class _StoredTimetable(Struct, frozen=True):
    version: int
    routes: dict[str, Raw]


TIMETABLE_FORMAT = VersionedFormat("the timetable", _StoredTimetable)


class _Route(Struct, frozen=True):
    dated: dict[date, list[Flight]]
    recurring: list[Flight]


def encode_schedule(flights: Iterable[Flight]) -> bytes:
    routes = defaultdict(list)
    for flight in flights:
        routes[flight.origin + flight.destination].append(flight)
    return msgspec.json.encode({"version": TIMETABLE_FORMAT.version, "routes": routes})


class Schedule:
    """An encoded timetable. Routes are decoded lazily, so its size adds no start-up time."""

    def __init__(self, encoded_schedule: bytes) -> None:
        self._encoded_routes = TIMETABLE_FORMAT.decode(encoded_schedule).routes
        self._get_route = lru_cache(ROUTE_CACHE_SIZE)(self._decode_route)

    def list_departures(self, origin: str, destination: str, day: date, cabin: Cabin) -> list[Departure]:
        if origin + destination not in self._encoded_routes:
            return []
        route = self._get_route(origin + destination)
        flights = (*route.dated.get(day, ()), *route.recurring)
        return [Departure(flight, day) for flight in flights if flight.cabin is cabin and flight.flies_on(day)]

    @property
    def airport_pairs(self) -> list[tuple[str, str]]:
        """The origin and destination of each route, in the order of the imported rows."""
        return [(name[:IATA_CODE_LENGTH], name[IATA_CODE_LENGTH:]) for name in self._encoded_routes]

    def iterate_flights(self) -> Iterator[Flight]:
        for route in map(self._get_route, self._encoded_routes):
            yield from chain(route.recurring, *route.dated.values())

    def iterate_departures(self, origin: str, destination: str, first: date, last: date) -> Iterator[Departure]:
        """Yield the route's departures from `first` to `last` in every cabin, row by row."""
        if origin + destination not in self._encoded_routes:
            return
        route = self._get_route(origin + destination)
        for flight in chain(route.recurring, *route.dated.values()):
            for ordinal in range(max(first, flight.first).toordinal(), min(last, flight.last).toordinal() + 1):
                if flight.flies_on(day := date.fromordinal(ordinal)):
                    yield Departure(flight, day)

    def find_departure(self, leg: Leg, cabin: Cabin) -> Departure | None:
        """The same flight on the same day, whatever its times and price are now."""
        name = build_departure_name(leg, cabin)
        departures = self.list_departures(leg.origin, leg.destination, leg.departs.date(), cabin)
        return next((departure for departure in departures if departure.name == name), None)

    def _decode_route(self, name: str) -> _Route:
        route = _Route({}, [])
        for flight in msgspec.json.decode(self._encoded_routes[name], type=list[Flight]):
            (route.dated.setdefault(flight.first, []) if flight.first == flight.last else route.recurring).append(
                flight
            )
        return route
