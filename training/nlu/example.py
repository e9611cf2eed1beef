"""One labelled message."""

from collections.abc import Sequence
from dataclasses import dataclass

from nlu_engine.context import NluContext
from nlu_engine.prediction import DEFAULT_ACT, Polarity, Scope, Token


@dataclass(frozen=True, slots=True)
class SpanAnnotation:
    """A gold span: a labelled range of characters."""

    start: int
    end: int
    slot: str
    polarity: Polarity = Polarity.AFFIRMED
    scope: Scope = Scope.TRIP


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    intent: str
    marks: tuple[SpanAnnotation, ...] = ()
    act: str = DEFAULT_ACT  # Several acts are joined with "+".
    source: str = ""  # "file:line", for reports.
    context: NluContext | None = None
    masked_acts: frozenset[str] = frozenset()  # Acts whose truth is unknown, and which the loss ignores.

    @property
    def acts(self) -> frozenset[str]:
        return frozenset(self.act.split("+"))

    def find_misaligned_spans(self, words: Sequence[Token]) -> list[SpanAnnotation]:
        """The marks that no tagger of `words` can reproduce."""
        starts, ends = {word.start for word in words}, {word.end for word in words}
        return [mark for mark in self.marks if mark.start not in starts or mark.end not in ends]


def list_messages(examples: Sequence[Example]) -> tuple[list[str], list[NluContext | None]]:
    """The texts and the contexts of `examples`, as the arguments of `predict_batch`."""
    return [example.text for example in examples], [example.context for example in examples]
