"""Characters that look like others or like nothing: accents, invisible marks, decorative alphabets, apostrophes."""

import re
import unicodedata
from typing import Literal, NamedTuple

CYRILLIC = "а-яіїєґёА-ЯІЇЄҐЁ"

_UNUSUAL = re.compile(f"[^\\s -~{CYRILLIC}’ʼ«»–—…№€₴]")
_INVISIBLE = re.compile("[\u034f\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")  # Beside Unicode's format characters.
_STRESS_MARKS = "\u0300\u0301"
# A double quote or an asterisk counts only where Ukrainian spelling has an apostrophe: п"ятниця.
_APOSTROPHE = re.compile('[’ʼ‘`´ʹ′‛ʻ]|["*”](?<=[бпвмфрБПВМФР].)(?=[яюєїЯЮЄЇ])')
_LETTER_FOR_ZERO = re.compile(r"(?<=\d)(?:[ОO]+|[оo]{2,})(?![^\W\d])")


class Simplified(NamedTuple):
    text: str
    starts: list[int]  # Where each character began and ended in the text as typed.
    ends: list[int]


def has_unusual_characters(text: str) -> bool:
    return _UNUSUAL.search(text) is not None


def simplify_characters(text: str) -> Simplified:
    """Compose letters with their accents, and drop stress marks and whatever is invisible."""
    kept: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for index, character in enumerate(text):
        category = unicodedata.category(character)
        if category == "Cf" or _INVISIBLE.match(character):
            continue
        if category != "Mn":
            kept.append(_normalize_character("NFKC", character))
            starts.append(index)
            ends.append(index + 1)
        elif kept:
            if character not in _STRESS_MARKS or kept[-1].isascii():
                kept[-1] = _normalize_character("NFC", kept[-1] + character)
            ends[-1] = index + 1
    return Simplified("".join(kept), starts, ends)


def restore_zeros(text: str) -> str:
    """«2О травня», «5ОО євро»."""
    return _LETTER_FOR_ZERO.sub(lambda letters: "0" * len(letters[0]), text)


def unify_apostrophes(text: str) -> str:
    return _APOSTROPHE.sub("'", text)


def _normalize_character(form: Literal["NFC", "NFKC"], characters: str) -> str:
    normal = unicodedata.normalize(form, characters)
    return normal if len(normal) == 1 else characters[0]
