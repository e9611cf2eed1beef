"""Weekly itineraries as they are sold, and their dated, priced departures."""

from collections.abc import Hashable, Sequence
from datetime import datetime
from operator import attrgetter

from msgspec import Struct

from flights.clocks import DAY, HOUR, epoch_day_to_date, get_standard_offset, timestamp_to_local_time
from flights.demo import fares
from flights.demo.carriers import CarrierType
from flights.demo.itineraries import Itinerary
from flights.offers import Leg, Query, Segment
from nlu_engine.values import Cabin

MIN_LEAD_TIME = HOUR  # Nothing is sold closer to its departure.
ANY, DIRECT = "any", "direct"
_DAY_PARTS_END = (8, 11, 14, 17, 20)


class Product(Struct, frozen=True, eq=False):
    itinerary: Itinerary
    name: str
    fare: float
    is_lowcost: bool
    checked_bags: int | None
    seed: int
    day_part: int
    kinds: tuple[str, ...]  # What both legs of a round trip can have in common: being direct, the airline, or both.
    traits: frozenset[Hashable]  # What a user may filter by.


class Departure(Struct, eq=False, gc=False):
    price: int  # For the whole party.
    traits: frozenset[Hashable]
    product: Product
    day: int

    @property
    def departs(self) -> int:
        return self.day * DAY + self.product.itinerary.departures[0]

    @property
    def arrives(self) -> int:
        return self.day * DAY + self.product.itinerary.arrives

    def build_leg(self) -> Leg:
        itinerary, midnight = self.product.itinerary, self.day * DAY
        segments = [
            Segment(
                flight.carrier.code,
                flight.number,
                flight.origin.code,
                flight.destination.code,
                timestamp_to_local_time(midnight + departs, flight.origin.place.timezone),
                timestamp_to_local_time(midnight + departs + flight.duration, flight.destination.place.timezone),
                flight.aircraft,
            )
            for flight, departs in zip(itinerary.flights, itinerary.departures, strict=True)
        ]
        return Leg(tuple(segments))


def build_product(itinerary: Itinerary, cabin: Cabin) -> Product:
    first = itinerary.flights[0]
    kinds = [ANY]
    if all(flight.carrier is first.carrier for flight in itinerary.flights):
        kinds.append(first.carrier.code)
    if is_direct := len(itinerary.flights) == 1:
        kinds += [DIRECT, f"{DIRECT} {first.carrier.code}"]
    hour = (first.departs + get_standard_offset(first.origin.place.timezone)) // HOUR
    day_part = sum(hour >= end for end in _DAY_PARTS_END)
    return Product(
        itinerary=itinerary,
        name="-".join(f"{flight.origin.code}{flight.carrier.code}{flight.number}" for flight in itinerary.flights),
        fare=fares.compute_adult_fare(itinerary, cabin),
        is_lowcost=any(flight.carrier.kind is not CarrierType.NETWORK for flight in itinerary.flights),
        checked_bags=fares.count_checked_bags(itinerary, cabin),
        seed=sum(flight.seed for flight in itinerary.flights),
        day_part=day_part,
        kinds=tuple(kinds),
        traits=frozenset([*kinds, (day_part, is_direct)]),
    )


class DepartureBoard:
    """The departures between two cities, priced for `query`'s party at `now`."""

    def __init__(self, products: Sequence[Product], query: Query, now: datetime) -> None:
        terms = fares.compute_party_terms(query)
        self._rows = [
            (product, product.itinerary, product.fare * shares, fee * len(product.itinerary.flights))
            for product in products
            for shares, fee in [terms[product.is_lowcost]]
        ]
        self._earliest = now.timestamp() + MIN_LEAD_TIME
        self._today = int(now.timestamp()) // DAY

    def list_departures(self, day: int) -> list[Departure]:
        """Return the departures of `day`, cheapest first."""
        date = epoch_day_to_date(day)
        weekday, earliest = 1 << date.weekday(), self._earliest - day * DAY
        factor = fares.compute_day_factor(date, day - self._today)
        demand_factors = fares.get_demand_factors()
        step, count = 31 * day + 17 * ((day - self._today) // fares.REPRICING_INTERVAL_DAYS), len(demand_factors)
        found = [
            Departure(
                int(fare * factor * demand_factors[(product.seed + step) % count]) + fee, product.traits, product, day
            )
            for product, itinerary, fare, fee in self._rows
            if itinerary.weekdays & weekday and itinerary.departures[0] > earliest
        ]
        found.sort(key=attrgetter("price"))
        return found
