"""Searches over the operator's timetable. A `SeatInventory` stores it and counts the seats."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import islice, product
from typing import Protocol

from msgspec import Struct

from flights.codes import generate_hold_code
from flights.coverage import Coverage, OfferSample
from flights.offers import Hold, Leg, Offer, Provenance, Query
from flights.rates import Rates
from flights.routes import Route, RouteList
from flights.selling import DAYS_ON_SALE, compute_daily_offer_limit, compute_hold_expiry, compute_seating
from flights.source import OfferGone, PriceChanged, Travellers
from flights.timetable.schedule import Departure, Flight, Schedule
from nlu_engine.gazetteer import load_gazetteer

CODE_PREFIX = "LK-"
SALE_ENDS_BEFORE_DEPARTURE = timedelta(hours=1)
MIN_STAY = timedelta(hours=3)
MIN_DAILY_OFFER_COUNT = 8
ROUTE_BATCH_GROWTH = 8


class SeatInventory(Protocol):
    async def get_schedule(self) -> Schedule | None:
        """The latest import."""

    async def count_allocated_seats(
        self, departures: Sequence[str], now: datetime, except_code: str | None = None
    ) -> list[int]:
        """Count the seats taken on each departure, without those of the booking `except_code`."""


class _PricedDeparture(Struct, frozen=True):
    """A departure, priced for the whole party."""

    departure: Departure
    leg: Leg
    price: Decimal


class TimetableSource:
    """Direct flights only. `hold` validates an offer and generates the code; `BookingService` allocates the seats."""

    def __init__(self, inventory: SeatInventory, rates: Rates, hold_duration: timedelta) -> None:
        self._inventory = inventory
        self._rates = rates
        self._hold_duration = hold_duration

    async def is_imported(self) -> bool:
        return await self._inventory.get_schedule() is not None

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        schedule, today = await self._inventory.get_schedule(), now.date()
        if schedule is None or query.via:
            return []
        # West of the caller it may still be yesterday.
        first, last = max(query.first_day, today - timedelta(1)), min(query.last_day, today + timedelta(DAYS_ON_SALE))
        days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
        routes = list(product(query.origins, query.destinations))
        daily_limit = compute_daily_offer_limit(len(days), MIN_DAILY_OFFER_COUNT)
        outbound = await self._find_available_departures(schedule, routes, days, query, now, daily_limit)
        if query.return_day is None and query.stay is None:
            offers = [self._build_offer(today, option) for options in outbound.values() for option in options]
        else:
            returns = {day: query.return_day or day + timedelta(query.stay or 0) for day in outbound}
            inbound_routes = [(end, start) for start, end in routes]
            inbound = await self._find_available_departures(
                schedule, inbound_routes, list(set(returns.values())), query, now, daily_limit
            )
            offers = [
                self._build_offer(today, *pair)
                for day, options in outbound.items()
                for pair in islice(_iterate_round_trips(options, inbound.get(returns[day], [])), 2 * daily_limit)
            ]
        priced = self._rates.sort_by_price([offer for offer in offers if offer])
        return OfferSample(priced, Coverage(has_unpriced_round_trips=len(priced) < len(offers)))

    async def list_routes(self, now: datetime, origin: str | None = None) -> RouteList:
        """Usually one store read: only a route whose first departures are sold out needs another batch."""
        schedule, airports = await self._inventory.get_schedule(), load_gazetteer().airports
        if schedule is None:
            return RouteList()
        routes = {
            (start, end): Route(airports[start].city, airports[end].city)
            for start, end in schedule.airport_pairs
            if origin in (None, airports[start].city)
        }
        pending = {pair: _iterate_open_departures(schedule, *pair, now) for pair in routes}
        available, batch_size = set(), 1
        while batch := [
            (pair, each) for pair, departures in pending.items() for each in islice(departures, batch_size)
        ]:
            taken = await self._inventory.count_allocated_seats([departure.name for _, departure in batch], now)
            for (pair, departure), taken_count in zip(batch, taken, strict=True):
                if taken_count < departure.flight.seats:
                    available.add(pair)
                    pending.pop(pair, None)
            batch_size *= ROUTE_BATCH_GROWTH
        return RouteList(tuple(dict.fromkeys(routes[pair] for pair in routes if pair in available)), is_complete=True)

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        schedule, options = await self._inventory.get_schedule(), []
        for leg in offer.legs:
            departure = schedule and schedule.find_departure(leg, offer.cabin)
            option = departure and _price_departure(departure, query, now)
            # The traveller agreed to these times, so a retimed flight is another offer.
            if not option or (option.leg.departs, option.leg.arrives) != (leg.departs, leg.arrives):
                raise OfferGone
            options.append(option)
        if (current_offer := self._build_offer(now.date(), *options)) is None:
            raise OfferGone
        if (current_offer.total, current_offer.currency, current_offer.checked_bags) != (
            offer.total,
            offer.currency,
            offer.checked_bags,
        ):
            raise PriceChanged(current_offer)
        return Hold(
            generate_hold_code(CODE_PREFIX, key),
            current_offer,
            compute_hold_expiry(current_offer, now, self._hold_duration),
        )

    async def _find_available_departures(
        self,
        schedule: Schedule,
        routes: list[tuple[str, str]],
        days: list[date],
        query: Query,
        now: datetime,
        daily_limit: int,
    ) -> dict[date, list[_PricedDeparture]]:
        """Each day's cheapest departures that have room for the party."""
        departures = [
            each for route in routes for day in days for each in schedule.list_departures(*route, day, query.cabin)
        ]
        departures.sort(key=lambda each: self._rates.convert_to_euros(each.flight.price, each.flight.currency))
        taken = await self._inventory.count_allocated_seats(
            [departure.name for departure in departures], now, query.replaces
        )
        required_seats = compute_seating(query).seats
        by_day: dict[date, list[_PricedDeparture]] = {}
        for departure, count in zip(departures, taken, strict=True):
            has_room = departure.flight.seats - count >= required_seats
            if (
                has_room
                and len(by_day.get(departure.day, ())) < daily_limit
                and (option := _price_departure(departure, query, now))
            ):
                by_day.setdefault(departure.day, []).append(option)
        return by_day

    def _build_offer(self, today: date, *options: _PricedDeparture) -> Offer | None:
        """Return None when the total would depend on a stale exchange rate."""
        flights = [option.departure.flight for option in options]
        currency, legs = flights[0].currency, tuple(option.leg for option in options)
        checked_bags, baggage = combine_baggage([flight.checked_bags for flight in flights], legs)
        convert = self._rates.convert_at_current_rate
        prices = [convert(option.price, option.departure.flight.currency, currency, today) for option in options]
        if None in prices:
            return None
        return Offer(
            id="/".join(option.departure.name for option in options),
            legs=legs,
            total=sum(filter(None, prices), Decimal()),
            currency=currency,
            cabin=flights[0].cabin,
            checked_bags=checked_bags,
            source=Provenance.TIMETABLE,
            baggage=baggage,
        )


def find_stale_currency_pair(flights: Iterable[Flight], rates: Rates, today: date) -> tuple[str, str] | None:
    """Return two currencies that price opposite directions of a route and have no current exchange rate."""
    priced_routes = {(flight.origin, flight.destination, flight.currency) for flight in flights}
    currencies = sorted({currency for *_, currency in priced_routes})
    for (origin, destination, outbound), inbound in product(sorted(priced_routes), currencies):
        if (destination, origin, inbound) in priced_routes and not rates.is_current(inbound, outbound, today):
            return outbound, inbound
    return None


def combine_baggage(bag_counts: Sequence[int | None], legs: Sequence[Leg]) -> tuple[int | None, str | None]:
    """Return `Offer.checked_bags` and `Offer.baggage` for `legs`, whose allowances are `bag_counts`."""
    checked_bags = None if None in bag_counts else min(count or 0 for count in bag_counts)
    return checked_bags, legs[0].baggage if len({leg.baggage for leg in legs}) == 1 else None


def _iterate_open_departures(schedule: Schedule, origin: str, destination: str, now: datetime) -> Iterator[Departure]:
    first, last = now.date() - timedelta(1), now.date() + timedelta(DAYS_ON_SALE)
    for departure in schedule.iterate_departures(origin, destination, first, last):
        if departure.build_leg().departs - now >= SALE_ENDS_BEFORE_DEPARTURE:
            yield departure


def _price_departure(departure: Departure, query: Query, now: datetime) -> _PricedDeparture | None:
    """None once its sale has closed."""
    flight, leg = departure.flight, departure.build_leg()
    if leg.departs - now < SALE_ENDS_BEFORE_DEPARTURE:
        return None
    seats, children, laps = compute_seating(query)
    price = (seats - children) * flight.price + laps * (flight.infant_price or 0)
    return _PricedDeparture(
        departure, leg, price + children * (flight.price if flight.child_price is None else flight.child_price)
    )


def _iterate_round_trips(
    outbound: list[_PricedDeparture], inbound: list[_PricedDeparture]
) -> Iterator[tuple[_PricedDeparture, _PricedDeparture]]:
    """From two lists sorted by price: first each flight with the cheapest partner, then with the next cheapest."""
    for rank in range(min(len(outbound), len(inbound))):
        pairs = [(outbound_option, inbound[rank]) for outbound_option in outbound[rank:]] + [
            (outbound[rank], inbound_option) for inbound_option in inbound[rank + 1 :]
        ]
        yield from (
            (outbound_option, inbound_option)
            for outbound_option, inbound_option in pairs
            if inbound_option.leg.departs - outbound_option.leg.arrives >= MIN_STAY
        )
