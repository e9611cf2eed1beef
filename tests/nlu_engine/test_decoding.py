from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.decoder import Calibration, Decoder
from nlu_engine.labels import Labels, Logits
from nlu_engine.prediction import Polarity
from nlu_engine.rasa_response import build_rasa_response
from nlu_engine.viterbi import Viterbi
from nlu_engine.words import split_words

LABELS = Labels(("flight", "none"), ("inform", "no"), ("city|origin", "day"), (Polarity.AFFIRMED, Polarity.NEGATED))
TAGS = LABELS.tags
EDGE = len(TAGS)
FLAT = np.zeros((EDGE + 1, EDGE + 1), np.float32)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def is_legal(tags):
    names = ["O", *(TAGS[tag] for tag in tags)]
    return all(not name.startswith("I-") or before[2:] == name[2:] for before, name in pairwise(names))


@seeded
@given(st.integers(0, 4), st.integers(0, 10**6))
def test_viterbi_finds_the_best_of_all_legal_sequences(length, seed):
    rng = np.random.default_rng(seed)
    emissions = rng.normal(0, 3, (length, EDGE)).astype(np.float32)
    transitions = rng.normal(0, 1, FLAT.shape).astype(np.float32)

    def score_path(tags):
        return sum(emissions[position] for position in enumerate(tags)) + sum(
            transitions[move] for move in pairwise([EDGE, *tags, EDGE])
        )

    best = max(filter(is_legal, product(range(EDGE), repeat=length)), key=score_path)
    assert Viterbi(transitions).decode_paths(emissions)[0].tags == list(best)


@seeded
@given(st.integers(1, 3), st.integers(0, 10**6))
def test_viterbi_ranks_the_k_best_sequences_with_their_probabilities(length, seed):
    emissions = np.random.default_rng(seed).uniform(0, 1, (length, EDGE)).astype(np.float32)
    legal = filter(is_legal, product(range(EDGE), repeat=length))
    expected = sorted(((sum(map(emissions.item, enumerate(tags))), list(tags)) for tags in legal), reverse=True)[:3]
    weights = np.exp([score for score, _ in expected])
    paths = Viterbi(FLAT).decode_paths(emissions, 3)
    assert [path.tags for path in paths] == [tags for _, tags in expected]
    assert [path.probability for path in paths] == pytest.approx(weights / weights.sum())


@seeded
@given(st.lists(st.integers(0, EDGE - 1), max_size=12))
def test_viterbi_stays_legal_however_sure_the_model_is(tags):
    decoded = Viterbi(FLAT).decode_paths(1000 * np.eye(EDGE, dtype=np.float32)[tags])[0].tags
    assert len(decoded) == len(tags)
    assert is_legal(decoded)


def decode_tags(text, tags, sentence=(3, 0, 3, 0), rejected=False, calibration=Calibration()):  # noqa: B008
    rows = 20 * np.eye(EDGE)[[TAGS.index(tag) for tag in tags.split()]]
    polarities = np.tile([0, np.log(3)] if rejected else [20, 0], (len(rows), 1))
    scores = Logits(np.array(sentence, np.float32), np.hstack([rows, polarities]).astype(np.float32))
    return Decoder(LABELS, FLAT, calibration).decode_logits(text, split_words(text), scores)


def test_spans_index_the_text_as_typed():
    prediction = decode_tags("🙂  Нью-Йорк Рим  Сан  Ремо", "O B-day I-day I-day B-day B-day I-day")
    assert [(span.start, span.end, span.text) for span in prediction.spans] == [
        (3, 11, "нью-йорк"),
        (12, 15, "рим"),
        (17, 26, "сан ремо"),
    ]


def test_calibration_changes_confidences_and_no_labels():
    plain = decode_tags("Рим", "B-day", rejected=True)
    softened = decode_tags("Рим", "B-day", rejected=True, calibration=Calibration(3.0, 1.0, 0.5, 0.0))
    assert (plain.intents[0][1], plain.spans[0].confidence) == pytest.approx((0.9526, 0.75), abs=1e-4)
    assert (softened.intents[0][1], softened.spans[0].confidence) == pytest.approx((0.7311, 0.634), abs=1e-4)
    assert (softened.intent, softened.spans[0].polarity) == ("flight", Polarity.NEGATED)


def test_rasa_shape_has_roles_synonyms_and_the_act_for_a_message_without_a_request():
    prediction = decode_tags("ні NYC", "O B-city|origin", sentence=(0, 3, 0, 3), rejected=True)
    assert build_rasa_response(prediction, {"nyc": "New York"}) == {
        "text": "ні NYC",
        "intent": {"name": "no", "confidence": 0.9526},
        "intent_ranking": [{"name": "no", "confidence": 0.9526}, {"name": "flight", "confidence": 0.0474}],
        "act": {"name": "no", "confidence": 0.9526},
        "entities": [
            {
                "entity": "city",
                "role": "origin",
                "value": "New York",
                "start": 3,
                "end": 6,
                "confidence_entity": 0.75,
                "extractor": "JointBERT",
                "stance": "rejected",
            }
        ],
    }
