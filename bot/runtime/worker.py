"""Leases due queues and runs one job on each, concurrently. Background queues get few of the job slots."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

from msgspec import Struct

from bot.runtime.lease import LEASE_SECONDS, LeaseLostError, LeaseRenewer
from bot.runtime.metrics import JOBS
from bot.runtime.retry import retry_until_available
from bot.store.base import Commit, Lease, Store, StoreUnavailableError

MAX_JOBS = 256
MAX_BACKGROUND_JOBS = 8
MAX_ATTEMPTS = 10  # An item that is still queued after this many leases is treated as a poison message.
POLL_INTERVAL_SECONDS = 0.1  # How soon work stored by another process, or a timer, is noticed.
DRAIN_POLL_SECONDS = 2.0

logger = logging.getLogger(__name__)


class RetryLater(Struct, frozen=True):
    """Keep the item queued, and hold the queue's lease for `seconds`."""

    seconds: float


Job = Callable[[Lease], Awaitable[Commit | RetryLater]]


class Worker:
    """Serves the queues named `namespace:kind:…`, each with the job for its kind."""

    def __init__(
        self, store: Store, namespace: str, jobs: Mapping[str, Job], lease_seconds: float = LEASE_SECONDS
    ) -> None:
        self._store = store
        self._namespace = namespace
        self._jobs = jobs
        self._lease_seconds = lease_seconds
        self._running: set[asyncio.Task[None]] = set()
        self._background: set[asyncio.Task[None]] = set()  # A subset of `_running`.
        self._notified = asyncio.Event()
        self._poll_task: asyncio.Task[None] | None = None
        self._is_draining = False
        JOBS.set_function(lambda: len(self._running))

    def notify_worker(self) -> None:
        """Wake the poll loop."""
        self._notified.set()

    async def run_forever(self) -> None:
        """Poll for due queues until `drain_tasks`. Cancelling a poll would lock its queues until lease expiry."""
        self._poll_task = asyncio.create_task(self._poll_queues())
        await asyncio.shield(self._poll_task)

    async def drain_tasks(self, seconds: float) -> None:
        """Wait up to `seconds` for running jobs. Unfinished items stay in the store."""
        self._is_draining = True
        self.notify_worker()
        if self._poll_task:
            # A finished turn's replies are a separate job, so polling continues briefly.
            await asyncio.wait([self._poll_task], timeout=min(seconds, DRAIN_POLL_SECONDS))
            self._poll_task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.gather(*self._running)

    async def _poll_queues(self) -> None:
        while True:
            await self._start_due_jobs()
            if self._is_draining and not (self._running or self._notified.is_set()):
                return
            await self._wait_for_work()

    async def _start_due_jobs(self) -> None:
        self._notified.clear()
        free_slot_count = MAX_JOBS - len(self._running)
        background_slot_count = 0 if self._is_draining else MAX_BACKGROUND_JOBS - len(self._background)
        acquire_leases = partial(
            self._store.acquire_due_leases, self._namespace, self._lease_seconds, free_slot_count, background_slot_count
        )
        leases = await retry_until_available(acquire_leases) if free_slot_count else []
        for lease in leases:
            task = asyncio.create_task(self._run_job(lease))
            self._running.add(task)
            if lease.is_background:
                self._background.add(task)
            task.add_done_callback(self._release_job_slot)

    async def _wait_for_work(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_INTERVAL_SECONDS):
                await self._notified.wait()

    def _release_job_slot(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        self._background.discard(task)
        self.notify_worker()

    async def _run_job(self, lease: Lease) -> None:
        result = await self._attempt_job(lease)
        if isinstance(result, RetryLater):
            await retry_until_available(lambda: self._store.extend_lease(lease, result.seconds))
        else:
            # Retrying a commit that succeeded finds the lease ended, and writes nothing.
            await retry_until_available(lambda: self._store.commit_lease(lease, result))

    async def _attempt_job(self, lease: Lease) -> Commit | RetryLater:
        kind = lease.queue.split(":")[1]
        try:
            with LeaseRenewer(self._store, lease, self._lease_seconds):
                return await self._jobs[kind](lease)
        except LeaseLostError, StoreUnavailableError:
            return RetryLater(0)
        except Exception:
            logger.exception("A job failed", extra={"kind": kind, "tries": lease.attempt_count})
            return (
                RetryLater(POLL_INTERVAL_SECONDS * lease.attempt_count)
                if lease.attempt_count < MAX_ATTEMPTS
                else Commit(lease.state)
            )
