"""Weekly itineraries between two cities, direct or with connections."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice, pairwise, product

from msgspec import Struct

from flights.clocks import DAY, HOUR, MINUTE
from flights.demo.airports import Airport
from flights.demo.network import EVERY_DAY, Network
from flights.demo.schedule import Flight, build_flights
from nlu_engine.gazetteer import distance_km
from nlu_engine.values import Cabin

MIN_LAYOVER = 55 * MINUTE
MIN_UNPARTNERED_LAYOVER = 2 * HOUR  # Bags have to be collected and checked in again.
MAX_LAYOVER = 20 * HOUR
MAX_DETOUR_FACTOR, DETOUR_MARGIN_KM = (
    1.4,
    750,
)  # A journey may be this many times the direct distance, plus this much.

# An itinerary's cost is its duration plus these penalties.
STOP_PENALTY = 2 * HOUR
UNPARTNERED_PENALTY = 5 * HOUR
COST_TOLERANCE = 5 * HOUR  # Above the lowest cost. Costlier itineraries only fill uncovered weekdays.

TARGET_PATH_COUNT, MAX_PATH_COUNT = 7, 20
MIN_ITINERARY_COUNT = 3  # With fewer, two-stop paths are tried as well.
MAX_CONNECTING_ITINERARY_COUNT = 14
MAX_ITINERARIES_PER_PATH = 3

Airports = tuple[Airport, ...]


class Itinerary(Struct, frozen=True, eq=False):
    """Flights that connect. Times count from 00:00 UTC of the local date of the first departure."""

    flights: tuple[Flight, ...]
    departures: tuple[int, ...]
    arrives: int
    weekdays: int
    penalty: int = 0
    is_one_ticket: bool = True

    @property
    def cost(self) -> int:
        return self.arrives - self.departures[0] + self.penalty

    def sells_cabin(self, cabin: Cabin) -> bool:
        """The longest flight sets the cabin. The others need only have something above economy."""
        if cabin is Cabin.ECONOMY:
            return True
        longest_flight = max(self.flights, key=lambda flight: flight.km)
        return longest_flight.carrier.sells_cabin(cabin, longest_flight.km) and all(
            flight.carrier.sells_cabin(Cabin.BUSINESS, flight.km) for flight in self.flights
        )


class Planner:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._flights = lru_cache(maxsize=4096)(partial(build_flights, network))

    def plan_itineraries(
        self, origins: Airports, destinations: Airports, via: Airports, cabin: Cabin
    ) -> list[Itinerary]:
        """Return every direct flight and the lowest-cost connections."""
        direct = (
            []
            if via
            else [
                itinerary
                for path in product(origins, destinations)
                for itinerary in self._build_itineraries(path, cabin)
            ]
        )
        ends = list(product(_select_main_airports(origins), _select_main_airports(destinations)))
        found = self._evaluate_paths(self._list_one_stop_paths(ends, via), cabin)
        if len(direct) + len(found) < MIN_ITINERARY_COUNT or _merge_weekdays(direct + found) != EVERY_DAY:
            found += self._evaluate_paths(self._list_two_stop_paths(ends, via), cabin)
        return direct + _select_best(found, _merge_weekdays(direct))

    def _list_one_stop_paths(self, ends: list[tuple[Airport, Airport]], via: Airports) -> list[Airports]:
        if via:
            return [(a, stop, b) for (a, b), stop in product(ends, via)]
        paths: dict[Airports, float] = {}
        for a, b in ends:
            limit, first, last = (
                _compute_max_distance_km(a, b),
                self._network.get_hub_distances(a),
                self._network.get_hub_distances(b),
            )
            paths |= {(a, hub, b): km for hub in first if (km := first[hub] + last[hub]) <= limit}
        return sorted(paths, key=paths.__getitem__)

    def _list_two_stop_paths(self, ends: list[tuple[Airport, Airport]], via: Airports) -> list[Airports]:
        """One of the stops is a feeder hub of the end next to it."""
        get_feeder_hubs, get_hub_distances, hubs = (
            self._network.get_feeder_hubs,
            self._network.get_hub_distances,
            via or self._network.hubs,
        )
        paths: dict[Airports, float] = {}
        for a, b in ends:
            limit, first, last = _compute_max_distance_km(a, b), get_hub_distances(a), get_hub_distances(b)
            for one, two in (*product(hubs, get_feeder_hubs(b)), *product(get_feeder_hubs(a), hubs)):
                km = 0 if via else first[one] + get_hub_distances(one)[two] + last[two]
                if km <= limit and len({a.place.city, one.place.city, two.place.city, b.place.city}) == 4:
                    paths[a, one, two, b] = km
        return sorted(paths, key=paths.__getitem__)

    def _evaluate_paths(self, paths: Iterable[Airports], cabin: Cabin) -> list[Itinerary]:
        """Stop once `TARGET_PATH_COUNT` of `paths` have a single-ticket itinerary."""
        found, single_ticket_count = [], 0
        for itineraries in islice(
            filter(None, (self._build_itineraries(path, cabin) for path in paths)), MAX_PATH_COUNT
        ):
            found += itineraries
            single_ticket_count += any(itinerary.is_one_ticket for itinerary in itineraries)
            if single_ticket_count == TARGET_PATH_COUNT:
                break
        return found

    def _build_itineraries(self, path: Airports, cabin: Cabin) -> list[Itinerary]:
        routes = []
        for start, end in pairwise(path):
            if not (flights := self._flights(start, end)):
                return []
            routes.append(flights)
        itineraries = [Itinerary((f,), (f.departs,), f.departs + f.duration, f.weekdays) for f in routes[0]]
        for onward in routes[1:]:
            itineraries = [longer for itinerary in itineraries for longer in _extend_itinerary(itinerary, onward)]
        return [itinerary for itinerary in itineraries if itinerary.sells_cabin(cabin)]


def _extend_itinerary(itinerary: Itinerary, onward: list[Flight]) -> Iterator[Itinerary]:
    """Extend `itinerary` with each carrier's first `onward` flight after the minimum layover."""
    partners = itinerary.flights[-1].carrier.partners
    earliest_by_carrier: dict[str, tuple[int, Flight, bool]] = {}
    for flight in onward:
        is_partner = bool(partners) and flight.carrier.partners == partners
        ready = itinerary.arrives + (MIN_LAYOVER if is_partner else MIN_UNPARTNERED_LAYOVER)
        departs = ready + (flight.departs - ready) % DAY
        if (known := earliest_by_carrier.get(flight.carrier.code)) is None or departs < known[0]:
            earliest_by_carrier[flight.carrier.code] = departs, flight, is_partner
    for departs, flight, is_partner in earliest_by_carrier.values():
        days_later = (departs - flight.departs) // DAY % 7
        weekdays = itinerary.weekdays & ((flight.weekdays << 7 | flight.weekdays) >> days_later)
        if weekdays and departs - itinerary.arrives <= MAX_LAYOVER:
            yield Itinerary(
                (*itinerary.flights, flight),
                (*itinerary.departures, departs),
                departs + flight.duration,
                weekdays,
                itinerary.penalty + STOP_PENALTY + (0 if is_partner else UNPARTNERED_PENALTY),
                itinerary.is_one_ticket and is_partner,
            )


def _select_best(itineraries: list[Itinerary], covered: int) -> list[Itinerary]:
    kept: list[Itinerary] = []
    per_path: Counter[Airports] = Counter()
    for itinerary in sorted(itineraries, key=lambda itinerary: itinerary.cost):
        path = tuple(flight.origin for flight in itinerary.flights[1:])
        is_within_tolerance = not kept or itinerary.cost <= kept[0].cost + COST_TOLERANCE
        if (
            is_within_tolerance
            and len(kept) < MAX_CONNECTING_ITINERARY_COUNT
            and per_path[path] < MAX_ITINERARIES_PER_PATH
        ) or itinerary.weekdays & ~covered:
            kept.append(itinerary)
            per_path[path] += 1
            covered |= itinerary.weekdays
    return kept


def _select_main_airports(airports: Airports) -> list[Airport]:
    """Return the two largest of `airports`. Secondary airports have few useful connections."""
    return sorted([airport for airport in airports if not airport.is_secondary] or airports, key=lambda a: -a.size)[:2]


def _compute_max_distance_km(a: Airport, b: Airport) -> float:
    km = distance_km(a.place, b.place)
    return min(MAX_DETOUR_FACTOR * km + DETOUR_MARGIN_KM, 4 * km)


def _merge_weekdays(itineraries: list[Itinerary]) -> int:
    weekdays = 0
    for itinerary in itineraries:
        weekdays |= itinerary.weekdays
    return weekdays
