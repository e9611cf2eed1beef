import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from charters import INBOUND_ROW, OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, import_rows
from demo_queries import NOW
from msgspec.structs import replace
from processes import find_free_port

from bot.actions.runner import ActionRunner
from bot.actions.search import ListRoutes, RoutesRequest
from bot.bookings.exchange_rates import DEFAULT_URL, RateReloader, get_rates_url, update_bank_rates
from bot.service import serve_channels
from bot.settings import Settings
from common.files import write_atomically
from flights.coverage import get_coverage
from flights.national_bank import MAX_RESPONSE_BYTES
from flights.rates import BANK_FILENAME, load_rates, load_shipped_rates
from flights.routes import RouteList
from flights.source import OfferGone

TODAY = NOW.date()
HUNDRED = Decimal(100)
RESPONSE = """[
{"r030":978,"txt":"Євро","rate":53.1234,"cc":"EUR","exchangedate":"12.01.2027","special":null},
{"r030":348,"txt":"Форинт","rate":0.141,"cc":"HUF","exchangedate":"12.01.2027"},
{"r030":392,"txt":"Єна","rate":0.3,"cc":"JPY","exchangedate":"12.01.2027"}]"""


@pytest.fixture
async def bank():
    async def get_rates(request):
        server.queries.append(request.query_string)
        return web.Response(status=server.status, text=server.body)

    app = web.Application()
    app.router.add_get("/exchange", get_rates)
    async with TestServer(app, host="127.0.0.1") as server:
        server.queries, server.status, server.body = [], 200, RESPONSE
        server.rates_url = str(server.make_url("/exchange"))
        yield server


def write_operator_rates(home, day):
    write_atomically(home / "rates.yaml", f"date: {day}\nEUR: 60".encode())


def convert_to_hryvnias(home, currency="EUR"):
    return load_rates(home).convert_at_current_rate(HUNDRED, currency, "UAH", TODAY)


@pytest.mark.parametrize("suffix", ["", "?json"])
async def test_bank_rates_are_per_unit_and_cover_further_currencies(bank, tmp_path, suffix):
    await update_bank_rates(bank.rates_url + suffix, tmp_path, TODAY)
    assert bank.queries == ["date=20270112&json"]
    amounts = [convert_to_hryvnias(tmp_path, currency) for currency in ("EUR", "HUF", "JPY", "USD")]
    assert amounts == [Decimal("5312.34"), Decimal("14.10"), 30, None]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (503, RESPONSE.replace("53.", "54.")),
        (200, "[]"),
        (200, "<exchange/>"),
        (200, RESPONSE.replace("53.1234", "0")),
        (200, RESPONSE.replace("53.1234", "5312.34")),
        (200, RESPONSE.replace("12.01.2027", "soon")),
        (200, RESPONSE.replace("53.", "54.") + " " * MAX_RESPONSE_BYTES),
    ],
    ids=["error status", "empty", "xml", "zero", "per hundred", "bad date", "too large"],
)
async def test_failed_download_keeps_the_saved_rates(bank, tmp_path, status, body):
    await update_bank_rates(bank.rates_url, tmp_path, TODAY)
    bank.status, bank.body = status, body
    await update_bank_rates(bank.rates_url, tmp_path, TODAY)
    assert convert_to_hryvnias(tmp_path) == Decimal("5312.34")


@pytest.mark.parametrize(("age_days", "expected"), [(0, 6000), (30, 6000), (31, Decimal("5312.34"))])
async def test_operator_file_takes_precedence_until_it_is_stale(bank, tmp_path, age_days, expected):
    await update_bank_rates(bank.rates_url, tmp_path, TODAY)
    write_operator_rates(tmp_path, TODAY - timedelta(age_days))
    assert convert_to_hryvnias(tmp_path) == expected


def test_stale_rate_gives_no_estimate_but_still_compares_a_budget():
    rates = load_shipped_rates()
    assert rates.convert_at_current_rate(HUNDRED, "EUR", "UAH", TODAY) is None
    assert rates.convert_amount(HUNDRED, "EUR", "UAH") == 4955


def test_invalid_edit_keeps_the_loaded_rates(tmp_path):
    write_operator_rates(tmp_path, TODAY)
    reloader = RateReloader(tmp_path)
    write_operator_rates(tmp_path, "tomorrow")
    (tmp_path / BANK_FILENAME).write_text("[")
    reloader.reload_if_modified()
    assert reloader.rates.convert_amount(HUNDRED, "EUR", "UAH") == 6000


async def test_round_trip_in_two_currencies_needs_a_current_rate(services, store_settings, tmp_path):
    await import_rows(services, tmp_path, OUTBOUND_ROW.replace("189,50;EUR", "9000;UAH"), INBOUND_ROW)
    query = replace(SINGLE_ADULT_QUERY, stay=7)
    offers = await services.search_service.source.search(query, NOW)
    assert (offers, get_coverage(offers).has_unpriced_round_trips) == ([], True)

    write_operator_rates(store_settings.home, TODAY - timedelta(30))
    await ActionRunner([ListRoutes(services)], None).run_built_in(ListRoutes.NAME, "a", RoutesRequest(NOW), RouteList)
    (offer,) = await services.search_service.source.search(query, NOW)
    assert (offer.total, offer.currency) == (9000 + 175 * 60, "UAH")
    with pytest.raises(OfferGone):
        await services.booking_service.create_hold("a", offer, query, OLENA, "key", NOW + timedelta(1))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, None),
        ({"TELEGRAM_BOT_TOKEN": "1:a"}, DEFAULT_URL),
        ({"TELEGRAM_BOT_TOKEN": "1:a", "TELEGRAM_API_URL": "http://127.0.0.1:8081"}, None),
        ({"rates_url": "http://127.0.0.1:8082/exchange"}, "http://127.0.0.1:8082/exchange"),
    ],
)
def test_default_url_is_selected_only_with_the_real_telegram(options, expected):
    assert get_rates_url(Settings(**options)) == expected


async def test_serve_downloads_the_rates(bank, echo, tmp_path):
    stop = asyncio.Event()
    server = asyncio.create_task(
        serve_channels(Settings(home=tmp_path, http_port=find_free_port(), rates_url=bank.rates_url), echo, stop)
    )
    async with asyncio.timeout(30):
        while not ((tmp_path / BANK_FILENAME).exists() or server.done()):
            await asyncio.sleep(0.02)
    stop.set()
    await server
    assert convert_to_hryvnias(tmp_path) == Decimal("5312.34")
