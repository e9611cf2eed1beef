import pytest
from gold_frames import build_gold_prediction
from msgspec.structs import replace

from nlu_engine.context import NluContext, Phase, Prompt
from nlu_engine.frame import Act, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.interpret import build_frame
from nlu_engine.prediction import Tagging
from nlu_engine.value_calibration import FEATURE_NAMES, calibrate_frame


def build_nbest_frame(best, *others, confidence=0.6, acts="value"):
    prediction = build_gold_prediction(best, acts)
    spans = tuple(replace(span, confidence=confidence) for span in prediction.spans)
    alternatives = tuple(Tagging(build_gold_prediction(text, acts).spans, probability) for text, probability in others)
    return build_frame(replace(prediction, spans=spans, alternatives=alternatives))


def build_weights(**changes):
    """By default, the weights that change no probability."""
    return tuple(changes.get(name, name.endswith("log_odds")) for name in FEATURE_NAMES)


def test_another_tagging_of_the_same_words_is_an_alternative_and_of_other_words_a_missed_mention():
    frame = build_nbest_frame(
        "[Рим](toloc.city_name) завтра",
        ("[Рим](fromloc.city_name) завтра", 0.2),
        ("[Рим](fromloc.city_name) [завтра](depart_date.today_relative)", 0.1),
    )
    [mention], [missed] = frame.mentions, frame.missed_mentions
    assert [(each.slot, each.confidence) for each in mention.alternatives] == [(Slot.ORIGIN, pytest.approx(0.3))]
    assert (missed.slot, missed.confidence) == (Slot.DATE, 0.1)


def test_the_values_of_a_rejected_message_are_missed_mentions():
    frame = build_nbest_frame("до [Рима](toloc.city_name)", acts="out_of_scope/inform")
    assert (frame.mentions, frame.act_alternatives) == ((), ((Act.INFORM, 0.3),))
    assert [(each.slot, each.confidence) for each in frame.missed_mentions] == [(Slot.DESTINATION, pytest.approx(0.4))]


def test_a_spelling_past_the_typo_limit_is_only_an_alternative():
    match = load_gazetteer().find_place("брна")
    assert (match.codes, match.alternatives[0][0]) == ((), "BRQ")
    assert load_gazetteer().find_place("брно").alternatives == ()


@pytest.mark.parametrize(("prompt", "expected_slot"), [(Prompt.ORIGIN, Slot.ORIGIN), (Prompt.DATE, Slot.DESTINATION)])
def test_the_context_reranks_an_nbest_list(prompt, expected_slot):
    frame = build_nbest_frame("[Рим](toloc.city_name)", ("[Рим](fromloc.city_name)", 0.3))
    context = NluContext(Phase.COLLECTING, prompt)
    [mention] = calibrate_frame(frame, context, build_weights(answers_prompt=2)).mentions
    assert mention.slot is expected_slot
    assert mention.confidence + mention.alternatives[0].confidence <= 1 + 1e-9


def test_a_certain_value_is_not_calibrated():
    frame = build_nbest_frame("[Рим](toloc.city_name)", confidence=1.0)
    assert calibrate_frame(frame, None, build_weights(bias=-5)) == frame
