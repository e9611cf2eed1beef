import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from aiohttp import web
from bot_api import ME, TOKEN, BotApi, build_error_response
from charters import import_flights
from duffel_api import build_error
from processes import LELEKA, Server, find_free_port

from bot.bookings.container import create_booking_services
from bot.doctor.diagnostics import run_checks
from bot.settings import Settings
from bot.store import open_store
from nlu_engine.bundle import SHIPPED

TODAY = date(2027, 3, 10)
GROUP = -100500


class InspectedApi(BotApi):
    status = "member"

    async def handle_method(self, method, parameters):
        gifts = ("unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels")
        group = {"id": GROUP, "type": "supergroup", "title": "Менеджери", "accent_color_id": 0, "max_reaction_count": 1}
        results = {
            "getWebhookInfo": {"url": self.webhook or "", "has_custom_certificate": False, "pending_update_count": 0},
            "getChat": group | {"accepted_gift_types": dict.fromkeys(gifts, False)},
            "getChatMember": {"status": self.status, "user": ME},
        }
        if method in results:
            return web.json_response({"ok": True, "result": results[method]})
        return await super().handle_method(method, parameters)


@pytest.fixture
async def api():
    async with InspectedApi() as running:
        yield running


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def report(api, home):
    """Each subject's last finding, as one line."""

    async def run_diagnostics(**settings):
        findings = run_checks(Settings(**{"home": home} | api.settings | settings), TODAY)
        return {subject: f"{found.level}: {found.text} | {found.fix}" async for subject, found in findings}

    return run_diagnostics


def list_failed_subjects(lines):
    return {subject for subject, line in lines.items() if line.startswith("failed")}


async def test_a_first_install_passes_with_warnings_and_nothing_is_changed(report, api, home):
    lines = await report(home=home / "new", staff_chat=GROUP)
    assert not list_failed_subjects(lines)
    assert {subject for subject, line in lines.items() if line.startswith("warning")} == {
        "Flights",
        "Rates",
        "Airspace",
    }
    assert "@leleka_bot" in lines["Telegram"] and "Менеджери" in lines["Staff chat"] and "demo" in lines["Flights"]
    assert set(api.calls) == {"getMe", "getWebhookInfo", "getChat", "getChatMember"}
    assert not list(home.iterdir())


async def test_a_missing_or_wrong_token(report):
    assert "@BotFather" in (await report(TELEGRAM_BOT_TOKEN=None))["Settings"]
    lines = await report(TELEGRAM_BOT_TOKEN="1:wrong")
    assert list_failed_subjects(lines) == {"Telegram"}
    assert "Check TELEGRAM_BOT_TOKEN" in lines["Telegram"] and "1:wrong" not in lines["Telegram"]


async def test_a_webhook_fails_polling_only_and_stays_set(report, api):
    api.webhook = url = "https://bot.example.com/hidden-path"
    line = (await report())["Telegram"]
    assert line.startswith("failed") and "--delete-webhook" in line and "hidden-path" not in line
    assert not list_failed_subjects(await report(webhook_url=url, webhook_secret="secret", http_port=8080))
    assert api.webhook == url


async def test_a_staff_chat_that_the_bot_cannot_use(report, api):
    api.refusals["getChat"] = [
        build_error_response(400, "Bad Request: chat not found"),
        build_error_response(400, migrate_to_chat_id=-1007),
    ]
    api.status = "left"
    for fix in ("/chatid", "LELEKA_STAFF_CHAT=-1007", "Add the bot"):
        line = (await report(staff_chat=GROUP))["Staff chat"]
        assert line.startswith("failed") and fix in line


async def test_a_used_sqlite_store_is_read_and_left_as_it_was(report, home):
    async with open_store(Settings(home=home)) as store:
        await import_flights(create_booking_services(Settings(home=home), store), [])
    before = {path: path.read_bytes() for path in home.iterdir()}
    assert (await report())["Flights"].startswith("ok: your timetable")
    assert {path: path.read_bytes() for path in home.iterdir()} == before


async def test_a_store_of_another_format_or_a_corrupt_one(report, home):
    with closing(sqlite3.connect(home / "chats.sqlite3")) as database:
        database.execute("PRAGMA user_version=99")
    assert "store format 99" in (await report())["Store"]
    (home / "chats.sqlite3").write_text("not a database" * 20)
    assert "Store" in list_failed_subjects(await report())
    assert "Store" in list_failed_subjects(await report(home=home / "chats.sqlite3" / "home"))


async def test_redis_is_checked_without_a_write(report, own_redis):
    assert (await report(REDIS_URL=own_redis.url))["Store"].startswith("ok: Redis")
    assert own_redis.client.dbsize() == 0
    own_redis.client.config_set("maxmemory-policy", "allkeys-lru")
    assert "maxmemory-policy noeviction" in (await report(REDIS_URL=own_redis.url))["Store"]
    own_redis.client.set("leleka:format", 99)
    assert "store format 99" in (await report(REDIS_URL=own_redis.url))["Store"]
    own_redis.kill_process()
    assert "Check that Redis runs" in (await report(REDIS_URL=own_redis.url))["Store"]


async def test_corrupt_bundles(report, tmp_path):
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    (model / "cpu.onnx").write_bytes(b"broken")
    assert list_failed_subjects(await report(model=model, policy_model=tmp_path)) == {"NLU model", "Policy"}


async def test_duffel_is_asked_without_a_search(report, duffel):
    lines = await report(**duffel.settings)
    assert lines["Flights"].startswith("ok: Duffel") and "not real" in lines["Duffel"]
    assert "dashboard" in (await report(**duffel.settings | {"DUFFEL_ACCESS_TOKEN": "wrong"}))["Duffel"]
    duffel.refusals["list_orders"] = [build_error(503)]
    assert "DUFFEL_API_URL" in (await report(**duffel.settings))["Duffel"]
    assert set(duffel.calls) == {"list_orders"}


async def test_every_bad_file_is_named_in_one_run(report, home):
    for name in ("faq", "rates", "airspace", "actions"):
        (home / f"{name}.yaml").write_text("misspelt: 1")
    lines = await report()
    assert list_failed_subjects(lines) == {"FAQ", "Rates", "Airspace", "Actions"}
    assert all(f"{subject.lower()}.yaml" in lines[subject] for subject in list_failed_subjects(lines))


async def test_fresh_files_pass_and_a_stopped_action_server_fails(report, home):
    (home / "rates.yaml").write_text("date: 01.03.2027\nEUR: 55,20")
    (home / "airspace.yaml").write_text("checked: 01.03.2027")
    (home / "actions.yaml").write_text(f"url: http://127.0.0.1:{find_free_port()}/webhook")
    lines = await report()
    assert lines["Rates"] == lines["Airspace"] == "ok: dated 2027-03-01 | "
    assert list_failed_subjects(lines) == {"Actions"}


@pytest.mark.parametrize(("webhook", "code"), [(None, 0), ("https://bot.example.com/", 1)])
async def test_the_command_exits_with_an_error_only_on_a_failure(api, tmp_path, webhook, code):
    api.webhook = webhook
    with Server(tmp_path, api.settings, (*LELEKA, "doctor")) as doctor:
        assert await doctor.wait_for_exit() == code
    assert "@leleka_bot" in doctor.output and TOKEN not in doctor.output


async def test_a_redis_that_serve_would_refuse_fails(report, own_redis, monkeypatch):
    own_redis.client.config_set("appendonly", "no")
    assert (await report(REDIS_URL=own_redis.url))["Store"].startswith("failed: Redis has `appendonly no`")
    assert (await report(REDIS_URL=own_redis.url, redis_allow_data_loss=True))["Store"].startswith("warning")
    monkeypatch.setattr("bot.store.redis_checks.MIN_VERSION", (99, 0))
    assert (await report(REDIS_URL=own_redis.url))["Store"].startswith("failed: Leleka needs Redis 99.0")


async def test_a_test_payment_token_gets_a_warning_and_is_never_printed(report):
    line = (await report(TELEGRAM_PAYMENT_TOKEN="1:TEST:secret", payment_details="IBAN UA00"))["Payments"]
    assert line.startswith("warning: TELEGRAM_PAYMENT_TOKEN is a test token")
    assert "secret" not in line
