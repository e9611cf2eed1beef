"""Reading the operator's timetable. Every cell is imported, known not to affect a sale, or reported as an error."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from common.errors import InputError
from flights.timetable.annotations import widen_scope
from flights.timetable.grid import Sheet
from flights.timetable.header import MAX_HEADER_ROW_COUNT, REQUIRED_FIELDS, find_header
from flights.timetable.headings import LOCAL_TIME, TIME_FIELDS
from flights.timetable.messages import CellError, format_message, get_field_title, quote_text
from flights.timetable.notes import TextScope, may_affect_sale
from flights.timetable.options import ImportOptions
from flights.timetable.overlaps import apply_cancellations, find_duplicates, split_periods
from flights.timetable.report import TimetableImport
from flights.timetable.rows import Row
from flights.timetable.sheets import load_sheets
from flights.timetable.tables import SheetReader
from flights.timetable.words import format_cell
from flights.timetable.zones import check_local_times, convert_to_local_time


def read_timetable(path: Path, options: ImportOptions | None = None) -> TimetableImport:
    """Raise `InputError` if the file is not a timetable. Errors in its cells are collected in the result."""
    return read_sheets(load_sheets(path), path, options or ImportOptions())


def read_sheets(sheets: list[Sheet], path: Path, options: ImportOptions) -> TimetableImport:
    """`read_timetable` for `sheets` that are already loaded from `path`."""
    result, other_sheets = TimetableImport(), []
    for sheet in sheets:
        if options.is_ignored(sheet.name):
            continue
        if sheet.is_hidden:
            result.notes.append(f"{sheet.describe_location()}: {format_message('hidden_sheet')}")
        elif header := find_header(sheet, options):
            _check_sheet_name(sheet, result)
            SheetReader(header, options, result).read_sheet()
        elif sheet.rows or sheet.text_boxes:
            other_sheets.append(sheet)
    if not (result.rows or result.errors or result.cancellations):
        titles = ", ".join(quote_text(get_field_title(field)) for field in REQUIRED_FIELDS)
        raise InputError(format_message("no_flights", path=path, titles=titles, limit=MAX_HEADER_ROW_COUNT))
    for sheet in other_sheets:
        _check_other_sheet(sheet, result)
    result.errors += [format_message("unused_mapping", name=quote_text(name)) for name in options.unused_mappings]
    _resolve_rows(result)
    if not (result.rows or result.errors):
        raise InputError(format_message("all_cancelled", path=path))
    return result


def _check_sheet_name(sheet: Sheet, result: TimetableImport) -> None:
    if may_affect_sale(sheet.name, TextScope.TITLE):
        problem = format_message("risky_sheet_name", name=shlex.quote(sheet.name))
        result.errors.append(f"{sheet.describe_location()}: {problem}")


def _check_other_sheet(sheet: Sheet, result: TimetableImport) -> None:
    """A sheet without a header may still list surcharges or cancellations."""
    texts: list[tuple[int | None, str]] = [(None, text) for text in (sheet.name, *sheet.text_boxes)]
    texts += [
        (index, " ".join(filter(None, map(format_cell, cells)))) for index, cells in enumerate(sheet.rows) if any(cells)
    ]
    for row_index, text in texts:
        if may_affect_sale(text, widen_scope(text, TextScope.TITLE)):
            problem = format_message("risky_sheet", text=quote_text(text), name=shlex.quote(sheet.name))
            result.errors.append(f"{sheet.describe_location(row_index)}: {problem}")
            return
    result.notes.append(f"{sheet.describe_location()}: {format_message('sheet_without_header')}")


def _resolve_rows(result: TimetableImport) -> None:
    """Apply cancellations and overrides, which use the sheet's dates, and then convert the rows to local time."""
    rows, errors = apply_cancellations(result.rows, result.cancellations)
    result.rows = []
    for row in split_periods(rows):
        try:
            for local_row in _convert_row(row):
                check_local_times(local_row.flight)
                result.rows.append(local_row)
        except CellError as error:
            errors.append(f"{row.header.describe_field(row.index, error.field)}: {error}")
    result.errors = list(dict.fromkeys((*result.errors, *errors, *find_duplicates(result.rows))))


def _convert_row(row: Row) -> list[Row]:
    departure_zone, arrival_zone = (
        None if (time_zone := row.header.fields[field].heading.time_zone) == LOCAL_TIME else time_zone
        for field in TIME_FIELDS
    )
    if not (departure_zone or arrival_zone or row.departure_offset):
        return [row]
    flights = convert_to_local_time(
        row.flight, (departure_zone, arrival_zone), row.departure_offset, row.arrival_offset
    )
    return [replace(row, flight=flight) for flight in flights]
