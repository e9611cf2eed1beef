"""Rules that take a less probable act where the most probable one does not fit."""

from datetime import date

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, ATTRIBUTE_QUESTIONS, Act, Mention, SemanticFrame, Slot
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import NO_INTENT, Polarity, Scope
from nlu_engine.resolvers.wording import (
    LIST_STEMS,
    PREVIOUS_STEMS,
    REVERSAL_STEMS,
    asks_to_restart,
    has_request_word,
    has_stem,
    is_bare_value,
    is_question,
    marks_digression,
    recalls_past_trip,
)
from policies.actions import FORM_ACTIONS, Action
from policies.state.dialogue import CONFIRMATION_THRESHOLD, DialogueState
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS, Trip
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.roles import HEURISTIC_CONFIDENCE, get_requested_slot

MIN_RUNNER_UP_PROBABILITY = 0.15
MIN_REMARK_PROBABILITY = 0.01  # For a message with no word of request.
MAX_WEAK_REMARK_CONFIDENCE = 0.5
FOLLOW_UP_ACTS = (Act.CHANGE_BOOKING, Act.SWAP, Act.WATCH, Act.COMPARE, Act.UNDO, Act.EDIT_PASSENGER)
CONSEQUENTIAL_ACTS = (Act.START_OVER, Act.YES, Act.BOOK, Act.WATCH, Act.UNWATCH, Act.NEW_TRIP, Act.HUMAN)
NON_COMMAND_ACTS = frozenset({*ABOUT_TRIP, Act.REMARK, Act.QUESTION, Act.GREET})
ITINERARY_SLOTS = frozenset({*ENDPOINT_SLOTS, Slot.PLACE, Slot.DATE, Slot.RETURN_DATE})


def is_runner_up(frame: SemanticFrame, act: Act, min_probability: float = MIN_RUNNER_UP_PROBABILITY) -> bool:
    probabilities = frame.prediction.act_probabilities if frame.prediction else {}
    return probabilities.get(act, 0) >= min_probability


def confirm_restart(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«давай спочатку» shares its word with «як було спочатку», so the model often splits it between the two acts."""
    is_candidate = frame.act is Act.START_OVER or (frame.act is Act.RESTORE_FIRST and not frame.mentions)
    is_certain = frame.act is Act.START_OVER and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
    if not (is_certain or (is_candidate and is_runner_up(frame, Act.START_OVER) and asks_to_restart(frame))):
        return frame
    others = tuple(act for act in frame.secondary_acts if act not in (Act.START_OVER, Act.RESTORE_FIRST))
    confidence = max(frame.confidence, COMMIT_CONFIDENCE_THRESHOLD)
    return replace(frame, act=Act.START_OVER, secondary_acts=others, confidence=confidence)


def drop_unrelated_values(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """With no trip and no booking, a side question, an unlikely follow-up or a plain statement starts no trip."""
    if state.trip != Trip() or state.bookings or frame.affirmed_slots >= set(ENDPOINT_SLOTS) or not frame.mentions:
        return frame
    is_uncertain, is_unprompted = frame.confidence < CONFIRMATION_THRESHOLD, get_requested_slot(state) is None
    is_statement = frame.act in ABOUT_TRIP and (frame.intent == NO_INTENT or is_uncertain)
    has_place = not frame.affirmed_slots.isdisjoint({*ENDPOINT_SLOTS, Slot.PLACE})
    if is_unprompted and is_statement and not (has_place or has_request_word(frame)):
        return SemanticFrame(Act.REMARK, confidence=frame.confidence, prediction=frame.prediction)
    is_unrelated = (frame.act in FOLLOW_UP_ACTS and is_uncertain) or (frame.acts == (Act.QUESTION,) and is_unprompted)
    return replace(frame, mentions=()) if is_unrelated else frame


def settle_uncertain_acts(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A choice drops an uncertain question with no question mark. A word of reversal confirms an uncertain swap."""
    if frame.act is Act.SWAP and frame.confidence < COMMIT_CONFIDENCE_THRESHOLD and has_stem(frame, REVERSAL_STEMS):
        return replace(frame, confidence=COMMIT_CONFIDENCE_THRESHOLD)
    if frame.act is not Act.CHOOSE or is_question(frame):
        return frame
    questions = ATTRIBUTE_QUESTIONS | {Act.COMPARE, Act.RECOMMEND}
    kept = (
        a for a in frame.secondary_acts if a not in questions or is_runner_up(frame, a, COMMIT_CONFIDENCE_THRESHOLD)
    )
    return replace(frame, secondary_acts=tuple(kept))


def replace_empty_act(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """`value` with no value does nothing, and nor does an uncertain `start_over`, so the next act is taken."""
    is_weak = frame.confidence < COMMIT_CONFIDENCE_THRESHOLD
    is_empty = frame.acts == (Act.VALUE,) or (frame.acts == (Act.START_OVER,) and is_weak)
    if not is_empty or frame.mentions or frame.prediction is None:
        return frame
    if state.history and has_stem(frame, PREVIOUS_STEMS):
        return replace(frame, act=Act.UNDO)
    probabilities = frame.prediction.act_probabilities
    runner_ups = [Act(act) for act in probabilities if is_runner_up(frame, Act(act))]
    alternatives = [act for act in runner_ups if act not in (*ABOUT_TRIP, *CONSEQUENTIAL_ACTS)]
    if act := max(alternatives, key=probabilities.__getitem__, default=None):
        return replace(frame, act=act, confidence=probabilities[act])
    values = (replace(hint, scope=Scope.TRIP, confidence=HEURISTIC_CONFIDENCE) for hint in frame.hints)
    return frame if is_weak else replace(frame, mentions=tuple(values))


def separate_remark_from_value(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A possible remark overwrites nothing, and an unlikely remark keeps its constraints."""
    values = [mention for mention in frame.mentions if mention.scope is Scope.TRIP]
    slots = {mention.slot for mention in values}
    if frame.acts == (Act.REMARK,) and frame.confidence < MAX_WEAK_REMARK_CONFIDENCE and slots - ITINERARY_SLOTS:
        return frame if state.pending_action in FORM_ACTIONS else replace(frame, act=Act.VALUE)
    if state.trip.date and NON_COMMAND_ACTS.issuperset(frame.acts) and recalls_past_trip(frame):
        return SemanticFrame(Act.REMARK, confidence=frame.confidence, prediction=frame.prediction)
    combine = any if marks_digression(frame) else all
    if not (values and NON_COMMAND_ACTS.issuperset(frame.acts) and combine(_is_unrequested(state, m) for m in values)):
        return frame
    is_weak = frame.confidence < COMMIT_CONFIDENCE_THRESHOLD and is_runner_up(frame, Act.REMARK)
    may_be_remark = frame.act is Act.QUESTION or is_runner_up(frame, Act.REMARK, MIN_REMARK_PROBABILITY)
    may_be_remark = may_be_remark or marks_digression(frame)
    if (is_weak and state.pending_action in FORM_ACTIONS) or (may_be_remark and not has_request_word(frame)):
        act = Act.QUESTION if frame.act is Act.QUESTION else Act.REMARK
        return SemanticFrame(act, confidence=frame.confidence, prediction=frame.prediction)
    return frame


def revise_question(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«а назад?» and «а візом?» repeat no question if none was asked. With no booking, «другий у бронь» is a choice."""
    slots = {mention.slot for mention in frame.mentions}
    if {Act.ASK_SAME, Act.VALUE}.issuperset(frame.acts) and slots == {Slot.LEG} and not state.trip.round_trip:
        if frame.mentions[0].value == 1:
            return replace(frame, act=Act.VALUE, secondary_acts=(), mentions=(Mention(Slot.ROUND_TRIP, True),))
    elif frame.acts == (Act.ASK_SAME,) and slots and Slot.OFFER not in slots and not state.last_question:
        return replace(frame, act=Act.VALUE, mentions=tuple(replace(m, scope=Scope.TRIP) for m in frame.mentions))
    elif frame.acts == (Act.ASK_SAME,) and slots == {Slot.OFFER} and not (state.last_question or is_question(frame)):
        return replace(frame, act=Act.CHOOSE, mentions=tuple(replace(m, scope=Scope.OFFER) for m in frame.mentions))
    spans = frame.prediction.spans if frame.prediction else ()
    is_country = len(spans) == 1 and spans[0].slot.endswith("state_name") and is_question(frame)
    if state.act is Act.QUESTION and state.trip.destination and is_country and is_bare_value(frame):
        return replace(frame, act=Act.QUESTION, mentions=())  # «а в Данію?» continues a question on visas.
    if (position := _get_asked_position(state, frame)) is not None:
        return replace(frame, act=Act.ASK_SAME, mentions=(Mention(Slot.OFFER, position, scope=Scope.OFFER),))
    if frame.acts == (Act.REPEAT,) and state.selected_offer and has_stem(frame, LIST_STEMS):
        return replace(frame, act=Act.MORE)
    if state.pending_action is Action.SHOW_OFFERS and not is_question(frame):
        if frame.acts in ((Act.ASK_STATUS,), (Act.LIST_HOLDS,)) and Slot.OFFER in slots and not state.bookings:
            return replace(frame, act=Act.CHOOSE, mentions=tuple(replace(m, scope=Scope.OFFER) for m in frame.mentions))
        if frame.acts == (Act.REUSE_PASSENGERS,) and len(state.offers) == 1:
            return replace(frame, secondary_acts=(Act.CHOOSE,))
    return frame


def _get_asked_position(state: DialogueState, frame: SemanticFrame) -> int | None:
    """Right after a question about one offer, «а третього?» is another offer and not a day."""
    if not (state.act is Act.QUESTION and state.last_question and len(frame.mentions) == 1 and is_bare_value(frame)):
        return None
    phrase, text = frame.mentions[0].value, frame.mentions[0].text
    day = phrase.start.day if isinstance(phrase, DatePhrase) and not phrase.start.month and text.isalpha() else None
    return day if day and day <= len(state.visible_offers) else None


def _is_unrequested(state: DialogueState, mention: Mention) -> bool:
    """Whether `mention` would overwrite the route or the date, or constrain an offer that is already selected."""
    if mention.polarity is not Polarity.AFFIRMED or mention.slot is get_requested_slot(state):
        return False
    if mention.slot is Slot.PLACE:
        return bool(state.trip.origin and state.trip.destination)
    if mention.slot in REQUIRED_SLOTS:
        return state.trip[mention.slot] is not None
    return (
        mention.slot in (Slot.HOURS, Slot.AIRLINE, Slot.CABIN, Slot.BAGGAGE, Slot.RETURN_DATE)
        and state.trip.date is not None
    )
