"""Typos, letter case and punctuation, in any language."""

import random
import re
from itertools import pairwise

from training.nlu.segments import TextSegment

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщзхї", "фівапролджє", "ячсмитьбю")
_NEIGHBOURS = [pair for row in _KEY_ROWS for a, b in pairwise(row) for pair in (a + b, b + a)]
_PHONETIC_CONFUSIONS = ["иі", "иы", "ие", "іи", "іы", "еи", "еє", "еэ", "єе", "їі", "їи", "оа", "гх", "зс", "щш", "йи"]
_CONFUSIONS = [(pair[0], pair[1]) for pair in _NEIGHBOURS + 2 * _PHONETIC_CONFUSIONS]

_LONG_WORD = re.compile(r"[^\W\d_]{4,}")  # One slip turns a shorter word into another.
_WORD = re.compile(r"[^\W\d_]{2,}")
_WORD_MARKS = re.compile(r"[,.!?;]+(?=\s|$)")
_ENDINGS = ("", "", "", ".", "!", "...", "!!")
_QUESTION_ENDINGS = ("", "", "?", "??", " ?", "?!")


def add_typos(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    segments = list(segments)
    for _ in range(rng.choice((1, 1, 2))):
        words = [
            (index, word)
            for index, segment in enumerate(segments)
            if not segment.slot.endswith("_code")
            for word in _LONG_WORD.finditer(segment.text)
        ]
        if words:
            index, word = rng.choice(words)
            text = segments[index].text
            segments[index] = segments[index].replace_text(
                text[: word.start()] + _add_typo(word[0], rng) + text[word.end() :]
            )
    return segments


def scramble_words(segments: list[TextSegment], probability: float, rng: random.Random) -> list[TextSegment]:
    """A word that cannot be read has to be labelled by its context, as one that the corpus lacks will be."""

    def scramble_word(word: re.Match[str]) -> str:
        return "".join(rng.sample(word[0], len(word[0]))) if rng.random() < probability else word[0]

    return [segment.replace_text(_WORD.sub(scramble_word, segment.text)) for segment in segments]


def vary_case(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    change = rng.choice((str.lower, str.lower, str.lower, str.upper, str.title))
    return [segment.replace_text(change(segment.text)) for segment in segments]


def toggle_initial_case(segments: list[TextSegment], _: random.Random) -> list[TextSegment]:
    """Phone keyboards capitalize the first letter, and desktop keyboards do not."""
    index = next((index for index, segment in enumerate(segments) if segment.text), 0)
    text = segments[index].text
    return [*segments[:index], segments[index].replace_text(text[:1].swapcase() + text[1:]), *segments[index + 1 :]]


def vary_punctuation(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    """Drop the marks between words, or end differently. Only a question gets a question mark."""
    if not any(character.isalnum() for segment in segments for character in segment.text):
        return segments
    if rng.random() < 0.5:
        return [
            segment if segment.slot else TextSegment(_remove_punctuation(segment.text, segment is segments[-1]))
            for segment in segments
        ]
    last = segments[-1].text
    return [
        *segments[:-1],
        TextSegment(last.rstrip(".!? ") + rng.choice(_QUESTION_ENDINGS if "?" in last else _ENDINGS)),
    ]


def _remove_punctuation(text: str, is_last: bool) -> str:
    # A mark with no space after it may be all that parts two spans.
    return _WORD_MARKS.sub(lambda marks: "" if is_last or marks.end() < len(text) else marks[0], text)


def _add_typo(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = [before + after, before + letter * 2 + after, before + after[:1] + letter + after[1:]]
    slips += [before + typed + after for meant, typed in _CONFUSIONS if meant == letter]
    return rng.choice(slips)
