"""Sandbox chats. They are not stored, enter no counter, log or queue, and run no effects."""

from datetime import date, datetime
from typing import Any

from msgspec.structs import asdict

from bot.assistant import Assistant
from bot.dialogue.session import decode_session
from bot.dialogue.trace import Trace
from bot.messages import ButtonCallback, Text
from bot.registry.overrides import describe_place
from nlu_engine.frame import EntityCandidates, Mention, PassengerName, SemanticFrame, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.interpret import PLACES, build_frame
from nlu_engine.prediction import NluPrediction, Polarity
from policies.commands import LogDecision
from policies.selection.features import ACTION_COLUMNS, extract_features
from policies.selection.learned import LearnedPolicy
from policies.selection.policy import Policy
from policies.state.dialogue import DialogueState
from policies.summary import serialize_trip

PLACE_FIELDS = ("origin", "destination", "via")
# A trip's printed fields that take their confidence from a slot of another name.
SLOTS_BY_FIELD = {"date_to": "date", "max_price": "budget", "depart_after": "hours", "depart_before": "hours"}


async def run_sandbox_turn(
    assistant: Assistant, chat: str, before: bytes | None, event: Text | ButtonCallback, now: datetime
) -> dict[str, Any]:
    """A turn with effects, such as a hold, is described and its state is discarded."""
    result = await assistant.process_event(f"trial:{chat}", before, event, now)
    state = before if result.effects else result.state or None
    trace: Trace = result.summary.get("trace") or Trace(DialogueState())
    return {
        "state": state,
        "messages": () if result.effects else result.messages,
        "stopped": bool(result.effects),
        "reading": trace.prediction and describe_prediction(trace.prediction),
        "frame": _describe_frame(trace),
        "trip": _describe_trip(decode_session(state, now).dialogue),
        "choices": [
            {"action": logged.decision.action, "values": _list_action_values(assistant.services.policy.current, logged)}
            for logged in trace.decisions
        ],
    }


def _list_action_values(policy: Policy, logged: LogDecision) -> list[tuple[str, float | None]]:
    """Return the allowed actions, highest Q-value first. The rule policy has no values."""
    if not isinstance(policy, LearnedPolicy):
        return [(action, None) for action in logged.allowed]
    columns = policy.serving_network.compute_q_values(extract_features(logged.state))
    values = {action: float(columns[ACTION_COLUMNS[action]]) for action in logged.allowed}
    return [(action, values[action]) for action in sorted(values, key=values.__getitem__, reverse=True)]


def describe_prediction(prediction: NluPrediction) -> dict[str, Any]:
    return {
        "text": prediction.text,
        "words": [(word.start, word.end) for word in prediction.words],
        "intents": prediction.intents[:3],
        "acts": prediction.acts,
        "spans": [asdict(span) | {"stance": span.polarity} for span in prediction.spans],  # As in a correction.
        "context": prediction.context,
    }


def _describe_frame(trace: Trace) -> dict[str, Any] | None:
    """What the dialogue acted on, after the rules that revise the model's prediction."""
    if (parsed := trace.parsed_frame) is None:
        return None
    # A flow removes from the frame what it has handled, and the tracker gets the rest.
    frame = trace.frame if trace.frame and trace.frame.mentions else parsed
    predicted = build_frame(trace.prediction) if trace.prediction else None
    is_revised = predicted is not None and _list_values(frame) != _list_values(predicted)
    return {
        "acts": frame.acts if is_revised else parsed.acts,
        "values": [_describe_mention(mention) for mention in frame.mentions],
        "answer": trace.faq_entry and trace.faq_entry.title,
        "is_revised": is_revised or trace.faq_entry is not None,
    }


def _list_values(frame: SemanticFrame) -> set[tuple[Slot, Polarity]]:
    return {(mention.slot, mention.polarity) for mention in frame.mentions}


def _describe_mention(mention: Mention) -> dict[str, Any]:
    match mention.value:
        case PassengerName() as name:
            value = name.full_name
        case EntityCandidates(codes) if mention.slot in PLACES:
            value = " / ".join(map(describe_place, codes))
        case (str() | date()) as scalar:
            value = str(scalar)
        case _:
            value = mention.text
    return {"slot": mention.slot, "value": value, "stance": mention.polarity, "is_resolved": mention.value is not None}


def get_place_name(code: str) -> str:
    place = load_gazetteer().places.get(code)
    return place.name if place else code


def _describe_trip(state: DialogueState) -> list[dict[str, Any]]:
    confidences = {slot.value: confidence for slot, confidence in state.confidence.items()}
    return [
        {
            "field": field,
            "value": describe_place(value) if field in PLACE_FIELDS else value,
            "confidence": confidences.get(SLOTS_BY_FIELD.get(field, field)),
        }
        for field, value in serialize_trip(state.trip).items()
    ]
