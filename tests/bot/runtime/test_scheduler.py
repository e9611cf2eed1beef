"""The scheduler's CPU clock is simulated, so no test depends on the machine's speed."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from bot.runtime.rate_limit import RateLimit, TokenBucket
from bot.runtime.scheduler import FairScheduler
from bot.store.base import Commit, Lease


class SimulatedWorker:
    """Its clocks advance only in `run_job` and `idle_until`. An item is the job's cost in CPU seconds."""

    def __init__(self):
        self.wall_time = self.cpu_time = 0.0
        self.cpu_share = 1.0
        self.started = []
        self.scheduler = None

    async def run_job(self, lease):
        self.started.append(lease.queue)
        self.wall_time += float(lease.item) / self.cpu_share
        self.cpu_time += float(lease.item)
        return Commit()

    async def idle_until(self, condition):
        while not condition():
            self.wall_time += 0.004
            await asyncio.sleep(0.002)

    def submit_turn(self, queue, cpu_seconds, is_background=False):
        lease = Lease(queue, "token", None, b"%f" % cpu_seconds, 1, is_background)
        return asyncio.create_task(self.scheduler.run_job(lease))


@pytest.fixture
def worker(monkeypatch):
    worker = SimulatedWorker()
    clocks = SimpleNamespace(monotonic=lambda: worker.wall_time, thread_time=lambda: worker.cpu_time)
    monkeypatch.setattr("bot.runtime.scheduler.time", clocks)
    worker.scheduler = FairScheduler(worker.run_job)
    return worker


async def test_expensive_chats_and_notifications_yield_to_ordinary_turns(worker):
    await worker.submit_turn("expensive", 0.3)
    deferred = [worker.submit_turn("expensive", 0.3), worker.submit_turn("alert", 0.001, is_background=True)]
    for _ in range(5):
        await worker.submit_turn("ordinary", 0.01)
        await asyncio.sleep(0.005)
    assert worker.started == ["expensive"] + ["ordinary"] * 5
    await worker.idle_until(lambda: all(task.done() for task in deferred))
    assert worker.started[-2:] == ["alert", "expensive"]


async def test_a_saturated_worker_still_runs_background_turns(worker):
    await worker.submit_turn("ordinary", 0.01)
    alert = worker.submit_turn("alert", 0.001, is_background=True)
    for _ in range(250):
        await worker.submit_turn("ordinary", 0.01)
    await asyncio.wait_for(alert, 60)
    assert worker.cpu_time == worker.wall_time


async def test_a_throttled_worker_idles_between_background_turns(worker):
    worker.cpu_share = 0.1
    alerts = [worker.submit_turn(f"alert {index}", 0.015, is_background=True) for index in range(3)]
    await worker.idle_until(lambda: all(task.done() for task in alerts))
    assert worker.wall_time - 3 * 0.15 >= 0.15


async def test_overdue_turns_leave_gaps_for_ordinary_ones(worker, monkeypatch):
    monkeypatch.setattr("bot.runtime.scheduler.MAX_BACKGROUND_DELAY_SECONDS", 1e-9)
    alerts = [worker.submit_turn(f"alert {index}", 0.2, is_background=True) for index in range(4)]
    await worker.idle_until(lambda: all(task.done() for task in alerts))
    assert worker.wall_time - worker.cpu_time >= 0.1


async def test_a_long_first_message_yields_to_an_ordinary_turn(worker):
    long_turn = asyncio.create_task(worker.scheduler.run_job(Lease("long", "token", None, b"0.1".ljust(4096), 1)))
    await worker.submit_turn("ordinary", 0.01)
    await worker.idle_until(long_turn.done)
    assert worker.started == ["ordinary", "long"]


async def test_debt_decays(worker):
    await worker.submit_turn("chat", 0.1)
    assert worker.scheduler.get_debt("chat") == pytest.approx(0.08)
    worker.wall_time += 5
    assert worker.scheduler.get_debt("chat") == 0


def test_a_token_bucket_survives_a_clock_that_steps_back():
    rate, now = RateLimit.per_minute(60), time.time()
    assert TokenBucket(60, now).get_wait_seconds(rate, now - 5) > 0
    assert TokenBucket(60, now).get_wait_seconds(rate, now - 3600) == 0
