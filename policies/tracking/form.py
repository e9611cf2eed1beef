"""The passenger form as state: what is missing, and applying the answers."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from flights.details import Details, Gender, PassengerField, check_birth_dates, compute_fare_age
from flights.offers import Offer
from nlu_engine.frame import Act, Mention, SemanticFrame, Slot
from nlu_engine.prediction import Polarity
from nlu_engine.resolvers.party import parse_passenger_reference
from nlu_engine.values import ADULT_AGE
from policies.state.dialogue import DialogueState
from policies.state.trip import Party
from policies.state.validation import ValidationCode, ValidationIssue
from policies.tracking.passengers import (
    Passengers,
    count_unchanged_passengers,
    get_names,
    identify_passengers,
    update_passengers,
)
from policies.tracking.passports import PASSPORT_SLOTS, get_missing_passport_slot, keep_valid_passports, update_passport
from policies.tracking.slot_updater import SlotUpdater

MAX_AGE = 120
FORM_SLOTS = frozenset({Slot.NAME, Slot.PHONE, Slot.EMAIL, Slot.BIRTH, Slot.GENDER, Slot.PASSENGER, *PASSPORT_SLOTS})


def get_missing_detail(state: DialogueState) -> Slot | None:
    return find_missing_detail(state)[0]


def find_missing_detail(state: DialogueState) -> tuple[Slot | None, int]:
    """Return the next detail that the airline or the agency requires, and the index of the passenger who lacks it."""
    offer, size = state.selected_offer, state.party.size
    if not (offer and (offer.needs_details or offer.required_fields)):
        return None, size
    details = get_valid_details(state, offer)
    for index in range(size):
        if offer.requires_field(PassengerField.BIRTH_DATE) and index >= len(details.births):
            return Slot.BIRTH, index
        if offer.requires_field(PassengerField.GENDER) and index >= len(details.genders):
            return Slot.GENDER, index
        if offer.requires_field(PassengerField.PASSPORT) and (
            slot := get_missing_passport_slot(details.passports, index)
        ):
            return slot, index
    return Slot.EMAIL if offer.needs_details and not details.email else None, size


def get_valid_details(state: DialogueState, offer: Offer) -> Details:
    """Keep the details given for an earlier selection, unless a birthday or an expiry falls between the flights."""
    details = replace(state.details, passports=keep_valid_passports(state.details.passports, offer))
    return details if _fits_party(details.births, state, offer) else replace(details, births=(), genders=())


def fill_form(state: DialogueState, frame: SemanticFrame, updater: SlotUpdater, today: date) -> DialogueState:
    state = _remove_departed_relative(state, frame, updater.trip.passengers)
    mentions = [mention for mention in frame.mentions if mention.slot in FORM_SLOTS]
    is_edit = Act.EDIT_PASSENGER in frame.acts
    if not mentions and (not is_edit or frame.mentions):
        return state
    state = _fill_names(state, mentions, is_edit or (frame.act is Act.NO), updater)
    if state.selected_offer:  # Details that were copied from an earlier booking may not fit this flight.
        state = replace(state, details=get_valid_details(state, state.selected_offer))
    if passport_mentions := [mention for mention in mentions if mention.slot in PASSPORT_SLOTS]:
        state = _fill_passport(state, passport_mentions, is_edit, updater, today)
    affirmed_slots = {mention.slot for mention in mentions if mention.polarity is Polarity.AFFIRMED}
    for mention in mentions:
        if mention.polarity is Polarity.AFFIRMED:
            state = _set_detail(state, mention, is_edit, updater, today)
        elif mention.slot not in affirmed_slots:
            state = _clear_detail(state, mention)
    has_only_passenger = all(mention.slot is Slot.PASSENGER for mention in mentions)
    return (
        replace(state, is_correcting_name=True)
        if is_edit and has_only_passenger and state.passengers and updater.trip == state.trip
        else state
    )


def replace_passengers(state: DialogueState, passengers: Passengers) -> DialogueState:
    """Discard the details from the first replaced passenger on, so that nobody gets another person's documents."""
    unchanged_count = count_unchanged_passengers(state.passengers, passengers)
    if unchanged_count < len(state.passengers):
        state = replace(state, details=state.details.truncate_passengers(unchanged_count))
    return replace(state, passengers=passengers)


def _remove_departed_relative(state: DialogueState, frame: SemanticFrame, party: Party | None) -> DialogueState:
    """«дружина не летить» shrinks the party, and also says whose name goes."""
    if party is None or party.size >= len(state.passengers) or any(m.slot is Slot.NAME for m in frame.mentions):
        return state
    texts = (mention.text.lower() for mention in frame.mentions if mention.slot in (Slot.PASSENGERS, Slot.PASSENGER))
    relations = [
        Mention(Slot.PASSENGER, each) for text in texts if isinstance(each := parse_passenger_reference(text), str)
    ]
    indexes = identify_passengers(state.passengers, relations)
    return replace(state, passengers=tuple(each for index, each in enumerate(state.passengers) if index not in indexes))


def _fill_names(
    state: DialogueState, mentions: Sequence[Mention], is_edit: bool, updater: SlotUpdater
) -> DialogueState:
    """Naming more people than the party has, or removing one by name, changes the party."""
    party = updater.trip.passengers
    size = party.size if party else len(state.passengers) + len(get_names(mentions, Polarity.AFFIRMED))
    is_correction = (is_edit or state.is_correcting_name) and (party is None or party.size <= state.party.size)
    passengers = update_passengers(state.passengers, mentions, size, is_correction)
    removed_count = len(state.passengers) - len(passengers)
    if party and len(passengers) > size and get_names(mentions, Polarity.AFFIRMED):
        updater.set_slot(Slot.PASSENGERS, replace(party, adults=party.adults + len(passengers) - size))
    elif party and party == state.party and 0 < removed_count < party.size:
        adults = party.adults - removed_count
        updater.set_slot(Slot.PASSENGERS, None if party.children else Party(adults))  # Who remains is asked for.
    return replace(replace_passengers(state, passengers), is_correcting_name=False)


def _fill_passport(
    state: DialogueState, mentions: Sequence[Mention], is_edit: bool, updater: SlotUpdater, today: date
) -> DialogueState:
    offer, passports = state.selected_offer, state.details.passports
    _, index = find_missing_detail(state)
    if not (offer and offer.requires_field(PassengerField.PASSPORT) and (is_edit or index < state.party.size)):
        return state
    if is_edit and (state.party.size > 1 or mentions[0].polarity is not Polarity.AFFIRMED):
        passports = ()  # Whose passport it is stays unknown, so all are asked again.
    else:
        passports, issues = update_passport(passports, 0 if is_edit else index, mentions, offer, today)
        updater.issues.extend(issues)
    return replace(state, details=replace(state.details, passports=passports))


def _set_detail(
    state: DialogueState, mention: Mention, is_edit: bool, updater: SlotUpdater, today: date
) -> DialogueState:
    details, offer = state.details, state.selected_offer
    match mention.slot, mention.value:
        case Slot.PHONE, str(phone):
            return replace(state, phone=phone)
        case Slot.PHONE, None:
            updater.add_issue(ValidationCode.BAD_PHONE, mention.text)
            return replace(state, phone=None)
        case Slot.EMAIL, str(email):
            return replace(state, details=replace(details, email=email))
        case Slot.GENDER, Gender() as gender if get_missing_detail(state) is Slot.GENDER:
            return replace(state, details=replace(details, genders=(*details.genders, gender)))
        case Slot.BIRTH, date() as born if offer and offer.requires_field(PassengerField.BIRTH_DATE):
            if is_edit and len(details.births) > 1:
                return _clear_detail(state, mention)  # Whose date it is stays unknown, so all are asked again.
            births = () if is_edit else details.births
            if len(births) >= state.party.size or born in births[find_missing_detail(state)[1] :]:
                return state
            if issue := _validate_birth(state, offer, (*births, born), today):
                updater.issues.append(issue)
                return state
            return replace(state, details=replace(details, births=(*births, born)))
        case Slot.BIRTH, None if get_missing_detail(state):
            updater.add_issue(ValidationCode.BAD_BIRTH)
    return state


def _clear_detail(state: DialogueState, mention: Mention) -> DialogueState:
    match mention.slot:
        case Slot.NAME if mention.polarity is Polarity.CLEARED:
            return replace(state, is_correcting_name=bool(state.passengers))
        case Slot.PHONE:
            return replace(state, phone=None)
        case Slot.EMAIL:
            return replace(state, details=replace(state.details, email=None))
        case Slot.BIRTH | Slot.GENDER:
            return replace(state, details=replace(state.details, births=(), genders=()))
    return state


def _validate_birth(state: DialogueState, offer: Offer, births: Sequence[date], today: date) -> ValidationIssue | None:
    born = births[-1]
    if born > today or today.year - born.year > MAX_AGE:
        return ValidationIssue(ValidationCode.BAD_BIRTH)
    if _fits_party(births, state, offer):
        return None
    age = compute_fare_age(born, _get_last_day(offer))
    if age == ADULT_AGE:
        return ValidationIssue(ValidationCode.CHILD_EXPECTED)
    return ValidationIssue(ValidationCode.OTHER_AGE, str(age))


def _fits_party(births: Sequence[date], state: DialogueState, offer: Offer) -> bool:
    return check_birth_dates(births, state.party.adults, state.party.ages, _get_last_day(offer))


def _get_last_day(offer: Offer) -> date:
    """Airlines count ages on the day that the last leg departs."""
    return offer.legs[-1].departs.date()
