"""Fair sharing of the event loop's CPU time between chats.

An ordinary turn starts at once. Background turns, long messages, and turns of chats whose earlier turns were expensive,
start one at a time while the loop has spare capacity, or else after a bounded delay.
"""

import asyncio
import heapq
import itertools
import time

from bot.runtime.worker import Job, RetryLater
from bot.store.base import Commit, Lease

FREE_SECONDS_PER_TURN = 0.02  # A chat's debt is the CPU time that its turns used beyond this.
ESTIMATED_SECONDS_PER_BYTE = 1e-5  # Lets a long message be deferred before its chat has any debt.
DEBT_DECAY_PER_SECOND = 0.02
MAX_DEBT_SECONDS = 0.5
DELAY_PER_DEBT_SECOND = 20
MAX_BACKGROUND_DELAY_SECONDS = 2.0
MAX_UTILIZATION = 0.6
TICK_SECONDS = 0.002
STALL_THRESHOLD_SECONDS = 0.02  # Above the timer resolution of every platform.
MIN_OVERDUE_GAP_SECONDS = 0.04  # Without a stall, before an overdue turn: enough for an ordinary turn and its reply.
MAX_RELEASE_INTERVAL_SECONDS = 1.0
MAX_DEBTOR_COUNT = 10_000


class FairScheduler:
    """Wraps the `job` that processes turns."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._debts: dict[str, tuple[float, float]] = {}  # By queue: the debt and when it was set, oldest first.
        self._running_count = 0
        self._accounted_at = time.thread_time()
        self._share = 0.0  # The CPU time that a turn running since start-up would have been charged.
        self._waiters: list[tuple[float, int, asyncio.Future[None]]] = []  # A heap by deadline.
        self._sequence = itertools.count()
        self._dispatcher: asyncio.Task[None] | None = None
        self._last_release = (0.0, 0.0)  # Monotonic time and CPU time.

    async def run_job(self, lease: Lease) -> Commit | RetryLater:
        estimated_debt = len(lease.item or b"") * ESTIMATED_SECONDS_PER_BYTE - FREE_SECONDS_PER_TURN
        debt_delay = max(self.get_debt(lease.queue), min(estimated_debt, MAX_DEBT_SECONDS)) * DELAY_PER_DEBT_SECOND
        if max_delay := max(debt_delay, MAX_BACKGROUND_DELAY_SECONDS * lease.is_background):
            await self._wait_for_capacity(max_delay)
        initial_share = self._update_share(running_change=1)
        try:
            return await self._job(lease)
        finally:
            self._charge_queue(lease.queue, self._update_share(running_change=-1) - initial_share)

    def get_debt(self, queue: str) -> float:
        debt, set_at = self._debts.get(queue, (0.0, 0.0))
        return max(0.0, debt - (time.monotonic() - set_at) * DEBT_DECAY_PER_SECOND)

    def _update_share(self, running_change: int) -> float:
        """Divide CPU time equally among the running turns: a batched inference belongs to no single task."""
        cpu_time = time.thread_time()
        if self._running_count:
            self._share += (cpu_time - self._accounted_at) / self._running_count
        self._accounted_at = cpu_time
        self._running_count += running_change
        return self._share

    def _charge_queue(self, queue: str, cpu_seconds: float) -> None:
        debt = min(MAX_DEBT_SECONDS, self.get_debt(queue) + cpu_seconds - FREE_SECONDS_PER_TURN)
        self._debts.pop(queue, None)
        if debt > 0:
            self._debts[queue] = debt, time.monotonic()
        if len(self._debts) > MAX_DEBTOR_COUNT:
            del self._debts[next(iter(self._debts))]

    async def _wait_for_capacity(self, max_delay: float) -> None:
        released = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiters, (time.monotonic() + max_delay, next(self._sequence), released))
        if self._dispatcher is None or self._dispatcher.done():
            self._dispatcher = asyncio.create_task(self._release_waiters())
        await released

    async def _release_waiters(self) -> None:
        # On a throttled or shared core, CPU time understates how long the loop was blocked, so late ticks count too.
        stalled_seconds = stalled_at = 0.0
        while self._waiters:
            tick_start = time.monotonic()
            await asyncio.sleep(TICK_SECONDS)
            now, cpu_time = time.monotonic(), time.thread_time()
            if now - tick_start > STALL_THRESHOLD_SECONDS:
                stalled_seconds, stalled_at = stalled_seconds + now - tick_start, now
            released_at, released_cpu_time = self._last_release
            has_capacity = max(cpu_time - released_cpu_time, stalled_seconds) <= MAX_UTILIZATION * (now - released_at)
            has_gap = now - max(released_at, stalled_at) >= MIN_OVERDUE_GAP_SECONDS
            is_overdue = self._waiters[0][0] <= now
            if has_capacity or (is_overdue and (has_gap or now - released_at >= MAX_RELEASE_INTERVAL_SECONDS)):
                self._last_release, stalled_seconds = (now, cpu_time), 0.0
                *_, released = heapq.heappop(self._waiters)
                if not released.cancelled():
                    released.set_result(None)
