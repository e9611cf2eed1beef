"""Parsing one column heading into its field and qualifiers. Every word of the heading is accounted for."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from flights.timetable.amounts import CURRENCY_CODES
from flights.timetable.notes import TextScope, may_affect_sale
from flights.timetable.words import VOCABULARY, fold_text

MAX_HEADING_LENGTH = 200
LOCAL_TIME = "local"
PRICE_FIELDS = ("price", "child_price", "infant_price")
TIME_FIELDS = ("departs", "arrives")
# A remark in the heading of one of these cannot change a price, a date or the seats, unless it says so.
DESCRIPTIVE_FIELDS = ("flight", "origin", "destination", "route", "aircraft", "baggage", "cabin", "status", "note")

_TOKEN = re.compile(r"""[^\W_]+|[^\w\s.,:;()\[\]/\\*"«»-]""")
_QUALIFIERS = {name: re.compile(pattern) for name, pattern in VOCABULARY.qualifiers.items()}
_AGES = {field: re.compile(pattern + VOCABULARY.qualifiers["age_unit"]) for field, pattern in VOCABULARY.ages.items()}


def _tokenize_heading(text: str) -> list[str]:
    return _TOKEN.findall(fold_text(text))


_NAMES = {
    field: [frozenset(_tokenize_heading(title)) for title in titles] for field, titles in VOCABULARY.columns.items()
}
_FIELDS_BY_JOINED_NAME = {
    "".join(_tokenize_heading(title)): field for field, titles in VOCABULARY.columns.items() for title in titles
}
_NEUTRAL_WORDS = {
    field: {
        word for group in VOCABULARY.neutral_words if field in group.fields for word in _tokenize_heading(group.words)
    }
    for field in VOCABULARY.columns
}


class Heading(Struct, frozen=True):
    """With an `unknown_qualifier`, `field` is only the closest match, and the column must not be read."""

    field: str | None = None
    currency: str | None = None
    time_zone: str | None = None  # An IANA name, or LOCAL_TIME.
    is_net: bool = False
    is_in_kilograms: bool = False
    unknown_qualifier: str = ""


@lru_cache(maxsize=4096)
def parse_heading(title: str) -> Heading:
    if not title or len(title) > MAX_HEADING_LENGTH:
        return Heading()
    if field := _FIELDS_BY_JOINED_NAME.get("".join(_tokenize_heading(title))):
        return Heading(field)
    matches = [match for field in VOCABULARY.columns if (match := _match_field(field, fold_text(title)))]
    if not matches:
        return Heading()
    heading = min(matches, key=lambda match: len(match.unknown_qualifier.split()))
    name, *remark = re.split("[,(]", title, maxsplit=1)
    if heading.unknown_qualifier and remark:
        named = parse_heading(name)
        if named.field and not named.unknown_qualifier:
            if named.field in DESCRIPTIVE_FIELDS and not may_affect_sale(remark[0], TextScope.FLIGHT):
                return named
            return replace(heading, unknown_qualifier=remark[0].replace(")", "").strip())
    return heading


def _match_field(field: str, text: str) -> Heading | None:
    """Return the heading if `text` contains a name of `field`, after removing the qualifiers that `field` takes."""
    currency, time_zone, net_count = None, None, 0
    if field in PRICE_FIELDS:
        text, net_count = _QUALIFIERS["net"].subn(" ціна ", _AGES[field].sub(" ", text))
    elif field in TIME_FIELDS:
        text, time_zone = _extract_time_zone(text)
    tokens = _TOKEN.findall(text)
    currencies = {CURRENCY_CODES[token] for token in tokens if token in CURRENCY_CODES}
    if field in PRICE_FIELDS and len(currencies) == 1:
        currency, tokens = currencies.pop(), [token for token in tokens if token not in CURRENCY_CODES]
    remainders = [
        [token for token in tokens if token not in name and token not in _NEUTRAL_WORDS[field]]
        for name in _NAMES[field]
        if name.issubset(tokens)
    ]
    if not remainders:
        return None
    is_in_kilograms = not {"кг", "kg"}.isdisjoint(tokens)
    remainder = min(remainders, key=len)
    return Heading(field, currency, time_zone, net_count > 0, is_in_kilograms, " ".join(remainder))


def _extract_time_zone(text: str) -> tuple[str, str | None]:
    if match := _QUALIFIERS["utc"].search(text):
        # The sign of an Etc/GMT zone is the opposite of its UTC offset's.
        time_zone = f"Etc/GMT{'-' if match[1] == '+' else '+'}{match[2] or 0}"
    elif match := _QUALIFIERS["kyiv_time"].search(text):
        time_zone = "Europe/Kyiv"
    elif match := _QUALIFIERS["local_time"].search(text):
        time_zone = LOCAL_TIME
    else:
        return text, None
    return f"{text[: match.start()]} {text[match.end() :]}", time_zone
