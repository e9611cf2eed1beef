"""Describing a timetable for the console: its columns, its rows, and errors whose options become buttons."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from bot.admin.sandbox import get_place_name
from common.texts import format_text
from flights.rates import OTHER_CURRENCIES
from flights.timetable.grid import Sheet, format_column
from flights.timetable.header import MAX_HEADER_ROW_COUNT, MIN_FIELD_COUNT, ColumnKind, Header, find_header
from flights.timetable.messages import get_field_title
from flights.timetable.options import ImportOptions
from flights.timetable.schedule import Flight
from flights.timetable.words import VOCABULARY, format_cell

MAX_SHEET_COUNT = 20
SAMPLE_ROW_COUNT = 5
# An option of `leleka timetable import` as its messages suggest it, with a value from `shlex.quote`.
OPTION_PATTERN = re.compile(r"""--(ignore|column|hidden-rows) ('[^']*'(?:"'"'[^']*')*|[\w@%+=:,./-]+)""")
REWORDED_PHRASES = ("placeholder_mapping", "add_option", "template_command")


def list_field_titles() -> list[str]:
    """Return the headings that a column can be mapped to."""
    titles = list(map(get_field_title, VOCABULARY.columns))
    index = titles.index(price := get_field_title("price")) + 1
    return [*titles[:index], *(f"{price}, {each}" for each in ("UAH", "EUR", *OTHER_CURRENCIES)), *titles[index:]]


def describe_sheets(sheets: Sequence[Sheet], options: ImportOptions) -> Iterator[dict[str, Any]]:
    visible_sheets = [sheet for sheet in sheets if not sheet.is_hidden and not options.is_ignored(sheet.name)]
    for sheet in visible_sheets[:MAX_SHEET_COUNT]:
        if header := find_header(sheet, options) or _guess_header(sheet, options):
            yield {"name": sheet.name, "columns": list(_describe_columns(header))}


def _guess_header(sheet: Sheet, options: ImportOptions) -> Header | None:
    """Take the first row that is over half as full as the fullest, so that unknown headings can be mapped."""
    cell_counts = [sum(bool(format_cell(cell)) for cell in cells) for cells in sheet.rows[:MAX_HEADER_ROW_COUNT]]
    min_count = max(MIN_FIELD_COUNT, max(cell_counts, default=0) // 2 + 1)
    return next((Header(sheet, index, options) for index, count in enumerate(cell_counts) if count >= min_count), None)


def _describe_columns(header: Header) -> Iterator[dict[str, Any]]:
    first_index = header.row_index + header.row_count
    rows = header.sheet.rows[first_index : first_index + SAMPLE_ROW_COUNT]
    for column in header.columns:
        samples = (format_cell(cells[column.index]) for cells in rows if column.index < len(cells))
        sample = next(filter(None, samples), "")
        is_read = column.kind in (ColumnKind.FIELD, ColumnKind.NOTE)
        if column.title or sample:
            yield {
                "name": column.name,
                "letters": format_column(column.index),
                "title": column.title,
                "sample": sample[:60],
                "field_title": get_field_title(column.heading.field) if is_read and column.heading.field else None,
            }


def split_error(message: str) -> list[str | dict[str, str]]:
    """Return the text of `message`, with each suggested option as a separate item."""
    for name in REWORDED_PHRASES:
        pattern, replacement = (format_text("admin", f"timetable.{name}.{part}") for part in ("pattern", "replacement"))
        message = re.sub(pattern, replacement, message)
    texts, options, values = (OPTION_PATTERN.split(message)[offset::3] for offset in range(3))
    parts: list[str | dict[str, str]] = [texts[0]]
    for option, value, text in zip(options, values, texts[1:], strict=True):
        parts += [{"option": option, "value": shlex.split(value)[0]}, text]
    return parts


def describe_flight(flight: Flight) -> dict[str, Any]:
    day_offset = f" {flight.days_later:+}" if flight.days_later else ""
    return {
        "flight": f"{flight.airline} {flight.number}",
        "route": f"{get_place_name(flight.origin)} → {get_place_name(flight.destination)}",
        "times": f"{flight.departs:%H:%M}–{flight.arrives:%H:%M}{day_offset}",
        "weekdays": flight.weekdays,
        "first_day": flight.first,
        "last_day": flight.last,
        "price": flight.price,
        "currency": flight.currency,
        "seats": flight.seats,
    }
