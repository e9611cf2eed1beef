import pytest
from bot_api import TOKEN, build_error_response
from processes import find_free_port
from serving import run_service
from telegram.error import NetworkError, TimedOut

from bot.channels.telegram.client import open_bot
from bot.service import check_settings
from bot.settings import Settings
from common.errors import InputError

WEBHOOK_SETTINGS = {
    "TELEGRAM_BOT_TOKEN": TOKEN,
    "webhook_url": "https://127.0.0.1/webhooks/telegram",
    "http_port": 8080,
}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"http_port": 8080, "http_host": "0.0.0.0"}, "LELEKA_HTTP_TOKEN"),
        (WEBHOOK_SETTINGS, "LELEKA_WEBHOOK_SECRET"),
        (WEBHOOK_SETTINGS | {"webhook_secret": "has a space"}, "LELEKA_WEBHOOK_SECRET"),
        (WEBHOOK_SETTINGS | {"webhook_secret": "s", "http_port": None}, "LELEKA_HTTP_PORT"),
        (WEBHOOK_SETTINGS | {"webhook_secret": "s", "TELEGRAM_BOT_TOKEN": None}, "TELEGRAM_BOT_TOKEN"),
    ],
)
def test_unsafe_or_incomplete_settings_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        check_settings(Settings(**values))


async def test_a_token_with_stray_characters_is_never_sent(api):
    with pytest.raises(InputError, match="Copy it again"):
        async with open_bot(f"{TOKEN}\r", api.url):
            pass
    assert not api.calls


async def test_start_up_gives_up_on_a_failing_api_without_quoting_it(api):
    api.refusals["getMe"] += [build_error_response(429, TOKEN, retry_after=0.01) for _ in range(4)]
    with pytest.raises(InputError, match="did not answer getMe") as raised:
        async with open_bot(TOKEN, api.url):
            pass
    assert TOKEN not in str(raised.value)


def test_every_setting_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/settings.md").read_text("utf-8")
    names = [field.validation_alias or f"LELEKA_{name.upper()}" for name, field in Settings.model_fields.items()]
    assert [name for name in names if f"`{name}`" not in page] == []


async def test_a_server_that_is_gone_or_silent_is_a_network_error(api, monkeypatch):
    async with open_bot(TOKEN, api.url) as bot:
        monkeypatch.setattr("bot.channels.telegram.transport.CONNECT_TIMEOUT_SECONDS", 0)
        with pytest.raises(TimedOut):
            await bot.do_api_request("getUpdates", {"timeout": 60}, read_timeout=0.05)
        await api.__aexit__()
        with pytest.raises(NetworkError, match=r"Client|Server"):
            await bot.send_message(1, "x")


async def test_calls_go_through_the_environments_proxy(api, monkeypatch):
    monkeypatch.setenv("http_proxy", api.url)
    monkeypatch.setenv("no_proxy", "")
    async with open_bot(TOKEN, f"http://127.0.0.1:{find_free_port()}") as bot:
        assert bot.username == "leleka_bot"


async def test_an_undecodable_booking_does_not_stop_the_server(store_settings, store, echo, api):
    await store.set_value("booking:LK-1", b"{")
    async with run_service(store_settings, echo, **api.settings):
        api.send_text(1, "x")
        assert await api.wait_for_replies(1, 1) == ["1: x"]
