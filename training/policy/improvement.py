"""Fitting a candidate policy to logged episodes, and estimating its gain on episodes that it was not fitted to."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import Any

import numpy as np
from msgspec import Struct

from policies.actions import Action
from policies.selection.episodes import Episode
from policies.selection.exploration import PRIOR_STANDARD_ERROR, ValueUncertainty
from policies.selection.features import ACTION_COLUMNS, SCORED_ACTIONS
from policies.selection.learned import LearnedPolicy
from policies.selection.weight_update import WeightUpdate
from training.policy.doubly_robust import Z_95, GainEstimate, PolicyValues, estimate_gain
from training.policy.fitted_q import MIN_REACTION_WEIGHT, ValueModel, build_replacement_matrix, fit_value_model
from training.policy.transitions import (
    CHUNK_ROW_COUNT,
    Indexes,
    Transitions,
    Values,
    build_transitions,
    select_values,
)
from training.policy.value_terms import ALL_COLUMNS

MIN_EPISODE_COUNT = 200
MIN_CHOICE_COUNT = 100
FOLD_COUNT = 10
LONG_LOG_EPISODE_COUNT = 3000
LONG_LOG_FOLD_COUNT = 3
MIN_STANDARD_ERROR = 0.7  # Users change, so exploration among near ties never stops.
POWER_Z = Z_95 + 0.84  # A true gain of this many standard errors is accepted 80% of the time.
DETECTABLE_ADVANTAGE = 5.0  # With no candidate, the forecast is for finding an action that is better by this much.


class Change(Struct, frozen=True):
    before: Action
    after: Action
    decision_count: int  # In the log.


class Improvement(Struct, frozen=True):
    update: WeightUpdate = WeightUpdate()  # Relative to the live network.
    changes: tuple[Change, ...] = ()
    estimate: GainEstimate | None = None  # None if the candidate changes no logged decision.
    uncertainty: ValueUncertainty | None = None  # None if the log is too short to fit.
    additional_episode_count: int | None = None  # None if no more are needed, or if the log has no exploration.

    @property
    def is_significant(self) -> bool:
        return self.estimate is not None and self.estimate.interval[0] > 0


def estimate_improvement(
    live: LearnedPolicy,
    episodes: Sequence[Episode],
    logged_features: Any,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Improvement:
    """`logged_features` is the buffer `EpisodeReader.features`."""
    episode_count, choice_count = len(episodes), sum(len(episode.choices) for episode in episodes)
    if episode_count < MIN_EPISODE_COUNT or choice_count < MIN_CHOICE_COUNT:
        missing_count = MIN_EPISODE_COUNT - episode_count
        return Improvement(additional_episode_count=missing_count if missing_count > 0 else episode_count)
    transitions = build_transitions(live, episodes, logged_features)
    states, all_rows = transitions.states, np.arange(choice_count)
    live_actions = states.select_greedy_actions(states.live_values, build_replacement_matrix(live))
    fold_count = FOLD_COUNT if episode_count < LONG_LOG_EPISODE_COUNT else LONG_LOG_FOLD_COUNT
    model = fit_value_model(live, transitions, all_rows)
    on_progress(1 / (fold_count + 1))
    evaluation = _Evaluation(transitions, live_actions)
    evaluation.evaluate_rows(model, all_rows)
    changes = _count_changes(episodes, live_actions, evaluation.candidate.actions)
    exploration_counts = np.bincount(transitions.actions[transitions.actions != live_actions], minlength=1)
    error_variance = evaluation.compute_error_variance()
    uncertainty = _estimate_uncertainty(model, exploration_counts, error_variance)
    totals, estimate = np.array([episode.reward for episode in episodes]), None
    if changes:
        for fold in range(fold_count):
            is_held_out = transitions.episodes % fold_count == fold
            evaluation.evaluate_rows(fit_value_model(live, transitions, all_rows[~is_held_out]), all_rows[is_held_out])
            on_progress((fold + 2) / (fold_count + 1))
        estimate = estimate_gain(transitions, totals, evaluation.logged_values, evaluation.live, evaluation.candidate)
    forecast = _forecast_episode_count(estimate, totals, int(exploration_counts.max()))
    return Improvement(model.build_update(), changes, estimate, uncertainty, forecast)


class _Evaluation:
    """For each row, a model's Q-values of the logged, the live and the candidate's action."""

    def __init__(self, transitions: Transitions, live_actions: Indexes) -> None:
        self._transitions = transitions
        self.logged_values = np.zeros(len(live_actions))
        self.live = PolicyValues(live_actions, np.zeros(len(live_actions)))
        self.candidate = PolicyValues(live_actions.copy(), np.zeros(len(live_actions)))

    def evaluate_rows(self, model: ValueModel, rows: Indexes) -> None:
        for chunk in np.split(rows, range(CHUNK_ROW_COUNT, len(rows), CHUNK_ROW_COUNT)):
            q_values, self.candidate.actions[chunk] = model.evaluate_states(self._transitions.states.take_rows(chunk))
            self.logged_values[chunk] = select_values(q_values, self._transitions.actions[chunk])
            for policy in (self.live, self.candidate):
                policy.values[chunk] = select_values(q_values, policy.actions[chunk])

    def compute_error_variance(self) -> float:
        return float(self.live.compute_errors(self._transitions, self.logged_values).var())


def _count_changes(
    episodes: Sequence[Episode], live_actions: Indexes, candidate_actions: Indexes
) -> tuple[Change, ...]:
    masks = [choice.allowed for episode in episodes for choice in episode.choices]
    counts: Counter[tuple[Action, Action]] = Counter()
    for row in np.flatnonzero(live_actions != candidate_actions).tolist():
        actions = {ACTION_COLUMNS[action]: action for action in masks[row]}  # Some actions share a column.
        counts[actions[live_actions[row]], actions[candidate_actions[row]]] += 1
    return tuple(Change(*pair, count) for pair, count in counts.most_common())


def _estimate_uncertainty(model: ValueModel, exploration_counts: Indexes, error_variance: float) -> ValueUncertainty:
    standard_errors = (PRIOR_STANDARD_ERROR**-2 + exploration_counts / max(1.0, error_variance)) ** -0.5
    return ValueUncertainty(
        standard_errors={
            SCORED_ACTIONS[column]: round(max(MIN_STANDARD_ERROR, float(standard_errors[column])), 2)
            for column in np.flatnonzero(exploration_counts).tolist()
        },
        underperforming=frozenset(
            SCORED_ACTIONS[column]
            for term, weight in model.term_weights.items()
            if weight <= -MIN_REACTION_WEIGHT and term.columns != ALL_COLUMNS
            for column in term.columns
        ),
    )


def _forecast_episode_count(estimate: GainEstimate | None, totals: Values, exploration_count: int) -> int | None:
    """`exploration_count` is that of the most explored action. The result has two significant digits."""
    if not exploration_count or (estimate and estimate.interval[0] > 0):
        return None
    if estimate and estimate.gain > 0:
        growth = (POWER_Z * estimate.standard_error / estimate.gain) ** 2
    else:
        growth = max(2.0, (POWER_Z / DETECTABLE_ADVANTAGE) ** 2 * float(totals.var()) / exploration_count)
    count = ceil(len(totals) * (growth - 1))
    return round(count, 1 - floor(log10(count)))
