"""Finding a table's header, and deciding what each of its columns is."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import zip_longest

from flights.timetable.grid import MAX_COLUMN_COUNT, Sheet, format_column
from flights.timetable.headings import LOCAL_TIME, PRICE_FIELDS, TIME_FIELDS, Heading, parse_heading
from flights.timetable.messages import format_message, get_field_title, quote_text
from flights.timetable.options import ImportOptions
from flights.timetable.words import VOCABULARY, compile_alternatives, fold_text, format_cell

MAX_HEADER_ROW_COUNT = 50  # The first header is within this many rows of the top.
MIN_FIELD_COUNT = 3  # A title may contain a column's name coincidentally.
REQUIRED_FIELDS = ("flight", "origin", "destination", "departs", "arrives", "price", "seats")
SUBSTITUTE_FIELDS = {"origin": "route", "destination": "route", "seats": "free_seats"}

_INFORMATIONAL_TITLE = compile_alternatives(VOCABULARY.informational_columns)
_ACCOUNTING_TITLE = compile_alternatives(VOCABULARY.accounting_columns)


class ColumnKind(Enum):
    FIELD = auto()  # Parsed into the flight.
    NOTE = auto()  # A status or free text.
    INFORMATIONAL = auto()  # Not imported. Only a cell that plainly concerns the sale is an error.
    UNKNOWN = auto()  # Not imported. A cell that may concern the sale is an error.
    SKIPPED = auto()  # Ignored by the operator, or superseded by another column.


@dataclass
class Column:
    index: int
    title: str
    name: str  # Identifies the column in `--column` and `--ignore`.
    heading: Heading
    kind: ColumnKind

    def format_mapping(self, field: str) -> str:
        """Return the shell argument that maps this column to `field`."""
        currency = f", {self.heading.currency}" if self.heading.currency else ""
        return shlex.quote(f"{self.name}={get_field_title(field)}{currency}")


class Header:
    """One row of headings, or two where the second subdivides the first."""

    def __init__(self, sheet: Sheet, row_index: int, options: ImportOptions) -> None:
        self.sheet, self.row_index, self.row_count = sheet, row_index, 1
        self.columns = _classify_columns(sheet, _format_titles(sheet.rows[row_index]), options)
        if row_index + 1 < len(sheet.rows) and self.field_count:
            self._merge_subheadings(options)
        self._skip_superseded_columns()
        self.fields = {
            column.heading.field or "": column for column in reversed(self.columns) if column.kind is ColumnKind.FIELD
        }
        self.missing_fields = [
            field
            for field in REQUIRED_FIELDS
            if self.fields.keys().isdisjoint({field, SUBSTITUTE_FIELDS.get(field, field)})
        ]
        self.text_columns = [
            column for column in self.columns if column.kind not in (ColumnKind.FIELD, ColumnKind.SKIPPED)
        ]

    @property
    def field_count(self) -> int:
        return _count_distinct_fields(self.columns)

    def get_column(self, index: int) -> Column:
        """Return the column at `index`, which may be to the right of the headings."""
        if index < len(self.columns):
            return self.columns[index]
        return Column(index, "", format_column(index), Heading(), ColumnKind.UNKNOWN)

    def describe_cell(self, row_index: int, column: Column | None) -> str:
        if column is None:
            return self.sheet.describe_location(row_index)
        location = self.sheet.describe_location(row_index, column.index)
        return f"{location} {quote_text(column.title)}" if column.title else location

    def describe_field(self, row_index: int, field: str) -> str:
        """Describe the cell that gives `field`, or the row if no column does."""
        return self.describe_cell(
            row_index, self.fields.get(field) or self.fields.get(SUBSTITUTE_FIELDS.get(field, ""))
        )

    def find_errors(self) -> Iterator[str]:
        for column in self.columns:
            field, problem = column.heading.field or "", None
            if column.kind is ColumnKind.FIELD and (first := self.fields[field]) is not column:
                other = f"{format_column(first.index)} {quote_text(first.title)}"
                name = shlex.quote(column.name)
                problem = format_message("duplicate_column", title=get_field_title(field), other=other, name=name)
            elif column.kind is ColumnKind.UNKNOWN and field in self.missing_fields:
                problem = explain_qualifier(column)
            elif column.kind is ColumnKind.FIELD and field in TIME_FIELDS and self._lacks_time_zone(column):
                problem = format_message("unstated_time_zone")
            if problem:
                yield f"{self.describe_cell(self.row_index, column)}: {problem}"
        near_matches = {column.heading.field for column in self.columns if column.kind is ColumnKind.UNKNOWN}
        hint = format_message("skip_sheet_hint", name=shlex.quote(self.sheet.name)) if self.sheet.name else ""
        for field in self.missing_fields:
            if field not in near_matches:
                problem = format_message("missing_column", title=get_field_title(field))
                yield f"{self.sheet.describe_location(self.row_index)}: {problem}{hint}"

    def _lacks_time_zone(self, column: Column) -> bool:
        time_zones = {self.fields[field].heading.time_zone for field in TIME_FIELDS if field in self.fields}
        return column.heading.time_zone is None and bool(time_zones - {None, LOCAL_TIME})

    def _merge_subheadings(self, options: ImportOptions) -> None:
        """Read «Ціна» above «Дорослий» and «Дитина», or above «€», as one heading for each column."""
        titles, parent = [], ""
        subtitles = _format_titles(self.sheet.rows[self.row_index + 1])
        for column, subtitle in zip_longest(self.columns, subtitles):
            title, subtitle = column.title if column else "", subtitle or ""
            if subtitle not in ("", title) and (subtitle[0].isdigit() or (column and column.heading.field == "flight")):
                return  # Data, or a section's title.
            parent = title or (parent if subtitle else "")
            titles.append(parent if subtitle in ("", title) else f"{parent} {subtitle}".strip())
        columns = _classify_columns(self.sheet, titles, options)
        if any(subtitles) and _count_distinct_fields(columns) >= self.field_count:
            self.columns, self.row_count = columns, 2

    def _skip_superseded_columns(self) -> None:
        """A selling price supersedes a net one, a local time any other, and two airports a route."""
        headings = defaultdict(list)
        for column in self.columns:
            if column.kind is ColumnKind.FIELD:
                headings[column.heading.field].append(column.heading)
        for column in self.columns:
            heading = column.heading
            if column.kind is not ColumnKind.FIELD:
                continue
            if heading.is_net:
                has_selling_price = not all(other.is_net for other in headings[heading.field])
                column.kind = ColumnKind.SKIPPED if has_selling_price else ColumnKind.UNKNOWN
            elif heading.time_zone not in (None, LOCAL_TIME):
                if any(other.time_zone in (None, LOCAL_TIME) for other in headings[heading.field]):
                    column.kind = ColumnKind.SKIPPED
            elif heading.field == "route" and (headings["origin"] or headings["destination"]):
                column.kind = ColumnKind.INFORMATIONAL


def find_header(sheet: Sheet, options: ImportOptions) -> Header | None:
    """Return the first complete header among the top rows, or else the first of those with the most fields."""
    best = None
    for row_index in range(min(len(sheet.rows), MAX_HEADER_ROW_COUNT)):
        header = Header(sheet, row_index, options)
        if not header.missing_fields:
            return header
        if header.field_count >= (best.field_count + 1 if best else MIN_FIELD_COUNT):
            best = header
    return best


def count_fields(cells: Sequence[object]) -> int:
    return len({parse_heading(title).field for title in _format_titles(cells)} - {None})


def explain_qualifier(column: Column) -> str:
    """Say why a column that resembles a field is not read as that field."""
    field = column.heading.field or ""
    title, mapping = get_field_title(field), column.format_mapping(field)
    if not column.heading.unknown_qualifier:
        return format_message("net_price", title=title, mapping=mapping, name=shlex.quote(column.name))
    category = "price" if field in PRICE_FIELDS else "time" if field in TIME_FIELDS else "other"
    return format_message(
        "unknown_qualifier",
        qualifier=quote_text(column.heading.unknown_qualifier),
        expected=format_message(f"expected_{category}", title=title),
        mapping=mapping,
        name=shlex.quote(column.name),
    )


def _format_titles(cells: Sequence[object]) -> list[str]:
    return list(map(format_cell, cells[:MAX_COLUMN_COUNT]))


def _count_distinct_fields(columns: list[Column]) -> int:
    return len({column.heading.field for column in columns if not column.heading.unknown_qualifier} - {None})


def _classify_columns(sheet: Sheet, titles: list[str], options: ImportOptions) -> list[Column]:
    columns, title_counts = [], Counter(titles)
    for index, title in enumerate(titles):
        letters = format_column(index)
        names = (sheet.qualify_reference(letters), letters, title)
        mapped_heading = options.find_heading(*names)
        heading = mapped_heading or parse_heading(title)
        if options.is_ignored(*names) or (not mapped_heading and _ACCOUNTING_TITLE.fullmatch(fold_text(title))):
            kind = ColumnKind.SKIPPED
        elif heading.field and not heading.unknown_qualifier:
            kind = ColumnKind.NOTE if heading.field in ("status", "note") else ColumnKind.FIELD
        elif _INFORMATIONAL_TITLE.fullmatch(fold_text(title)):
            kind = ColumnKind.INFORMATIONAL
        else:
            kind = ColumnKind.UNKNOWN
        columns.append(Column(index, title, title if title and title_counts[title] == 1 else names[0], heading, kind))
    return columns
