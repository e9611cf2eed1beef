"""The agency's markup and required passenger data, applied to the offers of any source."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct
from msgspec.structs import replace

from flights.coverage import OfferSample, get_coverage
from flights.details import PassengerField
from flights.offers import Hold, HoldRestriction, Offer, Provenance, Query
from flights.payments import PaymentStatus, get_source_payment_status
from flights.rates import CENT, Rates
from flights.routes import RouteList, list_source_routes
from flights.selling import compute_seating
from flights.source import FlightSource, PriceChanged, Travellers

logger = logging.getLogger(__name__)


class AgencyTerms(Struct, frozen=True):
    markup_percent: Decimal = Decimal(0)
    seat_fee: Decimal = Decimal(0)
    fee_currency: str = "UAH"
    is_timetable_marked_up: bool = True
    required_fields: tuple[PassengerField, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.markup_percent or self.seat_fee or self.required_fields)


class AgencySource:
    """A `FlightSource` whose offers have the agency's terms. `source` sees only its own prices."""

    def __init__(self, source: FlightSource, read_terms: Callable[[], Awaitable[AgencyTerms]], rates: Rates) -> None:
        self._source = source
        self._read_terms = read_terms
        self._rates = rates

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        terms, offers = await self._read_terms(), await self._source.search(query, now)
        if terms.is_empty:
            return offers
        seat_count = compute_seating(query).seats
        marked_up = [self._apply_terms(offer, terms, seat_count) for offer in offers]
        return OfferSample(self._rates.sort_by_price(marked_up), get_coverage(offers))

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        """The hold keeps the markup that the traveller was shown, even if the terms have changed since."""
        try:
            hold = await self._source.hold(
                replace(offer, total=offer.supplier_total, markup=None), query, travellers, key, now
            )
        except PriceChanged as change:
            terms = await self._read_terms()
            raise PriceChanged(self._apply_terms(change.offer, terms, compute_seating(query).seats)) from None
        markup = offer.markup and self._rates.convert_amount(offer.markup, offer.currency, hold.offer.currency)
        return replace(hold, offer=_add_terms(hold.offer, markup, offer.required_fields))

    async def cancel(self, code: str, key: str) -> None:
        await self._source.cancel(code, key)

    async def list_routes(self, now: datetime, origin: str | None = None) -> RouteList:
        return await list_source_routes(self._source, now, origin)

    async def get_payment_status(self, code: str) -> PaymentStatus | None:
        return await get_source_payment_status(self._source, code)

    def _apply_terms(self, offer: Offer, terms: AgencyTerms, seat_count: int) -> Offer:
        if offer.source is Provenance.TIMETABLE and not terms.is_timetable_marked_up:
            return _add_terms(offer, None, terms.required_fields)
        markup = (offer.total * terms.markup_percent / 100).quantize(CENT, ROUND_HALF_UP)
        fee = terms.seat_fee and self._rates.convert_amount(
            terms.seat_fee * seat_count, terms.fee_currency, offer.currency
        )
        if fee is None:
            logger.warning(
                "The seat fee is omitted: there is no rate from %s to %s", terms.fee_currency, offer.currency
            )
        return _add_terms(offer, markup + (fee or 0), terms.required_fields)


def _add_terms(offer: Offer, markup: Decimal | None, required_fields: tuple[PassengerField, ...]) -> Offer:
    if offer.hold_restriction is HoldRestriction.DOCUMENTS and PassengerField.PASSPORT in required_fields:
        offer = replace(offer, hold_restriction=None)
    return replace(offer, total=offer.total + (markup or 0), markup=markup or None, required_fields=required_fields)
