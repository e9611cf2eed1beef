"""A channel whose caller waits for the replies: the terminal and the HTTP API. A turn is one lease and one commit."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from weakref import WeakValueDictionary

from msgspec.structs import replace

from bot.messages import Event, EventHandler, TimerEvent, TurnResult
from bot.runtime.lease import LEASE_SECONDS, LeaseLostError, LeaseRenewer
from bot.runtime.rate_limit import RateLimit
from bot.runtime.turn import ChatRecord, apply_event, run_effect
from bot.store.base import Commit, Lease, Store

LEASE_RETRY_INTERVAL_SECONDS = 0.02


class RateLimitError(Exception):
    """The chat has exceeded its rate limit, and the event was not applied."""


class DirectChannel:
    """Chats are stored as `channel:chat`, so no name given here reaches a chat of another channel."""

    def __init__(
        self,
        store: Store,
        handler: EventHandler,
        clock: Callable[[], datetime],
        channel: str = "terminal",
        rate: RateLimit | None = None,
    ) -> None:
        self._store = store
        self._handler = handler
        self._clock = clock
        self._channel = channel
        self._rate = rate
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send_event(self, chat: str, event: Event) -> list[TurnResult]:
        """Apply what is overdue, then the event, then every effect that follows from it."""
        return await self._process_pending(f"{self._channel}:{chat}", event)

    async def process_overdue(self, chat: str) -> list[TurnResult]:
        """Apply a due timer, or effects left pending by a crash."""
        return await self._process_pending(f"{self._channel}:{chat}", None)

    async def _process_pending(self, key: str, event: Event | None) -> list[TurnResult]:
        results: list[TurnResult] = []
        # The lease excludes other processes. The lock preserves the order of this process's callers.
        async with self._locks.setdefault(key, asyncio.Lock()):
            while True:
                lease = await self._acquire_lease(key)
                chat, now = ChatRecord.from_bytes(lease.state), self._clock()
                overdue = chat.pending or (not results and chat.timer_due_at and chat.timer_due_at <= now)
                # The rate is checked once, before anything is applied, so that a refusal loses no reply.
                admitted = chat.consume_token(self._rate, time.time()) if event and not results else chat
                if admitted is None or not (overdue or event):
                    await self._store.commit_lease(
                        lease, Commit(lease.state, ttl_seconds=chat.get_retention(self._rate))
                    )
                    if admitted is None:
                        raise RateLimitError
                    return results
                with suppress(LeaseLostError):
                    chat, result = await self._commit_turn(lease, admitted, None if overdue else event, now)
                    results.append(result)
                    event = event if overdue else None
                    if event is None and not chat.pending:
                        return results

    async def _acquire_lease(self, key: str) -> Lease:
        while (lease := await self._store.acquire_lease(key, LEASE_SECONDS)) is None:
            await asyncio.sleep(LEASE_RETRY_INTERVAL_SECONDS)
        return lease

    async def _commit_turn(
        self, lease: Lease, chat: ChatRecord, event: Event | None, now: datetime
    ) -> tuple[ChatRecord, TurnResult]:
        """Process and commit one turn. If `event` is None, use the first pending effect or the timer."""
        with LeaseRenewer(self._store, lease):
            if chat.pending:
                event = await run_effect(self._handler, lease.queue, chat.pending[0], self._clock)
                now = self._clock()
            updated, result = await apply_event(self._handler, lease.queue, chat, event or TimerEvent(), now)
        updated = replace(updated, pending=chat.pending[1:] + result.effects)
        commit = Commit(
            updated.to_bytes(),
            log=result.log,
            erase_log=result.is_forgotten,
            ttl_seconds=updated.get_retention(self._rate),
            is_durable=bool(result.effects),
        )
        if not await self._store.commit_lease(lease, commit):
            raise LeaseLostError
        return updated, result
