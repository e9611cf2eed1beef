"""Tables as files that Ukrainian Excel opens with a double click."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from common.errors import InputError

Cell = str | int | Decimal | datetime | None
FORMULA_START = re.compile(r"\s*[=+\-@]")


def encode_table(rows: Sequence[Sequence[Cell]], suffix: str) -> bytes:
    """The first row is the header. Text stays text, even when it looks like a formula."""
    match suffix.lower():
        case ".xlsx":
            return _encode_workbook(rows)
        case ".csv":
            text = io.StringIO()
            csv.writer(text, delimiter=";").writerows([_format_csv_cell(cell) for cell in row] for row in rows)
            return text.getvalue().encode("utf-8-sig")
    raise InputError(f"The file's name has to end in .xlsx or .csv, got {suffix!r}.")


def _encode_workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    from xlsxwriter import Workbook  # Only staff write files, so the bot starts without it.

    file = io.BytesIO()
    plain_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, {"in_memory": True, "default_date_format": "dd.mm.yyyy hh:mm", **plain_text}) as workbook:
        sheet = workbook.add_worksheet()
        # The option above lets array formulas, {=…}, through.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.write_row(0, 0, rows[0], workbook.add_format({"bold": True}))
        for index, row in enumerate(rows[1:], 1):
            sheet.write_row(index, 0, row)
        sheet.freeze_panes(1, 0)
        for index, column in enumerate(zip(*rows, strict=True)):
            sheet.set_column(index, index, max(len(_format_csv_cell(cell)) for cell in column) + 2)
    return file.getvalue()


def _format_csv_cell(cell: Cell) -> str:
    match cell:
        case str():
            return "'" + cell if FORMULA_START.match(cell) else cell
        case datetime():
            return f"{cell:%d.%m.%Y %H:%M}"
    return "" if cell is None else str(cell).replace(".", ",")
