"""From an inflected word back to the dictionary forms it may have. Everything here is in folded spelling."""

import re
from collections.abc import Iterator

# An ending of a Ukrainian or Russian case, and the nominative endings that it can stand for.
_NOMINATIVE_ENDINGS = {
    "а": ("",), "у": ("", "а"), "и": ("", "а", "я"), "е": ("", "а", "я", "и"), "я": ("", "и"), "ю": ("", "и", "я"),
    "ом": ("", "ии"), "ем": ("", "и"), "ови": ("",), "еви": ("", "и"),
    "ою": ("а",), "ои": ("а", "ая"), "ею": ("а", "я"), "еи": ("а", "я"),
    "ах": ("и",), "ам": ("и",), "ами": ("и",), "ях": ("и",), "ям": ("и",), "ями": ("и",),
    "ого": ("ии", "е", "ои"), "ому": ("ии", "е", "ои"), "им": ("ии", "е", "ои", "и"), "ую": ("ая",),
    "их": ("и", "ие"), "ими": ("и", "ие"),
}  # fmt: skip
_MAX_ENDING_LENGTH = max(map(len, _NOMINATIVE_ENDINGS))
_MIN_STEM_LENGTH = 3

_ADJECTIVE = re.compile(r"(.{2,}?)(жск|ск|зк|цк)(?:ии|ого|ому|ом|им|ими|их|ои|ою|ая|ую|ое|ие|[ауеи])")
_DERIVATION = re.compile(r"(?<=...)(?:[иое]вск[а-я]{1,3}|ч?ик(?:[аиу]|ом)?)$")
# The consonants that the suffix replaced: одеський is from Одеса, празький from Прага, паризький from Париж.
_ELIDED_CONSONANTS = {"ск": ("", "с", "ск"), "зк": ("г", "ж", "з"), "жск": ("г", "ж"), "цк": ("ц", "к", "ч", "цк")}
_NOUN_ENDINGS = ("", "а", "я", "и", "е", "ия")


def generate_nominatives(word: str) -> Iterator[str]:
    """«варшавою» gives «варшава», among strings that are no words at all."""
    for cut in range(max(_MIN_STEM_LENGTH, len(word) - _MAX_ENDING_LENGTH), len(word)):
        for ending in _NOMINATIVE_ENDINGS.get(word[cut:], ()):
            yield word[:cut] + ending


def strip_derivation(word: str) -> str:
    """The base of a possessive adjective or a diminutive: «лотивскии», «раянчиком»."""
    return _DERIVATION.sub("", word)


def generate_adjective_bases(word: str) -> list[str]:
    """«варшавского» gives «варшава», among strings that are no words at all."""
    if not (adjective := _ADJECTIVE.fullmatch(word)):
        return []
    return [adjective[1] + last + ending for last in _ELIDED_CONSONANTS[adjective[2]] for ending in _NOUN_ENDINGS]
