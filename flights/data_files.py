"""Value types and readers for the shipped data files and the operator's overrides."""

import re
from datetime import datetime
from decimal import Decimal
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

DATA_DIRECTORY = files("flights") / "data"

_AMOUNT = re.compile(r"\d{1,6}([.,]\d{1,12})?")


class TextDate:
    """A date as people write it: 2027-05-01 or 01.05.2027."""

    def __init__(self, text: str) -> None:
        try:
            self.value = datetime.strptime(text, "%d.%m.%Y" if "." in text[:3] else "%Y-%m-%d").date()
        except ValueError:
            raise ValueError(f"`{text}` is not a date like 2027-05-01 or 01.05.2027") from None


class TextAmount:
    """A positive number, with a decimal point or comma."""

    def __init__(self, text: str) -> None:
        self.value = Decimal(text.replace(",", ".") if _AMOUNT.fullmatch(text) else 0)
        if not self.value:
            raise ValueError(f"`{text}` is not a positive number like 51.20 or 51,20")


def decode_text_value(value_type: type, value: Any) -> Any:
    """The `dec_hook` for `TextDate` and `TextAmount`."""
    return value_type("" if value is None else " ".join(str(value).split()))


def read_rows(path: Traversable) -> list[list[str]]:
    """The rows of a shipped TSV file, without its comments and header."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return [line.split("\t") for line in lines[1:]]
