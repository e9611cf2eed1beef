"""A sheet's cells and formatting, independent of the file format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase

from flights.timetable.messages import format_message, quote_text

MAX_ROW_COUNT = 200_000
MAX_COLUMN_COUNT = 256
MAX_CELL_COUNT = 5_000_000

type Rows = Sequence[Sequence[object]]
type Position = tuple[int, int]  # Zero-based row and column indexes.

_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?([1-9]\d{0,8})")


@dataclass
class Sheet:
    name: str = ""  # Empty for a CSV file.
    rows: Rows = ()
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)  # Excludes rows that a filter hides.
    # Column indexes by row index.
    struck_cells: dict[int, set[int]] = field(default_factory=dict)
    partly_struck_cells: dict[int, set[int]] = field(default_factory=dict)
    red_cells: dict[int, set[int]] = field(default_factory=dict)
    # By row index, then by column index.
    comments: dict[int, dict[int, str]] = field(default_factory=dict)
    merge_anchors: dict[int, dict[int, int]] = field(default_factory=dict)  # The first column of the cell's range.
    text_boxes: list[str] = field(default_factory=list)

    def describe_location(self, row_index: int | None = None, column_index: int | None = None) -> str:
        parts = [format_message("sheet", name=quote_text(self.name))] if self.name else []
        if row_index is not None and column_index is not None:
            parts.append(format_message("cell", address=format_address(row_index, column_index)))
        elif row_index is not None:
            parts.append(format_message("row", number=row_index + 1))
        return ", ".join(parts)

    def qualify_reference(self, reference: str) -> str:
        """Prefix a cell address or column letters with the sheet's name, as a formula does."""
        return f"{self.name}!{reference}" if self.name else reference


def format_column(column_index: int) -> str:
    quotient, remainder = divmod(column_index, len(ascii_uppercase))
    return (format_column(quotient - 1) if quotient else "") + ascii_uppercase[remainder]


def format_address(row_index: int, column_index: int) -> str:
    return f"{format_column(column_index)}{row_index + 1}"


def parse_address(address: str) -> Position:
    if (match := _ADDRESS.fullmatch(address.upper())) is None:
        raise ValueError(f"invalid cell address {address[:20]!r}")
    column_number = 0
    for letter in match[1]:
        column_number = column_number * len(ascii_uppercase) + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column_number - 1
