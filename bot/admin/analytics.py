"""Collecting counters and review items. A turn buffers them in memory, and a background task flushes them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta, tzinfo

from bot.admin.counts import CountCollector
from bot.admin.review import ReviewRepository, hash_chat_id
from bot.admin.review_collector import ReviewCollector
from bot.bookings.container import BookingServices
from bot.messages import Effect, EffectDone, Event, EventHandler, Message, TurnResult
from bot.store.base import Store, StoreUnavailableError

FLUSH_INTERVAL_SECONDS = 2.0
PURGE_INTERVAL = timedelta(minutes=10)

logger = logging.getLogger(__name__)


class AnalyticsMiddleware:
    """An `EventHandler` that records the results of `handler`."""

    def __init__(self, handler: EventHandler, store: Store, services: BookingServices, zone: tzinfo) -> None:
        self._handler = handler
        self._review = ReviewRepository(store)
        self._zone = zone
        self._counts = CountCollector(store, services)
        self._collector = ReviewCollector()
        self._purged_at: datetime | None = None

    async def process_event(self, chat: str, state: bytes | None, event: Event, now: datetime) -> TurnResult:
        result = await self._handler.process_event(chat, state, event, now)
        if result.is_forgotten:
            self._collector.forget_chat(chat)
            self._counts.forget_chat(chat)
            await self._review.erase_owner(hash_chat_id(chat), now)
        elif trace := result.summary.get("trace"):
            self._counts.add_turn(chat, result.summary["actions"], trace, now.astimezone(self._zone).date())
            self._collector.add_turn(chat, event, trace, result.messages, now)
        return result

    async def perform_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        return await self._handler.perform_effect(chat, effect, now)

    def render_notice(self, name: str) -> Message:
        return self._handler.render_notice(name)

    async def flush_pending(self, now: datetime) -> None:
        """Data is dropped on a store error, because the failed write may still have been applied."""
        items, updated_items = self._collector.pop_items(now)
        try:
            await self._counts.flush_counts()
            if items or updated_items or self._purged_at is None or now - self._purged_at > PURGE_INTERVAL:
                await self._review.add_items(items, now, updated_items)
                self._purged_at = now
        except (StoreUnavailableError, ValueError) as error:
            logger.warning("Dropped buffered analytics: %s", error)


@asynccontextmanager
async def collect_analytics(
    handler: EventHandler, store: Store, services: BookingServices, zone: tzinfo, clock: Callable[[], datetime]
) -> AsyncIterator[AnalyticsMiddleware]:
    middleware, closing = AnalyticsMiddleware(handler, store, services, zone), asyncio.Event()

    async def flush_until_closed() -> None:
        closed = asyncio.create_task(closing.wait())
        while not (await asyncio.wait([closed], timeout=FLUSH_INTERVAL_SECONDS))[0]:
            await middleware.flush_pending(clock())
        await middleware.flush_pending(clock())

    flushing = asyncio.create_task(flush_until_closed())
    try:
        yield middleware
    finally:
        closing.set()
        await flushing
