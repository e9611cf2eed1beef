"""Which actions are tried instead of the greedy one, and how often."""

from collections.abc import Mapping
from math import erfc, sqrt

from msgspec import Struct

from policies.actions import CONFIRMATION_ACTIONS, REQUESTS, Action

# Up to this rate, exploration keeps to questions under which the same messages lead to the same trip and offers.
MAX_NEUTRAL_RATE = 0.05
PROGRESS_ACTIONS = frozenset({*REQUESTS, Action.REQUEST_RETURN, Action.REQUEST_AGES, Action.SEARCH})
# A confirmation may be skipped or varied, but not added: an unexpected one changes what the next «так» means.
NEUTRAL_ALTERNATIVES = dict.fromkeys((*PROGRESS_ACTIONS, Action.REQUEST_OPEN), PROGRESS_ACTIONS) | dict.fromkeys(
    (*CONFIRMATION_ACTIONS, Action.REVIEW_TRIP, Action.OFFER_TOP_TWO), PROGRESS_ACTIONS | CONFIRMATION_ACTIONS
)
# A bare city or number answers either question of a pair, so a swap would change what it means.
AMBIGUOUS_SWAPS = {Action.REQUEST_DESTINATION: Action.REQUEST_ORIGIN, Action.REQUEST_PASSENGERS: Action.REQUEST_DATE}
PRIOR_STANDARD_ERROR = 2.0  # Of the difference between two Q-values. A turn costs 1.
# An action's weight is twice the probability that it is better than the greedy one.
MIN_WEIGHT = 0.1
FULL_RATE_WEIGHT = 0.6  # That of an action one turn's cost behind, at the prior standard error.


class ValueUncertainty(Struct, frozen=True):
    """What the last retraining found out about the Q-values."""

    standard_errors: dict[Action, float] = {}
    underperforming: frozenset[Action] = frozenset()  # These earned significantly less than their Q-values.


def compute_exploration_probabilities(
    values: Mapping[Action, float], greedy_action: Action, rate: float, uncertainty: ValueUncertainty
) -> dict[Action, float]:
    """Return the probability of each alternative among the allowed actions in `values`.

    They sum to `rate` at a near tie, and to less where the choice is clear.
    """
    is_underperforming = greedy_action in uncertainty.underperforming
    standard_errors = {} if is_underperforming else uncertainty.standard_errors
    weights = {}
    for action, value in values.items():
        gap = max(0.0, values[greedy_action] - value)
        weight = erfc(gap / standard_errors.get(action, PRIOR_STANDARD_ERROR) / sqrt(2))
        if weight >= MIN_WEIGHT and action is not greedy_action:
            weights[action] = weight
    neutral_rate = 0.0 if is_underperforming else min(rate, MAX_NEUTRAL_RATE)
    neutral_weights = {
        action: weight
        for action, weight in weights.items()
        if action in NEUTRAL_ALTERNATIVES.get(greedy_action, ()) and AMBIGUOUS_SWAPS.get(action) not in values
    }
    probabilities = _distribute_rate(rate - neutral_rate, weights)
    for action, probability in _distribute_rate(neutral_rate, neutral_weights).items():
        probabilities[action] = probabilities.get(action, 0.0) + probability
    return probabilities


def _distribute_rate(rate: float, weights: Mapping[Action, float]) -> dict[Action, float]:
    scale = rate / max(FULL_RATE_WEIGHT, sum(weights.values()))
    return {action: weight * scale for action, weight in weights.items()} if rate else {}
