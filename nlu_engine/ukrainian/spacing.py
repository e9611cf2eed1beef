"""Putting back the spaces in «зКракова», «назавтра» and «варшавалондон», without cutting «Задар» or «назад»."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.ukrainian.lexicon import load_lexicon, read_data

_PREPOSITIONS = frozenset(read_data("prepositions.txt").split())
_TRAILING = "до"  # «з Берлінадо Риги». Other prepositions are also endings.
_CAPITAL_INSIDE = re.compile("(?<=[а-яіїєґ])(?=[А-ЯІЇЄҐ][а-яіїєґ'])")
# An ordinary word may be a part only if it is long and common. Otherwise every prefix and ending would come off.
_MIN_FIRST_LENGTH, _MIN_LATER_LENGTH = 4, 5
_MIN_WORD_COUNT = 8
_MIN_GAIN = 4.5  # In log-probability.

Boundaries = tuple[int, ...]


def split_joined_words(typed: str) -> list[str]:
    """The words run together in `typed`, which is most often just itself."""
    word = typed.lower()
    if word in load_lexicon().counts or word.isascii() or len(word) != len(typed):
        return [typed]
    if len(parts := _CAPITAL_INSIDE.split(typed)) > 1:
        return [piece for part in parts for piece in split_joined_words(part)]
    cuts = _find_boundaries(word)
    if not cuts or _may_be_one_word(word, cuts):
        return [typed]
    return [typed[start:end] for start, end in pairwise(cuts)]


def _may_be_one_word(word: str, cuts: Boundaries) -> bool:
    """«спорту» looks too much like any Ukrainian word to be «с Порту»."""
    score = load_lexicon().score_word
    gain = sum(score(word[start:end]) for start, end in pairwise(cuts)) - score(word)
    return gain < _MIN_GAIN or load_gazetteer().find_place(word).score == 1.0


def _find_boundaries(word: str) -> Boundaries:
    """Where the fewest parts begin and end, or nothing if the word is not made of parts."""
    paths: dict[int, Boundaries] = {0: (0,)}
    for start in range(len(word)):
        if script_index := paths.get(start):
            for step in _list_steps(word, start):
                paths[step[-1]] = min(paths.get(step[-1], script_index + step), script_index + step, key=len)
    return paths.get(len(word), ())


def _list_steps(word: str, start: int) -> Iterator[Boundaries]:
    """A name or an ordinary word. Prepositions are also prefixes, so one counts only before a name."""
    lexicon = load_lexicon()
    shortest = _MIN_LATER_LENGTH if start else _MIN_FIRST_LENGTH
    for end in range(start + 1, len(word) + 1):
        part = word[start:end]
        if part == _TRAILING and end == len(word) and word[:start] in lexicon.names:
            yield (end,)
        elif part in _PREPOSITIONS:
            yield from ((end, last) for last in range(end + 1, len(word) + 1) if word[end:last] in lexicon.names)
        elif part in lexicon.names or (len(part) >= shortest and lexicon.counts.get(part, 0) >= _MIN_WORD_COUNT):
            yield (end,)
