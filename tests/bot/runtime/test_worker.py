import asyncio
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

import pytest
from processes import wait_until

from bot.messages import Text
from bot.runtime import worker as worker_module
from bot.runtime.inbox import Inbox, InboxItem
from bot.runtime.lease import LeaseLostError, LeaseRenewer
from bot.runtime.worker import MAX_ATTEMPTS, Worker
from bot.store.base import Commit, IdempotentBatch, QueueMessage, StoreUnavailableError
from nlu_engine.batching import BatchPredictor
from nlu_engine.recognizer import Recognizer

CHAT = "t:chat:1"


@asynccontextmanager
async def run_worker(store, echo):
    """Gives the texts that the worker mails."""
    sent_texts = []

    def build_outbox_messages(chat, address, messages, is_background):
        sent_texts.extend(message.text for message in messages)
        return []

    inbox = Inbox(echo, lambda: datetime.now(UTC), build_outbox_messages, None)
    worker = Worker(store, "t", {"chat": inbox.run_turn, "effects": inbox.run_effect_job})
    task = asyncio.create_task(worker.run_forever())
    yield sent_texts
    await worker.drain_tasks(5)
    task.cancel()


async def send_text(store, *texts):
    await store.enqueue_batches(
        [IdempotentBatch(text, (InboxItem(Text(text), b"address").build_queue_message(CHAT),)) for text in texts]
    )


@pytest.mark.parametrize(("crash_count", "replies"), [(1, ["1: x", "2: y"]), (MAX_ATTEMPTS, ["notice failed", "1: y"])])
async def test_a_dead_workers_chat_moves_on_past_a_message_that_kills_workers(store, echo, crash_count, replies):
    await send_text(store, "x", "y")
    for _ in range(crash_count):
        assert await store.acquire_due_leases("t", 0, 1)
    async with run_worker(store, echo) as sent_texts:
        await wait_until(lambda: len(sent_texts) == 2)
    assert sent_texts == replies


async def test_an_item_that_cannot_be_decoded_is_dropped_with_the_state_intact(store, echo, monkeypatch):
    monkeypatch.setattr(worker_module, "POLL_INTERVAL_SECONDS", 0.001)
    await send_text(store, "x")
    await store.enqueue_batches([IdempotentBatch("junk", (QueueMessage(CHAT, b"\xc1"),))])
    await send_text(store, "y")
    async with run_worker(store, echo) as sent_texts:
        await wait_until(lambda: len(sent_texts) == 2)
    assert sent_texts == ["1: x", "2: y"]


async def test_a_turn_and_an_effect_that_meet_an_outage_are_done_again(store, echo, monkeypatch):
    def inject_outages(call, times):
        left = iter(range(times))

        async def fail_or_call(*arguments):
            if next(left, None) is not None:
                raise RuntimeError("an action failed") from StoreUnavailableError("down")
            return await call(*arguments)

        return fail_or_call

    monkeypatch.setattr(echo, "process_event", inject_outages(echo.process_event, 1))
    monkeypatch.setattr(echo, "perform_effect", inject_outages(echo.perform_effect, 5))
    await send_text(store, "hold k")
    async with run_worker(store, echo) as sent_texts:
        await wait_until(lambda: len(sent_texts) == 2 or "notice failed" in sent_texts)
    assert sent_texts == ["1: hold k", "2: done k"]


async def test_long_work_keeps_its_lease(store, monkeypatch):
    lease = await store.acquire_lease(CHAT, 0)
    monkeypatch.setattr("bot.runtime.lease.RENEWALS_PER_LEASE", 60_000)
    renewals, extend = [], store.extend_lease

    async def record_renewal(*arguments):
        renewals.append(await extend(*arguments))
        return renewals[-1]

    monkeypatch.setattr(store, "extend_lease", record_renewal)
    with LeaseRenewer(store, lease, 60):
        await wait_until(lambda: renewals)
        assert await store.acquire_lease(CHAT, 60) is None
    assert await store.commit_lease(lease, Commit())


async def test_work_stops_when_its_lease_is_taken_even_if_it_swallows_a_cancellation(store):
    lease = await store.acquire_lease(CHAT, 0)
    await store.acquire_lease(CHAT, 60)
    with pytest.raises(LeaseLostError), LeaseRenewer(store, lease, 0.01):
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(60)
    assert not asyncio.current_task().cancelling()


async def test_a_batch_of_slow_inferences_lets_lease_renewals_run(monkeypatch):
    monkeypatch.setattr("nlu_engine.batching.TIME_SLICE_SECONDS", -1)
    recognizer, events = Recognizer.from_bundle(None, "cpu"), []
    predict_batch = recognizer.predict_batch

    def record_prediction(*arguments):
        events.append("inference")
        asyncio.get_running_loop().call_soon(events.append, "renewal")
        return predict_batch(*arguments)

    monkeypatch.setattr(recognizer, "predict_batch", record_prediction)
    await asyncio.gather(*map(BatchPredictor(recognizer).predict_text, ["до Рима"] * 3))
    assert events == ["inference", "renewal"] * 3
