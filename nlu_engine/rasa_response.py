"""Serializing a prediction as the response of Rasa's `/model/parse`."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from nlu_engine.prediction import DEFAULT_ACT, NO_INTENT, NluPrediction, Scope, Span

EXTRACTOR = "JointBERT"


def build_rasa_response(
    prediction: NluPrediction, synonyms: Mapping[str, str] = MappingProxyType({})
) -> dict[str, Any]:
    """A message with no request has its act as the intent. `act`, `other_acts`, `stance` and `scope` are additions."""
    if not prediction.words:
        no_label = _build_label(None, 0.0)
        return {"text": prediction.text, "intent": no_label, "entities": [], "intent_ranking": [], "act": no_label}
    ranking = [_build_label(*intent) for intent in prediction.intents]
    if prediction.intent == NO_INTENT and prediction.act != DEFAULT_ACT:
        ranking[0] = _build_label(prediction.act, min(prediction.intents[0][1], prediction.act_confidence))
    act, *other_acts = (_build_label(*act) for act in prediction.acts)
    spans = [span for span in prediction.spans if span.scope is not Scope.MENTIONED]
    return {
        "text": prediction.text,
        "intent": ranking[0],
        "entities": [_build_entity(prediction.text, span, synonyms) for span in spans],
        "intent_ranking": ranking,
        "act": act,
        **({"other_acts": other_acts} if other_acts else {}),
    }


def _build_label(name: str | None, confidence: float) -> dict[str, Any]:
    return {"name": name, "confidence": round(confidence, 4)}


def _build_entity(text: str, span: Span, synonyms: Mapping[str, str]) -> dict[str, Any]:
    entity, _, role = span.slot.partition("|")
    typed = text[span.start : span.end]
    return {
        "entity": entity,
        **({"role": role} if role else {}),
        "value": synonyms.get(typed.lower(), typed),
        "start": span.start,
        "end": span.end,
        "confidence_entity": round(span.confidence, 4),
        "extractor": EXTRACTOR,
        "stance": span.polarity.value,
        **({} if span.scope is Scope.TRIP else {"scope": span.scope.value}),
    }
