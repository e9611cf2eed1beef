"""How the bot's own steps change the state."""

from datetime import date

from msgspec.structs import replace

from flights.details import Details
from nlu_engine.values import DateRange
from policies.actions import (
    CONFIRMATIONS,
    FORM_ACTIONS,
    PRESENTING_ACTIONS,
    PROMPT_PRESERVING_ACTIONS,
    REQUESTS,
    SUGGESTIONS,
    TRIP_SUMMARY_ACTIONS,
    Action,
)
from policies.state.dialogue import DialogueState, FlowFrame
from policies.state.offers import Results
from policies.tracking.answers import ANY_DATE_RANGE
from policies.tracking.history import append_entry, create_entry
from policies.tracking.selection import resolve_pending_selection

SEARCH_FLOW, BOOKING_FLOW = "search", "booking"


def apply_search_results(state: DialogueState, results: Results) -> DialogueState:
    """The policy selects again after this."""
    state = replace(state, results=results, page=0, is_presented=False)
    return resolve_pending_selection(replace(state, search_count=state.search_count + 1, revision=state.revision + 1))


def apply_preparing_action(state: DialogueState, action: Action, today: date) -> DialogueState:
    """An assumption holds for the search only: the form asks for the party, and an offer fixes the date."""
    if action is Action.OMIT_ECHO:
        return replace(state, is_echo_omitted=True)
    if action is Action.ASSUME_DATES:
        dates = DateRange(today, today + ANY_DATE_RANGE)
        state = replace(state, trip=replace(state.trip, date=dates), assumed_dates=dates, rivals={})
    return replace(state, assumes_single_adult=True)


def get_prompt_action(state: DialogueState, action: Action) -> Action:
    """The prompt that the next message answers after `action`, which may be a variant of it."""
    match action:
        case Action.REQUEST_OPEN:
            return next(request for request, slot in REQUESTS.items() if slot in state.missing_slots)
        case Action.OFFER_TOP_TWO:
            return next(confirmation for confirmation, slot in CONFIRMATIONS.items() if slot is state.contested_slot)
        case Action.REVIEW_TRIP:
            return Action.CONFIRM_TRIP
    return Action.SHOW_OFFERS if action is Action.RECOMMEND_OFFER else action


def apply_system_action(state: DialogueState, action: Action) -> DialogueState:
    """Record the turn's last action, which is never `SEARCH`."""
    is_hold = action is Action.HOLD
    state = (
        state if action in PROMPT_PRESERVING_ACTIONS else set_pending_action(state, get_prompt_action(state, action))
    )
    return replace(
        state,
        last_action=action,
        repeat_count=state.repeat_count + 1 if action is state.last_action else 1,
        is_presented=state.is_presented or action in PRESENTING_ACTIONS,
        implicitly_confirmed_slots=(
            tuple(state.confidence) if action in TRIP_SUMMARY_ACTIONS else state.implicitly_confirmed_slots
        ),
        is_narrowed=state.is_narrowed or action is Action.NARROW,
        is_recommended=state.is_recommended or action is Action.RECOMMEND_OFFER,
        is_list_hidden=action is Action.RECOMMEND_OFFER if action in PRESENTING_ACTIONS else state.is_list_hidden,
        has_price_objection=False,
        suggestion_count=state.suggestion_count + (action in SUGGESTIONS),
        is_hold_pending=state.is_hold_pending or is_hold,
        is_hold_approved=False,
        revision=state.revision + is_hold,
    )


def set_pending_action(state: DialogueState, action: Action | None) -> DialogueState:
    """Replace the bottom frame of the stack. An open digression stays above it."""
    frames = (FlowFrame(BOOKING_FLOW if action in FORM_ACTIONS else SEARCH_FLOW, action),) if action else ()
    return replace(state, stack=(*frames, *(frame for frame in state.stack if frame.prompt)))


def reset_trip(state: DialogueState) -> DialogueState:
    """Start a new trip. Bookings and watches outlive it, and undo can bring it back."""
    return DialogueState(
        revision=state.revision + 1,
        history=append_entry(state.history, create_entry(state)),
        display_currency=state.display_currency,
        is_hold_pending=state.is_hold_pending,
        approved_prompt_key=state.approved_prompt_key,
        bookings=state.bookings,
        watches=state.watches,
        next_watch_check=state.next_watch_check,
    )


def apply_long_pause(state: DialogueState) -> DialogueState:
    """Old prices are searched again. A selected offer stays, since the hold checks its price."""
    state = replace(_reset_counters(state), repeat_count=0, rivals={})
    return state if state.selected_offer else replace(state, results=None, is_presented=False)


def finish_hold_attempt(state: DialogueState) -> DialogueState:
    state = replace(state, is_hold_pending=False, revision=state.revision + 1, repeat_count=0)
    return replace(state, act=None, changed_slots=(), validation_issues=())


def apply_hold_success(state: DialogueState) -> DialogueState:
    """The trip stays. The passengers' details go with the hold."""
    return clear_form(_reset_counters(finish_hold_attempt(state)))


def clear_form(state: DialogueState) -> DialogueState:
    state = replace(state, selected_offer=None, pending_selection=None, passengers=(), phone=None, details=Details())
    state = replace(
        state, previous_form=None, is_correcting_name=False, replaced_booking=None, is_additional_trip=False
    )
    return set_pending_action(state, None)


def _reset_counters(state: DialogueState) -> DialogueState:
    """A new episode begins, and the errors of the last one say little about it."""
    return replace(
        state,
        turn_count=0,
        search_count=0,
        correction_count=0,
        observation_count=0,
        cumulative_uncertainty=0.0,
        low_confidence_count=0,
        unanswered_count=0,
        denial_count=0,
        affirmation_count=0,
        suggestion_count=0,
    )
