"""Searches and holds over the demo timetable."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from itertools import product
from operator import attrgetter

from flights.airspace import Airspace, load_shipped_airspace
from flights.clocks import date_to_epoch_day
from flights.codes import generate_hold_code
from flights.demo.fares import CURRENCY
from flights.demo.itineraries import Airports, Planner
from flights.demo.network import Network
from flights.demo.products import Departure, DepartureBoard, Product, build_product
from flights.demo.round_trips import pair_round_trips
from flights.demo.sampling import DiversitySampler
from flights.offers import Hold, Leg, Offer, Provenance, Query
from flights.selling import DAYS_ON_SALE, compute_daily_offer_limit, compute_hold_expiry
from flights.source import OfferGone, PriceChanged, Travellers
from nlu_engine.values import Cabin

MIN_DAILY_OFFER_COUNT = 3  # For each pair of cities.

HOLD_DURATION = timedelta(hours=24)
MAX_CACHED_HOLD_COUNT = 100  # Enough for a hold that is tried again at once. `BookingService` stores them durably.
CODE_PREFIX = "DEMO-"


class DemoSource:
    """Weekly schedules are generated on first use and cached. Dates, times and prices are computed for each search."""

    def __init__(self, airspace: Airspace | None = None) -> None:
        self._network = Network(airspace or load_shipped_airspace())
        self._planner = Planner(self._network)
        self._products = lru_cache(maxsize=256)(self._plan_products)
        self._holds: dict[str, Hold] = {}

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        today = date_to_epoch_day(now.date())
        # West of the caller it may still be yesterday.
        days = range(
            max(date_to_epoch_day(query.first_day), today - 1),
            min(date_to_epoch_day(query.last_day), today + DAYS_ON_SALE) + 1,
        )
        city_pairs = list(product(self._group_by_city(query.origins), self._group_by_city(query.destinations)))
        if not days or not city_pairs:
            return []
        per_day = compute_daily_offer_limit(len(days) * len(city_pairs), MIN_DAILY_OFFER_COUNT)
        offers: list[Offer] = []
        for origins, destinations in city_pairs:
            outbound = self._build_board(origins, destinations, query, now)
            if query.return_day is None and query.stay is None:
                sampler = DiversitySampler(per_day)
                offers += [
                    _build_one_way_offer(departure, query.cabin)
                    for day in days
                    for departure in sampler.sample_options(outbound.list_departures(day))
                ]
            else:
                inbound = self._build_board(destinations, origins, query, now)
                offers += _build_round_trip_offers(outbound, inbound, query, days, today + DAYS_ON_SALE, per_day)
        offers.sort(key=attrgetter("total"))
        return offers

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        """Nothing is reserved anywhere. The code depends only on the key, so every process gives the same one."""
        code = generate_hold_code(CODE_PREFIX, key)
        if code not in self._holds:
            repriced = self._reprice_offer(offer, query, now)
            if repriced.total != offer.total:
                raise PriceChanged(repriced)
            if len(self._holds) >= MAX_CACHED_HOLD_COUNT:
                del self._holds[next(iter(self._holds))]
            self._holds[code] = Hold(code, repriced, compute_hold_expiry(repriced, now, HOLD_DURATION))
        return self._holds[code]

    async def cancel(self, code: str, key: str) -> None:
        self._holds.pop(code, None)

    def _reprice_offer(self, offer: Offer, query: Query, now: datetime) -> Offer:
        origins, destinations = self._group_by_city(query.origins), self._group_by_city(query.destinations)
        outbound = self._find_departure(offer.legs[0], origins, destinations, query, now)
        if len(offer.legs) == 1:
            return _build_one_way_offer(outbound, query.cabin)
        return _build_round_trip_offer(
            outbound,
            self._find_departure(offer.legs[1], destinations, origins, query, now),
            query.cabin,
            Departure.build_leg,
        )

    def _find_departure(
        self, leg: Leg, starts: list[Airports], ends: list[Airports], query: Query, now: datetime
    ) -> Departure:
        airports = self._network.airports
        for origins, destinations in product(starts, ends):
            if airports.get(leg.origin) in origins and airports.get(leg.destination) in destinations:
                for departure in self._build_board(origins, destinations, query, now).list_departures(
                    date_to_epoch_day(leg.departs.date())
                ):
                    if departure.build_leg() == leg:
                        return departure
        raise OfferGone

    def _build_board(self, origins: Airports, destinations: Airports, query: Query, now: datetime) -> DepartureBoard:
        return DepartureBoard(self._products(origins, destinations, query.via, query.cabin), query, now)

    def _plan_products(
        self, origins: Airports, destinations: Airports, via: tuple[str, ...], cabin: Cabin
    ) -> list[Product]:
        stops = tuple(airport for city in self._group_by_city(via) for airport in city)
        if (via and not stops) or origins[0].place.city == destinations[0].place.city:
            return []
        return [
            build_product(itinerary, cabin)
            for itinerary in self._planner.plan_itineraries(origins, destinations, stops, cabin)
        ]

    def _group_by_city(self, codes: tuple[str, ...]) -> list[Airports]:
        """Closed and unknown airports are omitted."""
        cities: dict[str, Airports] = defaultdict(tuple)
        for code in dict.fromkeys(codes):
            if airport := self._network.airports.get(code):
                cities[airport.place.city] += (airport,)
        return list(cities.values())


def _build_round_trip_offers(
    outbound: DepartureBoard, inbound: DepartureBoard, query: Query, days: range, last_day: int, per_day: int
) -> Iterator[Offer]:
    outbound_sampler, inbound_sampler, pairs = (
        DiversitySampler(per_day),
        DiversitySampler(per_day),
        DiversitySampler(per_day),
    )
    list_inbound_departures, leg = cache(inbound.list_departures), cache(Departure.build_leg)
    for day in days:
        return_day = date_to_epoch_day(query.return_day) if query.return_day else day + (query.stay or 0)
        if not day <= return_day <= last_day:
            continue
        for trip in pairs.sample_options(
            pair_round_trips(
                outbound_sampler.sample_options(outbound.list_departures(day)),
                inbound_sampler.sample_options(list_inbound_departures(return_day)),
            )
        ):
            yield _build_round_trip_offer(trip.outbound, trip.inbound, query.cabin, leg)


def _build_one_way_offer(departure: Departure, cabin: Cabin) -> Offer:
    name, bags = f"{departure.product.name}@{departure.day}", departure.product.checked_bags
    return Offer(name, (departure.build_leg(),), Decimal(departure.price), CURRENCY, cabin, bags, Provenance.DEMO)


def _build_round_trip_offer(
    outbound: Departure, inbound: Departure, cabin: Cabin, leg: Callable[[Departure], Leg]
) -> Offer:
    name = f"{outbound.product.name}@{outbound.day}/{inbound.product.name}@{inbound.day}"
    outbound_bags, inbound_bags = outbound.product.checked_bags, inbound.product.checked_bags
    bags = None if outbound_bags is None or inbound_bags is None else min(outbound_bags, inbound_bags)
    return Offer(
        name,
        (leg(outbound), leg(inbound)),
        Decimal(outbound.price + inbound.price),
        CURRENCY,
        cabin,
        bags,
        Provenance.DEMO,
    )
