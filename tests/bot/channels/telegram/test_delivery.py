"""The guarantees between an update and its reply, on both stores."""

import asyncio

import pytest
from bot_api import ME, build_chat, build_error_response, build_user
from processes import wait_until
from serving import run_service

from bot.service import serve_channels
from bot.settings import Settings
from bot.store.base import QueueRow
from common.errors import InputError


@pytest.fixture
async def bot(store_settings, echo, api):
    async with run_service(store_settings, echo, **api.settings) as stop:
        yield stop


async def list_due_chats(store):
    return [
        row.name async for row in store.dump_rows() if isinstance(row, QueueRow) and ":chat:" in row.name and row.due
    ]


async def test_a_repeat_is_dropped_by_its_exact_id(bot, api):
    first = api.send_text(1, "x")
    await wait_until(lambda: not api.unconfirmed)
    api.repeat_update(first)
    api.repeat_update({"update_id": 0, "message": api.build_message(1, "lower id")})
    assert await api.wait_for_replies(1, 2) == ["1: x", "2: lower id"]


async def test_a_slow_or_failing_turn_blocks_only_its_own_chat(bot, api, echo):
    for chat_id, text in [(1, "slow"), (1, "after"), (2, "x"), (2, "crash"), (2, "y")]:
        api.send_text(chat_id, text)
    assert await api.wait_for_replies(2, 3) == ["1: x", "notice failed", "2: y"]
    assert api.list_texts(1) == []
    echo.gate.set()
    assert await api.wait_for_replies(1, 2) == ["1: slow", "2: after"]


async def test_a_slow_turn_shows_typing_where_it_was_asked_for(bot, api, echo, monkeypatch):
    monkeypatch.setattr("bot.channels.telegram.typing_status.INITIAL_DELAY_SECONDS", 0)
    api.refusals["sendChatAction"] += [build_error_response(429, retry_after=60)]
    api.send_text(1, "slow", message_thread_id=5, is_topic_message=True)
    shown, *_ = await wait_until(lambda: api.calls["sendChatAction"])
    assert shown == {"chat_id": "1", "action": "typing", "message_thread_id": "5"}
    echo.gate.set()
    assert await api.wait_for_replies(1, 1) == ["1: slow"]


async def test_a_slow_effect_blocks_no_turn_and_reports_once(bot, api, echo):
    api.send_text(1, "hold slow")
    api.send_text(1, "x")
    await api.wait_for_replies(1, 2)
    echo.gate.set()
    await api.wait_for_replies(1, 3)
    api.send_text(1, "y")
    assert await api.wait_for_replies(1, 4) == ["1: hold slow", "2: x", "3: done slow", "4: y"]
    assert echo.performed == ["slow"]


async def test_a_timer_survives_a_restart(store_settings, echo, api):
    async with run_service(store_settings, echo, **api.settings):
        api.send_text(1, "wake 0.5")
        await api.wait_for_replies(1, 1)
    async with run_service(store_settings, echo, **api.settings):
        assert await api.wait_for_replies(1, 2) == ["1: wake 0.5", "2: woke"]


@pytest.mark.parametrize("learnt_from", ["update", "403"])
async def test_a_block_stops_the_timer(bot, api, store, learnt_from):
    api.send_text(1, "wake 3600")
    await api.wait_for_replies(1, 1)
    assert await list_due_chats(store) == ["telegram-4242:chat:1:1:0"]
    if learnt_from == "403":
        api.refusals["sendMessage"] += [build_error_response(403, "Forbidden: bot was blocked by the user")]
        api.send_text(1, "x")
    else:
        members = {
            "old_chat_member": {"status": "member", "user": ME},
            "new_chat_member": {"status": "kicked", "user": ME, "until_date": 0},
        }
        api.push_update(my_chat_member={"chat": build_chat(1), "from": build_user(1), "date": 1, **members})
    async with asyncio.timeout(60):
        while await list_due_chats(store):
            await asyncio.sleep(0.01)


async def test_forgetting_erases_the_chat_and_a_late_effect_does_not_bring_it_back(store_settings, store, echo, api):
    async with run_service(store_settings, echo, user_messages_per_minute=0, **api.settings):
        for text in ("wake 3600", "hold slow", "/forget"):
            api.send_text(1, text)
        await api.wait_for_replies(1, 3)
        echo.gate.set()
    assert [row async for row in store.dump_rows() if ":chat:" in repr(row) or ":effects:" in repr(row)] == []
    assert len(api.list_texts(1)) == 3


async def test_a_flood_is_refused_with_one_notice_but_a_backlog_is_not(store_settings, echo, api):
    async with run_service(store_settings, echo, user_messages_per_minute=2, **api.settings):
        for date in (1000, 1060, 1120, 1120, 1120, 1120, 1180):
            api.send_text(1, "x", date=date)
        assert await api.wait_for_replies(1, 6) == ["1: x", "2: x", "3: x", "4: x", "notice too_fast", "5: x"]


async def test_stopping_finishes_the_turn_in_hand_and_sends_its_reply(store_settings, echo, api, monkeypatch):
    monkeypatch.setattr("bot.runtime.worker.DRAIN_POLL_SECONDS", 60)
    async with run_service(store_settings, echo, **api.settings) as stop:
        api.send_text(1, "slow")
        await wait_until(lambda: echo.waiting)
        stop.set()
        asyncio.get_running_loop().call_later(0.05, echo.gate.set)
    assert api.list_texts(1) == ["1: slow"]


async def test_one_process_polls_and_another_takes_over(store_settings, echo, api):
    async with run_service(store_settings, echo, **api.settings) as stop_first:
        await wait_until(lambda: api.calls["getUpdates"])
        async with run_service(store_settings, echo, **api.settings):
            api.send_text(1, "x")
            await api.wait_for_replies(1, 1)
            assert api.conflicts == 0
            stop_first.set()
            await asyncio.sleep(0.05)
            api.send_text(1, "y")
            assert await api.wait_for_replies(1, 2) == ["1: x", "2: y"]


async def test_while_redis_is_down_nothing_is_confirmed_and_no_state_is_lost(own_redis, echo, api, caplog):
    async with run_service(Settings(REDIS_URL=own_redis.url), echo, **api.settings):
        api.send_text(1, "x")
        api.send_text(1, "slow")
        await wait_until(lambda: echo.waiting and api.list_texts(1) and not api.unconfirmed)
        own_redis.kill_process()
        echo.gate.set()
        update = api.send_text(1, "y")
        await wait_until(lambda: caplog.text.count("Waiting for the store") >= 3)
        assert api.unconfirmed == [update]
        own_redis.start_process()
        await wait_until(lambda: "3: y" in api.list_texts(1))
    assert api.list_texts(1) == ["1: x", "2: slow", "3: y"]


async def test_polling_leaves_someone_elses_webhook_alone_unless_told(sqlite_settings, echo, api):
    api.webhook = f"{api.url}/production"
    with pytest.raises(InputError, match="--delete-webhook"):
        await serve_channels(Settings(home=sqlite_settings.home, **api.settings), echo, asyncio.Event())
    assert api.webhook
    async with run_service(sqlite_settings, echo, delete_webhook=True, **api.settings):
        api.send_text(1, "x")
        assert await api.wait_for_replies(1, 1) == ["1: x"]
