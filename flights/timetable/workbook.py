"""Loading an .xlsx workbook's cells as Excel displays them."""

import io
import zlib
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError

from common.errors import InputError
from flights.timetable.grid import MAX_CELL_COUNT, Position, Sheet, parse_address
from flights.timetable.markup import MarkupScanner, SheetMarkup
from flights.timetable.messages import format_message
from flights.timetable.words import format_cell

MAX_UNPACKED_BYTES = 300 << 20
# Real workbooks compress about tenfold. Small ones are exempt, because they are quick to read at any ratio.
MAX_COMPRESSION_RATIO = 50
RATIO_EXEMPT_BYTES = 2 << 20
# zipfile has no error of its own for a wrong offset, length, version or flag.
CORRUPT_ARCHIVE_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, LookupError)


def load_workbook(path: Path, content: bytes) -> list[Sheet]:
    """Return every worksheet. A hidden one has no rows."""
    try:
        archive = ZipFile(io.BytesIO(content))
        unpacked_size = sum(part.file_size for part in archive.infolist())
        if unpacked_size > min(MAX_UNPACKED_BYTES, RATIO_EXEMPT_BYTES + MAX_COMPRESSION_RATIO * len(content)):
            raise InputError(format_message("archive_too_large", path=path))
        markups = list(MarkupScanner(path, archive).scan_sheets())
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for markup in markups:
            if not markup.sheet.is_hidden:
                worksheet = workbook.get_sheet_by_name(markup.sheet.name, load_merged_cells=False)
                rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
                _apply_display_text(rows, markup)
                _expand_merged_ranges(path, rows, markup)
                markup.sheet.rows = rows
    except (*CORRUPT_ARCHIVE_ERRORS, ParseError, CalamineError) as error:
        raise InputError(format_message("corrupt_workbook", path=path, error=error)) from None
    return [markup.sheet for markup in markups]


def _apply_display_text(rows: list[list[Any]], markup: SheetMarkup) -> None:
    """Replace errors, formulas without a result, and numbers that a format gives a unit with their text."""
    for row in rows:
        if CellError in map(type, row):
            row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    for (row_index, column_index), style in markup.number_styles.items():
        if _has_cell(rows, row_index, column_index) and type(number := rows[row_index][column_index]) in (int, float):
            text = format_cell(number * (100.0 if "%" in style.suffix else 1.0))
            rows[row_index][column_index] = f"{style.prefix}{text}{style.suffix}"
    for (row_index, column_index), formula in markup.uncalculated_formulas.items():
        rows.extend([] for _ in range(row_index + 1 - len(rows)))
        rows[row_index].extend([""] * (column_index + 1 - len(rows[row_index])))
        rows[row_index][column_index] = f"={formula}"


def _expand_merged_ranges(path: Path, rows: list[list[Any]], markup: SheetMarkup) -> None:
    """Copy each range's value and strike-through down its first column, and record the anchor of its other columns."""
    sheet, covered_cells, total_area = markup.sheet, set[Position](), 0
    width = max(map(len, rows), default=0)
    for reference in markup.merged_ranges:
        first, _, last = reference.partition(":")
        (top, left), (bottom, right) = parse_address(first), parse_address(last or first)
        row_indexes, column_indexes = range(top, min(bottom + 1, len(rows))), range(left, min(right + 1, width))
        total_area += len(row_indexes) * len(column_indexes)
        if total_area > MAX_CELL_COUNT // 5 or (top, left) in covered_cells:
            raise InputError(format_message("invalid_merges", path=path, range=reference))
        covered_cells.add((top, left))
        if not _has_cell(rows, top, left):
            continue
        for row_index, column_index in product(row_indexes, column_indexes):
            covered_cells.add((row_index, column_index))
            if column_index > left:
                sheet.merge_anchors.setdefault(row_index, {})[column_index] = left
            elif _has_cell(rows, row_index, left):
                rows[row_index][left] = rows[top][left]
                for marked_cells in (sheet.struck_cells, sheet.partly_struck_cells):
                    if left in marked_cells.get(top, ()):
                        marked_cells.setdefault(row_index, set()).add(left)


def _has_cell(rows: list[list[Any]], row_index: int, column_index: int) -> bool:
    return row_index < len(rows) and column_index < len(rows[row_index])
