"""The vocabulary of timetable sheets, and the normalization of cell text."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from importlib.resources import files

from msgspec import Struct

from common.yaml_files import read_yaml


class NeutralWords(Struct, frozen=True):
    fields: list[str]
    words: str


class Vocabulary(Struct, frozen=True):
    columns: dict[str, list[str]]
    neutral_words: list[NeutralWords]
    qualifiers: dict[str, str]
    ages: dict[str, str]
    informational_columns: list[str]
    accounting_columns: list[str]
    statuses: dict[str, list[str]]
    exclusion_prefix: str
    total_prefix: str
    risks: dict[str, list[str]]
    weekdays: list[list[str]]
    day_sets: dict[str, str]
    conjunctions: list[str]
    months: list[list[str]]
    currencies: dict[str, list[str]]
    free_fares: frozenset[str]
    bags: dict[str, int]
    blanks: frozenset[str]


VOCABULARY = read_yaml(files("flights.timetable") / "data" / "words.yaml", Vocabulary)

_INVISIBLE_CHARACTERS = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")
_FOLDING_TABLE = str.maketrans("ё–—−‑", "е----", "'’ʼ`")
_LATIN_I_IN_CYRILLIC = re.compile("(?<=[а-яїєґ])i|i(?=[а-яїєґ])")
# The date part that a time cell of 24:00 or more gets, in Excel's 1900 and 1904 date systems.
_SECOND_EXCEL_DAYS = (date(1900, 1, 1), date(1904, 1, 2))
_HALF_MINUTE = timedelta(seconds=30)


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with single spaces and no invisible characters."""
    return " ".join(_INVISIBLE_CHARACTERS.sub("", unicodedata.normalize("NFC", text)).split())


def fold_text(text: str) -> str:
    """Return `text` in the form that the vocabulary's patterns match: lower case, plain hyphens, no apostrophes."""
    return _LATIN_I_IN_CYRILLIC.sub("і", text.casefold().translate(_FOLDING_TABLE))


def compile_alternatives(patterns: Iterable[str], prefix: str = "") -> re.Pattern[str]:
    return re.compile(f"{prefix}(?:{'|'.join(patterns)})")


def format_cell(cell: object) -> str:
    """Return a workbook's typed `cell` as the normalized text that a user would have typed."""
    match cell:
        case float():
            return f"{cell:.2f}".removesuffix(".00")
        case timedelta() if timedelta() <= cell < timedelta(2):  # Excel's [h]:mm, in which 25:30 is the next day.
            rounded = cell + _HALF_MINUTE  # A time is a fraction of a day, and may fall just short of its minute.
            return f"{datetime.min + rounded:%H:%M}" + "+1" * rounded.days
        case time():
            return format_cell(datetime.combine(date.min, cell) - datetime.min)
        case datetime() if cell.date() in _SECOND_EXCEL_DAYS:
            return format_cell(cell - datetime.combine(cell, time()) + timedelta(1))
        case datetime() if cell.year < date.max.year:
            return f"{cell + _HALF_MINUTE:%Y-%m-%d %H:%M}"
        case date() if cell in _SECOND_EXCEL_DAYS:
            return format_cell(timedelta(1))
    return normalize_text(str(cell)).removeprefix("'")
