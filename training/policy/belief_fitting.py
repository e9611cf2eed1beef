"""Fitting the value calibration and the simulator's n-best samples to an NLU model, on noisy dev text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import msgspec
import numpy as np
from msgspec import Struct

from common.errors import InputError
from common.files import write_atomically
from nlu_engine.alternatives import is_tracked_value
from nlu_engine.frame import Act, Mention, People, SemanticFrame, Slot
from nlu_engine.interpret import build_frame
from nlu_engine.prediction import NluPrediction, Span
from nlu_engine.recognizer import Recognizer
from nlu_engine.value_calibration import FEATURE_NAMES, WEIGHTS_FILE, calibrate_frame, extract_value_features
from policies.state.trip import ENDPOINT_SLOTS
from policies.tracking.party import merge_party
from training.nlu.augment.mistyping import apply_mistyping
from training.nlu.augment.surface import add_typos
from training.nlu.calibration import Outcomes, compute_calibration_error
from training.nlu.example import Example, list_messages
from training.nlu.segments import split_example
from training.policy.nbest_samples import SAMPLES_FILE, ActSample, NbestSamples, Relation, ValueSample

NOISY_COPY_COUNT = 2  # Of each message, beside the message as written.
MAX_SAMPLE_COUNT = 600  # Of each kind in the samples file.
MAX_ACT_SAMPLE_COUNT = 100  # Of each act, when it is predicted correctly.
FOLD_COUNT = 5
# The weights are regularized toward leaving each probability as it is.
PRIOR_WEIGHTS = np.array([name.endswith("log_odds") for name in FEATURE_NAMES], float)
PRIOR_PRECISION = 1.0
NEWTON_STEP_COUNT = 25


class ParsedMessage(Struct, frozen=True):
    example: Example
    index: int  # Of the original message, which its copies share.
    is_noisy: bool
    frame: SemanticFrame
    expected: list[Mention]


class BeliefScores(Struct, frozen=True):
    """Cross-validated by message. A pair is before and after calibration."""

    value_count: int
    recall_at_1: tuple[float, float]
    recall_at_3: float
    calibration_error: tuple[float, float]
    brier_score: tuple[float, float]


def fit_belief(recognizer: Recognizer, examples: Sequence[Example], root: Path) -> dict[str, BeliefScores]:
    """Write both data files into the packages under `root`. Return the scores by kind of text."""
    rng = Random(0)
    messages = parse_messages(recognizer, examples, rng)
    samples = collect_samples(messages, rng)
    if not (all(samples.values.values()) and Act.VALUE in samples.correct_acts and samples.wrong_acts):
        raise InputError(f"{len(examples)} dev messages are too few to show every kind of error")
    weights = dict(zip(FEATURE_NAMES, fit_weights(messages), strict=True))
    write_atomically(root / "nlu_engine" / WEIGHTS_FILE, msgspec.json.format(msgspec.json.encode(weights)) + b"\n")
    write_atomically(root / "training" / "policy" / SAMPLES_FILE, msgspec.json.encode(samples) + b"\n")

    fold_weights = [
        fit_weights([each for each in messages if each.index % FOLD_COUNT != fold]) for fold in range(FOLD_COUNT)
    ]
    return {
        name: score_messages([each for each in messages if each.is_noisy is is_noisy], fold_weights)
        for name, is_noisy in (("as written", False), ("with typos", True))
    }


def parse_messages(recognizer: Recognizer, examples: Sequence[Example], rng: Random) -> list[ParsedMessage]:
    predictions = recognizer.predict_batch(*list_messages(examples))
    expected = [
        list(filter(is_tracked_value, build_frame(build_gold_prediction(*pair)).mentions))
        for pair in zip(examples, predictions, strict=True)
    ]
    for _ in range(NOISY_COPY_COUNT):
        noisy = [apply_mistyping(add_typos(split_example(example), rng), example, rng) for example in examples]
        predictions += recognizer.predict_batch(*list_messages(noisy))
    positions = (divmod(position, len(examples)) for position in range(len(predictions)))
    return [
        ParsedMessage(examples[index], index, copy > 0, build_frame(prediction), expected[index])
        for (copy, index), prediction in zip(positions, predictions, strict=True)
    ]


def build_gold_prediction(example: Example, prediction: NluPrediction) -> NluPrediction:
    """Return the prediction that matches `example`'s labels, over the tokens of `prediction`."""
    spans = []
    for mark in example.marks:
        text = " ".join(word.text for word in prediction.words if mark.start <= word.start < mark.end)
        spans.append(Span(mark.start, mark.end, mark.slot, text, 1.0, mark.polarity, mark.scope))
    acts = tuple((act, 1.0) for act in example.act.split("+"))
    return NluPrediction(prediction.text, prediction.words, ((example.intent, 1.0),), acts, tuple(spans))


def compare_mentions(hypothesis: Mention, expected: Mention) -> Relation | None:
    """None when `hypothesis` is about something else. A bare place gets its role later, so it matches any."""
    slots = {hypothesis.slot, expected.slot}
    is_same_slot = len(slots) == 1 or (Slot.PLACE in slots and not slots.isdisjoint(ENDPOINT_SLOTS))
    first, second = (merge_party(None, v) if isinstance(v, People) else v for v in (hypothesis.value, expected.value))
    if first == second:
        return Relation.CORRECT if is_same_slot else Relation.WRONG_SLOT
    return Relation.WRONG_VALUE if is_same_slot else None


def collect_samples(messages: Sequence[ParsedMessage], rng: Random) -> NbestSamples:
    values: dict[Relation, list[ValueSample]] = {relation: [] for relation in Relation}
    correct_acts: dict[Act, list[ActSample]] = defaultdict(list)
    wrong_acts: list[ActSample] = []
    for message in messages:
        frame, acts = message.frame, message.example.acts
        for expected in message.expected:
            relation, sample = _describe_nbest_list(message, expected)
            values[relation].append(sample)
        if frame.confidence < 1:
            is_correct = frame.act in acts
            probabilities = frame.prediction.act_probabilities if frame.prediction else {}
            rivals = (p for act, p in probabilities.items() if (act in acts) is not is_correct)
            act_sample = ActSample(round(frame.confidence, 4), round(max(rivals, default=0), 4))
            (correct_acts[frame.act] if is_correct else wrong_acts).append(act_sample)

    def sample_items[T](items: list[T], count: int = MAX_SAMPLE_COUNT) -> list[T]:
        return rng.sample(items, min(len(items), count))

    return NbestSamples(
        {relation: sample_items(each) for relation, each in values.items()},
        {act: sample_items(each, MAX_ACT_SAMPLE_COUNT) for act, each in correct_acts.items()},
        sample_items(wrong_acts),
    )


def _describe_nbest_list(message: ParsedMessage, expected: Mention) -> tuple[Relation, ValueSample]:
    """The relation of the top hypothesis for `expected`, and the shape of its list."""
    frame = message.frame
    candidates = [
        mention
        for mention in filter(is_tracked_value, frame.mentions)
        if _is_correct(mention, [expected]) or not _is_correct(mention, message.expected)
    ]
    matches = (
        (relation, mention)
        for relation in (Relation.CORRECT, Relation.WRONG_SLOT, Relation.WRONG_VALUE)
        for mention in candidates
        if compare_mentions(mention, expected) is relation
    )
    relation, top = next(matches, (Relation.DELETED, None))
    others = top.alternatives if top and relation is Relation.CORRECT else _list_alternatives(frame)
    alternatives = {compare_mentions(each, expected): round(each.confidence, 3) for each in reversed(others)}
    kept = tuple((other, probability) for other, probability in alternatives.items() if other and other is not relation)
    return relation, ValueSample(round(top.confidence, 4) if top else 0, kept)


def fit_weights(messages: Sequence[ParsedMessage]) -> tuple[float, ...]:
    """Maximum a posteriori logistic regression, by Newton's method."""
    rows = [
        (
            extract_value_features(mention, is_alternative, each.frame, each.example.context),
            _is_correct(mention, each.expected),
        )
        for each in messages
        for mention, is_alternative in _iterate_hypotheses(each.frame)
    ]
    features, targets = (np.array(column, float) for column in zip(*rows, strict=True))
    weights = np.zeros(len(FEATURE_NAMES))
    for _ in range(NEWTON_STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (probabilities - targets) + PRIOR_PRECISION * (weights - PRIOR_WEIGHTS)
        hessian = (features.T * probabilities * (1 - probabilities)) @ features
        weights -= np.linalg.solve(hessian + PRIOR_PRECISION * np.eye(len(weights)), gradient)
    return tuple(weights.round(3).tolist())


def score_messages(messages: Sequence[ParsedMessage], fold_weights: Sequence[tuple[float, ...]]) -> BeliefScores:
    raw = [each.frame for each in messages]
    calibrated = [
        calibrate_frame(each.frame, each.example.context, fold_weights[each.index % FOLD_COUNT]) for each in messages
    ]

    def compute_recall(frames: Sequence[SemanticFrame], has_alternatives: bool) -> float:
        return fmean(
            any(
                _is_correct(mention, [expected])
                for mention in (*frame.mentions, *(_list_alternatives(frame) if has_alternatives else ()))
                if is_tracked_value(mention)
            )
            for message, frame in zip(messages, frames, strict=True)
            for expected in message.expected
        )

    def collect_outcomes(frames: Sequence[SemanticFrame]) -> Outcomes:
        return [
            (mention.confidence, _is_correct(mention, message.expected))
            for message, frame in zip(messages, frames, strict=True)
            for mention, _ in _iterate_hypotheses(frame)
        ]

    before, after = collect_outcomes(raw), collect_outcomes(calibrated)
    return BeliefScores(
        sum(len(each.expected) for each in messages),
        (compute_recall(raw, False), compute_recall(calibrated, False)),
        compute_recall(calibrated, True),
        (compute_calibration_error(before), compute_calibration_error(after)),
        (_compute_brier_score(before), _compute_brier_score(after)),
    )


def _compute_brier_score(outcomes: Outcomes) -> float:
    return fmean((probability - is_correct) ** 2 for probability, is_correct in outcomes)


def _is_correct(mention: Mention, expected: Sequence[Mention]) -> bool:
    return any(compare_mentions(mention, each) is Relation.CORRECT for each in expected)


def _list_alternatives(frame: SemanticFrame) -> tuple[Mention, ...]:
    return (*(each for mention in frame.mentions for each in mention.alternatives), *frame.missed_mentions)


def _iterate_hypotheses(frame: SemanticFrame) -> Iterator[tuple[Mention, bool]]:
    """Each value that calibration applies to, and whether it is an alternative."""
    yield from ((mention, False) for mention in frame.mentions if is_tracked_value(mention) and mention.confidence < 1)
    yield from ((mention, True) for mention in _list_alternatives(frame))
