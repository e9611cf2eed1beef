"""Intent accuracy, span F1 and sentence accuracy, with bootstrap intervals."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nlu_engine.prediction import NluPrediction, Polarity, Scope, Span
from training.nlu.example import Example, SpanAnnotation
from training.uncertainty import bootstrap_interval


class Metrics(Struct, frozen=True):
    """Percentages. `sentence` needs the intent and every span right; `complete` also acts, polarities and scopes."""

    intent: float
    slot_f1: float
    sentence: float
    act: float
    complete: float


class ExampleScore(NamedTuple):
    """How one reading compares with its example."""

    intent: bool
    shared_spans: int
    all_spans: int  # Labelled plus found.
    sentence: bool
    act: bool
    complete: bool


def is_same_intent(one: str, other: str) -> bool:
    return set(one.split("+")) == set(other.split("+"))


def index_spans(spans: Iterable[SpanAnnotation | Span]) -> dict[tuple[int, int, str], tuple[Polarity, Scope]]:
    """The spans that scores count, which are all but the mentioned ones."""
    return {
        (span.start, span.end, span.slot): (span.polarity, span.scope)
        for span in spans
        if span.scope is not Scope.MENTIONED
    }


def score_example(example: Example, prediction: NluPrediction) -> ExampleScore:
    """A span counts when its slot and both its ends are right, as in seqeval."""
    labelled, found = index_spans(example.marks), index_spans(prediction.spans)
    intent, act = is_same_intent(example.intent, prediction.intent), example.acts == {act for act, _ in prediction.acts}
    return ExampleScore(
        intent=intent,
        shared_spans=len(labelled.keys() & found.keys()),
        all_spans=len(labelled) + len(found),
        sentence=intent and labelled.keys() == found.keys(),
        act=act,
        complete=intent and act and labelled == found,
    )


def score_examples(examples: Sequence[Example], predictions: Sequence[NluPrediction]) -> list[ExampleScore]:
    return [score_example(example, prediction) for example, prediction in zip(examples, predictions, strict=True)]


def compute_metrics(example_scores: Sequence[ExampleScore]) -> Metrics:
    return _build_metrics(_compute_percentages(np.array(example_scores)))


def compute_intervals(example_scores: Sequence[ExampleScore], seed: int = 0) -> tuple[Metrics, Metrics]:
    """The ends of 95% intervals, from resampling sentences. They leave out the spread between training seeds."""
    low, high = bootstrap_interval(np.array(example_scores), _compute_percentages, seed)
    return _build_metrics(low), _build_metrics(high)


def _compute_percentages(table: NDArray[np.int64]) -> NDArray[np.float64]:
    intent, shared_spans, all_spans, sentence, act, complete = table.mean(axis=0)
    slot_f1 = 2 * shared_spans / all_spans if all_spans else 1.0
    return np.array([100 * share for share in (intent, slot_f1, sentence, act, complete)])


def _build_metrics(percentages: NDArray[np.float64]) -> Metrics:
    return Metrics(*percentages.round(2).tolist())
