"""An agency's small timetable, and holds on it."""

from datetime import date

from demo_queries import NOW, build_query
from python_calamine import CalamineWorkbook

from bot.bookings.schedule_changes import import_schedule, parse_overrides
from flights.source import Travellers
from flights.timetable.reading import read_timetable
from flights.timetable.schedule import encode_schedule

HEADER = "Рейс;Звідки;Куди;Виліт;Приліт;Дні;Початок;Кінець;Ціна;Валюта;Місць"
OUTBOUND_ROW = "PQ 7101;Кишинів;Анталія;6:40;9:50;пн, чт;01.03.2027;30.09.2027;189,50;EUR;2"
INBOUND_ROW = "PQ 7102;Анталія;Кишинів;23:10;0:20;пн, чт;01.03.2027;30.09.2027;175;EUR;5"
THURSDAY = date(2027, 6, 3)
SINGLE_ADULT_QUERY = build_query("RMO", "AYT", THURSDAY)
OLENA = Travellers(("OLENA KOVAL",), "+380670000000")


def write_sheet(directory, *rows, header=HEADER, encoding="utf-8"):
    path = directory / "timetable.csv"
    path.write_bytes("\r\n".join((header, *rows)).encode(encoding))
    return path


def read_workbook_rows(workbook):
    return CalamineWorkbook.from_path(workbook).get_sheet_by_index(0, load_merged_cells=False).to_python()


def read_flights(path):
    result = read_timetable(path)
    assert result.errors == []
    return [row.flight for row in result.rows]


async def import_rows(services, directory, *rows, now=NOW, match=(), **options):
    return await import_flights(services, read_flights(write_sheet(directory, *rows, **options)), now, match)


async def import_flights(services, flights, now=NOW, match=()):
    return await import_schedule(
        await services.lazy_store.get_store(), encode_schedule(flights), now, parse_overrides(match)
    )


async def hold_first(services, chat, key=None, search=SINGLE_ADULT_QUERY, now=NOW, travellers=OLENA):
    offer, *_ = await services.search_service.source.search(search, now)
    return await services.booking_service.create_hold(chat, offer, search, travellers, key or chat, now)
