"""Reading passport data from a message's text, since the model has no tags for it."""

from datetime import date

from msgspec.structs import replace

from flights.details import PassengerField
from nlu_engine.frame import ABOUT_TRIP, Act, Mention, SemanticFrame, Slot
from nlu_engine.prediction import Polarity
from nlu_engine.resolvers.travel_documents import EXPIRY_KEYWORD, PASSPORT_KEYWORD, PassportValues, parse_passport
from policies.actions import Action
from policies.state.dialogue import DialogueState
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.form import get_missing_detail
from policies.tracking.passports import PASSPORT_SLOTS

NON_REQUEST_ACTS = frozenset({*ABOUT_TRIP, Act.OUT_OF_SCOPE})
KEPT_SLOTS = (Slot.NAME, Slot.PHONE, Slot.EMAIL, Slot.GENDER)
CORRECTING_ACTS = frozenset({*ABOUT_TRIP, Act.EDIT_PASSENGER, Act.NO, Act.COMPLAINT, Act.CHANGE_BOOKING})


def read_passport(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A frame with passport data has no `prediction`, so that no later step reads its text."""
    if frame.prediction is None:
        return frame
    text, offer = frame.prediction.text, state.selected_offer
    if offer is None:
        has_number = PASSPORT_KEYWORD.search(text) and parse_passport(text).number
        is_booking_edit = state.bookings and frame.act in (Act.EDIT_PASSENGER, Act.CHANGE_BOOKING)
        return _read_correction(frame, text) if is_booking_edit and has_number else frame
    if not offer.requires_field(PassengerField.PASSPORT):
        return frame
    slot = get_missing_detail(state) if state.pending_action is Action.REQUEST_DETAIL else None
    if slot in PASSPORT_SLOTS:
        return _read_answer(frame, text, slot)
    if slot in (Slot.BIRTH, Slot.GENDER) or (
        state.pending_action is Action.REQUEST_NAME and not state.is_correcting_name
    ):
        # All names are asked first, so with several passengers the owner of a passport beside a name is unknown.
        return _read_early_answer(frame, text, today, is_owner_known=slot is not None or state.party.size == 1)
    return _read_correction(frame, text) if state.details.passports else frame


def _read_early_answer(frame: SemanticFrame, text: str, today: date, is_owner_known: bool) -> SemanticFrame:
    """A passport that comes with the name or the birth date must not reach the trip as a date and a city."""
    values = parse_passport(text)
    if values.number is None or (values.number.isdecimal() and not PASSPORT_KEYWORD.search(text)):
        return frame
    mentions = [each for each in frame.mentions if each.slot in KEPT_SLOTS and each.value is not None]
    if is_owner_known:
        mentions += [Mention(Slot.BIRTH, day) for day in values.dates[:1] if day <= today]
        mentions += _build_mentions(replace(values, dates=tuple(day for day in values.dates if day > today)))
    return SemanticFrame(Act.VALUE, tuple(mentions))


def _read_answer(frame: SemanticFrame, text: str, slot: Slot) -> SemanticFrame:
    """A mistyped answer becomes a mention with no value, so that it does not reach the trip as a date or a city."""
    values = parse_passport(text)
    if (mentions := _build_mentions(values)) and (values.number or not values.has_other_words):
        return SemanticFrame(Act.VALUE, mentions)
    if any(each.slot in (Slot.PHONE, Slot.EMAIL) and each.value for each in frame.mentions):
        return frame
    is_one_word = len(text.split()) == 1
    is_code = any(map(str.isdecimal, text)) and (is_one_word or not values.has_other_words)
    is_request = frame.act not in NON_REQUEST_ACTS and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
    has_value = any(each.value is not None for each in frame.mentions)
    is_about_other = is_request or (has_value and not (is_one_word and slot is Slot.CITIZENSHIP))
    return frame if is_about_other and not is_code else SemanticFrame(Act.VALUE, (Mention(slot, None),))


def _read_correction(frame: SemanticFrame, text: str) -> SemanticFrame:
    values, has_keyword = parse_passport(text), bool(PASSPORT_KEYWORD.search(text))
    is_labelled = has_keyword or EXPIRY_KEYWORD.search(text)
    is_number = values.number and (has_keyword or not (values.number.isdecimal() or values.has_other_words))
    if is_number or (is_labelled and not values.has_other_words and _build_mentions(values)):
        return SemanticFrame(Act.EDIT_PASSENGER, _build_mentions(values))
    # «прізвище як у паспорті: …» and «перенесіть на 20 травня, паспорт не готовий» change something else.
    has_other_value = any(each.value is not None and each.slot is not Slot.PASSENGER for each in frame.mentions)
    if has_keyword and not has_other_value and (frame.act in CORRECTING_ACTS or not values.has_other_words):
        return SemanticFrame(Act.EDIT_PASSENGER, (Mention(Slot.PASSPORT, None, polarity=Polarity.CLEARED),))
    return frame


def _build_mentions(values: PassportValues) -> tuple[Mention, ...]:
    pairs = zip(PASSPORT_SLOTS, (values.number, max(values.dates, default=None), values.citizenship), strict=True)
    return tuple(Mention(slot, value) for slot, value in pairs if value)
