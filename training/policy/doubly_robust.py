"""The per-decision doubly robust estimate of a candidate's gain over the live policy."""

from math import sqrt

import numpy as np
from msgspec import Struct

from training.policy.transitions import Flags, Indexes, Transitions, Values

Z_95 = 1.96
MODEL_STANDARD_ERROR = 3.0  # Of a modelled Q-value that no logged episode corrects.


class PolicyValues(Struct, frozen=True):
    """A policy's action in each row, and the model's Q-value of it."""

    actions: Indexes
    values: Values

    def compute_errors(self, transitions: Transitions, logged_values: Values) -> Values:
        """Return each row's temporal-difference error, with this policy acting in the next state."""
        next_values: Values = np.where(transitions.is_terminal, 0, np.roll(self.values, -1))
        return transitions.rewards + next_values - logged_values


class GainEstimate(Struct, frozen=True):
    live_reward: float  # Like the others, for each episode.
    gain: float
    standard_error: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.gain - Z_95 * self.standard_error, self.gain + Z_95 * self.standard_error


def estimate_gain(
    transitions: Transitions, totals: Values, logged_values: Values, live: PolicyValues, candidate: PolicyValues
) -> GainEstimate:
    """`totals` are the episodes' rewards, and `logged_values` the model's Q-values of the logged actions.

    The model and the candidate must not have been fitted to the rows that they are evaluated on.
    """
    episodes, episode_count = transitions.episodes, len(totals)
    is_first = np.roll(transitions.is_terminal, 1)
    first_rows = np.maximum.accumulate(np.where(is_first, np.arange(len(episodes)), 0))

    def accumulate_rows(values: Values | Flags) -> Values:
        """Cumulative sums that restart with each episode."""
        sums = np.cumsum(values, dtype=float)
        restarted: Values = sums - (sums - values)[first_rows]
        return restarted

    def sum_episodes(values: Values | Flags) -> Values:
        return np.bincount(episodes, values, episode_count)

    is_different = live.actions != candidate.actions
    is_first_difference = is_different & (accumulate_rows(is_different) == 1)
    changed_count = int(is_first_difference.sum())
    # Weights are truncated at the square root of the sample size, so the bias vanishes as the log grows.
    log_cap = np.log(max(1, changed_count)) / 2
    inverse_propensities = np.exp(np.minimum(accumulate_rows(-np.log(transitions.propensities)), log_cap))
    live_weights, candidate_weights = (
        inverse_propensities * (accumulate_rows(policy.actions != transitions.actions) == 0)
        for policy in (live, candidate)
    )
    live_errors, candidate_errors = (policy.compute_errors(transitions, logged_values) for policy in (live, candidate))
    live_returns = sum_episodes(is_first * live.values + live_weights * live_errors)
    gains = sum_episodes(is_first * candidate.values + candidate_weights * candidate_errors) - live_returns
    live_reward = float((totals - sum_episodes(transitions.rewards) + live_returns).mean())
    if not changed_count:
        return GainEstimate(live_reward, 0.0, 0.0)

    # A few uniformly good episodes underestimate the variance, so that of all changed episodes is a lower bound.
    return_errors = sum_episodes(live_errors * (accumulate_rows(is_different) > 0))[episodes[is_first_difference]]
    weight_differences = (candidate_weights - live_weights)[is_first_difference]
    sampling_variance = max(gains.var() * episode_count, np.square(weight_differences).sum() * return_errors.var())
    # The model alone stands for the weight that was truncated or never sampled.
    uncovered_weight = max(0.0, changed_count - candidate_weights[is_first_difference].sum())
    standard_error = sqrt(sampling_variance + (uncovered_weight * MODEL_STANDARD_ERROR) ** 2) / episode_count
    return GainEstimate(live_reward, float(gains.mean()), standard_error)
