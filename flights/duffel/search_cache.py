"""Caching of searches. Concurrent equal searches share one request, and only cache misses spend the budget."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from flights.airspace import Airspace
from flights.duffel.budget import SearchBudget
from flights.duffel.client import DuffelClient, RateLimitError
from flights.duffel.paging import OfferPager
from flights.duffel.sampling import SearchRequest
from flights.offers import Offer, Purpose
from flights.requester import REQUESTER_ID
from flights.source import SourceBusy, SourceDown

TTL_SECONDS = 600
MAX_CACHED_OFFER_COUNT = 10_000
RATE_WINDOW_SECONDS = 60

logger = logging.getLogger(__name__)


class SearchResult(Struct, frozen=True):
    offers: tuple[Offer, ...]
    has_errors: bool  # An offer or a page could not be read.
    is_truncated: bool
    expires_at: float


class SearchCache:
    """`clock` returns monotonic seconds, and advances even when a chat's `now` is fixed."""

    def __init__(
        self, client: DuffelClient, airspace: Airspace, searches_per_hour: int, clock: Callable[[], float]
    ) -> None:
        self._client = client
        self._excluded_countries = airspace.excluded
        self._budget = SearchBudget(searches_per_hour)
        self._clock = clock
        self._results: dict[SearchRequest, SearchResult] = {}
        self._tasks: dict[SearchRequest, asyncio.Task[SearchResult]] = {}
        self._rate_limit_resets_at = clock()

    async def get_result(self, request: SearchRequest, purpose: Purpose, now: datetime) -> SearchResult:
        if (cached := self._results.get(request)) and cached.expires_at > self._clock():
            return cached
        if request not in self._tasks:
            if self._clock() < self._rate_limit_resets_at:
                raise SourceBusy("Duffel's rate limit has not reset yet")
            self._budget.spend_search(REQUESTER_ID.get(), purpose, self._clock())
            self._tasks[request] = asyncio.create_task(self._fetch_result(request, now))
        # A cancelled turn must not cancel the search for the other turns that await it.
        return await asyncio.shield(self._tasks[request])

    def evict_offer(self, offer: Offer) -> None:
        """Remove the result that contains `offer`."""
        self._results = {
            request: result
            for request, result in self._results.items()
            if all(other.id != offer.id for other in result.offers)
        }

    async def _fetch_result(self, request: SearchRequest, now: datetime) -> SearchResult:
        pager = OfferPager(self._client, request, self._excluded_countries)
        try:
            await pager.fetch_offers()
        except SourceDown as error:
            if isinstance(error, RateLimitError):
                delay = (error.resets_at - now).total_seconds() if error.resets_at else RATE_WINDOW_SECONDS
                self._rate_limit_resets_at = self._clock() + min(max(delay, 1), RATE_WINDOW_SECONDS)
            if not pager.offers:
                raise
            logger.warning("A search returned only its first pages: %s", error)
            return SearchResult(tuple(pager.offers.values()), has_errors=True, is_truncated=True, expires_at=0)
        finally:
            del self._tasks[request]
        ttl = min([TTL_SECONDS, *((expiry - now).total_seconds() for expiry in pager.expiry_times)])
        result = SearchResult(
            tuple(pager.offers.values()), pager.has_invalid_offers, pager.is_truncated, self._clock() + ttl
        )
        self._store_result(request, result)
        return result

    def _store_result(self, request: SearchRequest, result: SearchResult) -> None:
        timestamp = self._clock()
        results = {key: cached for key, cached in self._results.items() if cached.expires_at > timestamp}
        results[request] = result
        offer_count = sum(len(cached.offers) for cached in results.values())
        while offer_count > MAX_CACHED_OFFER_COUNT and len(results) > 1:
            offer_count -= len(results.pop(next(iter(results))).offers)
        self._results = results
