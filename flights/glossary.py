"""Booking classes, meal codes and ticket abbreviations, explained in Ukrainian."""

from functools import cache

from flights.data_files import DATA_DIRECTORY, read_rows
from flights.spelling import normalize_code

MAX_TEXT_LENGTH = 80


def explain_code(text: str) -> str | None:
    """A sentence that starts with the code. Words may stand around it («клас Y»), but not a second code."""
    if len(text) > MAX_TEXT_LENGTH:
        return None
    glossary = _load_glossary()
    # Beside other words a small «у» or «в» is a preposition, not the class Y or B.
    words = [normalize_code(word) for word in text.split() if word.isascii() or word.isupper() or len(word) > 2]
    found = {glossary[word] for word in words if word in glossary}
    return glossary.get(normalize_code(text)) or (found.pop() if len(found) == 1 else None)


@cache
def _load_glossary() -> dict[str, str]:
    glossary = {}
    for codes, aliases, definition in read_rows(DATA_DIRECTORY / "glossary.tsv"):
        for code in codes.split():
            glossary[normalize_code(code)] = f"{code} — {definition}"
        for alias in aliases.split():
            glossary[normalize_code(alias)] = glossary[normalize_code(codes)]
    return glossary
