"""Making confidences mean what they say, and measuring whether they do."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from nlu_engine.decoder import Calibration, compute_log_odds
from nlu_engine.labels import Floats, get_role
from nlu_engine.prediction import NluPrediction, Scope, Span
from nlu_engine.recognizer import Recognizer
from training.nlu.example import Example, SpanAnnotation, list_messages
from training.nlu.metrics import is_same_intent
from training.uncertainty import fit_temperature, minimize_on_grid

BIN_COUNT = 10
Outcomes = list[tuple[float, bool]]  # A confidence, and whether the answer was right.


def fit_calibration(uncalibrated: Recognizer, examples: Sequence[Example]) -> Calibration:
    """Fit on held-out text as people wrote it: augmented text is harder, and would make the model too modest."""
    labels = uncalibrated.manifest.labels
    messages = list_messages(examples)
    logits = np.array([scores.sentence for _, scores in uncalibrated.compute_logits(*messages)])
    intents, acts = np.split(logits, [len(labels.intents)], axis=1)
    return Calibration(
        _fit_softmax_temperature(intents, labels.intents, [example.intent for example in examples]),
        _fit_sigmoid_temperature(acts, np.array([[act in example.acts for act in labels.acts] for example in examples]))
        if labels.multi_label_acts
        else _fit_softmax_temperature(acts, labels.acts, [example.act for example in examples]),
        *_fit_platt_scaling(
            collect_outcomes(zip(examples, uncalibrated.predict_batch(*messages), strict=True))["span"]
        ),
        is_per_role=uncalibrated.manifest.calibration.is_per_role,
    )


def collect_outcomes(pairs: Iterable[tuple[Example, NluPrediction]]) -> dict[str, Outcomes]:
    found: dict[str, Outcomes] = {"intent": [], "act": [], "span": []}
    for example, prediction in pairs:
        found["intent"].append((prediction.intents[0][1], is_same_intent(example.intent, prediction.intent)))
        found["act"].append((prediction.act_confidence, prediction.act in example.acts))
        for span in prediction.spans:
            if span.scope is not Scope.MENTIONED:
                found["span"].append((span.confidence, any(_has_same_role(span, mark) for mark in example.marks)))
    return found


def _has_same_role(span: Span, mark: SpanAnnotation) -> bool:
    """«один дорослий» sets the same party whether it is tagged `party.adults` or `party.total`."""
    is_overlapping = span.start < mark.end and mark.start < span.end
    is_same_use = (span.polarity, span.scope) == (mark.polarity, mark.scope)
    return is_overlapping and is_same_use and get_role(span.slot) == get_role(mark.slot)


def compute_calibration_error(answers: Outcomes) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over bins of equal width."""
    gaps = [0.0] * BIN_COUNT
    for confidence, right in answers:
        gaps[min(int(confidence * BIN_COUNT), BIN_COUNT - 1)] += confidence - right
    return round(sum(map(abs, gaps)) / max(len(answers), 1), 4)


def _fit_softmax_temperature(logits: Floats, names: tuple[str, ...], truths: list[str]) -> float:
    right = np.array(truths)[:, None] == np.array(names)
    known = right.any(axis=1)
    return fit_temperature(logits[known], right[known])


def _fit_sigmoid_temperature(logits: Floats, targets: NDArray[np.bool_]) -> float:
    smoothed = targets + (0.5 - targets) / (targets.size + 1)
    return minimize_on_grid(
        np.geomspace(0.25, 4, 81), lambda t: (np.logaddexp(0, logits / t) - smoothed * logits / t).sum()
    )


def _fit_platt_scaling(answers: Outcomes) -> tuple[float, float]:
    """Platt scaling, with his softened targets."""
    if not answers:
        return 1.0, 0.0
    odds = np.array([compute_log_odds(confidence) for confidence, _ in answers])
    right = np.array([right for _, right in answers])
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def compute_loss(slope: float, shift: float) -> float:
        fitted = slope * odds + shift
        return float((np.logaddexp(0, fitted) - targets * fitted).sum())

    def shift_for(slope: float) -> float:
        return minimize_on_grid(np.linspace(-4, 4, 81), lambda shift: compute_loss(slope, shift))

    slope = minimize_on_grid(np.geomspace(0.2, 3, 41), lambda slope: compute_loss(slope, shift_for(slope)))
    return slope, shift_for(slope)
