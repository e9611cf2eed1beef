"""All the flight sources as one: the operator's timetable and the live source, or the demo while there is neither."""

import logging
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from flights.coverage import OfferSample, get_coverage
from flights.demo.source import CODE_PREFIX as DEMO_PREFIX
from flights.offers import Hold, Offer, Provenance, Query
from flights.payments import PaymentStatus, get_source_payment_status
from flights.rates import Rates
from flights.routes import RouteList
from flights.source import FlightSource, OfferGone, SourceDown, Travellers
from flights.timetable.source import CODE_PREFIX as TIMETABLE_PREFIX
from flights.timetable.source import TimetableSource

logger = logging.getLogger(__name__)


class CompositeSource:
    def __init__(self, demo: FlightSource, timetable: TimetableSource, live: FlightSource | None, rates: Rates) -> None:
        self._demo = demo
        self._timetable = timetable
        self._live = live
        self._rates = rates

    async def is_demo(self) -> bool:
        return self._live is None and not await self._timetable.is_imported()

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        if await self.is_demo():
            return await self._demo.search(query, now)
        timetable_offers = await self._timetable.search(query, now)
        if self._live is None:
            return timetable_offers
        try:
            live = await self._live.search(query, now)
        except SourceDown:
            if not timetable_offers:
                raise
            logger.warning("The live source is down, so only the timetable's flights are offered", exc_info=True)
            return OfferSample(timetable_offers, replace(get_coverage(timetable_offers), failed=True))
        coverage = replace(
            get_coverage(live), has_unpriced_round_trips=get_coverage(timetable_offers).has_unpriced_round_trips
        )
        return OfferSample(self._rates.sort_by_price([*timetable_offers, *live]), coverage)

    async def list_routes(self, now: datetime, origin: str | None = None) -> RouteList:
        """Only the timetable can be enumerated: the demo and the live source answer any pair of cities."""
        route_list = await self._timetable.list_routes(now, origin)
        return RouteList(route_list.routes, is_complete=self._live is None and route_list.is_complete)

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        if offer.source is Provenance.TIMETABLE:
            return await self._timetable.hold(offer, query, travellers, key, now)
        source = self._live
        if offer.source is Provenance.DEMO:
            source = self._demo if await self.is_demo() else None
        if source is None:
            raise OfferGone  # It was found before the sources changed.
        return await source.hold(offer, query, travellers, key, now)

    async def cancel(self, code: str, key: str) -> None:
        if code.startswith(DEMO_PREFIX):
            await self._demo.cancel(code, key)
        elif not code.startswith(TIMETABLE_PREFIX):  # `BookingService` releases those seats.
            await self._get_live_source(code).cancel(code, key)

    async def get_payment_status(self, code: str) -> PaymentStatus | None:
        """Only a hold of the live source has one."""
        return await get_source_payment_status(self._get_live_source(code), code)

    def _get_live_source(self, code: str) -> FlightSource:
        if self._live is None:
            raise SourceDown(f"{code} was held through a live source that is now switched off")
        return self._live
