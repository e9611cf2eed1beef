"""Small timetables in the layouts that agencies use, and what the bot would sell from them."""

import shlex
from zipfile import ZIP_DEFLATED, ZipFile

from charters import write_sheet
from xlsxwriter import Workbook

from flights.timetable.datetimes import iterate_days
from flights.timetable.options import ImportOptions
from flights.timetable.reading import read_timetable

# Flies on 1, 8, 15 and 22 June 2027.
SEASON = {
    "Рейс": "7W 411",
    "Звідки": "Краків",
    "Куди": "Хургада",
    "Виліт": "9:15",
    "Приліт": "14:35",
    "Дні": "вт",
    "Період": "01.06.2027–28.06.2027",
    "Ціна, EUR": 300,
    "Місць": 20,
}
ALL_DAYS = ["01.06", "08.06", "15.06", "22.06"]
OTHER_SEASON = SEASON | {"Рейс": "7W 413", "Дні": "пт", "Період": "01.06.2027–07.06.2027"}  # Flies on 4 June.


def rename_column(row, title, new_title):
    return {new_title if key == title else key: value for key, value in row.items()}


def write_csv(directory, *rows, above=(), below=()):
    """Each of `rows` maps headings to cells. `above` and `below` are raw lines."""
    titles = list(dict.fromkeys(title for row in rows for title in row))
    lines = [";".join(str(row.get(title, "")) for title in titles) for row in rows]
    return write_sheet(directory, *lines, *below, header="\n".join((*above, ";".join(titles))))


def write_workbook(directory, *rows, edit_workbook=lambda workbook, worksheet: None):
    path, titles = directory / "timetable.xlsx", list(dict.fromkeys(title for row in rows for title in row))
    with Workbook(path) as workbook:
        worksheet = workbook.add_worksheet("Єгипет")
        worksheet.write_row(0, 0, titles)
        for index, row in enumerate(rows, 1):
            worksheet.write_row(index, 0, [row.get(title) for title in titles])
        edit_workbook(workbook, worksheet)
    return path


def replace_in_worksheet(path, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def read_departures(path, **options):
    """Return the flight of each departure by its `dd.mm` date, in date order."""
    result = read_timetable(path, ImportOptions(**options))
    assert result.errors == []
    flights = [row.flight for row in result.rows]
    pairs = [(day, each) for each in flights for day in iterate_days(each.first, each.last) if each.flies_on(day)]
    assert len(pairs) == len(dict(pairs))
    return {f"{day:%d.%m}": flight for day, flight in sorted(dict(pairs).items())}


def read_error(path):
    (error,) = read_timetable(path).errors
    return error


def get_suggested_argument(error, option):
    """Return the argument that `error` suggests for `option`, as a shell would pass it."""
    lexer = shlex.shlex(error.partition(f"{option} ")[2], posix=True)
    lexer.whitespace_split = True
    return lexer.get_token().removesuffix(",")
