from random import Random

import pytest
from user_frames import build_mention

from nlu_engine.frame import Act, SemanticFrame
from nlu_engine.value_calibration import calibrate_frame
from training.nlu.example import Example
from training.policy.belief_fitting import ParsedMessage, collect_samples, fit_weights
from training.policy.nbest_samples import Relation, ValueSample

EXPECTED = build_mention("origin", "WAW")


def build_message(*mentions, missed=()):
    frame = SemanticFrame(Act.VALUE, mentions, missed_mentions=missed)
    return ParsedMessage(Example("", "none", act="value"), 0, True, frame, [EXPECTED])


def test_the_fitted_weights_correct_an_overconfident_model():
    codes = ["WAW"] * 700 + ["KRK"] * 300
    messages = [build_message(build_mention("origin", code, confidence=0.99)) for code in codes]
    [mention] = calibrate_frame(messages[0].frame, None, fit_weights(messages)).mentions
    assert mention.confidence == pytest.approx(0.7, abs=0.01)


def test_each_kind_of_error_gives_its_own_sample():
    messages = [
        build_message(build_mention("place", "WAW", confidence=0.9)),
        build_message(build_mention("origin", "KRK", confidence=0.8)),
        build_message(build_mention("destination", "WAW", confidence=0.7)),
        build_message(missed=(build_mention("origin", "WAW", confidence=0.2),)),
    ]
    assert collect_samples(messages, Random(0)).values == {
        Relation.CORRECT: [ValueSample(0.9)],
        Relation.WRONG_VALUE: [ValueSample(0.8)],
        Relation.WRONG_SLOT: [ValueSample(0.7)],
        Relation.DELETED: [ValueSample(0, ((Relation.CORRECT, 0.2),))],
    }
