"""Ukrainian plurals, and the choice between «з», «із» and «зі» or «у» and «в»."""

import re

# Stand for a preposition until the whole message is known, since its form depends on both neighbours.
FROM, IN = "\ue000", "\ue001"

VOWELS = frozenset("аеєиіїоуюя")
_PENDING = re.compile(f"[{FROM}{IN}]")
_NEEDS_ZI = re.compile(r"льв|щ|[зсшж][^аеєиіїоуюя]")
_NEEDS_U = re.compile(r"[вф]|льв|[зскстхдц]в")
_SIBILANTS = frozenset("зсцчшж")


def format_plural(count: int, one: str, few: str, many: str) -> str:
    tens, units = divmod(count % 100, 10)
    form = many if tens == 1 or not 1 <= units <= 4 else one if units == 1 else few
    return f"{count} {form}"


def resolve_prepositions(text: str) -> str:
    return _PENDING.sub(_select_preposition, text)


def _select_preposition(mark: re.Match[str]) -> str:
    text, at = mark.string, mark.start()
    before, after = text[max(0, at - 2) : at], text[at + 2 : at + 5].lower()
    last = before[:1].lower() if before.endswith(" ") else ""
    if mark[0] == IN:
        word = "у" if _NEEDS_U.match(after) or not (after[:1] in VOWELS or last in VOWELS) else "в"
    elif _NEEDS_ZI.match(after):
        word = "зі"
    else:
        between_consonants = last.isalpha() and last not in VOWELS and after[:1] not in VOWELS
        word = "із" if after[:1] in _SIBILANTS or between_consonants else "з"
    return word.capitalize() if not before or before.endswith("\n") else word
