from datetime import date, datetime, time
from decimal import Decimal

import pytest
from charters import HEADER, INBOUND_ROW, OUTBOUND_ROW, read_flights, write_sheet
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from xlsxwriter import Workbook

from common.errors import InputError
from flights.airspace import load_shipped_airspace
from flights.timetable.cells import CELL_PARSERS
from flights.timetable.messages import CellError
from flights.timetable.plausibility import find_warnings
from flights.timetable.reading import read_timetable
from flights.timetable.schedule import Flight
from flights.timetable.template import build_template_rows
from flights.timetable.writing import encode_table

SEASON = (0b1001, date(2027, 3, 1), date(2027, 9, 30))
FLIGHTS = [
    Flight("PQ", 7101, "RMO", "AYT", time(6, 40), time(9, 50), 0, *SEASON, Decimal("189.50"), "EUR", 2),
    Flight("PQ", 7102, "AYT", "RMO", time(23, 10), time(0, 20), 1, *SEASON, Decimal(175), "EUR", 5),
]


def replace_cell(title, text):
    return ";".join((dict(zip(HEADER.split(";"), OUTBOUND_ROW.split(";"), strict=True)) | {title: text}).values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1251", "utf-16"])
def test_a_sheet_as_ukrainian_excel_saves_it(tmp_path, encoding):
    rows = ("", OUTBOUND_ROW, ";;;;;;;;;;", "Назад;;;", HEADER, INBOUND_ROW, "Разом;;;;;;;;364,50;;7")
    path = write_sheet(tmp_path, *rows, header=f"Чартери, літо 2027;;\r\n\r\n{HEADER};Менеджер", encoding=encoding)
    assert read_flights(path) == FLIGHTS
    notes = read_timetable(path).notes
    assert notes[0] == "клітинка L3 «Менеджер»: стовпець не імпортовано"
    assert notes[-1] == "рядок 10: не описує рейс, тому пропущений"


def test_a_row_of_totals_may_sum_every_price(tmp_path):
    path = write_sheet(
        tmp_path, f"{OUTBOUND_ROW};159", "Разом;;;;;;;;189,50;;2;159", header=f"{HEADER};Ціна для дитини"
    )
    assert len(read_flights(path)) == 1


def test_english_columns_in_another_order(tmp_path):
    header = 'seats,"Price, EUR",TO,From,Start date,End date,Days,Departure (local),Arrival,Flight No.'
    row = "2,189.5,AYT,Chisinau,2027-03-01,2027-09-30,Mon Thu,06:40:00,9:50 AM,PQ7101"
    assert read_flights(write_sheet(tmp_path, row, header=header)) == FLIGHTS[:1]


def test_a_workbook_with_typed_cells_on_several_sheets(tmp_path):
    with Workbook(tmp_path / "t.xlsx", {"default_date_format": "dd.mm.yyyy"}) as workbook:
        workbook.add_worksheet("Контакти").write(0, 0, "Офіс")
        for flight, row, time_format in zip(FLIGHTS, (OUTBOUND_ROW, INBOUND_ROW), ("h:mm", "[h]:mm"), strict=True):
            sheet = workbook.add_worksheet()
            sheet.write_row(2, 1, HEADER.split(";"))
            sheet.write_row(3, 1, [*row.split(";")[:6], flight.first, flight.last, flight.price, "€", flight.seats])
            sheet.write_row(3, 4, [flight.departs, flight.arrives], workbook.add_format({"num_format": time_format}))
    assert read_flights(tmp_path / "t.xlsx") == FLIGHTS


def test_a_cell_merged_over_rows_counts_in_each(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("A1:L2", "Чартери")
        for number, row in enumerate((f"{HEADER};Багаж", OUTBOUND_ROW, INBOUND_ROW), 2):
            sheet.write_row(number, 0, row.split(";"))
        sheet.merge_range("F4:F5", "пн, чт")
        sheet.merge_range("L4:L5", "20 кг")
    assert read_flights(tmp_path / "t.xlsx") == [replace(flight, checked_bags=1, baggage="20 кг") for flight in FLIGHTS]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_template_imports_without_notes(tmp_path, suffix):
    path = tmp_path / f"t{suffix}"
    path.write_bytes(encode_table(build_template_rows(date(2027, 1, 1)), suffix))
    result = read_timetable(path)
    assert (
        result.errors + result.notes + list(find_warnings(result.rows, load_shipped_airspace(), date(2027, 1, 1))) == []
    )
    weekly, _, single = (row.flight for row in result.rows)
    assert (weekly.checked_bags, weekly.aircraft, weekly.child_price, weekly.infant_price) == (1, "738", 159, 30)
    assert (single.first, single.last, single.checked_bags) == (date(2027, 1, 31), date(2027, 1, 31), 0)


@pytest.mark.parametrize(
    ("title", "text", "field", "value"),
    [
        ("Рейс", "РQ-0071", "number", 71),
        ("Звідки", "WAW", "origin", "WAW"),
        ("Звідки", "Варшава (WMI)", "origin", "WMI"),
        ("Звідки", "Варшава (WAW)", "origin", "WAW"),
        ("Звідки", "КRК", "origin", "KRK"),
        ("Звідки", "КРАКІВ", "origin", "KRK"),
        ("Куди", "Лондон Лутон", "destination", "LTN"),
        ("Виліт", "6.05", "departs", time(6, 5)),
        ("Виліт", "12:05 AM", "departs", time(0, 5)),
        ("Приліт", "9:50 (+1)", "days_later", 1),
        ("Дні", "Пт – Пн", "weekdays", 0b1110001),
        ("Дні", "1.3.5..", "weekdays", 0b10101),
        ("Дні", "вт. і п’ятниця", "weekdays", 0b10010),
        ("Дні", "щодня", "weekdays", 0b1111111),
        *(
            ("Початок", text, "first", date(2027, 5, 14))
            for text in ("14.5.27", "14 травня 2027 р.", "14/05/2027", "5/14/2027", "14-May-27", "46521", "2027-05-14")
        ),
        *(("Ціна", text, "price", Decimal("4250.5")) for text in ("4\u00a0250,5", "4,250.50", "4.250,50", "€4250.5")),
    ],
)
def test_cells_as_people_type_them(tmp_path, title, text, field, value):
    (flight,) = read_flights(write_sheet(tmp_path, replace_cell(title, text)))
    assert getattr(flight, field) == value


@pytest.mark.parametrize(
    ("title", "text", "cause"),
    [
        ("Рейс", "7101", "кодом авіакомпанії"),
        ("Звідки", "Варшава", "WAW (Шопена) або WMI"),
        ("Звідки", "Кишинв", "Можливо, це RMO"),
        ("Звідки", "Кукуєво", "не є містом"),
        ("Куди", "Туреччина", "кілька аеропортів"),
        ("Куди", "RMO", "однакові"),
        ("Виліт", "25:10", "наступного дня"),
        ("Виліт", "0.25", "не є часом"),
        ("Приліт", "6:00+0", "раніший за виліт"),
        ("Дні", "", "не вказано дні"),
        ("Дні", "1-3-5", "не є переліком"),
        ("Дні", "крім пн", "не є переліком"),
        ("Початок", "01/05/2027", "з дня або з місяця"),
        ("Початок", "31.02.2027", "немає в календарі"),
        ("Кінець", "01.02.2027", "раніша за «Початок»"),
        ("Ціна", "1.250", "тисячі або дріб"),
        ("Ціна", "-5", "не є ціною"),
        ("Ціна", "#DIV/0!", "помилка у формулі"),
        ("Ціна", "99 89", "не є ціною"),
        ("Ціна", '"189\n159"', "не є ціною"),
        ("Початок", "01.03", "не має року"),
        ("Ціна", "від 189", "не є ціною"),
        ("Ціна", "0", "нулю"),
        ("Ціна", "200 грн", "ціна в UAH, а рядок — у EUR"),
        ("Валюта", "JPY", "не є однією з валют"),
        ("Місць", "2,5", "цілим числом"),
    ],
)
def test_an_error_names_its_row_column_and_cause(tmp_path, title, text, cause):
    (error,) = read_timetable(write_sheet(tmp_path, INBOUND_ROW, "", replace_cell(title, text))).errors
    assert error.startswith(f"клітинка {'ABCDEFGHIJK'[HEADER.split(';').index(title)]}4 «{title}»: ")
    assert cause in error


def test_all_errors_are_reported_together(tmp_path):
    rows = (
        OUTBOUND_ROW.replace("6:40", "ранок").replace("189,50", "дорого"),
        INBOUND_ROW,
        INBOUND_ROW.replace("пн, чт", "чт, сб"),
    )
    errors = read_timetable(write_sheet(tmp_path, *rows)).errors
    assert [error.split(" «")[0] for error in errors] == ["клітинка D2", "клітинка I2", "клітинка A4"]
    assert "PQ 7102 на 04.03.2027 описує також рядок 3" in errors[-1]


def test_one_flight_may_have_rows_for_other_days_and_seasons(tmp_path):
    autumn = OUTBOUND_ROW.replace("30.09", "30.11").replace("01.03", "01.10")
    assert len(read_flights(write_sheet(tmp_path, OUTBOUND_ROW, replace_cell("Дні", "вт"), autumn))) == 3


def test_a_header_that_lacks_or_repeats_a_column(tmp_path):
    duplicate, missing = read_timetable(
        write_sheet(tmp_path, OUTBOUND_ROW, header=HEADER.replace("Місць", "Price"))
    ).errors
    assert duplicate.startswith("клітинка K1 «Price»: означає «Ціна», як і стовпець I «Ціна»")
    assert missing.startswith("рядок 1: немає стовпця «Місць»")


def test_implausible_rows_get_warnings(tmp_path):
    rows = read_timetable(write_sheet(tmp_path, replace_cell("Приліт", "5:50"), replace_cell("Звідки", "Одеса"))).rows
    long, closed = find_warnings(rows, load_shipped_airspace(), date(2027, 1, 1))
    assert long.startswith("рядок 2: політ задовгий")
    assert closed.startswith("рядок 3: аеропорт закрито")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "немає рейсів"),
        ("t.csv", HEADER.encode(), "немає рейсів"),
        ("t.csv", encode_table([["Рейс"]], ".xlsx"), "не текст у UTF-8 чи Windows-1251"),
        ("t.csv", f'{HEADER};Примітка\n{OUTBOUND_ROW};"так\n{INBOUND_ROW}'.encode(), "рядок 2: лапки"),
        ("t.csv", b"\n" * 200_001, "понад 200000 рядків"),
        ("t.xlsx", HEADER.encode(), "не є книгою .xlsx"),
        ("t.xls", b"", "збережіть розклад як .xlsx"),
    ],
    ids=range(7),
)
def test_an_invalid_file_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_timetable(tmp_path / name)


SHEET = b"xl/worksheets/sheet1.xml"


@pytest.mark.parametrize(
    ("find", "shift", "byte"),
    [
        pytest.param(lambda workbook: workbook.index(SHEET), -1, 0xFF, id="data past the end"),
        pytest.param(lambda workbook: workbook.rindex(SHEET), -40, 0xF7, id="unknown version"),
        pytest.param(lambda workbook: workbook.rindex(SHEET), -38, 0x20, id="unknown flag"),
        pytest.param(lambda workbook: workbook.rindex(SHEET), -38, 0x01, id="password flag"),
        pytest.param(lambda workbook: workbook.rindex(SHEET), -36, 12, id="other compression"),
        pytest.param(len, -5, 0xFF, id="offset before the start"),
    ],
)
def test_a_workbook_with_one_corrupt_byte_is_refused(tmp_path, find, shift, byte):
    workbook = bytearray(encode_table(build_template_rows(date(2027, 1, 1)), ".xlsx"))
    workbook[find(workbook) + shift] = byte
    (tmp_path / "t.xlsx").write_bytes(workbook)
    with pytest.raises(InputError, match="пошкоджений"):
        read_timetable(tmp_path / "t.xlsx")


def test_a_distant_cell_is_refused_before_allocation(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as workbook:
        workbook.add_worksheet().write("XFD1048576", "x")
    with pytest.raises(InputError, match="XFD1048576"):
        read_timetable(tmp_path / "t.xlsx")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("0123456789 .,:/+-()²٣пнтравAPM€", max_size=14))
def test_any_cell_is_read_or_explained(text):
    for parse in CELL_PARSERS.values():
        try:
            parse(text)
        except ValueError as error:
            assert isinstance(error, CellError)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 12, 31)))
def test_any_written_date_and_time_is_read_back(moment):
    assert CELL_PARSERS["first"](f"{moment:%d.%m.%Y}") == CELL_PARSERS["first"](f"{moment:%Y-%m-%d}") == moment.date()
    assert CELL_PARSERS["departs"](f"{moment:%H:%M}") == (time(moment.hour, moment.minute), None, None)
