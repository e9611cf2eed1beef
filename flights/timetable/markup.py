"""Reading from an .xlsx package what python-calamine does not expose: formatting, comments and the extent of the data.

The scan runs before calamine does, because calamine allocates every cell of a sheet's bounding box.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring
from zipfile import ZipFile

from common.errors import InputError
from flights.timetable.grid import (
    MAX_CELL_COUNT,
    MAX_COLUMN_COUNT,
    MAX_ROW_COUNT,
    Position,
    Sheet,
    format_address,
    parse_address,
)
from flights.timetable.messages import format_message
from flights.timetable.styles import CellStyle, is_struck, parse_styles

MAX_TEXT_LENGTH = 100_000_000  # Of all cells together. A shared string is copied into each cell that refers to it.
CHUNK_BYTES = 4096
ROW_DEPTH = 3  # worksheet, sheetData, row.

# The author's line of a note, or the notice that precedes the text of a threaded comment.
_COMMENT_PREAMBLE = re.compile(r"\A\[Threaded comment\].*?\nComment:|\A[^\W\d][^\n\d:]{0,40}:\r?\n", re.DOTALL)


@dataclass
class SheetMarkup:
    sheet: Sheet
    merged_ranges: list[str] = field(default_factory=list)
    number_styles: dict[Position, CellStyle] = field(default_factory=dict)
    uncalculated_formulas: dict[Position, str] = field(default_factory=dict)


class MarkupScanner:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self._path, self._archive = path, archive
        self._part_names = {name.lower(): name for name in archive.namelist()}
        self._workbook = self._parse_part("xl/workbook.xml")
        # A library that writes formulas without evaluating them stores 0, and asks Excel to recalculate.
        self._is_uncalculated = any(
            settings.get("fullCalcOnLoad") in ("1", "true") for settings in self._workbook.iterfind("{*}calcPr")
        )
        self._styles = parse_styles(self._parse_part("xl/styles.xml"))
        strings = self._parse_part("xl/sharedStrings.xml").findall("{*}si")
        self._string_lengths = [sum(map(len, string.itertext())) for string in strings]
        self._struck_strings = {
            index for index, string in enumerate(strings) if any(map(len, string)) and is_struck(string)
        }
        self._cell_count = self._bounding_area = self._text_length = 0
        self._height = self._width = 0  # Of the current worksheet's non-empty cells.

    def scan_sheets(self) -> Iterator[SheetMarkup]:
        relationships = {identifier: (kind, part) for identifier, kind, part in self._list_related("xl/workbook.xml")}
        for element in self._workbook.iterfind("{*}sheets/{*}sheet"):
            identifier = next((value for name, value in element.items() if name.endswith("}id")), "")
            kind, part = relationships.pop(identifier)
            sheet = Sheet(element.get("name", ""), is_hidden=element.get("state", "visible") != "visible")
            if kind == "worksheet":
                markup = SheetMarkup(sheet)
                if not sheet.is_hidden:
                    self._scan_worksheet(part, markup)
                    self._read_annotations(part, sheet)
                yield markup

    def _scan_worksheet(self, part: str, markup: SheetMarkup) -> None:
        row_index, filtered_rows = -1, range(0)
        self._height = self._width = 0
        with self._archive.open(self._part_names[part.lower()]) as file:
            for element in _iterate_elements(file, ("row", "mergeCell", "autoFilter")):
                if element.tag.endswith("mergeCell"):
                    markup.merged_ranges.append(element.get("ref", ""))
                elif element.tag.endswith("autoFilter"):
                    filtered_rows = _get_filtered_rows(element)
                else:
                    row_index = int(element.get("r", row_index + 2)) - 1
                    if element.get("hidden") in ("1", "true") or element.get("ht") == "0":
                        markup.sheet.hidden_rows.add(row_index)
                    self._scan_row(element, row_index, markup)
        self._bounding_area += self._height * self._width
        markup.sheet.hidden_rows = {index for index in markup.sheet.hidden_rows if index not in filtered_rows}

    def _scan_row(self, row: Element, row_index: int, markup: SheetMarkup) -> None:
        """Record the formatting of the row's non-empty cells, and extend the sheet's bounding box to them."""
        sheet, column_index, row_number = markup.sheet, -1, str(row_index + 1)
        for cell in row:
            column_index += 1
            address = cell.get("r")
            # Parsing every address is slow, and most are the next column's.
            if address and (column_index >= 26 or address != ascii_uppercase[column_index] + row_number):
                row_index, column_index = parse_address(address)
            if not len(cell):
                continue
            if row_index >= self._height or column_index >= self._width:
                self._extend_bounding_box(row_index, column_index)
            if (cell_type := cell.get("t")) == "s":
                string_index = int(cell[-1].text or 0)
                self._text_length += self._string_lengths[string_index]
                is_partly_struck = string_index in self._struck_strings
            else:
                is_partly_struck = cell_type == "inlineStr" and len(cell[0]) > 0 and is_struck(cell)
                if cell[0].tag.endswith("f") and self._lacks_result(cell):
                    markup.uncalculated_formulas[row_index, column_index] = cell[0].text or ""
            if is_partly_struck:
                sheet.partly_struck_cells.setdefault(row_index, set()).add(column_index)
            if style := self._styles.get(cell.get("s", "0")):
                if style.is_struck:
                    sheet.struck_cells.setdefault(row_index, set()).add(column_index)
                if style.is_red:
                    sheet.red_cells.setdefault(row_index, set()).add(column_index)
                if style.prefix or style.suffix:
                    markup.number_styles[row_index, column_index] = style
        self._cell_count += len(row)
        if self._cell_count > MAX_CELL_COUNT or self._text_length > MAX_TEXT_LENGTH:
            raise InputError(format_message("archive_too_large", path=self._path))

    def _lacks_result(self, formula_cell: Element) -> bool:
        result = formula_cell.findtext("{*}v")
        return (self._is_uncalculated and result == "0") if result else formula_cell.get("t") != "str"

    def _extend_bounding_box(self, row_index: int, column_index: int) -> None:
        self._height = height = max(self._height, row_index + 1)
        self._width = width = max(self._width, column_index + 1)
        if row_index == MAX_ROW_COUNT:
            raise InputError(format_message("too_many_rows", path=self._path, limit=MAX_ROW_COUNT))
        if height > MAX_ROW_COUNT or width > MAX_COLUMN_COUNT or self._bounding_area + height * width > MAX_CELL_COUNT:
            address = format_address(row_index, column_index)
            raise InputError(format_message("distant_cell", path=self._path, address=address))

    def _read_annotations(self, worksheet_part: str, sheet: Sheet) -> None:
        for kind, part in sorted({(kind, part) for _, kind, part in self._list_related(worksheet_part)}):
            if kind == "comments":
                for comment in self._parse_part(part).iterfind("{*}commentList/{*}comment"):
                    row_index, column_index = parse_address(comment.get("ref", ""))
                    text = _COMMENT_PREAMBLE.sub("", _join_text(comment))
                    sheet.comments.setdefault(row_index, {})[column_index] = text
            elif kind == "drawing":
                for body in self._parse_part(part).iterfind(".//{*}txBody"):
                    sheet.text_boxes.append(" ".join(map(_join_text, body.iterfind("{*}p"))))

    def _list_related(self, part: str) -> Iterator[tuple[str, str, str]]:
        """Yield the id, the type and the target part of each relationship of `part`."""
        directory, name = posixpath.split(part)
        for relationship in self._parse_part(f"{directory}/_rels/{name}.rels"):
            target = posixpath.normpath(posixpath.join(directory, relationship.get("Target", ""))).lstrip("/")
            yield relationship.get("Id", ""), posixpath.basename(relationship.get("Type", "")), target

    def _parse_part(self, part: str) -> Element:
        name = self._part_names.get(part.lower())
        return fromstring(self._archive.read(name)) if name else Element("missing")


def _iterate_elements(file: IO[bytes], names: tuple[str, ...]) -> Iterator[Element]:
    """Yield and then free each complete element whose tag ends with one of `names`, in document order.

    `iterparse` would take twice as long, because it also reports every cell and value to Python.
    """
    builder = TreeBuilder()
    document, parser = builder.start("document", {}), XMLParser(target=builder)
    while chunk := file.read(CHUNK_BYTES):
        parser.feed(chunk)
        # Only the last child at each depth may still be open.
        parent = document
        for _ in range(ROW_DEPTH):
            if not len(parent) or parent.tag.endswith(names):
                break
            *complete, last = parent
            del parent[:-1]
            yield from _find_elements(complete, names)
            parent = last
    parser.close()
    yield from _find_elements(document, names)


def _find_elements(elements: Iterable[Element], names: tuple[str, ...]) -> Iterator[Element]:
    for element in elements:
        if element.tag.endswith(names):
            yield element
        else:
            yield from _find_elements(element, names)


def _join_text(element: Element) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t"))


def _get_filtered_rows(auto_filter: Element) -> range:
    """Return the rows that the filter may hide: none, unless it has a condition."""
    if auto_filter.find("{*}filterColumn/*") is None:
        return range(0)
    first, _, last = auto_filter.get("ref", "").partition(":")
    return range(parse_address(first)[0], parse_address(last or first)[0] + 1)
