"""The ways to read a chunk of text between spaces: as typed, as Latin letters for Cyrillic, or in the wrong layout."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from typing import NamedTuple

from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.prediction import Token
from nlu_engine.ukrainian.characters import CYRILLIC, unify_apostrophes
from nlu_engine.ukrainian.keyboard import TO_RUSSIAN, TO_UKRAINIAN
from nlu_engine.ukrainian.lexicon import UNLISTED, load_lexicon, read_data
from nlu_engine.ukrainian.romanization import transliterate_word
from nlu_engine.ukrainian.spelling import MAX_REPAIRED_WORD_LENGTH, tokenize_and_repair
from nlu_engine.words import split_words

HYPOTHESIS_COUNT = 3

# Log-probabilities, on the scale of `Lexicon.score_word`.
_CAPITALS = -3.0  # A few capitals among small letters are a code, and a listed word with a capital is a name.
_ENGLISH_WORD = -5.5
_FOREIGN_WORD = -8.0  # A listed name or code.
_UNLISTED_CODE = -11.0
_FOREIGN_LETTER = -2.3
_QUOTED = -3.0  # A foreign word left as it is amid Latin letters that stand for Cyrillic.
_MARK = -3.0
_STRAY_MARK = -9.0  # Alone, or inside a word: more likely the key of a letter.

_MAX_CODE_LENGTH = 4
_ENGLISH = frozenset(read_data("english.txt").split())
_CYRILLIC = re.compile(f"[{CYRILLIC}]")
_LETTER_KEYS = ",.;'[]`<>{}:\""
# Flight and aircraft codes, addresses, commands and smileys.
_VERBATIM = re.compile(r"\(?(?:[a-z]\d\w*|[a-z]{2}\d{3,}|\d[a-z])\W*|.*(?:://|@|www\.).*|/\w+|[:;]-?[dp()]+", re.I)
_CAPITAL_INSIDE = re.compile("(?<=[a-z])(?=[A-Z][a-z])")
_FOUR_FOR_CH = re.compile(r"(?<!\d)4(?=[aeiouy])")
_SIX_FOR_SH = re.compile(r"(?<=[a-z])6(?=[a-z])")
_APOSTROPHE_KEY = re.compile(r"(?<=[,gdvah])'(?=z)")  # Before «я» it is an apostrophe, not «є».
_DIGITS_AND_MARKS = re.compile(r"[^a-zA-Z]*\d[^a-zA-Z]*")


class Hypothesis(NamedTuple):
    score: float
    words: tuple[Token, ...]


def build_hypotheses(chunk: str, shouted: bool) -> tuple[Hypothesis, ...]:
    """One reading for each of the `HYPOTHESIS_COUNT`. In a `shouted` message, capitals say nothing about codes."""
    return (
        build_neutral_hypotheses(chunk) if len(chunk) > MAX_REPAIRED_WORD_LENGTH else _score_hypotheses(chunk, shouted)
    )


def build_neutral_hypotheses(chunk: str) -> tuple[Hypothesis, ...]:
    """The same neutral hypothesis for each of the `HYPOTHESIS_COUNT`."""
    return (Hypothesis(0.0, tokenize_and_repair(chunk)),) * HYPOTHESIS_COUNT


@lru_cache(maxsize=4096)
def _score_hypotheses(chunk: str, shouted: bool) -> tuple[Hypothesis, ...]:
    words = tokenize_and_repair(chunk)
    if _CYRILLIC.search(chunk):
        return Hypothesis(0.0, words), Hypothesis(-inf, words), Hypothesis(-inf, words)
    if _VERBATIM.fullmatch(chunk):
        return (Hypothesis(0.0, words),) * HYPOTHESIS_COUNT
    if _DIGITS_AND_MARKS.fullmatch(chunk):
        return (
            Hypothesis(0.0, words),
            Hypothesis(0.0, words),
            Hypothesis(0.0, tokenize_and_repair(chunk.replace("^", ":"))),
        )
    as_typed = _build_hypothesis(chunk, words, shouted)
    quoted = Hypothesis(as_typed.score + _QUOTED, words)
    retyped = [
        _build_hypothesis(text, tokenize_and_repair(text), shouted)
        for text in dict.fromkeys(_list_layout_conversions(chunk))
    ]
    if all(_is_listed(word.text) or _is_code(chunk, word) for word in words if word.text.isalpha()):
        retyped.append(quoted)
    return as_typed, _decode_romanized(chunk, shouted), max(retyped, key=lambda hypothesis: hypothesis.score)


def _decode_romanized(chunk: str, shouted: bool) -> Hypothesis:
    total, words = 0.0, []
    for word in _split_latin_words(chunk):
        spelling, score = word.text, _score_token(chunk, word, shouted)
        if spelling[0].isalpha():
            score += _QUOTED
            hypothesis = transliterate_word(spelling)
            if hypothesis and (hypothesis[1] > score or not (_is_listed(spelling) or _is_code(chunk, word))):
                spelling, score = hypothesis
        total += score
        words.append(Token(word.start, word.end, spelling))
    return Hypothesis(total, tuple(words))


def _split_latin_words(chunk: str) -> Iterator[Token]:
    """«doRyma» is two words, while «easyJet» and «ho4u» are one."""
    chunk = _SIX_FOR_SH.sub("š", _FOUR_FOR_CH.sub("č", unify_apostrophes(chunk)))
    for word in split_words(chunk):
        typed, start = chunk[word.start : word.end], word.start
        for part in [typed] if _is_listed(word.text) else _CAPITAL_INSIDE.split(typed):
            yield Token(start, start + len(part), part.lower())
            start += len(part)


def _list_layout_conversions(chunk: str) -> Iterator[str]:
    """A comma or a full stop at the end is «б» or «ю», unless the writer saw the screen and meant it."""
    keys = _APOSTROPHE_KEY.sub("ʼ", chunk.replace("’", "'"))
    bare = len(keys.rstrip(",.?:;"))
    ends = (bare,) if keys[bare:] == "..." else (bare, bare + 1, len(keys))
    for layout in (TO_UKRAINIAN, TO_RUSSIAN):
        for end in ends:
            yield keys[:end].translate(layout) + keys[end:]


def _build_hypothesis(text: str, words: tuple[Token, ...], shouted: bool) -> Hypothesis:
    return Hypothesis(sum(_score_token(text, word, shouted) for word in words), words)


def _score_token(text: str, word: Token, shouted: bool) -> float:
    if not word.text[0].isalpha():
        closes_word = word.start > 0 and word.text not in "[]{}<>" and not text[word.end : word.end + 1].isalpha()
        return _STRAY_MARK if word.text in _LETTER_KEYS and not closes_word else _MARK
    if _CYRILLIC.match(word.text):
        return load_lexicon().score_word(word.text)
    if _is_code(text, word):
        if not shouted:
            return _CAPITALS
        return _FOREIGN_WORD if _is_listed(word.text) else _UNLISTED_CODE
    if len(word.text) > 2 and text[word.start].isupper() and word.text in load_lexicon().counts:
        return _CAPITALS
    if word.text in _ENGLISH:
        return _ENGLISH_WORD
    return _FOREIGN_WORD if _is_listed(word.text) else UNLISTED + _FOREIGN_LETTER * (len(word.text) + 1)


def _is_code(text: str, word: Token) -> bool:
    return 1 < len(word.text) <= _MAX_CODE_LENGTH and text[word.start : word.end].isupper()


def _is_listed(word: str) -> bool:
    gazetteer = load_gazetteer()
    is_code = word.upper() in gazetteer.places or word.upper() in gazetteer.airports
    return is_code or word in _ENGLISH or word in load_lexicon().counts
