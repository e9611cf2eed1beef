"""The staff's booking commands, which use the real clock."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from charters import hold_first, import_rows, write_sheet
from demo_queries import build_query
from typer.testing import CliRunner

from bot.bookings.container import create_booking_services
from bot.settings import Settings
from bot.store import open_store
from leleka.main import app

NOW = datetime.now(UTC)
DAY = NOW.date() + timedelta(20)


def build_row(day=DAY, number=7101):
    return f"PQ {number};Кишинів;Анталія;6:40;9:50;щодня;{day:%d.%m.%Y};{day:%d.%m.%Y};189;EUR;5"


def create_command_runner(settings):
    url = settings.redis_url
    environment = {"LELEKA_HOME": str(settings.home), "REDIS_URL": url and url.get_secret_value()}
    runner = CliRunner(env=environment | {"LELEKA_HOLD_DAYS": "1"})

    async def invoke_app(*arguments):
        result = await asyncio.to_thread(runner.invoke, app, list(map(str, arguments)))
        return result.output + str(result.exception or "")

    return invoke_app


async def create_holds(settings, store, tmp_path):
    """Return the codes of a hold that expired nine days ago, and of a live one."""
    services, search = create_booking_services(settings, store), build_query("RMO", "AYT", DAY)
    await import_rows(services, tmp_path, build_row(), now=NOW)
    return [(await hold_first(services, str(age), search=search, now=NOW - timedelta(age))).code for age in (10, 0)]


@pytest.fixture
def run_command(store_settings):
    return create_command_runner(store_settings)


@pytest.fixture
async def codes(store_settings, store, tmp_path):
    return await create_holds(store_settings, store, tmp_path)


async def test_read_only_commands_write_nothing(run_command, codes, store, tmp_path):
    before = await store.find_values("")
    assert codes[0] in await run_command("holds", "list", "--all")
    assert ": 2." in await run_command("holds", "export", tmp_path / "holds.csv")
    report = await run_command("timetable", "import", write_sheet(tmp_path, build_row(number=9)), "--dry-run")
    assert f"{codes[1]}: було PQ 7101" in report
    assert await store.find_values("") == before


async def test_match_option_and_move_command(run_command, codes, tmp_path):
    before, after = DAY - timedelta(1), DAY + timedelta(1)
    sheet = write_sheet(tmp_path, build_row(before), build_row(after))
    option = f"PQ7101/{DAY:%d.%m.%Y}=PQ7101/{after:%d.%m.%Y}"
    assert f"--match {option}" in await run_command("timetable", "import", sheet)
    await run_command("timetable", "import", sheet, "--match", option)
    assert f"{after:%d.%m.%Y} 06:40" in await run_command("holds", "list")
    moved = await run_command("holds", "move", codes[1].lower(), f"PQ7101/{before:%d.%m.%Y}")
    assert f"{before:%d.%m.%Y} 06:40" in moved
    assert await run_command("holds", "list") == moved


async def test_read_only_commands_work_when_redis_is_out_of_memory(own_redis, tmp_path):
    settings = Settings(home=tmp_path / "home", REDIS_URL=own_redis.url)
    async with open_store(settings) as store:
        codes = await create_holds(settings, store, tmp_path)
    own_redis.client.config_set("maxmemory", 1)
    run_command = create_command_runner(settings)
    assert codes[1] in await run_command("holds", "list")
    assert ": 2." in await run_command("holds", "export", tmp_path / "holds.csv")
    assert codes[1] in await run_command("timetable", "import", write_sheet(tmp_path, build_row(number=9)), "--dry-run")


async def test_settings_a_ticket_and_the_passenger_list_from_the_command_line(run_command, codes, tmp_path):
    assert "markup_percent=7.5\n" in await run_command("agency", "markup_percent=7,5", "name=Мандри Плюс")
    assert "NAME=VALUE, got 'Плюс'" in await run_command("agency", "name=Мандри", "Плюс")
    assert "name=Мандри Плюс\n" in await run_command("agency")
    await run_command("holds", "confirm", codes[1])
    assert "is attached" in await run_command("holds", "ticket", codes[1].lower(), "566-1234567890")
    path = tmp_path / "passengers.csv"
    assert ": 1." in await run_command("holds", "passengers", f"PQ7101/{DAY:%d.%m.%Y}", path)
    row = path.read_text("utf-8-sig").splitlines()[1]
    assert row.startswith("1;KOVAL;OLENA;ADT;") and "566-1234567890" in row


async def test_a_payment_is_recorded_and_returned(sqlite_settings, tmp_path):
    run_command = create_command_runner(sqlite_settings)
    async with open_store(sqlite_settings) as store:
        expired, live = await create_holds(sqlite_settings, store, tmp_path)
    assert "минув" in await run_command("holds", "paid", expired)
    assert f"{live} held until" in await run_command("holds", "extend", live)
    assert f"{live} paid" in await run_command("holds", "paid", live)
    assert "has to be returned" in await run_command("holds", "cancel", live)
    assert "refund due" in await run_command("holds", "list")
    code, payment_id, *_ = (await run_command("holds", "refunds")).split()
    assert "recorded as returned" in await run_command("holds", "refunded", code, payment_id)
    assert "No refund is due" in await run_command("holds", "refunds")
