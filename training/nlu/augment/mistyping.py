"""The ways of typing that `read_words` repairs, so that the model also meets what a repair leaves behind."""

import random
import re
from collections.abc import Callable

from nlu_engine.ukrainian import read_words
from nlu_engine.ukrainian.keyboard import RUSSIAN_KEYS, UKRAINIAN_KEYS, US_KEYS
from training.nlu.example import Example
from training.nlu.segments import TextSegment, join_segments

_LETTERS = "абвгґдеєжзиіїйклмнопрстуфхцчшщьюяыэъё"
_OFFICIAL = "a b v h g d e ie zh z y i i i k l m n o p r s t u f kh ts ch sh shch - iu ia y e - e"
_HOME_MADE = "a b v g g d e ye zh z i i yi y k l m n o p r s t u f h c ch sh sch - yu ya y e - yo"
_POLISH = "a b w h g d e je ż z y i ji j k l m n o p r s t u f ch c cz sz szcz - ju ja y e - jo"
ROMANIZATIONS = {
    name: str.maketrans(dict(zip(_LETTERS + "'’ʼ", f"{row} - - -".replace("-", "").split(" "), strict=True)))
    for name, row in (("official", _OFFICIAL), ("home-made", _HOME_MADE), ("Polish-like", _POLISH))
}
TO_US_KEYS = str.maketrans(RUSSIAN_KEYS + UKRAINIAN_KEYS + "’ʼ", US_KEYS * 2 + "``")
_SPACE_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d]) (?=[^\W\d]|$)")

Edit = Callable[[list[TextSegment], random.Random], list[TextSegment]]


def apply_mistyping(segments: list[TextSegment], like: Example, rng: random.Random) -> Example:
    """Apply at most one of the edits, and only if every span still begins and ends with a word."""
    for edit, probability in _EDITS:
        if rng.random() < probability:
            example = join_segments(edit(segments, rng), like)
            if not example.find_misaligned_spans(read_words(example.text)) and example.text.strip():
                return example
    return join_segments(segments, like)


def romanize_segments(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    spelling = rng.choice(list(ROMANIZATIONS.values()))
    return [segment.replace_text(segment.text.lower().translate(spelling) or segment.text) for segment in segments]


def switch_layout(segments: list[TextSegment], _: random.Random) -> list[TextSegment]:
    return [segment.replace_text(segment.text.translate(TO_US_KEYS)) for segment in segments]


def drop_space(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    spaces = [
        (index, space.start())
        for index, segment in enumerate(segments)
        for space in _SPACE_BETWEEN_LETTERS.finditer(segment.text)
    ]
    spaces += [(index, 0) for index, segment in enumerate(segments) if segment.text == " "]
    if not spaces:
        return segments
    index, at = rng.choice(spaces)
    text = segments[index].text
    return [*segments[:index], segments[index].replace_text(text[:at] + text[at + 1 :]), *segments[index + 1 :]]


_EDITS: tuple[tuple[Edit, float], ...] = ((romanize_segments, 0.04), (switch_layout, 0.01), (drop_space, 0.05))
