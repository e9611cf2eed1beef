"""Rules that read an edit against the recorded passengers and phone."""

from datetime import date

from msgspec.structs import replace

from nlu_engine.frame import Act, Mention, PassengerName, People, SemanticFrame, Slot
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.resolvers.contacts import find_phone
from nlu_engine.resolvers.party import is_relative
from nlu_engine.resolvers.wording import (
    SEPARATE_STEMS,
    find_phone_endings,
    has_addition,
    has_removal,
    has_stem,
    is_single_word,
    names_same_passengers,
)
from policies.actions import Action
from policies.state.dialogue import DialogueState
from policies.tracking.passengers import find_similar_passengers, get_names
from policies.tracking.roles import get_requested_slot

NAME_PREFIX_LENGTH = 2


def remove_passenger(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«Марту викресліть» refers to a recorded passenger and gives no name to put in her place."""
    names = [mention for mention in frame.mentions if isinstance(mention.value, PassengerName)]
    if not (names and all(mention.scope is Scope.BOOKING for mention in names) and has_removal(frame)):
        return frame
    if not (state.passengers or {Act.EDIT_PASSENGER, Act.CHANGE_BOOKING} & set(frame.acts)):
        return frame
    return replace(frame, mentions=tuple(_negate_name(state, m) if m in names else m for m in frame.mentions))


def add_passenger(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """With every seat named, «плюс Олена Гнатюк» is one more traveller and not a correction."""
    names = [name for name in get_names(frame.mentions, Polarity.AFFIRMED) if name.is_complete]
    is_full = len(state.names) >= state.party.size or (bool(state.bookings) and state.pending_action is None)
    values = [mention for mention in frame.mentions if mention.slot is not Slot.OFFER]
    has_other_values = any(m.slot not in (Slot.NAME, Slot.PHONE) or m.scope is not Scope.TRIP for m in values)
    is_new = names and not any(find_similar_passengers(state.passengers, name) for name in names)
    if not (is_full and is_new and has_addition(frame)) or has_other_values:
        return frame
    if frame.act is Act.NEW_TRIP:
        if has_stem(frame, SEPARATE_STEMS):
            return frame
        frame = replace(frame, act=Act.CHANGE_BOOKING, secondary_acts=())
    return replace(frame, mentions=(*values, Mention(Slot.PASSENGERS, People(added_adults=len(names)))))


def add_companion(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A lone «дружина» that answers no question about the party names someone beside the speaker."""
    if len(frame.mentions) != 1 or not is_single_word(frame) or get_requested_slot(state) is Slot.PASSENGERS:
        return frame
    (mention,) = frame.mentions
    is_companion = mention.value == People(adults=1) and is_relative(mention.text) and state.trip.passengers is None
    return replace(frame, mentions=(replace(mention, value=People(companions=1)),)) if is_companion else frame


def reuse_passengers(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«оформи на мене ж» both accepts an offer and reuses the last booking's passengers."""
    is_accepting = state.pending_action is Action.SHOW_OFFERS and frame.act in (Act.YES, Act.CHOOSE, Act.BOOK)
    if not (
        is_accepting and state.bookings and Act.REUSE_PASSENGERS not in frame.acts and names_same_passengers(frame)
    ):
        return frame
    return replace(frame, act=Act.REUSE_PASSENGERS, secondary_acts=(Act.CHOOSE,))


def correct_phone_digits(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«має бути 067, а не 097» replaces a group of digits that the phone has exactly once."""
    groups = [m for m in frame.mentions if m.slot is Slot.PHONE and m.value is None and m.text.isdecimal()]
    if not state.phone or len(groups) != 2 or len(groups[0].text) != len(groups[1].text):
        return frame
    old, new = sorted(groups, key=lambda mention: mention.polarity is Polarity.AFFIRMED)
    if old.polarity is not Polarity.NEGATED or state.phone.count(old.text) != 1:
        return frame
    return replace(frame, mentions=(Mention(Slot.PHONE, find_phone(state.phone.replace(old.text, new.text))),))


def correct_phone_ending(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«остання цифра не 4, а 9». A booking's phone is not in the state, so it is asked for in full."""
    has_phone = any(mention.slot is Slot.PHONE and mention.value for mention in frame.mentions)
    endings = [ending for ending in find_phone_endings(frame) if not (state.phone or "").endswith(ending)]
    if has_phone or not (state.phone or state.bookings) or not endings:
        return frame
    ending = endings[-1]
    mention = (
        Mention(Slot.PHONE, state.phone[: -len(ending)] + ending)
        if state.phone
        else Mention(Slot.PHONE, None, polarity=Polarity.CLEARED)
    )
    return replace(frame, act=Act.EDIT_PASSENGER, secondary_acts=(), mentions=(mention,))


def _negate_name(state: DialogueState, mention: Mention) -> Mention:
    """A familiar form such as «Вітька» stands for the one passenger whose given name starts alike."""
    assert isinstance(mention.value, PassengerName)
    prefix = mention.value.given_name[:NAME_PREFIX_LENGTH]
    alike = [each for each in state.passengers if prefix and each.given_name.startswith(prefix)]
    name = alike[0] if len(alike) == 1 else mention.value
    return replace(mention, value=name, polarity=Polarity.NEGATED, scope=Scope.TRIP)
