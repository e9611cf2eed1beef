"""Pairing outbound and inbound departures without enumerating their Cartesian product."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product
from operator import attrgetter

from msgspec import Struct

from flights.clocks import HOUR
from flights.demo.products import ANY, DIRECT, Departure

MIN_STAY = 3 * HOUR


class RoundTrip(Struct, eq=False, gc=False):
    price: int
    traits: frozenset[Hashable]
    outbound: Departure
    inbound: Departure


def pair_round_trips(outbound: list[Departure], inbound: list[Departure]) -> list[RoundTrip]:
    """`outbound`, `inbound` and the result are sorted by price.

    Each flight gets its cheapest partner of any kind, its cheapest direct one and its cheapest on the same airline.
    Each pair of times of day gets its cheapest flights too.
    """
    pairs = [
        *_pair_with_cheapest(outbound, inbound, is_outbound=True),
        *(
            (first_leg, second_leg)
            for second_leg, first_leg in _pair_with_cheapest(inbound, outbound, is_outbound=False)
        ),
        *(pair for pair in _pair_by_time_of_day(outbound, inbound) if _has_min_stay(*pair)),
    ]
    return sorted((_build_round_trip(*pair) for pair in dict.fromkeys(pairs)), key=attrgetter("price"))


def _pair_with_cheapest(
    departures: list[Departure], partners: list[Departure], is_outbound: bool
) -> Iterator[tuple[Departure, Departure]]:
    by_kind = defaultdict(list)
    for partner in partners:
        for kind in partner.product.kinds:
            by_kind[kind].append(partner)
    for departure in departures:
        for kind in departure.product.kinds:
            for partner in by_kind[kind]:
                if _has_min_stay(departure, partner) if is_outbound else _has_min_stay(partner, departure):
                    yield departure, partner
                    break


def _pair_by_time_of_day(outbound: list[Departure], inbound: list[Departure]) -> Iterator[tuple[Departure, Departure]]:
    def select_cheapest(departures: list[Departure], kind: str) -> list[Departure]:
        return list(
            {
                departure.product.day_part: departure for departure in reversed(departures) if kind in departure.traits
            }.values()
        )

    for kind in (ANY, DIRECT):
        yield from product(select_cheapest(outbound, kind), select_cheapest(inbound, kind))


def _has_min_stay(outbound: Departure, inbound: Departure) -> bool:
    return inbound.departs - outbound.arrives >= MIN_STAY


def _build_round_trip(outbound: Departure, inbound: Departure) -> RoundTrip:
    first_leg, second_leg = outbound.product, inbound.product
    shared = outbound.traits.intersection(second_leg.kinds)
    is_direct = DIRECT in shared
    hours = {("there", first_leg.day_part, is_direct), ("back", second_leg.day_part, is_direct)}
    return RoundTrip(outbound.price + inbound.price, shared | hours, outbound, inbound)
