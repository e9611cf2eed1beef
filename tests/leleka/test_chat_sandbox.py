"""`leleka chat` beside real bookings."""

import asyncio
import json
from datetime import date, datetime, timedelta
from functools import cache

import pytest
from charters import write_sheet
from processes import find_free_port
from released_data import copy_sqlite_store
from serving import run_service
from typer.testing import CliRunner

from bot.settings import Settings
from bot.store import open_store
from bot.store.base import LogRow, ValueRow
from bot.store.sandbox import mark_served, was_served
from leleka.main import app
from nlu_engine.recognizer import Recognizer

DAY = f"{date.today() + timedelta(40):%d.%m.%Y}"
LATER = ("--now", (datetime.now() + timedelta(20)).isoformat())
HEADER = "Рейс;Звідки;Куди;Дата;Виліт;Приліт;Ціна;Валюта;Місць"
ANSWERS = {
    "confirmation": "так",
    "offer": "перший",
    "name": "Olena Koval",
    "phone": "+380670000000",
    "birth": "14.05.1990",
    "gender": "жіноча",
    "email": "olena@example.com",
    "hold": "так",
}


@pytest.fixture
def run_leleka(store_settings):
    url = store_settings.redis_url
    base = {"LELEKA_HOME": str(store_settings.home), "REDIS_URL": url and url.get_secret_value()}

    async def run_command(*arguments, stdin=None, **variables):
        runner = CliRunner(env=base | {"LELEKA_DEVICE": "cpu"} | variables)
        result = await asyncio.to_thread(runner.invoke, app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_command


@pytest.fixture
def book_flight(run_leleka, monkeypatch):
    """Give a function that answers every question, each in a new `leleka chat`, and returns the last reply's text."""
    monkeypatch.setattr("nlu_engine.recognizer.Recognizer.from_bundle", cache(Recognizer.from_bundle))

    async def answer_questions(chat, *options, trip=f"з Кишинева до Анталії {DAY}", **variables):
        text = f"{trip}, один дорослий"
        for _ in range(12):
            request = json.dumps({"chat": chat, "text": text})
            reply = json.loads(await run_leleka("chat", "--json", *options, stdin=request, **variables))
            if (text := ANSWERS.get(reply["asks"])) is None:
                break
        return "\n".join(message["text"] for message in reply["messages"])

    return answer_questions


@pytest.fixture
async def last_seat(run_leleka, tmp_path):
    row = f"PQ 7101;Кишинів;Анталія;{DAY};6:40;9:50;189,50;EUR;1"
    await run_leleka("timetable", "import", write_sheet(tmp_path, row, header=HEADER))


async def read_shared_rows(store):
    return sorted([repr(row) async for row in store.dump_rows() if isinstance(row, ValueRow | LogRow)])


async def test_a_hold_on_a_served_store_changes_no_shared_record(last_seat, book_flight, store, store_settings):
    # The action server is not running, so a sandbox that called it would fail to hold.
    url = f"http://127.0.0.1:{find_free_port()}/webhook"
    store_settings.home.mkdir(exist_ok=True)
    (store_settings.home / "actions.yaml").write_text(f"url: {url}\nremote: [action_hold_offer]")
    await mark_served(store)
    expected = await read_shared_rows(store)
    assert "LK-" in await book_flight("a")
    assert "LK-" in await book_flight("b", *LATER)
    assert await read_shared_rows(store) == expected


async def test_a_sandbox_creates_no_live_order(book_flight, store, duffel):
    await mark_served(store)
    trip = "з Варшави до Лондона 20 березня"
    assert "TEST-" in await book_flight("a", "--now", "2027-03-10T12:00", trip=trip, **duffel.settings)
    assert duffel.calls["create_order"] == []


async def test_on_an_unserved_store_holds_are_real_and_a_later_clock_resells_nothing(
    last_seat, book_flight, run_leleka, tmp_path
):
    assert "LK-" in await book_flight("a")
    assert "LK-" not in await book_flight("b", *LATER)
    await run_leleka("holds", "export", tmp_path / "holds.csv")
    [_, row] = (tmp_path / "holds.csv").read_text("utf-8").splitlines()
    assert "заброньовано" in row and "terminal:a" in row


async def test_serve_marks_its_store(store_settings, store, echo, api):
    assert not await was_served(store)
    async with run_service(store_settings, echo, **api.settings):
        assert await was_served(store)


@pytest.mark.parametrize(("store_name", "expected"), [("agency", True), ("demo", False)])
async def test_a_released_store_counts_as_served_if_it_has_telegram_chats(tmp_path, store_name, expected):
    copy_sqlite_store(store_name, tmp_path)
    async with open_store(Settings(home=tmp_path)) as store:
        assert await was_served(store) == expected


async def test_read_only_commands_work_on_a_full_redis(own_redis, run_leleka, book_flight, tmp_path):
    redis = {"REDIS_URL": own_redis.url}
    sheet = write_sheet(tmp_path, f"PQ 7101;Кишинів;Анталія;{DAY};6:40;9:50;189,50;EUR;1", header=HEADER)
    await run_leleka("timetable", "import", sheet, **redis)
    await book_flight("a", **redis)
    own_redis.client.config_set("maxmemory", 1)
    assert "OLENA KOVAL" in await run_leleka("holds", "list", **redis)
    await run_leleka("holds", "export", tmp_path / "holds.csv", **redis)
    await run_leleka("timetable", "import", "--dry-run", sheet, **redis)
    await run_leleka("backup", tmp_path / "backup.jsonl", **redis)
