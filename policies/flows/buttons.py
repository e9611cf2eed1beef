"""The buttons that stand for an answer to the open prompt, and the frames that they produce."""

from datetime import date, time
from enum import StrEnum
from typing import Any

from flights.details import Gender
from nlu_engine.frame import Act, EntityCandidates, Mention, People, SemanticFrame, Slot, Value
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import Polarity
from nlu_engine.values import TimeWindow
from policies.acts import ButtonAct, create_button
from policies.callbacks import CallbackData, compute_prompt_key
from policies.state.dialogue import DialogueState
from policies.state.trip import REQUIRED_SLOTS
from policies.tracking.party import MAX_PARTY_SIZE

DAY_PARTS = {
    "morning": TimeWindow(time(5), time(12)),
    "afternoon": TimeWindow(time(12), time(18)),
    "evening": TimeWindow(time(18), time(23, 59)),
}


class AnswerType(StrEnum):
    """Callback types that are valid for one revision of the state."""

    YES = "yes"
    NO = "no"
    ANY = "any"
    OFFER = "offer"
    SET = "set"
    EDIT = "edit"
    # These stand for the act of the same name.
    MORE = "more"
    WATCH = "watch"
    START_OVER = "start_over"
    UNDO = "undo"
    NEW_TRIP = "new_trip"
    REUSE_PASSENGERS = "reuse_passengers"
    EDIT_PASSENGER = "edit_passenger"


def create_answer_button(
    state: DialogueState, name: str, answer_type: AnswerType, argument: str = "", /, **values: Any
) -> ButtonAct:
    if answer_type in (AnswerType.YES, AnswerType.NO):
        argument = compute_prompt_key(state)
    return create_button(name, CallbackData(answer_type, argument, str(state.revision)), **values)


def create_value_button(state: DialogueState, name: str, slot: Slot, value: object, /, **values: Any) -> ButtonAct:
    return create_answer_button(state, name, AnswerType.SET, f"{slot}={value}", **values)


def create_place_button(state: DialogueState, slot: Slot, code: str) -> ButtonAct:
    return create_value_button(state, "place", slot, code, place=load_gazetteer().places[code])


def create_yes_no_buttons(state: DialogueState, yes_name: str = "yes") -> list[ButtonAct]:
    return [create_answer_button(state, yes_name, AnswerType.YES), create_answer_button(state, "no", AnswerType.NO)]


def build_answer_frame(data: CallbackData, state: DialogueState) -> SemanticFrame | None:
    """Return None for a stale or malformed button."""
    if data.revision != str(state.revision) or data.type not in AnswerType:
        return None
    if data.type in (AnswerType.YES, AnswerType.NO) and data.argument != compute_prompt_key(state):
        return None
    if data.type == AnswerType.ANY and data.argument != state.pending_action:
        return None
    if data.type in Act:
        return SemanticFrame(Act(data.type))
    try:
        return SemanticFrame(Act.VALUE, (_build_mention(data),))
    except ValueError, KeyError:
        return None


def _build_mention(data: CallbackData) -> Mention:
    if data.type == AnswerType.OFFER:
        return Mention(Slot.OFFER, int(data.argument))
    if data.type == AnswerType.EDIT and data.argument in REQUIRED_SLOTS:
        return Mention(Slot(data.argument), None, polarity=Polarity.CLEARED)
    name, text = data.argument.split("=")
    slot = Slot(name)
    value: Value
    match slot:
        case Slot.ORIGIN | Slot.DESTINATION | Slot.VIA:
            value = EntityCandidates((load_gazetteer().places[text].code,))
        case Slot.DATE:
            value = DatePhrase.from_date(date.fromisoformat(text))
        case Slot.PASSENGERS if 0 < int(text) <= MAX_PARTY_SIZE:
            value = People(total=int(text))
        case Slot.GENDER:
            value = Gender(text)
        case Slot.CITIZENSHIP:
            value = load_gazetteer().countries[text].code
        case Slot.HOURS:
            value = DAY_PARTS[text]
        case _:
            raise ValueError(f"no button sets {data.argument!r}")
    return Mention(slot, value, text=text)
