"""Folding one message into the state. It is pure, so the bot, the simulator and log replay share it."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from flights.airspace import Airspace
from flights.details import Details
from nlu_engine.frame import Act, EntityCandidates, Mention, OfferRank, SemanticFrame, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.resolvers.wording import is_inquiry, is_single_word, names_only_outbound
from nlu_engine.values import DateRange
from policies.actions import Action
from policies.ranking import get_airlines
from policies.state.dialogue import DialogueState
from policies.state.offers import OfferDescription, format_flights
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS
from policies.state.validation import UNDERSTOOD_CODES, ValidationCode
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD, apply_act
from policies.tracking.belief import update_belief
from policies.tracking.form import FORM_SLOTS, fill_form, replace_passengers
from policies.tracking.history import append_entry, create_entry, find_earlier_entry, record_form_change
from policies.tracking.references import (
    DESCRIPTIVE_SLOTS,
    SORT_RANKS,
    build_description,
    get_focused_offers,
    prefer_single_airline,
)
from policies.tracking.roles import assign_roles
from policies.tracking.selection import (
    PRONOUN_DESCRIPTIONS,
    deselect_offer,
    request_selection,
    resolve_pending_selection,
)
from policies.tracking.signals import count_signals
from policies.tracking.slot_updater import TRIP_SLOTS, SlotUpdater
from policies.tracking.transitions import reset_trip

SELECTING_ACTS = frozenset({Act.CHOOSE, Act.BOOK})
RESTORING_ACTS = frozenset({Act.UNDO, Act.RESTORE_FIRST})
# Whatever values these mention, they are not the trip's.
VALUELESS_ACTS = frozenset(
    {Act.OUT_OF_SCOPE, Act.REMARK, Act.PAUSE, Act.EMERGENCY, Act.COMPLAINT, Act.REPEAT, Act.BYE, Act.HELP, Act.HUMAN}
    | {Act.LIST_HOLDS, Act.CANCEL_HOLD, Act.LIST_WATCHES, Act.UNWATCH}
)
# A change to these slots keeps the selected flight.
SELECTION_PRESERVING_SLOTS = frozenset({Slot.DATE, Slot.RETURN_DATE, Slot.ROUND_TRIP, Slot.PASSENGERS, Slot.CABIN})
CONSTRAINT_SLOTS = frozenset({Slot.AIRLINE, Slot.NONSTOP, Slot.BAGGAGE, Slot.OFFER})
RANK_SORTS = {rank: order for order, rank in SORT_RANKS.items()}


class TrackerContext(Struct, frozen=True):
    today: date
    airspace: Airspace


def track_frame(state: DialogueState, frame: SemanticFrame, context: TrackerContext) -> DialogueState:
    frame = _discard_uncertain_act(frame)
    if frame.act is Act.START_OVER:
        state = reset_trip(state)
    if VALUELESS_ACTS.issuperset(frame.acts):
        frame = replace(frame, mentions=(), missed_mentions=frame.missed_mentions * (frame.act is Act.OUT_OF_SCOPE))
    before = state
    uncertainties = [1 - each for each in (frame.confidence, *(m.confidence for m in frame.mentions)) if each < 1]
    state = replace(
        state,
        act=frame.act,
        act_confidence=frame.confidence,
        validation_issues=(),
        is_change_requested=False,
        is_echo_omitted=False,
        observation_count=state.observation_count + len(uncertainties),
        cumulative_uncertainty=state.cumulative_uncertainty + sum(uncertainties),
    )
    updater = SlotUpdater(state, context.today)
    _drop_passed_date(updater, context.today)
    references, values = _split_mentions(state, frame)

    is_restoring = not RESTORING_ACTS.isdisjoint(frame.acts) and not _names_trip(frame.mentions)
    if is_restoring:
        state, values = _restore_history(state, frame, updater), [m for m in values if m.polarity is Polarity.AFFIRMED]
    description = build_description(references, state, context.today)
    if description.airlines and not (description.return_airlines or names_only_outbound(frame)):
        description = prefer_single_airline(description, state)
    if _select_candidate(state, description, updater):
        pass
    elif description not in PRONOUN_DESCRIPTIONS or _refers_to_other_offer(state, frame, description, is_restoring):
        searched = state if updater.trip == state.trip else replace(state, results=None)
        pending = request_selection(searched, description, references, updater).pending_selection
        state = replace(
            state, pending_selection=pending, selected_offer=state.selected_offer if state.results else None
        )
    else:
        state = apply_act(state, before.act, replace(frame, mentions=tuple(values)), updater, context.today)
    state = update_belief(before, _apply_values(state, values, updater), frame, values, updater, context.today)
    state = state if is_restoring and state.previous_form else fill_form(state, frame, updater, context.today)
    keeps_flight = bool(state.replaced_booking) or not is_inquiry(frame)
    state = resolve_pending_selection(_commit_trip(before, state, updater, context, keeps_flight))
    if not is_restoring and create_entry(state) != create_entry(before):
        state = replace(state, history=append_entry(state.history, create_entry(before)))
    is_guessed = before.pending_action is None and state.changed_slots == (Slot.DESTINATION,) and not state.trip.origin
    state = replace(state, has_bare_destination=is_guessed and is_single_word(frame))
    return record_form_change(before, count_signals(before, state, frame, values))


def _discard_uncertain_act(frame: SemanticFrame) -> SemanticFrame:
    """Starting over and swapping change the whole trip, so a low confidence is asked about instead."""
    if frame.act in (Act.START_OVER, Act.SWAP) and frame.confidence < COMMIT_CONFIDENCE_THRESHOLD:
        return replace(frame, act=Act.VALUE)
    return frame


def _drop_passed_date(updater: SlotUpdater, today: date) -> None:
    dates = updater.trip.date
    if dates is not None and dates.last < today:
        updater.clear_slot(Slot.DATE)
        updater.add_issue(ValidationCode.DATE_PASSED)
    elif dates is not None and dates.first < today:
        updater.trip = replace(updater.trip, date=DateRange(today, dates.last))


def _split_mentions(state: DialogueState, frame: SemanticFrame) -> tuple[list[Mention], list[Mention]]:
    """Return the mentions that describe an offer to select, and those that change the trip."""
    # A flight number can only identify an offer, and so can the values that come with it.
    is_selecting = not SELECTING_ACTS.isdisjoint(frame.acts) or Slot.FLIGHT_NUMBER in frame.affirmed_slots
    has_list = (state.is_presented and (state.offers or state.selected_offer)) or state.replaced_booking
    may_select = is_selecting or (has_list and frame.act not in (Act.MORE, Act.QUESTION, Act.WATCH))
    may_select = may_select or state.pending_action is Action.OFFER_CANDIDATES
    # The trip has one airline for both legs, so a carrier for each describes an offer.
    has_leg_airlines = Slot.RETURN_AIRLINE in frame.affirmed_slots
    references, values = [], []
    for mention in frame.mentions:
        is_reference = (
            mention.scope is Scope.OFFER
            or mention.slot in (Slot.OFFER, Slot.FLIGHT_NUMBER)
            or (is_selecting and has_list)
        )
        is_descriptive = mention.slot in DESCRIPTIVE_SLOTS and mention.polarity is not Polarity.CLEARED
        is_leg_airline = has_leg_airlines and mention.slot in (Slot.AIRLINE, Slot.RETURN_AIRLINE)
        if is_descriptive and ((may_select and is_reference) or is_leg_airline):
            references.append(mention)
            # Before there is a list, a choice also constrains the search.
            if has_list or is_leg_airline or mention.slot not in CONSTRAINT_SLOTS:
                continue
        if isinstance(mention.value, OfferRank):
            if mention.value in RANK_SORTS and mention.polarity is Polarity.AFFIRMED:
                values.append(replace(mention, slot=Slot.SORT, value=RANK_SORTS[mention.value]))
        elif mention.slot is Slot.OFFER and mention in references:
            continue
        elif mention.scope is not Scope.BOOKING or mention.slot in FORM_SLOTS:
            values.append(mention)
    values = assign_roles(state, replace(frame, mentions=tuple(values))) if values else []
    positions = [mention for mention in values if mention.slot is Slot.OFFER and mention.polarity is Polarity.AFFIRMED]
    return references + positions, [mention for mention in values if mention not in positions]


def _names_trip(mentions: Sequence[Mention]) -> bool:
    """«верни 3 вересня» needs no history."""
    slots = (*REQUIRED_SLOTS, Slot.PLACE)
    return any(m.slot in slots and m.polarity is Polarity.AFFIRMED and m.value is not None for m in mentions)


def _restore_history(state: DialogueState, frame: SemanticFrame, updater: SlotUpdater) -> DialogueState:
    slots = [mention.slot for mention in frame.mentions if mention.polarity is Polarity.CLEARED]
    if state.previous_form and FORM_SLOTS.issuperset(slots) and SELECTING_ACTS.isdisjoint(frame.acts):
        return replace(replace_passengers(state, state.previous_form.passengers), phone=state.previous_form.phone)
    found = find_earlier_entry(state, slots, is_first=Act.RESTORE_FIRST in frame.acts)
    is_clearing = found is not None and any(found[0].trip[slot] is None for slot in REQUIRED_SLOTS if state.trip[slot])
    if found is None or (is_clearing and (frame.confidence < COMMIT_CONFIDENCE_THRESHOLD or not state.changed_slots)):
        if SELECTING_ACTS.isdisjoint(frame.acts):
            updater.add_issue(ValidationCode.NOTHING_TO_UNDO)
        return state
    entry, history = found
    updater.confidence |= {slot: 1.0 for slot in TRIP_SLOTS if entry.trip[slot] != state.trip[slot]}
    updater.trip, updater.candidates = entry.trip, {}
    state = deselect_offer(state) if state.selected_offer else state
    return replace(state, history=history, pending_selection=entry.selection, focus=entry.selection or state.focus)


def _select_candidate(state: DialogueState, description: OfferDescription, updater: SlotUpdater) -> bool:
    """While places are offered, «другий» selects a place."""
    slot, position = state.ambiguous_slot, description.position
    if state.pending_action is not Action.OFFER_CANDIDATES or slot is None or position is None:
        return False
    if 0 < position <= len(state.candidates[slot]):
        updater.set_slot(slot, state.candidates[slot][position - 1])
    return True


def _refers_to_other_offer(
    state: DialogueState, frame: SemanticFrame, description: OfferDescription, is_restoring: bool
) -> bool:
    """Whether a message with no description selects an offer, rather than approving the one that is selected."""
    if SELECTING_ACTS.isdisjoint(frame.acts) or (is_restoring and state.pending_selection):
        return False
    if state.selected_offer is None:
        return state.pending_action not in (Action.CONFIRM_TRIP, Action.REQUEST_CHANGE) and not (
            state.results and state.pending_action in state.results.relaxations
        )
    is_pointing = description.rank is OfferRank.SAME or Act.CHOOSE in frame.acts
    return is_pointing and list(get_focused_offers(state)) not in ([], [state.selected_offer])


def _apply_values(state: DialogueState, values: Sequence[Mention], updater: SlotUpdater) -> DialogueState:
    applicable = []
    for mention in values:
        match mention.slot, mention.value, mention.polarity:
            case Slot.CURRENCY, str(currency), Polarity.AFFIRMED:
                state = replace(state, display_currency=currency, is_presented=state.selected_offer is not None)
            case (
                Slot.CONDITION | Slot.CURRENCY | Slot.RETURN_AIRLINE | Slot.AIRCRAFT,
                _,
                Polarity.AFFIRMED | Polarity.NEGATED,
            ):
                updater.add_issue(ValidationCode.UNSUPPORTED_CONDITION, mention.text)
            case Slot.AIRLINE, None, Polarity.NEGATED if state.offers:  # «іншою авіакомпанією»
                airlines = get_airlines((get_focused_offers(state) or state.visible_offers)[0])
                applicable.append(replace(mention, value=EntityCandidates(tuple(sorted(airlines)))))
            case Slot.OFFER, _, Polarity.CLEARED if state.selected_offer:
                state = deselect_offer(state)
            case _:
                applicable.append(mention)
    updater.apply_mentions(applicable)
    return state


def _commit_trip(
    before: DialogueState, state: DialogueState, updater: SlotUpdater, context: TrackerContext, keeps_flight: bool
) -> DialogueState:
    """Write `updater` back. A changed trip invalidates the results, the selection and the buttons."""
    trip, old_trip = updater.trip, before.trip
    changed = tuple(slot for slot in TRIP_SLOTS if trip[slot] != old_trip[slot]) if trip is not old_trip else ()
    places = load_gazetteer().places
    closed = tuple(
        slot
        for slot in ENDPOINT_SLOTS
        if trip[slot] and all(context.airspace.is_closed(places[code]) for code in trip.get_places(slot))
    )
    has_error = any(issue.code not in UNDERSTOOD_CODES for issue in updater.issues)
    is_no_match = state.act in (Act.OUT_OF_SCOPE, Act.COMPLAINT) or (has_error and not changed)
    state = replace(
        state,
        trip=trip,
        confidence={slot: value for slot, value in updater.confidence.items() if trip[slot] is not None},
        candidates=updater.candidates,
        closed_slots=closed,
        is_unreachable=len(closed) > 1
        or any(not context.airspace.list_gateways(places[trip[slot]]) for slot in closed),
        changed_slots=changed,
        validation_issues=tuple(updater.issues),
        turn_count=state.turn_count + 1,
        no_match_count=state.no_match_count + 1 if is_no_match else 0,
    )
    has_form_changed = _get_form(state) != _get_form(before)
    if has_form_changed:
        state = replace(state, is_hold_approved=False)
    if trip == old_trip and state.candidates == before.candidates:
        return replace(state, repeat_count=0) if has_form_changed or state.page != before.page else state

    pending = state.pending_selection
    if pending is before.pending_selection and before.results is not None:
        pending = None  # It described the previous results.
    offer = state.selected_offer
    if offer and pending is None and SELECTION_PRESERVING_SLOTS.issuperset(changed) and not trip.is_flexible:
        is_party_only = changed == (Slot.PASSENGERS,)
        pending = OfferDescription(flights=format_flights(offer)) if keeps_flight or is_party_only else None
    replaced = tuple(slot for slot in changed if slot in REQUIRED_SLOTS and old_trip[slot] is not None)
    still_overwritten = tuple(slot for slot in state.overwritten_slots if slot not in changed)
    is_same_prompt = before.missing_slots and before.missing_slots == state.missing_slots
    return replace(
        state,
        revision=state.revision + 1,
        correction_count=state.correction_count + bool(replaced),
        implicitly_confirmed_slots=tuple(slot for slot in state.implicitly_confirmed_slots if slot not in changed),
        overwritten_slots=still_overwritten + (() if state.act is Act.NO else replaced),
        repeat_count=state.repeat_count if is_same_prompt else 0,
        passengers=state.passengers[: trip.passengers.size] if trip.passengers else state.passengers,
        details=Details(email=state.details.email) if Slot.PASSENGERS in changed else state.details,
        results=None,
        page=0,
        is_presented=False,
        focus=state.focus and replace(state.focus, dates=None),
        pending_selection=pending,
        selected_offer=None,
        is_hold_approved=False,
    )


def _get_form(state: DialogueState) -> object:
    return state.passengers, state.phone, state.details, state.is_correcting_name
