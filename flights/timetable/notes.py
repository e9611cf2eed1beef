"""Classifying free text: statuses, excluded dates, and whether anything else could affect a sale."""

import re
from enum import Enum, StrEnum, auto
from functools import lru_cache

from flights.timetable.amounts import CURRENCY_CODES
from flights.timetable.words import VOCABULARY, compile_alternatives, fold_text

MAX_NOTE_LENGTH = 5000  # Longer text is not searched, and counts as affecting the sale.


class Status(StrEnum):
    CANCELLED = "cancelled"
    CLOSED = "closed"  # The flight operates, but the bot sells no seats.
    OPEN = "open"


class TextScope(Enum):
    """Where text stands. The closer it is to a flight, the less it takes to count as affecting the sale."""

    TITLE = auto()
    FOOTNOTE = auto()
    FLIGHT = auto()


_STATUSES = {Status(name): compile_alternatives(patterns) for name, patterns in VOCABULARY.statuses.items()}
_EXCLUSION_PREFIX = re.compile(VOCABULARY.exclusion_prefix)
_TOTAL_PREFIX = re.compile(VOCABULARY.total_prefix)
_EXEMPT = compile_alternatives(VOCABULARY.risks["exempt"])
_CURRENCY = compile_alternatives(
    rf"(?<![^\W\d]){name}(?![^\W\d])" if name.isalpha() else re.escape(name) for name in CURRENCY_CODES
)
_MONEY = re.compile(rf"\d ?{_CURRENCY.pattern}|{_CURRENCY.pattern} ?\d")
_RISK_GROUPS = ("anywhere", "below_header", "on_flight")
_RISKS = {
    scope: compile_alternatives(
        (pattern for group in _RISK_GROUPS[:group_count] for pattern in VOCABULARY.risks[group]), r"(?<!\w)"
    )
    for group_count, scope in enumerate(TextScope, 1)
}
# A formula error, an uncertainty marker, or a mark with no words.
_SYMBOLS = re.compile(r"^[#=]|\?|^\W+$")


def parse_status(text: str) -> Status | None:
    folded = fold_text(text).strip(" .!*()")
    return next((status for status, pattern in _STATUSES.items() if pattern.fullmatch(folded)), None)


def strip_exclusion_prefix(text: str) -> str | None:
    """Return the rest of a note such as «крім 10.05», or None for any other note."""
    folded = fold_text(text).strip(" .!*()")
    prefix = _EXCLUSION_PREFIX.match(folded)
    return folded[prefix.end() :] if prefix else None


def is_total_label(text: str) -> bool:
    return _TOTAL_PREFIX.match(fold_text(text)) is not None


def find_currencies(text: str) -> set[str]:
    return {CURRENCY_CODES[name] for name in _CURRENCY.findall(fold_text(text))}


@lru_cache(maxsize=4096)
def may_affect_sale(text: str, scope: TextScope) -> bool:
    """Return whether `text` could change a price, a date or the seats."""
    if len(text) > MAX_NOTE_LENGTH:
        return True
    folded = _EXEMPT.sub(" exempt ", fold_text(text))
    if scope is TextScope.FLIGHT and (_SYMBOLS.search(folded) or _CURRENCY.search(folded)):
        return True
    return bool(_RISKS[scope].search(folded) or _MONEY.search(folded))
