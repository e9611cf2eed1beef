"""Common airliners, by IATA type code and by what people call them."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from common.yaml_files import read_yaml
from flights.data_files import DATA_DIRECTORY, read_rows
from flights.spelling import normalize_code

MAX_TEXT_LENGTH = 80


class Aircraft(Struct, frozen=True):
    code: str
    name: str
    min_seats: int
    max_seats: int


def _build_alternation(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})(?:ом|ів|ах|[аиуіе])?"


_ROWS = read_rows(DATA_DIRECTORY / "aircraft.tsv")
_WORDS = read_yaml(DATA_DIRECTORY / "aircraft_words.yaml", dict[str, dict[str, list[str]]])
# After a number, a maker's letter belongs to the model: 195-E2.
_MAKER = re.compile(
    r"(?<!\d[- ])\b(?:"
    + "|".join(f"(?P<{maker}>{_build_alternation(words)})" for maker, words in _WORDS["makers"].items())
    + r")(?![^\W\d])"
)
_VARIANTS = {variant: re.compile(_build_alternation(words)) for variant, words in _WORDS["variants"].items()}
# What stands around a name without being part of it: «літак», «на», the ending of «737-му».
_NOISE = re.compile(rf"\b{_build_alternation(_WORDS['other']['fillers'])}\b|(?<=\d)-[а-яіїєґ]+\b")

AIRCRAFT: Mapping[str, Aircraft] = {
    code: Aircraft(code, name, int(min_seats), int(max_seats)) for code, name, min_seats, max_seats, _, _ in _ROWS
}
_MODELS = {
    model: (maker, AIRCRAFT[code]) for code, *_, maker, models in _ROWS for model in (code, *models.upper().split())
}


def find_aircraft(text: str) -> Aircraft | None:
    """A maker alone names no aircraft, and neither does a maker with another's model."""
    if len(text) > MAX_TEXT_LENGTH:
        return None
    if known := _MODELS.get(normalize_code(text)):
        return known[1]
    text = text.casefold()
    for variant, pattern in _VARIANTS.items():
        text = pattern.sub(variant, text)
    known = _MODELS.get(normalize_code(_NOISE.sub("", _MAKER.sub(" ", text))))
    return known[1] if known and find_makers(text) <= {known[0]} else None


def find_makers(text: str) -> set[str | None]:
    return {named.lastgroup for named in _MAKER.finditer(text.casefold())}
