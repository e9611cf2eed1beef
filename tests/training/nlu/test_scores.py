import random
from collections import Counter

import pytest

from nlu_engine.prediction import NluPrediction, Polarity, Span
from training.nlu import breakdown
from training.nlu.calibration import compute_calibration_error
from training.nlu.example import Example, SpanAnnotation
from training.nlu.formats.tsv import format_spans
from training.nlu.metrics import Metrics, compute_intervals, compute_metrics, score_example

EXAMPLE = Example("rome oslo", "flight+airfare", (SpanAnnotation(0, 4, "from"), SpanAnnotation(5, 9, "to")))


def build_prediction(*spans, intent="airfare+flight", confidence=1.0):
    return NluPrediction(EXAMPLE.text, (), ((intent, confidence),), (("inform", 1.0),), spans)


RIGHT = build_prediction(Span(0, 4, "from", ""), Span(5, 9, "to", ""))
WRONG_POLARITY = build_prediction(
    Span(0, 4, "from", "", polarity=Polarity.NEGATED), Span(5, 9, "to", ""), confidence=0.6
)
WRONG_ROLE = build_prediction(Span(0, 4, "to", ""), Span(5, 9, "to", ""), confidence=0.9)
NOTHING = build_prediction(intent="none", confidence=0.3)
PAIRS = [(EXAMPLE, answer) for answer in (RIGHT, WRONG_POLARITY, WRONG_ROLE, NOTHING)]


def test_each_metric_counts_its_own_kind_of_error():
    scores = compute_metrics([score_example(*pair) for pair in PAIRS])
    assert scores == Metrics(intent=75, slot_f1=71.43, sentence=50, act=100, complete=25)


def test_span_f1_equals_seqevals():
    seqeval = pytest.importorskip("seqeval.metrics", reason="seqeval is not installed: pip install '.[train]'")
    rng = random.Random(0)
    truths, answers = ([rng.choices(["O", "B-a", "I-a", "B-b"], k=6) for _ in range(200)] for _ in range(2))

    def extract_spans(tags):
        return [(first, last + 1, slot) for slot, first, last in seqeval.sequence_labeling.get_entities(tags)]

    example_scores = [
        score_example(
            Example("", "", tuple(SpanAnnotation(*span) for span in extract_spans(truth))),
            build_prediction(*(Span(*span, "") for span in extract_spans(answer))),
        )
        for truth, answer in zip(truths, answers, strict=True)
    ]
    assert compute_metrics(example_scores).slot_f1 == round(100 * seqeval.f1_score(truths, answers), 2)


def test_the_interval_of_a_share_is_the_binomial_one():
    low, high = compute_intervals([score_example(EXAMPLE, RIGHT), score_example(EXAMPLE, NOTHING)] * 200)
    assert (low.sentence, high.sentence) == pytest.approx((45.1, 54.9), abs=0.6)


def test_slots_are_scored_by_label():
    confusion = breakdown.count_slot_confusions(PAIRS)
    missed = {(slot, breakdown.NO_LABEL): 1 for slot in ("from", "to")}
    assert confusion == Counter({("from", "from"): 2, ("to", "to"): 3, ("from", "to"): 1} | missed)
    assert breakdown.compute_label_scores(confusion) == [("from", 4, 100, 50, 66.7), ("to", 4, 75, 75, 75)]


def test_the_surest_error_comes_first():
    assert [answer for _, answer in breakdown.rank_errors(PAIRS)] == [WRONG_ROLE, WRONG_POLARITY, NOTHING]
    assert format_spans(EXAMPLE.text, WRONG_POLARITY.spans) == "[rome](!from) [oslo](to)"


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    honest = [(0.75, True)] * 3 + [(0.75, False)]
    assert compute_calibration_error(honest) == 0
    assert compute_calibration_error([*honest, (1.0, False)]) == 0.2
