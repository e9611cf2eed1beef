"""Duffel as a flight source."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from operator import attrgetter

from msgspec.structs import replace

from flights.airspace import Airspace
from flights.coverage import OfferSample
from flights.duffel import wire
from flights.duffel.client import DuffelClient, RequestRejectedError
from flights.duffel.orders import ALREADY_ATTEMPTED, ALREADY_BOOKED, POLL_INTERVALS_SECONDS, OrderService
from flights.duffel.parsing import parse_offer
from flights.duffel.sampling import SearchRequest, compute_coverage, sample_requests
from flights.duffel.search_cache import SearchCache, SearchResult
from flights.offers import Hold, HoldRestriction, Offer, Purpose, Query
from flights.payments import PaymentStatus
from flights.source import DetailsRefused, OfferGone, PriceChanged, SourceDown, Travellers

# After these the same flights may still be on sale under a new offer id.
STALE_OFFER_CODES = frozenset(
    {"offer_expired", "offer_no_longer_available", "not_found", "price_changed", ALREADY_BOOKED, ALREADY_ATTEMPTED}
)
INVALID_PHONE_CODE = "invalid_phone_number"
# Airlines return these with the type `airline_error`.
INVALID_PASSENGER_CODES = frozenset(
    {INVALID_PHONE_CODE, "invalid_email_address", "invalid_passenger_name", "duplicate_passenger_name"}
)

logger = logging.getLogger(__name__)


class DuffelSource:
    def __init__(
        self,
        client: DuffelClient,
        airspace: Airspace,
        searches_per_hour: int,
        clock: Callable[[], float] = time.monotonic,
        poll_intervals: Sequence[float] = POLL_INTERVALS_SECONDS,
    ) -> None:
        self._client = client
        self._cache = SearchCache(client, airspace, searches_per_hour, clock)
        self._orders = OrderService(client, poll_intervals)

    async def search(self, query: Query, now: datetime) -> OfferSample:
        requests = sample_requests(query, now.date())
        outcomes = await asyncio.gather(*(self._try_search(request, query.purpose, now) for request in requests))
        errors = [outcome for outcome in outcomes if isinstance(outcome, SourceDown)]
        results = {
            request: outcome
            for request, outcome in zip(requests, outcomes, strict=True)
            if isinstance(outcome, SearchResult)
        }
        offers = [offer for result in results.values() for offer in result.offers if _matches_query(offer, query, now)]
        has_errors = bool(errors) or any(result.has_errors for result in results.values())
        if has_errors and not offers:
            raise errors[0] if errors else SourceDown("Duffel's offers cannot be parsed")
        coverage = replace(
            compute_coverage(query, now.date(), results),
            failed=has_errors,
            is_truncated=any(result.is_truncated for result in results.values()),
        )
        return OfferSample(sorted(offers, key=attrgetter("total")), coverage)

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        """A `key` orders only its own `offer`, which Duffel sells once. A new offer needs a new confirmation."""
        order = await self._orders.find_order(offer.id, travellers, key)
        order = order or await self._create_order(offer, travellers, key, now)
        if order is None:
            raise PriceChanged(await self._find_replacement(offer, query, travellers, now))
        status = order.payment_status
        return Hold(
            order.booking_reference,
            replace(offer, total=order.total_amount, currency=order.total_currency),
            status.payment_required_by or offer.legs[0].departs,
            status.price_guarantee_expires_at,
        )

    async def cancel(self, code: str, key: str) -> None:
        await self._orders.cancel_order(code)

    async def get_payment_status(self, code: str) -> PaymentStatus:
        if (order := await self._orders.get_live_order(code)) is None:
            return PaymentStatus()
        if paid_at := order.payment_status.paid_at:
            return PaymentStatus(paid_at=paid_at)
        return PaymentStatus(due_at=order.payment_status.payment_required_by)

    async def _try_search(self, request: SearchRequest, purpose: Purpose, now: datetime) -> SearchResult | SourceDown:
        try:
            return await self._cache.get_result(request, purpose, now)
        except SourceDown as error:
            logger.warning("A search failed: %s", error)
            return error

    async def _create_order(self, offer: Offer, travellers: Travellers, key: str, now: datetime) -> wire.Order | None:
        """Return None if `offer` is stale."""
        try:
            current = await self._client.get_offer(offer.id)
            if current.expires_at <= now:
                return None
            repriced = parse_offer(current, offer.cabin)
            if not _is_holdable(repriced, travellers) or not _has_same_flights(repriced, offer):
                raise OfferGone
            if (repriced.total, repriced.currency) != (offer.total, offer.currency):
                raise PriceChanged(repriced)
            return await self._orders.create_order(current, travellers, key)
        except RequestRejectedError as error:
            if error.code in STALE_OFFER_CODES:
                return None
            if error.code in INVALID_PASSENGER_CODES or error.type == "validation_error":
                raise DetailsRefused(is_phone=error.code == INVALID_PHONE_CODE) from None
            raise
        finally:
            # One search allows one order, and any other outcome means that its cached result may be stale.
            self._cache.evict_offer(offer)

    async def _find_replacement(self, offer: Offer, query: Query, travellers: Travellers, now: datetime) -> Offer:
        outbound, *inbound = offer.legs
        exact_query = replace(
            query,
            origins=(outbound.origin,),
            destinations=(outbound.destination,),
            first_day=outbound.departs.date(),
            last_day=outbound.departs.date(),
            return_day=inbound[0].departs.date() if inbound else None,
        )
        for candidate in await self.search(exact_query, now):
            if (
                _has_same_flights(candidate, offer)
                and _has_same_terms(candidate, offer)
                and _is_holdable(candidate, travellers)
            ):
                return candidate
        raise OfferGone


def _is_holdable(offer: Offer, travellers: Travellers) -> bool:
    if offer.hold_restriction is HoldRestriction.DOCUMENTS:
        return bool(travellers.details.passports)
    return offer.hold_restriction is None


def _has_same_flights(candidate: Offer, offer: Offer) -> bool:
    return [leg.segments for leg in candidate.legs] == [leg.segments for leg in offer.legs]


def _has_same_terms(candidate: Offer, offer: Offer) -> bool:
    """A term that is unknown in `offer` was not shown to the traveller, so it matches any value."""
    get_terms = attrgetter("checked_bags", "baggage", "is_refundable", "is_changeable")
    return all(old in (None, new) for old, new in zip(get_terms(offer), get_terms(candidate), strict=True))


def _matches_query(offer: Offer, query: Query, now: datetime) -> bool:
    """Duffel cannot search by a connecting airport, so `query.via` is applied here."""
    is_via = not query.via or all(any(stop in query.via for stop in leg.stops) for leg in offer.legs)
    return is_via and offer.legs[0].departs > now
