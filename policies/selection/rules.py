"""The rule-based policy: thresholds on the features propose actions, and the default is the first allowed one."""

from collections.abc import Sequence
from math import prod
from random import Random

from msgspec import Struct, field

from policies.actions import CONFIRMATIONS, SUGGESTIONS, Action
from policies.selection.features import compute_error_signal_rate
from policies.selection.mask import get_reserved_actions
from policies.selection.policy import Decision
from policies.state.dialogue import DialogueState


class Thresholds(Struct, frozen=True):
    """`leleka train policy` tunes every one, starting from these."""

    confirm_early: float = 0.7  # A value below this is confirmed while others are still missing,
    confirm_last: float = 0.8  # and below this just before the search.
    confirm_trip: float = 0.5  # The trip is confirmed when the product of its unconfirmed confidences is lower.
    # The three thresholds above rise by this for each unit of `cumulative_uncertainty`.
    uncertainty_weight: float = field(default=0.02, name="per_doubt")
    if_overwritten: float = 0.1  # Added to a slot's threshold when its value was replaced without a negation.
    if_stated: float = -0.1  # Added to a slot's threshold once it is implicitly confirmed.
    max_confirmation_turn: float = field(default=14, name="hurry_after")
    narrow_above: float = 40  # Matching offers.
    date_first_within: float = 1.5  # Days. A flight this near is proposed before relaxing a constraint.
    escalation_no_match_count: float = field(default=3, name="person_after")
    signal_weight: float = 0.1  # The confirmation thresholds also rise by this times the error signal rate.
    review_signal_rate: float = 0.6  # Above this error signal rate, the trip is confirmed before any search,
    review_missed_return: float = 0.2  # and also above this probability of a missed return.
    top_two_probability: float = 0.15  # A rival above this is offered beside the top value.
    # The question is open when the missing fields, plus the weight for each field of the first message, exceed this.
    open_request_slot_count: float = 1.0
    opening_slot_weight: float = 0.0
    # Each of these actions is taken above its error signal rate.
    assume_adult_signal_rate: float = 1.0
    assume_dates_signal_rate: float = 1.0
    omit_echo_signal_rate: float = 1.0
    recommend_signal_rate: float = 1.0
    # The allowed suggestion with the highest priority is made.
    day_priority: float = 3
    airport_priority: float = 2
    watch_priority: float = 1
    manager_priority: float = 0


class RulePolicy:
    version = "rules"

    def __init__(self, thresholds: Thresholds | None = None) -> None:
        self.thresholds = thresholds or Thresholds()

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        proposals = (
            *self._propose_escalation(state),
            *self._propose_confirmations(state),
            *self._propose_result_actions(state),
            *self._propose_adaptive_actions(state),
        )
        reserved = get_reserved_actions(state, allowed)
        return Decision(next((each for each in proposals if each in allowed and each not in reserved), allowed[0]))

    def _propose_escalation(self, state: DialogueState) -> list[Action]:
        return [Action.OFFER_PERSON] if state.no_match_count >= self.thresholds.escalation_no_match_count else []

    def _propose_confirmations(self, state: DialogueState) -> list[Action]:
        thresholds, confidence = self.thresholds, state.confidence
        if state.turn_count > thresholds.max_confirmation_turn:
            return []
        signal_rate = compute_error_signal_rate(state)
        uncertainty_margin = (
            thresholds.uncertainty_weight * state.cumulative_uncertainty + thresholds.signal_weight * signal_rate
        )
        base_threshold = uncertainty_margin + (
            thresholds.confirm_early if state.missing_slots else thresholds.confirm_last
        )
        margins = {
            action: confidence[slot]
            - (
                base_threshold
                + thresholds.if_overwritten * (slot in state.overwritten_slots)
                + thresholds.if_stated * (slot in state.implicitly_confirmed_slots)
            )
            for action, slot in CONFIRMATIONS.items()
            if slot in confidence
        }
        actions = sorted((action for action in margins if margins[action] < 0), key=margins.__getitem__)
        unconfirmed_confidences = (
            slot_confidence
            for slot, slot_confidence in confidence.items()
            if slot not in state.implicitly_confirmed_slots
        )
        is_uncertain = not state.missing_slots and (
            prod(unconfirmed_confidences) < thresholds.confirm_trip + uncertainty_margin
            or signal_rate > thresholds.review_signal_rate
            or state.missed_return_probability > thresholds.review_missed_return
        )
        slot = state.contested_slot
        if slot and state.get_rival_probability(slot) > thresholds.top_two_probability:
            actions.insert(0, Action.OFFER_TOP_TWO)
        is_trip_confirmed = is_uncertain or sum(action in CONFIRMATIONS for action in actions) > 1
        return [Action.CONFIRM_TRIP, Action.REVIEW_TRIP, *actions] if is_trip_confirmed else actions

    def _propose_adaptive_actions(self, state: DialogueState) -> list[Action]:
        thresholds, signal_rate = self.thresholds, compute_error_signal_rate(state)
        slot_count = len(state.missing_slots) + thresholds.opening_slot_weight * state.opening_slot_count
        conditions = {
            Action.ASSUME_ADULT: signal_rate > thresholds.assume_adult_signal_rate,
            Action.ASSUME_DATES: signal_rate > thresholds.assume_dates_signal_rate,
            Action.OMIT_ECHO: signal_rate > thresholds.omit_echo_signal_rate,
            Action.RECOMMEND_OFFER: signal_rate > thresholds.recommend_signal_rate,
            Action.REQUEST_OPEN: slot_count > thresholds.open_request_slot_count,
        }
        priorities = (
            thresholds.day_priority,
            thresholds.airport_priority,
            thresholds.watch_priority,
            thresholds.manager_priority,
        )
        suggestions = [action for _, action in sorted(zip(priorities, SUGGESTIONS, strict=True), reverse=True)]
        return [*(action for action, is_proposed in conditions.items() if is_proposed), *suggestions]

    def _propose_result_actions(self, state: DialogueState) -> list[Action]:
        if state.results is None or state.trip.date is None:
            return []
        if nearest := state.results.relaxations.get(Action.RELAX_DATE):
            date_offset = abs((nearest.legs[0].departs.date() - state.trip.date.first).days)
            return [Action.RELAX_DATE] if date_offset <= self.thresholds.date_first_within else []
        return [Action.NARROW] if state.results.matching > self.thresholds.narrow_above else []
