"""Lease renewal for long-running jobs."""

import asyncio
from contextlib import suppress

from bot.store.base import Lease, Store, StoreUnavailableError

LEASE_SECONDS = 6.0
RENEWALS_PER_LEASE = 4
CANCEL_INTERVAL_SECONDS = 0.1


class LeaseLostError(Exception):
    """Another worker has acquired the queue's lease, and will repeat this job."""


class LeaseRenewer:
    """Renews a lease while its block runs, and ends the block with `LeaseLostError` if another worker acquires it.

    Network clients can swallow a cancellation, so nothing here relies on a single one.
    """

    def __init__(self, store: Store, lease: Lease, seconds: float = LEASE_SECONDS) -> None:
        self._store = store
        self._lease = lease
        self._seconds = seconds
        self._has_ended = False
        self._cancel_count = 0

    def __enter__(self) -> None:
        holder = asyncio.current_task()
        assert holder is not None
        self._holder = holder
        # Nearly every block ends before the first renewal, and a timer is cheaper than a task.
        self._renewal: asyncio.TimerHandle | asyncio.Task[None] = holder.get_loop().call_later(
            self._seconds / RENEWALS_PER_LEASE, self._start_renewing
        )

    def __exit__(self, *_exception: object) -> None:
        self._has_ended = True
        self._renewal.cancel()
        for _ in range(self._cancel_count):
            self._holder.uncancel()
        if self._cancel_count and not self._holder.cancelling():
            raise LeaseLostError

    def _start_renewing(self) -> None:
        self._renewal = asyncio.create_task(self._renew_lease())

    async def _renew_lease(self) -> None:
        while not self._has_ended:
            with suppress(StoreUnavailableError):
                if not await self._store.extend_lease(self._lease, self._seconds):
                    break
            await asyncio.sleep(self._seconds / RENEWALS_PER_LEASE)
        while not self._has_ended:
            self._cancel_count += 1
            self._holder.cancel()
            await asyncio.sleep(CANCEL_INTERVAL_SECONDS)
