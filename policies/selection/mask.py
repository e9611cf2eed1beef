"""The actions that are possible, safe and sensible now. Every policy chooses among these."""

from collections.abc import Iterator, Sequence

from nlu_engine.frame import Act, Slot
from policies.actions import ADAPTIVE_ACTIONS, CONFIRMATIONS, REQUESTS, Action
from policies.state.dialogue import DialogueState
from policies.state.offers import PAGE_SIZE
from policies.tracking.form import get_missing_detail
from policies.tracking.roles import HEURISTIC_CONFIDENCE

MAX_REPEAT_COUNT = 2
MAX_AFFIRMATION_COUNT = 2  # After this many needless confirmations, only the complete trip may be confirmed.
MIN_ESCALATION_NO_MATCH_COUNT = 2
MAX_NO_MATCH_COUNT = 3  # At this count the mask allows only escalation.
NO_PROMPT_ACTS = frozenset({Act.THANK, Act.BYE, Act.HUMAN, Act.PAUSE, Act.EMERGENCY})
SILENT_ACTIONS = frozenset({Action.SEARCH, Action.HOLD, Action.WAIT})


def get_allowed_actions(state: DialogueState, has_staff: bool = False) -> tuple[Action, ...]:
    """Never empty. The first is the default, and requests are in the order that a person would ask."""
    actions = _get_useful_actions(state)
    if actions == [Action.WAIT] and _may_suggest(state):
        return (*([] if state.has_price_objection else actions), *_list_suggestions(state, has_staff))
    actions += _list_adaptive_actions(state, actions)
    if (
        state.repeat_count >= MAX_REPEAT_COUNT
        and state.last_action in actions
        and state.last_action not in SILENT_ACTIONS
    ):
        actions.remove(state.last_action)
        if state.last_action not in ADAPTIVE_ACTIONS:
            actions.append(Action.OFFER_HELP)
    if (
        has_staff
        and state.no_match_count >= MIN_ESCALATION_NO_MATCH_COUNT
        and state.last_action is not Action.OFFER_PERSON
    ):
        actions = [*([] if state.no_match_count == MAX_NO_MATCH_COUNT else actions), Action.OFFER_PERSON]
    return tuple(sorted(actions, key=ADAPTIVE_ACTIONS.__contains__))


def get_reserved_actions(state: DialogueState, allowed: Sequence[Action]) -> list[Action]:
    """The shipped policies leave these to retraining, so that a clean dialogue takes the default course."""
    return [action for action in allowed[1:] if action in ADAPTIVE_ACTIONS] if state.is_clean else []


def _may_suggest(state: DialogueState) -> bool:
    is_listing = state.pending_action is Action.SHOW_OFFERS and state.is_presented and not state.is_hold_pending
    return is_listing and bool(state.offers) and (state.has_price_objection or state.act is Act.PAUSE)


def _list_suggestions(state: DialogueState, has_staff: bool) -> Iterator[Action]:
    if state.trip.has_single_date:
        yield Action.SUGGEST_DAY
    yield from (Action.SUGGEST_WATCH, Action.SUGGEST_AIRPORT)
    if has_staff:
        yield Action.SUGGEST_MANAGER


def _list_adaptive_actions(state: DialogueState, actions: Sequence[Action]) -> list[Action]:
    """The alternatives to `actions`. The form has none, so nothing about a hold is assumed."""
    default, missing, trip = actions[0], state.missing_slots, state.trip
    if default is Action.SHOW_OFFERS:
        is_plain_list = not (state.page or state.pending_selection or trip.has_alternatives or state.assumed_dates)
        return [Action.RECOMMEND_OFFER] * (is_plain_list and len(state.offers) > 1 and not state.is_recommended)
    if state.selected_offer or not (default in REQUESTS or default in CONFIRMATIONS or default is Action.SEARCH):
        return []
    is_request = default in REQUESTS
    may_assume = is_request and not (state.closed_slots or state.party.lacks_ages or trip.lacks_return)
    lacks_only_date = missing[:1] == (Slot.DATE,) and not (trip.round_trip or state.assumed_dates)
    is_unconfirmed = any(confidence < 1 for confidence in state.confidence.values())
    conditions = {
        Action.ASSUME_ADULT: may_assume and missing == (Slot.PASSENGERS,),
        Action.ASSUME_DATES: may_assume and lacks_only_date,
        Action.OMIT_ECHO: is_request and bool(state.changed_slots) and not state.is_echo_omitted,
        Action.REQUEST_OPEN: is_request and len(missing) > 1,
        Action.REVIEW_TRIP: default is Action.SEARCH and is_unconfirmed and Action.CONFIRM_TRIP not in actions,
        Action.OFFER_TOP_TWO: state.contested_slot is not None and state.affirmation_count < MAX_AFFIRMATION_COUNT,
    }
    return [action for action, is_allowed in conditions.items() if is_allowed]


def _get_useful_actions(state: DialogueState) -> list[Action]:
    if state.is_hold_pending or (state.act in NO_PROMPT_ACTS and not state.changed_slots):
        return [Action.WAIT]
    if state.is_change_requested:
        return [Action.REQUEST_CHANGE]
    if state.is_unreachable:
        return [Action.REPORT_NO_ROUTE]
    if state.selected_offer:
        return [_get_form_action(state)]
    if state.results is not None:
        return _get_result_actions(state)
    if state.ambiguous_slot:
        return [Action.OFFER_CANDIDATES]

    confirmations = _get_confirmations(state)
    if heuristic_confirmations := [
        a for a, slot in CONFIRMATIONS.items() if state.confidence.get(slot, 1) <= HEURISTIC_CONFIDENCE
    ]:
        return heuristic_confirmations + [action for action in confirmations if action is Action.CONFIRM_TRIP]
    if missing := state.missing_slots:
        return [action for action, slot in REQUESTS.items() if slot in missing] + confirmations
    if state.trip.lacks_return:
        return [Action.REQUEST_RETURN, *confirmations]
    return [Action.REQUEST_AGES if state.party.lacks_ages else Action.SEARCH, *confirmations]


def _get_confirmations(state: DialogueState) -> list[Action]:
    """Only low-confidence values are confirmed. A value from a button, or a confirmed one, has confidence 1."""
    low_confidence_slots = state.low_confidence_slots
    if not low_confidence_slots:
        return []
    if state.affirmation_count >= MAX_AFFIRMATION_COUNT:
        return [] if state.missing_slots else [Action.CONFIRM_TRIP]
    actions = [action for action, slot in CONFIRMATIONS.items() if slot in low_confidence_slots]
    unconfirmed = sum(confidence < 1 for confidence in state.confidence.values())
    return [*actions, Action.CONFIRM_TRIP] if unconfirmed > 1 or not actions else actions


def _get_result_actions(state: DialogueState) -> list[Action]:
    assert state.results is not None
    if state.is_presented:
        return [Action.WAIT]
    if not state.results.offers:
        return list(state.results.relaxations) or [Action.REPORT_NOTHING]
    if state.closed_slots:
        return [Action.COMPARE_AIRPORTS]
    trip = state.trip
    is_broad = state.results.matching > 2 * PAGE_SIZE and not (trip.hours or trip.sort or trip.is_flexible)
    # Someone who was understood well always sees offers at once.
    may_narrow = is_broad and state.low_confidence_slots and not state.is_narrowed and not state.page
    return [Action.SHOW_OFFERS, Action.NARROW] if may_narrow else [Action.SHOW_OFFERS]


def _get_form_action(state: DialogueState) -> Action:
    if state.trip.passengers is None:
        return Action.REQUEST_PASSENGERS
    if len(state.names) < state.party.size or state.is_correcting_name:
        return Action.REQUEST_NAME
    if get_missing_detail(state):
        return Action.REQUEST_DETAIL
    if state.phone is None:
        return Action.REQUEST_PHONE
    return Action.HOLD if state.is_hold_approved else Action.CONFIRM_HOLD
