from datetime import date

import pytest
from charters import INBOUND_ROW, NOW, OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, hold_first, import_rows
from msgspec.structs import replace

from bot.bookings.container import create_booking_services
from bot.bookings.passenger_list import build_passenger_list
from bot.store import open_store
from common.errors import InputError
from flights.details import Details, Passport
from flights.timetable.matching import FlightReference

FAMILY_QUERY = replace(SINGLE_ADULT_QUERY, child_ages=(1, 12), return_day=date(2027, 6, 10))
FAMILY = replace(OLENA, names=("LEV KOVAL", "ANNA MARIIA KOVAL", "OLENA KOVAL"))


@pytest.fixture
async def services(sqlite_settings, tmp_path):
    async with open_store(sqlite_settings) as store:
        opened = create_booking_services(sqlite_settings, store)
        await import_rows(opened, tmp_path, OUTBOUND_ROW + "0", INBOUND_ROW)
        yield opened


async def list_passengers(services, flight, *columns, includes_held=False):
    listing = await services.open_listing(NOW)
    header, *rows = await build_passenger_list(listing, FlightReference.from_text(flight), includes_held)
    return [tuple(row[header.index(name)] for name in columns) for row in rows]


async def test_ages_are_those_on_the_day_of_each_flight(services):
    births = date(2026, 12, 1), date(2015, 6, 7), date(1990, 6, 4)
    passports = tuple(Passport(f"FA00000{number}", date(2032, 5, 14), "UA") for number in range(3))
    family = replace(FAMILY, details=Details(births, passports=passports))
    booking = await hold_first(services, "family", search=FAMILY_QUERY, travellers=family)
    await services.booking_service.payments.mark_paid(booking.code, NOW)
    columns = "Імʼя", "Тип", "Вік", "На руках у", "Паспорт"
    assert await list_passengers(services, "pq 7101/03.06.2027", *columns) == [
        ("LEV", "INF", 0, "OLENA KOVAL", "FA000000"),
        ("ANNA MARIIA", "CHD", 11, None, "FA000001"),
        ("OLENA", "ADT", 36, None, "FA000002"),
    ]
    expected = [("INF", 0, "оплачено"), ("ADT", 12, "оплачено"), ("ADT", 37, "оплачено")]
    assert await list_passengers(services, "PQ7102/10.06.2027", "Тип", "Вік", "Стан") == expected


async def test_without_birth_dates_the_list_has_the_partys_ages(services):
    await hold_first(services, "family", search=FAMILY_QUERY, travellers=FAMILY)
    rows = await list_passengers(services, "PQ7101/03.06.2027", "Тип", "Примітка", includes_held=True)
    assert rows == [(None, "Дат народження в броні немає. Вік дітей у ній: 1, 12. Немовлят без місця: 1.")] * 3


async def test_only_confirmed_bookings_of_that_day_are_listed(services):
    held, cancelled, confirmed = [await hold_first(services, chat) for chat in "abc"]
    with pytest.raises(InputError, match=r"PQ7101/03\.06\.2027 немає оплачених"):
        await list_passengers(services, "PQ7101/03.06.2027")
    await services.booking_service.cancel_booking(cancelled.code, NOW)
    await services.booking_service.confirm_booking(confirmed.code, NOW)
    assert await list_passengers(services, "PQ7101/03.06.2027", "№", "Код", "Тип") == [(1, confirmed.code, "ADT")]
    rows = await list_passengers(services, "PQ7101/03.06.2027", "Код", includes_held=True)
    assert sorted(rows) == sorted([(held.code,), (confirmed.code,)])
    with pytest.raises(InputError):
        await list_passengers(services, "PQ7101/31.05.2027")
