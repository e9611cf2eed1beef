"""Baggage, layover length and flight numbers."""

import re
from itertools import pairwise

from nlu_engine.grammars.numbers import is_amount, parse_number, scan_tokens
from nlu_engine.grammars.vocabulary import OTHER, Vocabulary

SHORT_LAYOVER_MINUTES = 120
NOT_LONG_LAYOVER_MINUTES = 240
MAX_UNITLESS_HOURS = 24  # A larger number without a unit is in minutes.

_WORDS = Vocabulary("numbers", "flight_details")
# An airline designator has two characters, of which one may be a digit: W6 1403, 5F321.
_FLIGHT_NUMBER = re.compile(r"(?:(?<!\w)(?:[^\W\d]\d|\d[^\W\d])[ -]?|(?<!\d))([0-9]{1,4})(?!\w)")


def has_checked_bag(text: str, *, is_negated: bool) -> bool:
    """Whether a baggage span asks for a checked bag. Cabin baggage never does, whatever its polarity."""
    return not is_negated and not any(token.kind == "cabin_bag" for token in scan_tokens(_WORDS, text))


def parse_layover(text: str) -> int | None:
    """The maximum layover in minutes: «до 2 годин», «година 30 хв», «години на дві», «коротка»."""
    tokens = [token for token in scan_tokens(_WORDS, text) if token.kind != "other"]
    amounts = [token.number for token in tokens if is_amount(token)]
    units = [token.number for token in tokens if token.kind == "minutes"]
    if len(units) > 1:
        pairs = pairwise([OTHER, *tokens])
        return int(
            sum(
                unit.number * (count.number if is_amount(count) else 1)
                for count, unit in pairs
                if unit.kind == "minutes"
            )
        )
    if amounts or units:
        amount = max(amounts, default=1)
        return int(amount * (units[0] if units else 60 if amount <= MAX_UNITLESS_HOURS else 1))
    kinds = {token.kind for token in tokens}
    return SHORT_LAYOVER_MINUTES if "short" in kinds else NOT_LONG_LAYOVER_MINUTES if "long" in kinds else None


def parse_flight_number(text: str) -> int | None:
    """The number without its airline designator: «W6 1403» is 1403."""
    match = _FLIGHT_NUMBER.search(text)
    return int(match[1]) if match else parse_number(text.lower())
