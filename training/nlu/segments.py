"""An example as a row of labelled and unlabelled pieces, which can be edited without minding offsets."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from nlu_engine.prediction import Polarity, Scope
from training.nlu.example import Example, SpanAnnotation


class TextSegment(NamedTuple):
    text: str
    slot: str = ""  # Empty outside spans.
    polarity: Polarity = Polarity.AFFIRMED
    scope: Scope = Scope.TRIP

    @property
    def kind(self) -> str:
        """The slot without its role: `city_name` for `fromloc.city_name`, and `city` for Rasa's `city|to`."""
        return self.slot.partition("|")[0].rpartition(".")[2]

    @property
    def is_value(self) -> bool:
        """A cleared span names its field, not a value."""
        return bool(self.slot) and self.polarity is not Polarity.CLEARED

    def replace_text(self, text: str) -> TextSegment:
        return TextSegment(text, self.slot, self.polarity, self.scope)


def split_example(example: Example) -> list[TextSegment]:
    """Spans are at the odd places. The unlabelled pieces around them may be empty."""
    segments, done = [], 0
    for mark in example.marks:
        segments.append(TextSegment(example.text[done : mark.start]))
        segments.append(TextSegment(example.text[mark.start : mark.end], mark.slot, mark.polarity, mark.scope))
        done = mark.end
    return [*segments, TextSegment(example.text[done:])]


def join_segments(segments: Iterable[TextSegment], like: Example) -> Example:
    text, marks = "", []
    for segment in segments:
        if segment.slot:
            marks.append(
                SpanAnnotation(len(text), len(text) + len(segment.text), segment.slot, segment.polarity, segment.scope)
            )
        text += segment.text
    return replace(like, text=text, marks=tuple(marks))
