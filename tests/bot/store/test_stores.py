"""One suite for both stores. A lease of zero seconds has run out by the next call."""

import asyncio
import time

import pytest

from bot.store import open_store
from bot.store.base import Commit, CompareAndSwap, IdempotentBatch, LogRow, QueueMessage

LEASE_SECONDS = 60


async def enqueue_items(store, queue, *items):
    await store.enqueue_batches([IdempotentBatch(f"{queue}/{item}", (QueueMessage(queue, item),)) for item in items])


async def commit_queue(store, queue, **changes):
    assert await store.commit_lease(await store.acquire_lease(queue, LEASE_SECONDS), Commit(**changes))


async def drain_queues(store, namespace="t"):
    items = []
    while leases := await store.acquire_due_leases(namespace, LEASE_SECONDS, 10):
        for lease in leases:
            items.append(lease.item)
            await store.commit_lease(lease, Commit(lease.state))
    return items


async def read_log_lines(store):
    return [line async for line in store.read_log()]


async def test_items_come_out_once_and_in_order(store):
    await enqueue_items(store, "t:a", b"3", b"1", b"3", b"2")
    assert await drain_queues(store) == [b"3", b"1", b"2"]
    await enqueue_items(store, "t:a", b"1", b"0")
    assert await drain_queues(store) == [b"0"]


@pytest.mark.parametrize("data", [b"", b"[]", b"\x00\xff" * 40_000, b"-1001234567890123456"], ids=len)
async def test_bytes_are_opaque(store, data):
    await store.enqueue_batches([IdempotentBatch("1", (QueueMessage("t:чат *:[1]", data),))])
    [lease] = await store.acquire_due_leases("t", LEASE_SECONDS, 10)
    assert (lease.queue, lease.state, lease.item) == ("t:чат *:[1]", None, data)
    await store.commit_lease(lease, Commit(data, log=[data]))
    assert (await store.acquire_lease(lease.queue, LEASE_SECONDS)).state == data
    assert await read_log_lines(store) == [data]


async def test_a_held_queue_is_nobody_elses_even_when_more_arrives(store):
    await enqueue_items(store, "t:a", b"1")
    [lease] = await store.acquire_due_leases("t", LEASE_SECONDS, 10)
    await enqueue_items(store, "t:a", b"2")
    assert await store.acquire_due_leases("t", LEASE_SECONDS, 10) == []
    assert await store.acquire_lease("t:a", LEASE_SECONDS) is None
    await store.commit_lease(lease, Commit())
    assert await drain_queues(store) == [b"2"]


async def test_a_holder_that_was_replaced_can_write_nothing(store):
    await enqueue_items(store, "t:a", b"1")
    [stale] = await store.acquire_due_leases("t", 0, 10)
    [fresh] = await store.acquire_due_leases("t", LEASE_SECONDS, 10)
    assert (fresh.item, fresh.attempt_count) == (b"1", 2)
    assert not await store.extend_lease(stale, LEASE_SECONDS)
    assert not await store.commit_lease(stale, Commit(b"stale", [QueueMessage("t:out", b"stale")], [b"stale"]))
    assert await store.commit_lease(fresh, Commit(b"fresh", [QueueMessage("t:out", b"fresh")], [b"fresh"]))
    assert await drain_queues(store) == await read_log_lines(store) == [b"fresh"]


async def test_a_late_holder_commits_if_nobody_took_over_and_only_once(store):
    await enqueue_items(store, "t:a", b"1", b"2")
    [lease] = await store.acquire_due_leases("t", 0, 10)
    assert await store.commit_lease(lease, Commit())
    assert not await store.commit_lease(lease, Commit())
    [following] = await store.acquire_due_leases("t", LEASE_SECONDS, 10)
    assert (following.item, following.attempt_count) == (b"2", 1)


async def test_extending_moves_the_end_of_a_lease_either_way(store):
    await enqueue_items(store, "t:a", b"1")
    [lease] = await store.acquire_due_leases("t", 0, 10)
    assert await store.extend_lease(lease, LEASE_SECONDS)
    assert await store.acquire_due_leases("t", LEASE_SECONDS, 10) == []
    assert await store.extend_lease(lease, 0)
    assert await drain_queues(store) == [b"1"]


async def test_a_queue_claimed_by_name_frees_itself_and_never_becomes_due(store):
    assert await store.extend_lease(await store.acquire_lease("t:a", LEASE_SECONDS), 0)
    assert await store.acquire_due_leases("t", LEASE_SECONDS, 10) == []
    assert await store.acquire_lease("t:a", LEASE_SECONDS)


async def test_workers_get_their_own_namespace_longest_waiting_first(store):
    for queue in ("tt:other", "t:c", "t:b", "t:a"):
        await enqueue_items(store, queue, b"1")
    assert {lease.queue for lease in await store.acquire_due_leases("t", LEASE_SECONDS, 2)} == {"t:c", "t:b"}


async def test_foreground_queues_come_before_timers_and_background_items(store):
    await commit_queue(store, "t:timer", state=b"s", timer_delay=0)
    await store.enqueue_batches(
        [IdempotentBatch(name, (QueueMessage(name, b"alert", is_background=True),)) for name in ("t:a", "t:b", "t:c")]
    )
    await enqueue_items(store, "t:c", b"reply")
    await enqueue_items(store, "t:d", b"reply")
    leases = await store.acquire_due_leases("t", LEASE_SECONDS, 10, background_limit=1)
    assert {lease.queue: lease.is_background for lease in leases} == {"t:c": False, "t:d": False, "t:timer": True}
    for lease in leases:
        await store.commit_lease(lease, Commit(b"s", timer_delay=0 if lease.queue == "t:d" else None))
    assert [lease.item for lease in await store.acquire_due_leases("t", LEASE_SECONDS, 10, background_limit=0)] == [
        b"reply"
    ]


async def test_a_clock_that_steps_back_delays_no_slot_lease_or_item(store, store_settings, request, monkeypatch):
    def set_clock_lead(seconds):
        if store_settings.redis_url:  # The same as a change of Redis's own time.
            request.getfixturevalue("shared_redis").client.hset("leleka:status", "skew", seconds)
        else:
            monkeypatch.setattr(store._connection, "_clock", lambda: time.time() + seconds)

    set_clock_lead(3600)
    await store.reserve_slot("sends", 10)
    await store.acquire_lease("t:poller", 0)
    await enqueue_items(store, "t:a", b"1")
    await commit_queue(store, "t:timer", state=b"s", timer_delay=600)
    set_clock_lead(0)
    async with open_store(store_settings) as restarted:
        assert await restarted.reserve_slot("sends", 10) <= 11
        async with asyncio.timeout(60):
            while not (items := await drain_queues(restarted)):
                await asyncio.sleep(0.01)
        assert items == [b"1"]
        assert await restarted.acquire_lease("t:poller", 0)
        [due] = [row.due async for row in restarted.dump_rows() if getattr(row, "name", "") == "t:timer"]
        assert due == pytest.approx(time.time() + 600, abs=60)


async def test_a_timer_makes_an_empty_queue_due_and_blocks_no_item(store):
    await commit_queue(store, "t:soon", state=b"s", timer_delay=0)
    await commit_queue(store, "t:later", state=b"s", timer_delay=LEASE_SECONDS)
    assert await drain_queues(store) == [None]
    await enqueue_items(store, "t:later", b"1")
    assert await drain_queues(store) == [b"1"]


async def test_an_item_that_arrives_during_a_timer_is_kept(store):
    await commit_queue(store, "t:a", state=b"s", timer_delay=0)
    [lease] = await store.acquire_due_leases("t", LEASE_SECONDS, 10)
    await enqueue_items(store, "t:a", b"1")
    await store.commit_lease(lease, Commit(b"s"))
    assert await drain_queues(store) == [b"1"]


async def test_erasing_leaves_no_trace_of_the_queue_and_spares_others(store):
    await commit_queue(store, "t:a", state=b"a", log=[b"a1"], timer_delay=LEASE_SECONDS)
    await commit_queue(store, "t:b", state=b"b", log=[b"b1", b"b2"])
    await commit_queue(store, "t:a", log=[b"a2"], erase_log=True)
    assert await read_log_lines(store) == [b"b1", b"b2"]
    assert "t:a" not in repr([row async for row in store.dump_rows()])


async def test_old_state_and_log_go_but_a_timer_keeps_its_state(store_settings):
    moment = 0.02 / 86_400
    async with open_store(store_settings.model_copy(update={"state_days": moment, "log_days": moment})) as store:
        await commit_queue(store, "t:idle", state=b"s", log=[b"line"])
        await commit_queue(store, "t:watching", state=b"s", timer_delay=LEASE_SECONDS)
        await asyncio.sleep(0.05)
        await store.purge_expired()
        assert [row.name async for row in store.dump_rows()] == ["t:watching"]
        assert (await store.acquire_lease("t:watching", LEASE_SECONDS)).state == b"s"


async def test_a_lease_outlasts_a_state_that_was_about_to_expire(store):
    await commit_queue(store, "t:a", state=b"s", ttl_seconds=0.05)
    lease = await store.acquire_lease("t:a", LEASE_SECONDS)
    await asyncio.sleep(0.1)
    await store.purge_expired()
    assert await store.commit_lease(lease, Commit())


async def test_zero_log_days_keep_no_log(store_settings):
    async with open_store(store_settings.model_copy(update={"log_days": 0})) as store:
        await commit_queue(store, "t:a", log=[b"line"])
        assert await read_log_lines(store) == []


async def test_a_long_log_is_read_whole_and_in_order(store):
    lines = [b"%d" % number for number in range(2500)]
    await commit_queue(store, "t:a", log=lines)
    assert await read_log_lines(store) == lines


async def test_a_loaded_log_keeps_its_order_across_a_clock_that_was_set_back(store):
    now = time.time()
    await store.load_rows([LogRow("t:a", now - 1, b"1"), LogRow("t:a", now - 9, b"2"), LogRow("t:a", now - 9, b"3")])
    await commit_queue(store, "t:a", log=[b"4"])
    assert await read_log_lines(store) == [b"1", b"2", b"3", b"4"]


async def test_slots_lie_an_interval_apart(store):
    waits = [await store.reserve_slot("sends", 1000) for _ in range(3)]
    assert [round(wait, -3) for wait in waits] == [0, 1000, 2000]
    assert [round(await store.reserve_slot("other", 1000, burst=2), -3) for _ in range(3)] == [0, 0, 1000]


async def test_values_are_shared_between_connections(store, store_settings):
    assert await store.get_value("policy") is None
    await store.set_value("policy", b"old")
    await store.set_value("policy", b"\x00new")
    async with open_store(store_settings) as other:
        assert await other.get_value("policy") == b"\x00new"


async def test_values_are_swapped_all_together_or_not_at_all(store):
    assert await store.swap_values([CompareAndSwap("a", None, b"\x001"), CompareAndSwap("b", None, b"")])
    assert not await store.swap_values(
        [CompareAndSwap("a", b"\x001", b"2"), CompareAndSwap("b", None, None)], [QueueMessage("t:a", b"lost")]
    )
    assert await store.get_values(["b", "c", "a"]) == [b"", None, b"\x001"]
    assert await store.swap_values(
        [CompareAndSwap("a", b"\x001", None), CompareAndSwap("b", b"", b"")], [QueueMessage("t:a", b"told")]
    )
    assert await store.get_values(["a", "b"]) == [None, b""]
    assert await store.get_values([]) == []
    assert await drain_queues(store) == [b"told"]


async def test_values_are_found_by_a_prefix_taken_literally(store):
    many = {f"a*:ї{number}": b"%d" % number for number in range(1500)}
    await store.swap_values(
        [CompareAndSwap(name, None, value) for name, value in (many | {"ab:1": b"", "a*;": b""}).items()]
    )
    assert await store.find_values("a*:") == many
