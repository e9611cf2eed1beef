"""Searching for a trip: building the query, ranking the offers, and relaxing constraints when none match."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from flights.airspace import Airspace
from flights.coverage import get_coverage
from flights.offers import Offer, Purpose, Query
from flights.rates import Rates
from flights.source import FlightSource, SourceDown
from nlu_engine.frame import Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import Cabin, DateRange, Sort
from policies.actions import RELAXATIONS, Action
from policies.gateways import find_gateways
from policies.ranking import filter_and_rank_offers
from policies.state.dialogue import SINGLE_ADULT
from policies.state.offers import Results
from policies.state.trip import ENDPOINT_SLOTS, Trip

NEARBY_DATE_RADIUS = timedelta(days=4)


class FlightSearchService(Struct, frozen=True):
    """A flight source, with the airspace that restricts its queries and the rates that rank its offers."""

    source: FlightSource
    airspace: Airspace
    rates: Rates

    def build_query(self, trip: Trip, purpose: Purpose = Purpose.ASKED) -> Query:
        assert trip.origin and trip.destination and trip.date
        party = trip.passengers or SINGLE_ADULT
        return Query(
            origins=self._get_airports(trip.get_places(Slot.ORIGIN), trip.destination),
            destinations=self._get_airports(trip.get_places(Slot.DESTINATION), trip.origin),
            first_day=trip.date.first,
            last_day=min(trip.date.last, trip.return_date or trip.date.last),
            return_day=trip.return_date,
            stay=None if trip.return_date else trip.stay,
            adults=party.adults,
            child_ages=party.ages,
            cabin=trip.cabin or Cabin.ECONOMY,
            via=load_gazetteer().places[trip.via].airports if trip.via else (),
            purpose=purpose,
        )

    async def search_trip(self, trip: Trip, now: datetime, purpose: Purpose = Purpose.ASKED) -> Results:
        results = await self._fetch_results(trip, now, purpose)
        if results.offers or purpose is not Purpose.ASKED:
            return results
        relaxations = dict(results.relaxations)
        with suppress(SourceDown):  # The relaxations are optional.
            await self._add_nearest_options(relaxations, trip, now)
        return replace(results, relaxations=relaxations)

    async def fetch_offers(self, trip: Trip, now: datetime, purpose: Purpose) -> Sequence[Offer]:
        query = self.build_query(trip, purpose)
        is_searchable = query.origins and query.destinations and bool(query.via) == bool(trip.via)
        return await self.source.search(query, now) if is_searchable else ()

    async def _add_nearest_options(self, relaxations: dict[Action, Offer], trip: Trip, now: datetime) -> None:
        if nearest := await self._find_nearest_date_offer(trip, now):
            relaxations[Action.RELAX_DATE] = nearest
        # These constraints are part of the query, so relaxing one requires another search.
        for action in (Action.RELAX_VIA, Action.RELAX_CABIN, Action.RELAX_ALL):
            relaxed = replace(trip, **dict.fromkeys(RELAXATIONS[action]))
            is_useful = not relaxations if action is Action.RELAX_ALL else relaxed != trip
            if not (is_useful and (trip.via or trip.cabin)):
                continue
            if offers := (await self._fetch_results(relaxed, now, Purpose.EXTRA)).offers:
                relaxations[action] = offers[0]

    async def _fetch_results(self, trip: Trip, now: datetime, purpose: Purpose) -> Results:
        by_airport = any(all(map(self._is_closed, trip.get_places(slot))) for slot in ENDPOINT_SLOTS)
        offers = await self.fetch_offers(trip, now, purpose)
        results, coverage = filter_and_rank_offers(trip, offers, self.rates, by_airport), get_coverage(offers)
        if coverage.failed and not results.offers:
            raise SourceDown("the search partially failed, and none of the remaining offers match")
        return replace(results, coverage=coverage)

    async def _find_nearest_date_offer(self, trip: Trip, now: datetime) -> Offer | None:
        days = trip.date
        assert days is not None
        # The stay keeps its length, since the return date may be the one with no flight.
        stay = (trip.return_date - days.first).days if trip.return_date else trip.stay
        nearby_dates = DateRange(max(days.first - NEARBY_DATE_RADIUS, now.date()), days.last + NEARBY_DATE_RADIUS)
        widened_trip = replace(
            trip, date=nearby_dates, return_date=None, stay=stay, sort=Sort.PRICE, alternative_dates=()
        )
        offers = (await self._fetch_results(widened_trip, now, Purpose.EXTRA)).offers
        return min(offers, key=lambda offer: abs(offer.legs[0].departs.date() - days.first), default=None)

    def _is_closed(self, code: str) -> bool:
        return self.airspace.is_closed(load_gazetteer().places[code])

    def _get_airports(self, place_codes: Sequence[str], other_end: str) -> tuple[str, ...]:
        """Return gateway airports abroad only when all of `place_codes` are closed."""
        codes = [code for code in place_codes if not self._is_closed(code)]
        codes = codes or [gateway.code for gateway in find_gateways(self.airspace, place_codes[0], other_end)]
        places = load_gazetteer().places
        return tuple(airport for city in codes for airport in places[city].airports)
