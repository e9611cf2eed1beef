"""Reading the tables of one sheet, row by row."""

import shlex
from collections import Counter

from msgspec.structs import replace

from flights.timetable.annotations import AnnotationReader
from flights.timetable.cells import DATE_FIELDS, SEAT_FIELDS, RowParser, Values
from flights.timetable.datetimes import find_season_year
from flights.timetable.header import MIN_FIELD_COUNT, ColumnKind, Header
from flights.timetable.headings import PRICE_FIELDS
from flights.timetable.messages import CellError, format_message
from flights.timetable.notes import Status, TextScope, is_total_label, may_affect_sale
from flights.timetable.options import ImportOptions
from flights.timetable.report import TimetableImport
from flights.timetable.rows import Row, build_cancellations, build_rows, find_cell_errors, resolve_excluded_days
from flights.timetable.words import format_cell

MAX_ERROR_COUNT = 1000
SUMMABLE_FIELDS = frozenset((*PRICE_FIELDS, *SEAT_FIELDS))
NON_IDENTIFYING_FIELDS = SUMMABLE_FIELDS | {"currency", "baggage", "excluded_days"}


class SheetReader:
    """Appends a sheet's rows, errors and notes to `result`. A later header starts a new table with its own columns."""

    def __init__(self, header: Header, options: ImportOptions, result: TimetableImport) -> None:
        self._sheet, self._header, self._options, self._result = header.sheet, header, options, result
        self._annotations = AnnotationReader(self._sheet, options, result)
        titles = [format_cell(cell) for cells in self._sheet.rows[: header.row_index] for cell in cells]
        self._default_year = find_season_year([self._sheet.name, *titles])
        self._parser = RowParser(header, self._default_year)
        self._red_cells: list[tuple[Header, int, int]] = []
        self._flight_row_count = 0

    def read_sheet(self) -> None:
        first_row_count, result = len(self._result.rows), self._result
        for row_index in range(self._header.row_index):
            self._annotations.check_other_row(row_index, TextScope.TITLE)
        self._start_table(self._header)
        for row_index in range(self._header.row_index, len(self._sheet.rows)):
            if self._header.missing_fields:
                return
            if len(result.errors) >= MAX_ERROR_COUNT:
                self._add_error(row_index, "too_many_errors")
                return
            if row_index < self._header.row_index + self._header.row_count or not any(self._sheet.rows[row_index]):
                self._annotations.check_comments(row_index)
            elif _describes_flight(values := self._parser.parse_row(row_index)):
                self._read_flight_row(row_index, values)
            else:
                self._read_other_row(row_index, values)
        self._annotations.check_remainder({row.flight.currency for row in result.rows[first_row_count:]})
        self._check_red_cells()

    def _start_table(self, header: Header) -> None:
        is_repeated = header is not self._header and header.columns == self._header.columns
        self._header = header
        if is_repeated:
            return
        self._parser = RowParser(header, self._default_year)
        self._result.errors += header.find_errors()
        self._result.notes += [
            f"{header.describe_cell(header.row_index, column)}: {format_message('unread_column')}"
            for column in header.columns
            if column.title and column.kind not in (ColumnKind.FIELD, ColumnKind.NOTE)
        ]
        self._check_struck_cells(header.row_index)

    def _read_other_row(self, row_index: int, values: Values) -> None:
        texts = [text for text in map(format_cell, self._sheet.rows[row_index]) if text]
        if len(texts) >= MIN_FIELD_COUNT:
            header = Header(self._sheet, row_index, self._options)
            if header.field_count >= MIN_FIELD_COUNT:
                self._start_table(header)
                self._annotations.check_comments(row_index)
                return
        if texts and not (is_total_label(texts[0]) and not may_affect_sale(texts[0], TextScope.TITLE)):
            has_amounts = any(_is_valid(values.get(field)) for field in SUMMABLE_FIELDS)
            self._annotations.check_other_row(row_index, TextScope.FLIGHT if has_amounts else TextScope.FOOTNOTE)
        if texts:
            self._add_note(row_index, "not_a_flight")

    def _read_flight_row(self, row_index: int, values: Values) -> None:
        header, cells = self._header, self._sheet.rows[row_index]
        is_hidden = row_index in self._sheet.hidden_rows
        if is_hidden and self._options.hidden_rows == "skip":
            self._add_note(row_index, "skipped_hidden_row")
            return
        if len(cells) > len(header.columns) and any(map(format_cell, cells[len(header.columns) :])):
            self._add_error(row_index, "extra_cells")
            return
        annotations = self._annotations.read_flight_row(header, row_index)
        statuses = annotations.statuses.union(value for value in values.values() if type(value) is Status)
        try:
            if Status.CANCELLED in statuses or self._is_row_struck(row_index, values):
                self._read_cancelled_row(row_index, values, is_struck=Status.CANCELLED not in statuses)
                return
            if is_hidden and self._options.hidden_rows is None:
                self._add_error(row_index, "hidden_row")
            self._annotations.check_unrecognized(header, row_index, annotations)
            errors = find_cell_errors(values)
            self._result.errors += [f"{header.describe_field(row_index, field)}: {errors[field]}" for field in errors]
            if self._check_struck_cells(row_index) or errors:
                return
            rows = build_rows(header, row_index, values, is_closed=Status.CLOSED in statuses)
        except CellError as error:
            self._result.errors.append(f"{header.describe_field(row_index, error.field)}: {error}")
            return
        if values.get("excluded_days"):
            annotations.exclusions.append((header.describe_field(row_index, "excluded_days"), values["excluded_days"]))
        self._result.rows += self._exclude_days(rows, annotations.exclusions)
        if Status.CLOSED in statuses:
            self._add_note(row_index, "closed_row")
        elif rows[0].flight.seats:
            self._flight_row_count += 1
            self._red_cells += [(header, row_index, index) for index in self._sheet.red_cells.get(row_index, ())]

    def _read_cancelled_row(self, row_index: int, values: Values, is_struck: bool) -> None:
        """The row needs valid dates and a flight number, because it may cancel days of another row's period."""
        self._add_note(row_index, "cancelled_row")
        invalid_fields = [field for field in (*DATE_FIELDS, "weekdays") if isinstance(values.get(field), ValueError)]
        for field in invalid_fields:
            self._result.errors.append(f"{self._header.describe_field(row_index, field)}: {values[field]}")
        if not invalid_fields:
            location = self._sheet.describe_location(row_index)
            self._result.cancellations += build_cancellations(location, values, is_struck)

    def _exclude_days(self, rows: list[Row], exclusions: list[tuple[str, str]]) -> list[Row]:
        for location, text in exclusions:
            try:
                days = resolve_excluded_days(text, rows)
                rows = [replace(row, excluded_days=row.excluded_days | days) for row in rows]
            except CellError as error:
                self._result.errors.append(f"{location}: {error}")
        return rows

    def _is_row_struck(self, row_index: int, values: Values) -> bool:
        """Return whether the flight number, or most of the row, is struck through."""
        if not (struck_columns := self._sheet.struck_cells.get(row_index)):
            return False
        fields = self._header.fields
        filled_columns = {fields[field].index for field, value in values.items() if value is not None}
        return fields["flight"].index in struck_columns or 2 * len(filled_columns & struck_columns) > len(
            filled_columns
        )

    def _check_struck_cells(self, row_index: int) -> bool:
        """Report the first struck-through cell among the columns that are read, and return whether there is one."""
        struck, partly_struck = self._sheet.struck_cells, self._sheet.partly_struck_cells
        if row_index not in struck and row_index not in partly_struck:
            return False
        for index in sorted({*struck.get(row_index, ()), *partly_struck.get(row_index, ())}):
            if (column := self._header.get_column(index)).kind in (ColumnKind.FIELD, ColumnKind.NOTE):
                location = self._header.describe_cell(row_index, column)
                self._result.errors.append(f"{location}: {format_message('struck_cell')}")
                return True
        return False

    def _check_red_cells(self) -> None:
        """Report the first red cell of each row on sale, unless red is the style of its whole column."""
        color_name = format_message("color_name")
        if self._options.is_ignored(color_name):
            return
        counts = Counter(column_index for _, _, column_index in self._red_cells)
        problems: dict[int, str] = {}
        for header, row_index, column_index in self._red_cells:
            column = header.get_column(column_index)
            if column.kind is ColumnKind.FIELD and not 1 < counts[column_index] == self._flight_row_count:
                problem = format_message("red_cell", name=shlex.quote(color_name))
                problems.setdefault(row_index, f"{header.describe_cell(row_index, column)}: {problem}")
        self._result.errors += problems.values()

    def _add_error(self, row_index: int, key: str) -> None:
        self._result.errors.append(f"{self._sheet.describe_location(row_index)}: {format_message(key)}")

    def _add_note(self, row_index: int, key: str) -> None:
        self._result.notes.append(f"{self._sheet.describe_location(row_index)}: {format_message(key)}")


def _is_valid(value: object) -> bool:
    return value is not None and not isinstance(value, ValueError | Status)


def _describes_flight(values: Values) -> bool:
    """Return False for a subheading, a total, a footnote or another header."""
    filled_fields = [field for field, value in values.items() if value is not None]
    return len(filled_fields) > 1 and any(
        field not in NON_IDENTIFYING_FIELDS and _is_valid(values[field]) for field in filled_fields
    )
