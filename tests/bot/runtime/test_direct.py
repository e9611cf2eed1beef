import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from processes import wait_until

from bot.messages import Text
from bot.runtime import direct
from bot.runtime.direct import DirectChannel, RateLimitError
from bot.runtime.rate_limit import RateLimit
from bot.store.base import Commit

NOON = datetime(2027, 6, 2, 12, tzinfo=UTC)


@pytest.fixture
def channel(store, echo):
    return DirectChannel(store, echo, lambda: NOON)


def list_texts(results):
    return [message.text for result in results for message in result.messages]


async def send_text(channel, text, chat="a"):
    return list_texts(await channel.send_event(chat, Text(text)))


async def test_chats_and_channels_have_their_own_state(store, echo, channel):
    assert await send_text(channel, "x") == ["1: x"]
    assert await send_text(channel, "x", chat="b") == ["1: x"]
    assert await send_text(DirectChannel(store, echo, lambda: NOON, "http"), "x") == ["1: x"]
    assert await send_text(channel, "y") == ["2: y"]


@pytest.mark.parametrize(("failures", "attempt_count", "result"), [(0, 1, "done"), (2, 3, "done"), (9, 3, "gave up")])
async def test_an_effect_is_tried_a_bounded_number_of_times(channel, echo, failures, attempt_count, result):
    echo.effect_failures = failures
    assert await send_text(channel, "hold k") == ["1: hold k", f"2: {result} k"]
    assert echo.performed == ["k"] * attempt_count


async def test_an_effect_cut_off_by_a_crash_is_finished_before_the_next_event(channel, echo, monkeypatch):
    monkeypatch.setattr(direct, "LEASE_SECONDS", 0)
    crashing = asyncio.create_task(send_text(channel, "hold slow"))
    await wait_until(lambda: echo.waiting)
    crashing.cancel()
    echo.gate.set()
    assert await send_text(channel, "x") == ["2: done slow", "3: x"]


async def test_a_failed_turn_leaves_the_state(channel):
    await send_text(channel, "x")
    assert await send_text(channel, "crash") == ["notice failed"]
    assert await send_text(channel, "y") == ["2: y"]


async def test_a_timer_comes_once_and_not_early(store, echo, channel):
    await send_text(channel, "wake 60")
    assert await channel.process_overdue("a") == []
    later = DirectChannel(store, echo, lambda: NOON + timedelta(seconds=60))
    assert list_texts(await later.process_overdue("a")) == ["2: woke"]
    assert await later.process_overdue("a") == []


async def test_an_overdue_timer_goes_before_the_event(channel):
    await send_text(channel, "wake 0")
    assert await send_text(channel, "x") == ["2: woke", "3: x"]


async def test_forgetting_erases_state_timer_and_log(store, channel):
    await send_text(channel, "wake 60")
    assert await send_text(channel, "/forget") == ["2: /forget"]
    assert [row async for row in store.dump_rows()] == []


async def test_two_processes_take_turns_on_one_chat(store, echo, channel):
    other = DirectChannel(store, echo, lambda: NOON)
    slow = asyncio.create_task(send_text(channel, "slow"))
    await wait_until(lambda: echo.waiting)
    rest = asyncio.gather(*(send_text(other, word) for word in "xyz"))
    assert await send_text(channel, "x", chat="b") == ["1: x"]
    echo.gate.set()
    assert [await slow, *await rest] == [["1: slow"], ["2: x"], ["3: y"], ["4: z"]]


async def test_a_turn_that_lost_its_lease_is_redone_on_the_new_state(store, echo, channel, monkeypatch):
    monkeypatch.setattr(direct, "LEASE_SECONDS", 0)
    slow = asyncio.create_task(send_text(channel, "slow"))
    await wait_until(lambda: echo.waiting)
    assert await send_text(DirectChannel(store, echo, lambda: NOON), "x") == ["1: x"]
    echo.gate.set()
    assert await slow == ["2: slow"]


async def test_a_chat_past_its_rate_is_refused_and_others_are_not(store, echo, channel):
    limited = DirectChannel(store, echo, lambda: NOON, rate=RateLimit(per_second=1e-6, burst=2))
    await send_text(limited, "hold k")
    await send_text(limited, "x")
    with pytest.raises(RateLimitError):
        await send_text(limited, "y")
    assert await send_text(limited, "y", chat="b") == ["1: y"]
    assert await send_text(channel, "z") == ["4: z"]


async def test_a_corrupt_chat_record_starts_the_chat_anew(store, channel):
    await store.commit_lease(await store.acquire_lease("terminal:a", 60), Commit(b"\xc1"))
    assert await send_text(channel, "x") == ["1: x"]
