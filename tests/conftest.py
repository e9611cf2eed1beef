import os
import re
import shutil

import pytest
from bot_api import BotApi
from dialogue_client import open_dialogue
from duffel_api import DuffelApi
from processes import RedisServer, is_setting
from stub_handler import StubEventHandler

from bot.assistant import Assistant
from bot.settings import Settings
from bot.store import open_store

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A developer's own token, Redis and `.env` must never reach a test.
Settings.model_config["env_file"] = None
for variable in list(filter(is_setting, os.environ)):
    del os.environ[variable]
os.environ["LELEKA_EXPLORATION"] = "0"  # Tests expect the questions in one order.

# These have few tests and mostly wait for other processes. Started last, they would leave the other workers idle.
SLOW_MODULE_PATTERN = re.compile(r"test_(?:fault_run|\w*browser|telegram_integration|serve\w*)\.py")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not SLOW_MODULE_PATTERN.fullmatch(item.path.name))


def skip_or_fail(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def redis_installed():
    if not shutil.which("redis-server"):
        skip_or_fail("redis-server is not installed")


@pytest.fixture(scope="session")
def chromium_installed():
    from admin_browser import CHROMIUM

    if CHROMIUM is None:
        skip_or_fail("Chromium is not installed: apt install chromium")


@pytest.fixture(scope="session")
def telemelya_python(pytestconfig):
    python = pytestconfig.rootpath / ".venv/telemelya/bin/python"
    if not python.exists():
        skip_or_fail("no telemelya: .ci/run installs it into .venv/telemelya")
    return python


@pytest.fixture(scope="session")
def shared_redis(redis_installed, tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(shared_redis):
    shared_redis.client.flushall()
    return shared_redis.url


@pytest.fixture
def own_redis(redis_installed, tmp_path):
    """A Redis that the test may kill."""
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
def store_settings(request, tmp_path):
    url = request.getfixturevalue("redis_url") if request.param == "redis" else None
    return Settings(home=tmp_path / "home", REDIS_URL=url)


@pytest.fixture
async def store(store_settings):
    async with open_store(store_settings) as opened:
        yield opened


@pytest.fixture
def sqlite_settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setattr("bot.runtime.turn.EFFECT_RETRY_DELAYS", (0, 0))
    return StubEventHandler()


@pytest.fixture
async def api():
    async with BotApi() as running:
        yield running


@pytest.fixture
async def duffel():
    async with DuffelApi() as running:
        yield running


@pytest.fixture(scope="session")
def assistant(tmp_path_factory):
    return Assistant.from_settings(Settings(home=tmp_path_factory.mktemp("home")))


@pytest.fixture
async def dialogue(assistant, sqlite_settings):
    async with open_dialogue(assistant, sqlite_settings) as opened:
        yield opened
