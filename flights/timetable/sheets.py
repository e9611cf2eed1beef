"""Loading a spreadsheet file as sheets."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from common.errors import InputError
from flights.timetable.grid import MAX_CELL_COUNT, MAX_ROW_COUNT, Sheet
from flights.timetable.header import MAX_HEADER_ROW_COUNT, count_fields
from flights.timetable.messages import format_message
from flights.timetable.workbook import load_workbook

MAX_FILE_MEGABYTES = 50
DELIMITERS = ";,\t|"
# Tried in order, unless a byte order mark names the encoding. Ukrainian Excel saves plain «CSV» as Windows-1251.
ENCODINGS = ["utf-8", "cp1251"]


def load_sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise InputError(format_message("unsupported_suffix", path=path))
    with path.open("rb") as file:
        content = file.read((MAX_FILE_MEGABYTES << 20) + 1)
    if len(content) > MAX_FILE_MEGABYTES << 20:
        raise InputError(format_message("file_too_large", path=path, limit=MAX_FILE_MEGABYTES))
    sheets = load_workbook(path, content) if path.suffix.lower() == ".xlsx" else [_load_csv(path, content)]
    if sum(len(sheet.rows) for sheet in sheets) > MAX_ROW_COUNT:
        raise InputError(format_message("too_many_rows", path=path, limit=MAX_ROW_COUNT))
    return sheets


def _load_csv(path: Path, content: bytes) -> Sheet:
    text = UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise InputError(format_message("not_text", path=path))

    def create_reader(delimiter: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)

    def score_delimiter(delimiter: str) -> int:
        return max(map(count_fields, islice(create_reader(delimiter), MAX_HEADER_ROW_COUNT)), default=0)

    if max(map(text.count, DELIMITERS)) > MAX_CELL_COUNT:
        raise InputError(format_message("too_many_cells", path=path, limit=MAX_CELL_COUNT))
    rows: list[list[str]] = []
    try:
        # Strict, because an unclosed quote would consume the rows below it.
        rows.extend(islice(create_reader(max(DELIMITERS, key=score_delimiter), strict=True), MAX_ROW_COUNT + 1))
    except csv.Error as error:
        raise InputError(format_message("unbalanced_quote", path=path, number=len(rows) + 1, error=error)) from None
    return Sheet(rows=rows)
