"""Parsing the cells of a row by their columns."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from flights.aircraft import find_aircraft
from flights.timetable import amounts, datetimes, names
from flights.timetable.header import Header
from flights.timetable.headings import PRICE_FIELDS
from flights.timetable.messages import CellError, format_message, quote_text
from flights.timetable.notes import Status, TextScope, may_affect_sale, parse_status
from flights.timetable.words import VOCABULARY, format_cell

MAX_CELL_LENGTH = 80
MAX_DATE_LIST_LENGTH = 500
DATE_LIST_FIELDS = ("day", "period", "excluded_days")
DATE_FIELDS = ("first", "last", "period", "day", "arrival_day")
SEAT_FIELDS = ("seats", "sold_seats", "free_seats")

# By field. An invalid cell gives its ValueError, an empty one None, and a word such as «скасовано» its Status.
type Values = dict[str, Any]


def _parse_aircraft(text: str) -> str | None:
    """An unknown type is omitted from offers, so it is an error only if the text may be about something else."""
    if aircraft := find_aircraft(text):
        return aircraft.code
    if may_affect_sale(text, TextScope.TITLE):
        raise CellError("invalid_aircraft")
    return None


CELL_PARSERS: dict[str, Callable[..., object]] = {
    "flight": names.parse_flight_number,
    **dict.fromkeys(("origin", "destination"), names.parse_airport),
    "route": names.parse_route,
    **dict.fromkeys(("departs", "arrives"), datetimes.parse_time),
    "weekdays": datetimes.parse_weekdays,
    **dict.fromkeys(("first", "last", "arrival_day"), datetimes.parse_date),
    **dict.fromkeys(("period", "day"), datetimes.parse_date_ranges),
    "excluded_days": str,  # Its year depends on the row's dates.
    "price": amounts.parse_price,
    **dict.fromkeys(("child_price", "infant_price"), amounts.parse_reduced_price),
    "currency": amounts.parse_currency,
    **dict.fromkeys(SEAT_FIELDS, amounts.parse_seat_count),
    "baggage": amounts.parse_baggage,
    "aircraft": _parse_aircraft,
    "cabin": names.parse_cabin,
}


class RowParser:
    def __init__(self, header: Header, default_year: int | None) -> None:
        self._header = header
        self._parsers: list[tuple[int, str, Callable[[object], object]]] = []
        for field, column in reversed(header.fields.items()):
            parser = CELL_PARSERS[field]
            if field in DATE_FIELDS:
                parser = partial(parser, default_year=default_year)
            elif field == "baggage":
                parser = partial(parser, is_in_kilograms=column.heading.is_in_kilograms)
            # A long timetable repeats a few cities, times and dates, so each distinct cell is parsed once.
            self._parsers.append((column.index, field, cache(partial(_parse_cell, field, parser))))
        self._price_columns = {header.fields[field].index for field in PRICE_FIELDS if field in header.fields}

    def parse_row(self, row_index: int) -> Values:
        cells: Sequence[object] = self._header.sheet.rows[row_index]
        if anchors := self._header.sheet.merge_anchors.get(row_index):
            # A price merged across several fare columns applies to each.
            cells = [
                cells[anchors[index]] if {index, anchors.get(index)} <= self._price_columns else cell
                for index, cell in enumerate(cells)
            ]
        return {field: parse(cells[index]) for index, field, parse in self._parsers if index < len(cells)}


def _parse_cell(field: str, parser: Callable[[str], object], cell: object) -> object:
    if field in PRICE_FIELDS and isinstance(cell, str):
        cell = " / ".join(cell.strip().splitlines())  # Two prices on two lines are not one number with a space.
    text = format_cell(cell)
    if not text or text.casefold() in VOCABULARY.blanks:
        return None
    try:
        if text.startswith(("#", "=")):
            raise CellError("formula_error" if text[0] == "#" else "uncalculated_formula")
        if len(text) > (max_length := MAX_DATE_LIST_LENGTH if field in DATE_LIST_FIELDS else MAX_CELL_LENGTH):
            raise CellError("too_long", limit=max_length)
        status = parse_status(text)
        if status is Status.CANCELLED or (status is Status.CLOSED and field in ("seats", "free_seats")):
            return status
        return parser(text)
    except CellError as error:
        return ValueError(format_message("invalid_cell", text=quote_text(text), error=error))
