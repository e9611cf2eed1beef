import time

import pytest
from bot_api import build_error_response
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import wait_until
from serving import run_service

from bot.channels.telegram.splitting import split_text


@pytest.fixture
async def bot(sqlite_settings, echo, api):
    async with run_service(sqlite_settings, echo, **api.settings):
        yield


@settings(derandomize=True, deadline=None)
@given(st.text("я😀 \n", max_size=60), st.integers(2, 12))
def test_splitting_keeps_every_letter_within_the_limit(text, limit):
    pieces = split_text(text, limit)
    assert all(0 < len(piece.encode("utf-16-le")) <= 2 * limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_splitting_prefers_a_paragraph_to_a_word():
    assert split_text("один два\n\nтри сім вісім", 16) == ["один два", "три сім вісім"]


async def test_a_long_reply_arrives_in_pieces(bot, api):
    api.send_text(1, "long 9000")
    assert [len(text) for text in await api.wait_for_replies(1, 3)] == [4096, 4096, 808]


async def test_a_server_error_is_retried_in_order(bot, api):
    api.refusals["sendMessage"] += [build_error_response(502)]
    api.send_text(1, "x")
    api.send_text(1, "y")
    assert await api.wait_for_replies(1, 2) == ["1: x", "2: y"]


async def test_a_429_stops_its_own_chat_only(bot, api):
    api.refusals["sendMessage"] += [build_error_response(429, retry_after=3600)]
    api.send_text(1, "x")
    await wait_until(lambda: api.calls["sendMessage"])
    api.send_text(1, "y")
    api.send_text(2, "wake 0.5")
    await api.wait_for_replies(2, 2)
    assert [call["chat_id"] for call in api.calls["sendMessage"]] == ["1", "2", "2"]


@pytest.mark.parametrize("status", [400, 403])
async def test_a_refused_message_is_not_retried(bot, api, status):
    api.refusals["sendMessage"] += [build_error_response(status)]
    api.send_text(1, "x")
    api.send_text(1, "y")
    assert await api.wait_for_replies(1, 1) == ["2: y"]
    assert len(api.calls["sendMessage"]) == 2


async def test_a_reply_to_a_migrated_group_goes_to_the_new_one(bot, api):
    api.refusals["sendMessage"] += [build_error_response(400, migrate_to_chat_id=-1005)]
    api.send_text(-5, "/x", sender=7)
    assert await api.wait_for_replies(-1005, 1) == ["1: /x"]


@pytest.mark.parametrize(
    ("limit", "chats", "min_seconds"),
    [
        ({"chat_sends_per_second": 10}, [1] * 6, 0.3),
        ({"chat_sends_per_second": 30}, [-5] * 6, 0.3),
        ({"sends_per_second": 10}, [1, 2, 3, 4], 0.3),
    ],
    ids=["private", "group", "overall"],
)
async def test_sends_are_spread_out(store_settings, echo, api, limit, chats, min_seconds):
    async with run_service(store_settings, echo, **api.settings, **limit):
        start_time = time.time()
        for chat_id in chats:
            api.send_text(chat_id, "/x", sender=7)
        await wait_until(lambda: sum(map(len, api.sent.values())) == len(chats))
    assert max(sent[-1]["at"] for sent in api.sent.values()) - start_time >= min_seconds
