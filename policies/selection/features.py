"""The state's feature vector. It contains no place, date or name, so it can be logged."""

from math import log, prod

from nlu_engine.frame import Act
from policies.actions import ADAPTIVE_ACTIONS, CONFIRMATION_ACTIONS, CONFIRMATIONS, RELAXATIONS, REQUESTS, Action
from policies.ranking import get_budget_currency
from policies.state.dialogue import DialogueState
from policies.state.trip import ESSENTIAL_SLOTS, REQUIRED_SLOTS

# Features and actions are only ever appended, so that stored networks and logs migrate by padding.
FEATURES_VERSION = 2
SCORED_RELAXATIONS = tuple(a for a in RELAXATIONS if a not in (Action.RELAX_BAGGAGE, Action.RELAX_LAYOVER))
# The action of each column. Every other action shares the column of `WAIT`.
SCORED_ACTIONS = (
    *REQUESTS,
    *CONFIRMATIONS,
    Action.CONFIRM_TRIP,
    Action.SEARCH,
    Action.NARROW,
    Action.SHOW_OFFERS,
    *SCORED_RELAXATIONS,
    Action.OFFER_HELP,
    Action.OFFER_PERSON,
    Action.WAIT,
    *ADAPTIVE_ACTIONS,
)
ACTION_COLUMNS = dict.fromkeys(Action, SCORED_ACTIONS.index(Action.WAIT)) | {
    action: column for column, action in enumerate(SCORED_ACTIONS)
}
COLUMN_COUNT = len(SCORED_ACTIONS)
SLOT_FEATURE_NAMES = ("is_filled", "uncertainty", "scaled_uncertainty", "is_changed", "is_overwritten", "is_echoed")
FEATURE_NAMES = (
    *(f"{slot}.{name}" for slot in ESSENTIAL_SLOTS for name in SLOT_FEATURE_NAMES),
    *("lacks_return", "lacks_ages", "constraint_count", "constraint_uncertainty"),
    *("unconfirmed_uncertainty", "max_unconfirmed_uncertainty", "missing_slot_count"),
    *("turn_count", "cumulative_uncertainty", "observation_count", "mean_uncertainty", "correction_count"),
    *("search_count", "no_match_count", "repeat_count", "act_uncertainty", "is_yes", "is_no", "is_unchanged"),
    *("is_request_unanswered", "follows_confirmation", "follows_trip_confirmation", "follows_relaxation"),
    "follows_offers",
    *("has_results", "match_count", "date_offset", "overspend", *(f"can_{action}" for action in SCORED_RELAXATIONS)),
    *(f"{slot}.rival_probability" for slot in REQUIRED_SLOTS),
    *("missed_return_probability", "trip_uncertainty", "changed_uncertainty", "overwritten_count"),
    *("is_clean", "low_confidence_count", "unanswered_count", "denial_count", "error_signal_rate"),
    *("opening_slot_count", "changed_slot_count", "follows_open_request", "is_echo_omitted"),
    *("assumes_adult", "assumes_dates", "has_price_objection", "is_pause", "suggestion_count", "is_round_trip"),
)
FEATURE_COUNT = len(FEATURE_NAMES)


def extract_features(state: DialogueState) -> list[float]:
    """In the order of `FEATURE_NAMES`. Every feature is non-negative, and most are below 1."""
    return [
        *_extract_slot_features(state),
        *_extract_history_features(state),
        *_extract_result_features(state),
        *_extract_belief_features(state),
        *_extract_user_features(state),
    ]


def compute_error_signal_rate(state: DialogueState) -> float:
    """Signs of a misunderstanding for each message, shrunk toward zero in a short dialogue."""
    return (state.low_confidence_count + state.unanswered_count + state.denial_count) / (state.turn_count + 2)


def _extract_slot_features(state: DialogueState) -> list[float]:
    confidence, trip = state.confidence, state.trip
    features: list[float] = []
    for slot in ESSENTIAL_SLOTS:
        slot_confidence = confidence.get(slot, 1.0)
        features += (trip[slot] is not None, 1 - slot_confidence, _scale_uncertainty(slot_confidence))
        features += (
            slot in state.changed_slots,
            slot in state.overwritten_slots,
            slot in state.implicitly_confirmed_slots,
        )
    constraint_confidences = [
        slot_confidence for slot, slot_confidence in confidence.items() if slot not in ESSENTIAL_SLOTS
    ]
    features += (
        trip.lacks_return,
        state.party.lacks_ages,
        min(len(constraint_confidences), 4) / 4,
        1 - min(constraint_confidences, default=1.0),
    )
    unconfirmed_confidences = [
        slot_confidence for slot, slot_confidence in confidence.items() if slot not in state.implicitly_confirmed_slots
    ]
    return [
        *features,
        1 - prod(unconfirmed_confidences),
        1 - min(unconfirmed_confidences, default=1.0),
        len(state.missing_slots) / 4,
    ]


def _scale_uncertainty(confidence: float) -> float:
    """Spreads out the confidences near 1, where most of them lie."""
    return log(1 + 200 * (1 - confidence)) / 5


def _extract_history_features(state: DialogueState) -> list[float]:
    pending_action = state.pending_action
    return [
        min(state.turn_count, 20) / 10,
        min(state.cumulative_uncertainty, 6) / 3,
        min(state.observation_count, 30) / 15,
        4 * state.cumulative_uncertainty / (state.observation_count + 4),
        min(state.correction_count, 6) / 3,
        min(state.search_count, 4) / 3,
        min(state.no_match_count, 3) / 3,
        min(state.repeat_count, 3) / 3,
        1 - state.act_confidence,
        state.act is Act.YES,
        state.act is Act.NO,
        not state.changed_slots,
        pending_action in REQUESTS and REQUESTS[pending_action] not in state.changed_slots,
        pending_action in CONFIRMATION_ACTIONS,
        pending_action is Action.CONFIRM_TRIP,
        pending_action in RELAXATIONS,
        pending_action is Action.SHOW_OFFERS or pending_action is Action.CONFIRM_HOLD,
    ]


def _extract_result_features(state: DialogueState) -> list[float]:
    results, trip = state.results, state.trip
    relaxations = results.relaxations if results else {}
    date_offset = overspend = 0.0
    if (offer := relaxations.get(Action.RELAX_DATE)) and trip.date:
        date_offset = abs((offer.legs[0].departs.date() - trip.date.first).days) / 4
    budget = trip.budget
    if (offer := relaxations.get(Action.RELAX_BUDGET)) and budget and get_budget_currency(budget) == offer.currency:
        overspend = 1 - float(budget.limit.amount / offer.total) * (1 if budget.for_all else state.party.size)
    match_ratio = min(results.matching, 40) / 40 if results else 0.0
    return [
        results is not None,
        match_ratio,
        min(date_offset, 1),
        overspend,
        *(action in relaxations for action in SCORED_RELAXATIONS),
    ]


def _extract_belief_features(state: DialogueState) -> list[float]:
    confidence = state.confidence
    return [
        *map(state.get_rival_probability, REQUIRED_SLOTS),
        state.missed_return_probability,
        _scale_uncertainty(prod([confidence.get(slot, 1.0) for slot in ESSENTIAL_SLOTS])),
        _scale_uncertainty(prod([confidence.get(slot, 1.0) for slot in state.changed_slots])),
        len(state.overwritten_slots) / 2,
    ]


def _extract_user_features(state: DialogueState) -> list[float]:
    return [
        state.is_clean,
        min(state.low_confidence_count, 6) / 3,
        min(state.unanswered_count, 4) / 2,
        min(state.denial_count, 4) / 2,
        compute_error_signal_rate(state),
        state.opening_slot_count / 4,
        min(len(state.changed_slots), 4) / 4,
        state.last_action is Action.REQUEST_OPEN,
        state.is_echo_omitted,
        state.assumes_single_adult,
        state.assumed_dates is not None,
        state.has_price_objection,
        state.act is Act.PAUSE,
        min(state.suggestion_count, 2) / 2,
        bool(state.trip.round_trip),
    ]
