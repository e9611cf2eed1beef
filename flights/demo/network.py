"""The route network and its frequencies. Routes are computed on demand, so start-up builds none."""

from functools import cache

from msgspec import Struct

from flights.airspace import Airspace
from flights.demo.airports import Airport, Size, build_open_airports, load_airport_lists
from flights.demo.carriers import LONG_HAUL_KM, Carrier, CarrierType
from flights.demo.hashing import compute_stable_hash
from nlu_engine.gazetteer import distance_km

MIN_DISTANCE_KM = 190
MIN_LOWCOST_DISTANCE_KM = 550
SHUTTLE_KM = 1600  # Shorter routes are flown several times a day.
FEEDER_KM = 2500
PROVINCIAL_KM = 2000

EVERY_DAY = 0b1111111  # Monday is the lowest bit.
_WEEKDAY_MASKS = (0b0010001, 0b0100010, 0b1001000, 0b0010101, 0b0101010, 0b1010101, 0b1011011, 0b1011111)

# The probability of a route from a base, indexed by the other airport's `Size`.
_SHORT_HAUL_PROBABILITIES = (0.06, 0.45, 1.0, 1.2, 1.5)
_LONG_HAUL_PROBABILITIES = (0.0, 0.1, 0.45, 0.6, 1.0)
_LOWCOST_PROBABILITIES = (0.08, 0.35, 0.65, 0.6, 0.6)
_BETWEEN_BASES_PROBABILITY = 1.0
_DOMESTIC_PROBABILITY = 1.5
_DAILY_DEMAND = 0.45  # A route whose probability exceeds its random draw by this much is flown daily.
_GLOBAL_REACH = 0.9  # Such an airline flies from its world hub to every hub.


class Service(Struct, frozen=True):
    """One airline between two airports, the same in both directions."""

    carrier: Carrier
    base: Airport
    per_day: int
    weekdays: int
    seed: int


class Network:
    """A connected graph: each airport has daily flights to its feeder hubs, and each hub to some world hubs."""

    def __init__(self, airspace: Airspace) -> None:
        lists = load_airport_lists()
        self.airports = build_open_airports(airspace, lists)
        self.hubs = [airport for airport in self.airports.values() if airport.size >= Size.HUB]
        self._unlinked = {frozenset(pair.split("-")) for pair in lists["unlinked"]}
        self._daily = {frozenset(route.split("-")) for route in lists["daily"]}
        self.get_hub_distances = cache(self._compute_hub_distances)
        self.get_feeder_hubs = cache(self._select_feeder_hubs)

    def list_services(self, a: Airport, b: Airport) -> list[Service]:
        km = distance_km(a.place, b.place)
        is_domestic = a.place.country == b.place.country
        # Where an airline is based at both ends, both directions must agree on which is the base.
        major, minor = sorted((a, b), key=lambda end: (-end.size, end.code))
        services = []
        for carrier in dict.fromkeys(major.based + minor.based):
            base, other = (major, minor) if major.code in carrier.bases else (minor, major)
            if not self._may_fly(carrier, base, other, km):
                continue
            seed = compute_stable_hash(carrier.code, base.code, other.code)
            demand = _compute_route_probability(carrier, other, km, is_domestic) - seed % 1000 / 1000
            if demand > _DAILY_DEMAND or self._is_daily(carrier, base, other, km):
                services.append(Service(carrier, base, _compute_daily_frequency(carrier, other, km), EVERY_DAY, seed))
            elif demand > 0:
                services.append(Service(carrier, base, 1, _WEEKDAY_MASKS[(seed >> 10) % len(_WEEKDAY_MASKS)], seed))
        return services

    def _compute_hub_distances(self, airport: Airport) -> dict[Airport, float]:
        return {hub: distance_km(airport.place, hub.place) for hub in self.hubs}

    def _select_feeder_hubs(self, airport: Airport) -> tuple[Airport, ...]:
        km = self.get_hub_distances(airport)
        nearest = [
            hub
            for hub in sorted(self.hubs, key=km.__getitem__)
            if not hub.is_secondary and any(self._may_feed(carrier, hub, airport, km[hub]) for carrier in hub.based)
        ]
        if airport.is_secondary:
            return tuple(nearest[:3])
        domestic = [hub for hub in nearest if hub.place.country == airport.place.country]
        world = [hub for hub in nearest if hub.size is Size.WORLD_HUB and km[hub] < FEEDER_KM]
        return tuple(dict.fromkeys((domestic or nearest)[:1] + world[: 1 if airport.size is Size.SMALL else 3]))

    def _may_feed(self, carrier: Carrier, hub: Airport, airport: Airport, km: float) -> bool:
        return (carrier.kind is CarrierType.LOWCOST) == airport.is_secondary and self._may_fly(
            carrier, hub, airport, km
        )

    def _may_fly(self, carrier: Carrier, base: Airport, other: Airport, km: float) -> bool:
        if not MIN_DISTANCE_KM <= km <= carrier.range_km or {base.place.country, other.place.country} in self._unlinked:
            return False
        if carrier.kind is not CarrierType.LOWCOST:
            return not other.is_secondary
        if km < MIN_LOWCOST_DISTANCE_KM or not other.in_lowcost_market:
            return False
        return other.code in carrier.bases or not (other.is_exclusive or (other.is_secondary and other.based))

    def _is_daily(self, carrier: Carrier, base: Airport, other: Airport, km: float) -> bool:
        if {carrier.code, base.code, other.code} in self._daily:
            return True
        is_trunk = base.size is Size.WORLD_HUB and other.size >= Size.HUB and carrier.kind is CarrierType.NETWORK
        if is_trunk and carrier.reach >= _GLOBAL_REACH:
            return True
        return (
            base.size >= Size.HUB and base in self.get_feeder_hubs(other) and self._may_feed(carrier, base, other, km)
        )


def _compute_route_probability(carrier: Carrier, other: Airport, km: float, is_domestic: bool) -> float:
    if carrier.kind is CarrierType.LOWCOST:
        return carrier.reach * (
            _BETWEEN_BASES_PROBABILITY if other.code in carrier.bases else _LOWCOST_PROBABILITIES[other.size]
        )
    if is_domestic and other.size > Size.SMALL:
        return _DOMESTIC_PROBABILITY
    if km > PROVINCIAL_KM and other.size <= Size.MEDIUM and other.in_lowcost_market:
        return 0.0  # Europe's provincial airports have no flights from afar.
    return carrier.reach * (_LONG_HAUL_PROBABILITIES if km > LONG_HAUL_KM else _SHORT_HAUL_PROBABILITIES)[other.size]


def _compute_daily_frequency(carrier: Carrier, other: Airport, km: float) -> int:
    if km > LONG_HAUL_KM:
        return 1
    most = 2 if carrier.kind is CarrierType.LOWCOST or other.size is Size.SMALL else 3
    return most if km < SHUTTLE_KM else most - 1
