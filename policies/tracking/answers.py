"""What an act such as yes, no or any does to the prompt that it answers."""

from datetime import date, timedelta

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, Act, OfferRank, SemanticFrame, Slot
from nlu_engine.prediction import NO_INTENT
from nlu_engine.values import DateRange
from policies.actions import CONFIRMATION_ACTIONS, CONFIRMATIONS, RELAXATIONS, REQUESTS, Action
from policies.state.dialogue import CONFIRMATION_THRESHOLD, SINGLE_ADULT, DialogueState
from policies.state.offers import OfferDescription, Results, describe_exactly
from policies.state.trip import REQUIRED_SLOTS
from policies.state.validation import ValidationCode
from policies.tracking.references import get_focused_offers
from policies.tracking.roles import HEURISTIC_CONFIDENCE, get_requested_slot
from policies.tracking.selection import deselect_offer
from policies.tracking.slot_updater import SlotUpdater

COMMIT_CONFIDENCE_THRESHOLD = 0.7  # A cancellation or a restart below it is asked about again.
ANY_DATE_RANGE = timedelta(days=30)
INTERRUPTING_ACTS = frozenset({Act.PAUSE, Act.EMERGENCY})


def apply_act(
    state: DialogueState, previous_act: Act | None, frame: SemanticFrame, updater: SlotUpdater, today: date
) -> DialogueState:
    """Apply the act itself. The values of `frame` are applied afterwards."""
    match frame.act:
        case Act.SWAP:
            updater.swap_endpoints()
        case Act.YES | Act.BOOK | Act.CHOOSE if frame.act is Act.YES or not frame.mentions:
            return _apply_affirmation(state, previous_act, frame, updater)
        case Act.NO:
            return _apply_denial(state, bool(frame.mentions), updater)
        case Act.ANY if not frame.mentions:
            return _apply_indifference(state, updater, today)
        case Act.MORE if state.is_presented and state.visible_offers:
            state = replace(state, pending_selection=None)
            if state.selected_offer:
                return deselect_offer(state)
            if state.is_list_hidden:
                return replace(state, is_presented=False)
            if state.has_next_page:
                return replace(state, page=state.page + 1, is_presented=False)
            if not frame.mentions:
                updater.add_issue(ValidationCode.NO_MORE_OFFERS)
        case Act.REPEAT:
            return replace(state, is_presented=state.selected_offer is not None, repeat_count=0)
        case Act.INFORM | Act.VALUE if not frame.mentions and frame.intent == NO_INTENT:
            updater.add_issue(ValidationCode.NOT_UNDERSTOOD)
        case act if act in ABOUT_TRIP and state.selected_offer is None and state.visible_offers:
            return replace(state, is_presented=False)
    return state


def _apply_affirmation(
    state: DialogueState, previous_act: Act | None, frame: SemanticFrame, updater: SlotUpdater
) -> DialogueState:
    action, slot = state.pending_action, state.ambiguous_slot
    if action in CONFIRMATION_ACTIONS:
        confirmed = [CONFIRMATIONS[action]] if action in CONFIRMATIONS else list(updater.confidence)
        updater.confidence.update({slot: 1.0 for slot in confirmed if slot in updater.confidence})
        if action is Action.CONFIRM_TRIP:
            return replace(state, missed_return_probability=0.0)
    elif action is Action.CONFIRM_HOLD and state.selected_offer:
        # After «чекаю», a bare «ок» may only acknowledge that, so the confirmation is shown again.
        is_explicit = frame.act is Act.BOOK or (frame.act is Act.YES and previous_act not in INTERRUPTING_ACTS)
        is_certain = frame.confidence >= CONFIRMATION_THRESHOLD and not frame.mentions
        is_unqualified = {Act.YES, Act.BOOK}.issuperset(frame.acts)
        return replace(state, is_hold_approved=is_explicit and is_certain and is_unqualified, repeat_count=0)
    elif state.results and action in state.results.relaxations:
        return _apply_relaxation(state, action, state.results, updater)
    elif action is Action.OFFER_CANDIDATES and slot and len(state.candidates[slot]) == 1:
        updater.set_slot(slot, state.candidates[slot][0])
    elif action in REQUESTS and (suggested := state.get_suggested_value(REQUESTS[action])):
        if frame.act is Act.YES and state.last_action is action and not frame.mentions:
            updater.set_slot(REQUESTS[action], suggested[REQUESTS[action]])
    elif action is Action.REQUEST_NAME:
        return replace(state, is_correcting_name=False)
    elif get_requested_slot(state) is Slot.OFFER and state.visible_offers and not frame.mentions:
        # After an answer about an offer, «ага» only acknowledges it. After a recommendation it accepts.
        recommended = get_focused_offers(state) if state.last_question == (Act.RECOMMEND,) else ()
        description = describe_exactly(recommended[0]) if recommended else state.pending_selection
        return replace(state, pending_selection=description or OfferDescription())
    return state


def _apply_relaxation(
    state: DialogueState, relaxation: Action, results: Results, updater: SlotUpdater
) -> DialogueState:
    offer = results.relaxations[relaxation]
    updater.trip = replace(updater.trip, **dict.fromkeys(RELAXATIONS[relaxation]))
    if relaxation is Action.RELAX_DATE:
        outbound_day, *return_days = (leg.departs.date() for leg in offer.legs)
        updater.set_slot(Slot.DATE, DateRange(outbound_day, outbound_day))
        if return_days:
            updater.set_slot(Slot.RETURN_DATE, return_days[0])
    is_selecting = state.act is not Act.YES or state.replaced_booking
    description = describe_exactly(offer)
    return replace(state, focus=description, pending_selection=description if is_selecting else None)


def _apply_denial(state: DialogueState, has_values: bool, updater: SlotUpdater) -> DialogueState:
    action = state.pending_action
    if has_values:
        # With another field's value, the denial may be about that field.
        return state
    if action in CONFIRMATIONS:
        updater.clear_slot(CONFIRMATIONS[action])
        return replace(state, correction_count=state.correction_count + 1)
    if state.is_correcting_name:
        return replace(state, is_correcting_name=False)
    if state.selected_offer:
        return deselect_offer(state)
    if state.results and action in state.results.relaxations:
        remaining = {other: offer for other, offer in state.results.relaxations.items() if other is not action}
        return replace(state, results=replace(state.results, relaxations=remaining), is_presented=False)
    if action is Action.REQUEST_RETURN:
        updater.clear_slot(Slot.ROUND_TRIP)
    elif action is Action.OFFER_CANDIDATES and state.ambiguous_slot:
        updater.clear_slot(state.ambiguous_slot)
    elif action in REQUESTS and state.get_suggested_value(REQUESTS[action]):
        return replace(
            state, rivals={slot: each for slot, each in state.rivals.items() if slot is not REQUESTS[action]}
        )
    elif action is Action.SHOW_OFFERS and state.is_list_hidden:
        return replace(state, is_presented=False)
    elif action is Action.CONFIRM_TRIP or get_requested_slot(state) is Slot.OFFER:
        return replace(state, is_change_requested=True, pending_selection=None)
    elif action is Action.REQUEST_CHANGE:
        return replace(state, is_presented=False)
    elif action is not Action.NARROW:
        # A denial of what the last reply echoed.
        echoed = (slot for slot in state.changed_slots if slot in REQUIRED_SLOTS and slot in updater.confidence)
        updater.confidence.update(dict.fromkeys(echoed, HEURISTIC_CONFIDENCE))
    return state


def _apply_indifference(state: DialogueState, updater: SlotUpdater, today: date) -> DialogueState:
    match state.pending_action:
        case Action.REQUEST_DATE:
            updater.set_slot(Slot.DATE, DateRange(today, today + ANY_DATE_RANGE))
        case Action.REQUEST_PASSENGERS if state.selected_offer:
            updater.set_slot(Slot.PASSENGERS, SINGLE_ADULT)
        case Action.REQUEST_PASSENGERS:
            return replace(state, assumes_single_adult=True)
        case Action.OFFER_CANDIDATES if state.ambiguous_slot:
            updater.set_slot(state.ambiguous_slot, state.candidates[state.ambiguous_slot][0])
        case Action.SHOW_OFFERS | Action.COMPARE_AIRPORTS if state.visible_offers:
            description = state.pending_selection or OfferDescription()
            return replace(state, pending_selection=replace(description, rank=OfferRank.CHEAPEST))
        case Action.REQUEST_ORIGIN | Action.REQUEST_DESTINATION | Action.REQUEST_RETURN | Action.REQUEST_AGES:
            updater.add_issue(ValidationCode.VALUE_NEEDED)
        case relaxation if state.results and relaxation in state.results.relaxations:
            return _apply_relaxation(replace(state, act=Act.YES), relaxation, state.results, updater)
    return state
