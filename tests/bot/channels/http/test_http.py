import asyncio
from contextlib import asynccontextmanager

import httpx
import pytest
from bot_api import build_error_response
from processes import find_free_port, wait_until
from serving import run_service

from bot.settings import Settings

REST = "/webhooks/rest/webhook"
HOOK = "/webhooks/telegram"
SECRET = {"X-Telegram-Bot-Api-Secret-Token": "hook-secret"}


@asynccontextmanager
async def open_client(store_settings, echo, **changes):
    port = find_free_port()
    async with (
        run_service(store_settings, echo, http_port=port, **changes),
        httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
    ):
        yield client


def build_webhook_settings(api):
    return api.settings | {"webhook_url": api.url + HOOK, "webhook_secret": "hook-secret"}


@pytest.fixture
async def client(sqlite_settings, echo):
    async with open_client(sqlite_settings, echo) as opened:
        yield opened


async def send_text(client, message, sender="a"):
    return await client.post(REST, json={"sender": sender, "message": message})


async def test_the_rest_channel_answers_in_rasas_shape_and_takes_a_payload_back(client):
    [item] = (await send_text(client, "ask")).json()
    buttons = [{"title": "Так", "payload": "/press yes"}, {"title": "Ні", "payload": "/press no"}]
    assert item == {"recipient_id": "a", "text": "1: ask", "buttons": buttons}
    assert (await send_text(client, "/press yes")).json() == [{"recipient_id": "a", "text": "2: pressed yes"}]
    assert [item["text"] for item in (await send_text(client, "hold k")).json()] == ["3: hold k", "4: done k"]


async def test_parse_gives_the_models_reading(client, echo):
    response = await client.post("/model/parse", json={"text": "до Рима", "message_id": "1"})
    assert response.json() == await echo.parse_text("до Рима")


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        (REST, b"", 400, "truncated"),
        (REST, b"[]", 400, "Expected `object`"),
        (REST, b'{"sender": "a"}', 400, "message"),
        (REST, b'{"sender": "a", "message": 5}', 400, "message"),
        (REST, b'{"sender": "a", "message": "\xff"}', 400, "not the JSON expected"),
        (REST, b'{"sender": "%s", "message": "x"}' % (b"a" * 257), 400, "256"),
        (REST, b" " * 300_000, 413, "262144"),
        ("/model/parse", b'{"text": "%s"}' % (b"a" * 4097), 400, "4096"),
        ("/nowhere", b"{}", 404, "Not Found"),
    ],
    ids=range(9),
)
async def test_a_bad_request_is_told_its_cause(client, path, body, status, cause):
    response = await client.post(path, content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]


async def test_a_sender_past_its_rate_gets_429(sqlite_settings, echo):
    async with open_client(sqlite_settings, echo, http_messages_per_minute=1) as client:
        await send_text(client, "x")
        refused = await send_text(client, "y")
    assert (refused.status_code, refused.json()[0]["text"]) == (429, "notice too_fast")


async def test_metrics_count_turns_and_name_no_sender(client):
    await send_text(client, "hold k", sender="private-name")
    metrics = (await client.get("/metrics")).text
    assert 'leleka_turn_seconds_count{event="Text"}' in metrics
    assert 'leleka_effects_total{action="hold",result="done"}' in metrics
    assert "private-name" not in metrics


async def test_a_token_guards_all_but_health(sqlite_settings, echo):
    async with open_client(sqlite_settings, echo, http_token="api-token") as client:
        assert (await send_text(client, "x")).status_code == 401
        assert (await client.get("/metrics?token=невірний")).status_code == 401
        assert (await client.get("/metrics?token=api-token")).status_code == 200
        assert (await client.get("/ready")).status_code == 200
        client.headers["Authorization"] = "Bearer api-token"
        assert (await send_text(client, "x")).json()[0]["text"] == "1: x"


async def test_no_sender_name_reaches_a_telegram_chat(store_settings, echo, api):
    async with open_client(store_settings, echo, **api.settings) as client:
        api.send_text(1, "mine")
        await api.wait_for_replies(1, 1)
        for sender in (1, "telegram-4242:chat:1:1:0"):
            assert (await send_text(client, "/forget", sender)).json()[0]["text"] == "1: /forget"
        api.send_text(1, "still")
        assert await api.wait_for_replies(1, 2) == ["1: mine", "2: still"]


async def test_readiness_follows_the_model(sqlite_settings, echo):
    async def raise_error(text):
        raise RuntimeError("the device is gone")

    echo.parse_text = raise_error
    async with open_client(sqlite_settings, echo) as client:
        ready = await client.get("/ready")
    assert (ready.status_code, ready.json()) == (503, {"store": "ok", "model": "failing"})


async def test_the_webhook_needs_its_secret_and_drops_repeats(sqlite_settings, echo, api):
    async with open_client(sqlite_settings, echo, **build_webhook_settings(api)) as client:
        assert (api.webhook, api.calls["setWebhook"][0]["secret_token"]) == (api.url + HOOK, "hook-secret")
        assert (await client.post(HOOK, json=api.send_text(1, "no secret"))).status_code == 403
        first = api.send_text(1, "x")
        for update in (first, first, {"update_id": 99, "message": {}}, api.send_text(1, "y")):
            assert (await client.post(HOOK, json=update, headers=SECRET)).status_code == 200
        assert await api.wait_for_replies(1, 2) == ["1: x", "2: y"]
        assert (await send_text(client, "the API is closed without a token")).status_code == 404
    assert not api.calls["getUpdates"]


async def test_callers_get_503_while_redis_is_down_and_chats_resume_afterwards(own_redis, echo, api):
    async with open_client(
        Settings(REDIS_URL=own_redis.url), echo, http_token="t0ken", **build_webhook_settings(api)
    ) as client:
        client.headers.update(SECRET | {"Authorization": "Bearer t0ken"})
        await send_text(client, "x")
        own_redis.kill_process()
        assert (await send_text(client, "lost")).status_code == 503
        assert (await client.post(HOOK, json=api.send_text(1, "x"))).status_code == 503
        ready = await client.get("/ready")
        assert (ready.status_code, ready.json()) == (503, {"store": "failing", "model": "ok"})
        assert (await client.get("/")).status_code == 200
        own_redis.start_process()
        await asyncio.sleep(0.05)  # Lets the pool see which connections were closed.
        assert (await send_text(client, "y")).json()[0]["text"] == "2: y"
        assert (await client.get("/health")).status_code == 200


async def test_the_rest_channel_has_a_health_route_and_a_default_sender(client):
    assert (await client.get("/webhooks/rest/")).json() == {"status": "ok"}
    assert (await client.post(REST, json={"message": "x"})).json() == [{"recipient_id": "default", "text": "1: x"}]


async def test_the_rate_limit_survives_forget(sqlite_settings, echo):
    async with open_client(sqlite_settings, echo, http_messages_per_minute=1) as client:
        assert [(await send_text(client, "/forget")).status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("has_webhook", [False, True])
async def test_a_revoked_token_is_named_and_fails_readiness(
    sqlite_settings, echo, api, caplog, monkeypatch, has_webhook
):
    monkeypatch.setattr("bot.service.TOKEN_PROBE_INTERVAL_SECONDS", 0.05)
    async with open_client(
        sqlite_settings, echo, **build_webhook_settings(api) if has_webhook else api.settings
    ) as client:
        assert (await client.get("/ready")).status_code == 200
        monkeypatch.setattr("bot_api.TOKEN", "4242:another")
        api.send_text(1, "x")
        await wait_until(lambda: "rejects TELEGRAM_BOT_TOKEN" in caplog.text)
        ready = await client.get("/ready")
    assert ready.status_code == 503
    assert "TELEGRAM_BOT_TOKEN" in ready.json()["error"]


async def test_a_worker_starts_although_others_are_setting_the_webhook(sqlite_settings, echo, api):
    api.refusals["setWebhook"] += [build_error_response(409, "Conflict: terminated by other setWebhook")]
    api.refusals["setWebhook"] += [build_error_response(429, retry_after=0.001) for _ in range(10)]
    async with open_client(sqlite_settings, echo, **build_webhook_settings(api)):
        assert api.webhook == api.url + HOOK


async def test_a_redis_that_restarts_empty_stops_sales_and_fails_readiness(own_redis, tmp_path, echo, caplog):
    async with open_client(Settings(home=tmp_path / "home", REDIS_URL=own_redis.url), echo) as client:
        await send_text(client, "x")
        own_redis.client.flushall()
        assert (await send_text(client, "hold k")).status_code == 503
        assert (await client.get("/ready")).status_code == 503
    assert echo.performed == []
    assert any("leleka restore" in str(getattr(record, "error", "")) for record in caplog.records)
