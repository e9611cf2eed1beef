"""Calibrating the probabilities of a frame's n-best values in the dialogue context, by logistic regression."""

from functools import cache
from importlib.resources import files
from math import exp, sumprod
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from nlu_engine.alternatives import is_tracked_value
from nlu_engine.context import NluContext, Prompt
from nlu_engine.decoder import compute_log_odds
from nlu_engine.frame import Act, Mention, SemanticFrame, Slot

WEIGHTS_FILE = "value_calibration.json"  # Written by `leleka train belief`.
FEATURE_NAMES = (
    "bias",
    "log_odds",
    "is_alternative",
    "alternative_log_odds",
    "act_uncertainty",
    "answers_prompt",
    "ignores_prompt",
    "overwrites_value",
)
MAX_LOG_ODDS = 6.0
MIN_ADOPTED_PROBABILITY = 0.5  # A value that the best tagging lacks is added above this.
MIN_ADOPTED_RETURN_PROBABILITY = 0.7  # A return date makes it another kind of trip.
ANSWERING_SLOTS = {
    Prompt.ORIGIN: (Slot.ORIGIN, Slot.PLACE),
    Prompt.DESTINATION: (Slot.DESTINATION, Slot.PLACE),
    Prompt.DATE: (Slot.DATE,),
    Prompt.RETURN_DATE: (Slot.RETURN_DATE, Slot.DATE),
    Prompt.PASSENGERS: (Slot.PASSENGERS,),
    Prompt.CHILD_AGES: (Slot.PASSENGERS,),
}


@cache
def load_weights() -> tuple[float, ...]:
    weights = msgspec.json.decode((files("nlu_engine") / WEIGHTS_FILE).read_bytes(), type=dict[str, float])
    return tuple(weights[name] for name in FEATURE_NAMES)


def extract_value_features(
    mention: Mention, is_alternative: bool, frame: SemanticFrame, context: NluContext | None
) -> tuple[float, ...]:
    """In the order of `FEATURE_NAMES`."""
    log_odds = max(-MAX_LOG_ODDS, min(compute_log_odds(mention.confidence), MAX_LOG_ODDS))
    expected_slots = ANSWERING_SLOTS.get(context.prompt, ()) if context else ()
    answers_prompt = mention.slot in expected_slots
    is_unanswered = bool(expected_slots) and not any(each.slot in expected_slots for each in frame.mentions)
    is_filled = context is not None and mention.slot in context.filled
    return (
        1.0,
        0.0 if is_alternative else log_odds,
        is_alternative,
        log_odds if is_alternative else 0.0,
        1 - frame.confidence,
        answers_prompt,
        is_unanswered and not answers_prompt,
        is_filled and not answers_prompt and frame.act is not Act.NO,
    )


def calibrate_frame(
    frame: SemanticFrame, context: NluContext | None, weights: tuple[float, ...] | None = None
) -> SemanticFrame:
    """Rerank each n-best list by calibrated probability. A confidence of 1, as from a button, stays."""

    def calibrate_mention(mention: Mention, is_alternative: bool) -> Mention:
        features = extract_value_features(mention, is_alternative, frame, context)
        return replace(
            mention, confidence=1 / (1 + exp(-sumprod(features, weights or load_weights()))), alternatives=()
        )

    def rerank_mention(mention: Mention) -> Mention:
        alternatives = [calibrate_mention(each, True) for each in mention.alternatives]
        if not is_tracked_value(mention) or mention.confidence >= 1:
            return replace(mention, alternatives=tuple(alternatives)) if alternatives else mention
        ranked = sorted((calibrate_mention(mention, False), *alternatives), key=attrgetter("confidence"), reverse=True)
        total = max(1, sum(each.confidence for each in ranked))
        best, *others = (replace(each, confidence=each.confidence / total) for each in ranked)
        return replace(best, alternatives=tuple(others))

    if not (frame.mentions or frame.missed_mentions):
        return frame
    mentions, missed = list(map(rerank_mention, frame.mentions)), list[Mention]()
    for mention in (calibrate_mention(each, True) for each in frame.missed_mentions):
        threshold = MIN_ADOPTED_RETURN_PROBABILITY if mention.slot is Slot.RETURN_DATE else MIN_ADOPTED_PROBABILITY
        is_adopted = mention.confidence > threshold and all(m.slot is not mention.slot for m in mentions)
        (mentions if is_adopted else missed).append(mention)
    is_rescued = frame.acts == (Act.OUT_OF_SCOPE,) and len(mentions) > len(frame.mentions)
    return replace(
        frame, act=Act.VALUE if is_rescued else frame.act, mentions=tuple(mentions), missed_mentions=tuple(missed)
    )
