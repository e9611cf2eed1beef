"""Accounting for the text that is not in a parsed column: notes, statuses, comments, titles and unknown columns."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from flights.timetable.grid import Sheet, format_address
from flights.timetable.header import Column, ColumnKind, Header, explain_qualifier
from flights.timetable.headings import DESCRIPTIVE_FIELDS
from flights.timetable.messages import format_message, quote_text
from flights.timetable.notes import (
    Status,
    TextScope,
    find_currencies,
    may_affect_sale,
    parse_status,
    strip_exclusion_prefix,
)
from flights.timetable.options import ImportOptions
from flights.timetable.report import TimetableImport
from flights.timetable.words import VOCABULARY, format_cell, normalize_text

MAX_NAME_LENGTH = 60  # A longer note is named by its cell's address.

_FLIGHT_NUMBER = re.compile(r"\b(?:[A-ZА-Я][A-ZА-Я0-9]|\d[A-ZА-Я])[ -]?\d{3,4}\b")


@dataclass
class RowAnnotations:
    statuses: set[Status] = field(default_factory=set)
    exclusions: list[tuple[str, str]] = field(default_factory=list)  # The location and the text of a list of dates.
    unrecognized: list[tuple[Column, str, bool]] = field(default_factory=list)  # The flag marks a comment.


class AnnotationReader:
    """Reads one sheet's annotations, and reports each distinct problem once."""

    def __init__(self, sheet: Sheet, options: ImportOptions, result: TimetableImport) -> None:
        self._sheet, self._options, self._result = sheet, options, result
        self._reported_keys: set[object] = set()
        self._currency_mentions: list[tuple[set[str], str]] = []

    def read_flight_row(self, header: Header, row_index: int) -> RowAnnotations:
        annotations = RowAnnotations()
        for column, text, is_comment in self._iterate_texts(header, row_index):
            # Under a heading of its own, «скасовано» may be about a transfer or a meal.
            is_about_flight = is_comment or column.kind is ColumnKind.NOTE or not column.title
            status = parse_status(text) if is_about_flight else None
            if status and (status is not Status.OPEN or column.heading.field == "status"):
                annotations.statuses.add(status)
            elif is_about_flight and (dates := strip_exclusion_prefix(text)) and dates[0].isdigit():
                annotations.exclusions.append((header.describe_cell(row_index, column), dates))
            else:
                annotations.unrecognized.append((column, text, is_comment))
        return annotations

    def check_unrecognized(self, header: Header, row_index: int, annotations: RowAnnotations) -> None:
        for column, text, is_comment in annotations.unrecognized:
            is_note = is_comment or column.kind is ColumnKind.NOTE
            key = (column.heading.field, text) if is_note else (header, column.index)
            if key in self._reported_keys:
                continue
            location = header.describe_cell(row_index, column)
            if is_note:
                self._reported_keys.add(key)
                location = format_message("comment", location=location) if is_comment else location
                is_status = column.heading.field == "status" and not is_comment
                if is_status or may_affect_sale(text, TextScope.FLIGHT):
                    template = "unknown_status" if is_status else "risky_note"
                    self._result.errors.append(self._explain_text(template, location, text, row_index, column.index))
                else:
                    self._result.notes.append(f"{location}: {format_message('unread_note', text=quote_text(text))}")
            elif problem := _explain_column(column, text, row_index - header.row_index):
                self._reported_keys.add(key)
                self._result.errors.append(f"{location}: {problem}")

    def check_other_row(self, row_index: int, scope: TextScope) -> None:
        """Check a title, a subheading or a footnote, and the comments in its row."""
        self.check_comments(row_index)
        texts = {index: text for index, text in enumerate(map(format_cell, self._sheet.rows[row_index])) if text}
        text, column_index = " ".join(texts.values()), min(texts, default=0)
        if not text or self._is_ignored(text, row_index, column_index):
            return
        location = self._sheet.describe_location(row_index, column_index)
        problem = self._explain_text("risky_note", location, text, row_index, column_index)
        if may_affect_sale(text, widen_scope(text, scope)):
            self._result.errors.append(problem)
        elif currencies := find_currencies(text):
            self._currency_mentions.append((currencies, problem))

    def check_comments(self, row_index: int) -> None:
        """Check the comments in a row that is not a flight's."""
        for column_index, comment in self._sheet.comments.get(row_index, {}).items():
            text = normalize_text(comment)
            if not self._is_ignored(text, row_index, column_index) and may_affect_sale(text, TextScope.FOOTNOTE):
                location = format_message("comment", location=self._sheet.describe_location(row_index, column_index))
                self._result.errors.append(self._explain_text("risky_note", location, text, row_index, column_index))

    def check_remainder(self, currencies: set[str]) -> None:
        """Check text boxes, comments below the data, and titles that name other `currencies` than the rows do."""
        for row_index in self._sheet.comments.keys() - range(len(self._sheet.rows)):
            self.check_comments(row_index)
        for text in map(normalize_text, self._sheet.text_boxes):
            if not self._options.is_ignored(text) and may_affect_sale(text, TextScope.FOOTNOTE):
                problem = format_message("risky_note", text=quote_text(text), name=shlex.quote(text))
                location = format_message("text_box", location=self._sheet.describe_location())
                self._result.errors.append(f"{location}: {problem}")
        self._result.errors += [problem for mentioned, problem in self._currency_mentions if currencies - mentioned]

    def _iterate_texts(self, header: Header, row_index: int) -> Iterator[tuple[Column, str, bool]]:
        cells: Sequence[object] = self._sheet.rows[row_index]
        sources = [(column, cells[column.index], False) for column in header.text_columns if column.index < len(cells)]
        for index, comment in self._sheet.comments.get(row_index, {}).items():
            column = header.get_column(index)
            if column.kind is not ColumnKind.SKIPPED:
                sources.append((column, comment, True))
        for column, cell, is_comment in sources:
            text = format_cell(cell)
            if (
                text
                and text.casefold() not in VOCABULARY.blanks
                and not self._is_ignored(text, row_index, column.index)
            ):
                yield column, text, is_comment

    def _get_address(self, row_index: int, column_index: int) -> str:
        return self._sheet.qualify_reference(format_address(row_index, column_index))

    def _is_ignored(self, text: str, row_index: int, column_index: int) -> bool:
        address = format_address(row_index, column_index)
        return self._options.is_ignored(text, address, self._sheet.qualify_reference(address))

    def _explain_text(self, template: str, location: str, text: str, row_index: int, column_index: int) -> str:
        is_typeable = len(text) <= MAX_NAME_LENGTH and text.isprintable()
        name = shlex.quote(text if is_typeable else self._get_address(row_index, column_index))
        return f"{location}: {format_message(template, text=quote_text(text), name=name)}"


def widen_scope(text: str, scope: TextScope) -> TextScope:
    """A footnote with an asterisk belongs to some flight's cell, and a title with a flight number to that flight."""
    if text.startswith("*") and scope is TextScope.FOOTNOTE:
        return TextScope.FLIGHT
    return TextScope.FOOTNOTE if scope is TextScope.TITLE and _FLIGHT_NUMBER.search(text) else scope


def _explain_column(column: Column, text: str, row_number: int) -> str | None:
    """Return why the cell `text` of an unread column stops the import, if it does."""
    field = column.heading.field
    if column.kind is ColumnKind.INFORMATIONAL:
        is_risky = may_affect_sale(text, TextScope.TITLE)
    elif field and field not in DESCRIPTIVE_FIELDS:
        return explain_qualifier(column)
    elif not column.title and not column.index and text.isdecimal() and float(text) <= row_number:
        is_risky = False  # Row numbers.
    else:
        is_risky = may_affect_sale(column.title, TextScope.FLIGHT) or may_affect_sale(text, TextScope.FLIGHT)
    if not is_risky:
        return None
    example_field = "status" if parse_status(text) else "sold_seats" if text.isdecimal() else "note"
    mapping = column.format_mapping(example_field)
    return format_message("unknown_column", text=quote_text(text), mapping=mapping, name=shlex.quote(column.name))
