"""`leleka serve` as a process, with the real dialogue and the shipped models."""

import json
import re

import httpx
import pytest
from bot_api import TOKEN, build_error_response
from processes import LELEKA, UNLIMITED, Server, find_free_port, wait_until

TRIP = "з Варшави до Лондона завтра, один дорослий"
STEADY = UNLIMITED | {"LELEKA_EXPLORATION": "0"}
STICKER = {"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1, "type": "regular"}


async def wait_for_message(api, words):
    """The first message with these words. It and those before it are then removed."""
    found = await wait_until(lambda: next((sent for sent in api.sent[1] if words in sent["text"]), None))
    del api.sent[1][: api.sent[1].index(found) + 1]
    return found


def first_button(message):
    return next(iter(message["buttons"].values()))


async def test_a_trip_is_held_across_a_kill_with_the_token_in_no_log(api, own_redis, tmp_path):
    settings = api.settings | STEADY | {"REDIS_URL": own_redis.url, "LELEKA_LOG_LEVEL": "DEBUG"}
    api.refusals["getMe"] += [build_error_response(502, f"Bad Gateway at /bot{TOKEN}/getMe")]
    api.refusals["sendMessage"] += [build_error_response(502, f"Bad Gateway at /bot{TOKEN}/sendMessage")]
    with Server(tmp_path, settings) as server:
        await server.wait_until_ready()
        api.send_text(1, TRIP)
        offers = await wait_for_message(api, "з Варшави до Лондона")
        assert "€" in offers["text"] and "ДЕМО" in offers["text"]

        api.send_text(1, sticker=STICKER | {"is_animated": False, "is_video": False})
        await wait_for_message(api, "стікер")
        for odd in ("ж" * 4096, "😀", " "):
            api.sent.clear()
            api.send_text(1, odd)
            assert "помилка" not in (await wait_for_message(api, ""))["text"]
        api.press_button(1, first_button(offers))
        await wait_for_message(api, "прізвище")

        server.kill_process()
        api.send_text(1, "Olena Koval")
        server.start_process()
        await wait_for_message(api, "телефон")
        api.send_text(1, "+380501234567")
        question = await wait_for_message(api, "OLENA KOVAL")
        api.repeat_update(api.press_button(1, first_button(question)))
        held = await wait_for_message(api, "Заброньовано")
        api.send_text(1, "/holds")
        listed = await wait_for_message(api, "Бронь DEMO-")

        server.process.terminate()
        assert await server.wait_for_exit() == 0
    assert re.findall(r"DEMO-\w+", listed["text"]) == re.findall(r"DEMO-\w+", held["text"])
    assert not any("DEMO-" in text for text in api.list_texts(1))
    assert "[redacted]" in server.output
    assert not any(private in server.output for private in (TOKEN.partition(":")[2], "Koval", "380501234567"))
    lines = [json.loads(line) for line in server.output.splitlines()]
    assert any(line.get("provider", "").endswith("ExecutionProvider") for line in lines)


async def test_the_http_api_runs_alone_and_a_backup_moves_its_chat_to_redis(tmp_path, redis_url):
    port = find_free_port()
    settings = STEADY | {"LELEKA_HTTP_PORT": str(port)}
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:

        async def send_text(message):
            return (await client.post("/webhooks/rest/webhook", json={"sender": "a", "message": message})).json()[-1]

        with Server(tmp_path, settings) as server:
            await server.wait_until_ready()
            parsed = (await client.post("/model/parse", json={"text": TRIP})).json()
            assert parsed["intent"]["name"] == "flight"
            assert "Варшави" in [TRIP[entity["start"] : entity["end"]] for entity in parsed["entities"]]
            offers = await send_text(TRIP)
            assert await Server(tmp_path, {}, (*LELEKA, "backup", "copy.jsonl")).start_process().wait_for_exit() == 0

        settings["REDIS_URL"] = redis_url
        assert await Server(tmp_path, settings, (*LELEKA, "restore", "copy.jsonl")).start_process().wait_for_exit() == 0
        with Server(tmp_path, settings) as server:
            await server.wait_until_ready()
            assert "прізвище" in (await send_text(offers["buttons"][0]["payload"]))["text"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"TELEGRAM_BOT_TOKEN": ""}, "TELEGRAM_BOT_TOKEN is not set"),
        ({"TELEGRAM_BOT_TOKEN": "4242:not-the-one"}, "Telegram rejected getMe"),
        ({"TELEGRAM_API_URL": "nowhere"}, "TELEGRAM_API_URL: "),
        ({"LELEKA_MODEL": "no-bundle"}, "no-bundle"),
    ],
)
async def test_a_bad_start_is_one_line(api, tmp_path, changes, cause):
    with Server(tmp_path, api.settings | changes) as server:
        assert await server.wait_for_exit() == 1
    [line] = [line for line in server.output.splitlines() if not line.startswith("{")]
    assert line.startswith("leleka: ") and cause in line
    assert "not-the-one" not in server.output
