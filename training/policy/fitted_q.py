"""Batch-constrained fitted Q-iteration that starts from the live network.

Each iteration regresses the one-step temporal-difference errors, so a correction or an abandonment is credited to the
choice just before it. The policy stays as it is where data is thin: an action's value changes only by terms that are
significant, and an action replaces another only where the log shows it being taken in that one's place.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, COLUMN_COUNT, SCORED_ACTIONS
from policies.selection.learned import LearnedPolicy
from policies.selection.network import Floats
from policies.selection.weight_update import Unit, WeightUpdate, get_columns
from training.policy.transitions import (
    Flags,
    Indexes,
    States,
    Transitions,
    Values,
    compute_hidden_activations,
    select_values,
)
from training.policy.value_terms import ALL_COLUMNS, RARE_COLUMN_GROUPS, Term, TermSearch

MAX_FIT_ROW_COUNT = 40_000
MAX_ITERATION_COUNT = 20
SETTLING_ITERATION_COUNT = 3
MIN_SUPPORT_COUNT = 3
MIN_ENTRY_Z = 4.0  # Thousands of terms are tried.
MIN_RETENTION_Z = 3.0
MIN_REACTION_WEIGHT = 5.0
MIN_ERROR_VARIANCE = 1.0
# Ridge penalties, as numbers of pseudo-observations with no error.
TERM_PENALTY = 0.5
BASELINE_PENALTY = 2000.0
OUTPUT_PENALTY = 2000.0
MIN_OUTPUT_ROW_COUNT = 200
TIE_TOLERANCE = 1.01  # A more complex term has to explain this many times more.


@dataclass
class ValueModel:
    """The live network's Q-values plus a correction."""

    live: LearnedPolicy
    replacements: Flags  # [a, b] lets b replace a.
    hidden_scales: Floats  # Bring each input of the output layer to a mean square of 1.
    baseline_weights: Values  # Over those inputs, for all actions alike.
    output_weights: dict[int, Values] = field(default_factory=dict)  # Over the same inputs, for one action.
    term_weights: dict[Term, float] = field(default_factory=dict)

    def compute_inputs(self, states: States) -> Floats:
        return compute_hidden_activations(self.live.network, states.features) * self.hidden_scales

    def evaluate_states(self, states: States, inputs: Floats | None = None) -> tuple[Values, Indexes]:
        """Return the Q-values and the greedy actions. `inputs` saves a call of `compute_inputs`."""
        inputs = self.compute_inputs(states) if inputs is None else inputs
        values, state_values = states.live_values.copy(), inputs @ self.baseline_weights.astype(np.float32)
        for term, weight in self.term_weights.items():
            if term.is_state_term:
                state_values[term.match_states(states)] += weight
            else:
                values[np.ix_(term.match_states(states), term.columns)] += weight
        for column, weights in self.output_weights.items():
            values[:, column] += inputs @ weights
        return values + state_values[:, None], states.select_greedy_actions(values, self.replacements)

    def build_update(self) -> WeightUpdate:
        """Return the part of the correction that affects decisions, relative to the live network."""
        return WeightUpdate(
            units=tuple(
                Unit(term.conditions, tuple(SCORED_ACTIONS[column] for column in term.columns), weight)
                for term, weight in self.term_weights.items()
                if not term.is_state_term
            ),
            output_weights={
                SCORED_ACTIONS[column]: tuple((weights * self.hidden_scales).tolist())
                for column, weights in self.output_weights.items()
            },
            replacements={
                action: tuple(other for other in Action if row[ACTION_COLUMNS[other]])
                for action, column in ACTION_COLUMNS.items()
                if (row := self.replacements[column]).any()
            },
        )


def build_replacement_matrix(live: LearnedPolicy) -> Flags:
    replacements = np.zeros((COLUMN_COUNT, COLUMN_COUNT), bool)
    for action, actions in live.update.replacements.items() if live.update else ():
        replacements[ACTION_COLUMNS[action], get_columns(actions)] = True
    return replacements


def fit_value_model(live: LearnedPolicy, transitions: Transitions, rows: Indexes) -> ValueModel:
    """Fit `rows` of `transitions`."""
    fitter = _Fitter(live, transitions, _subsample_rows(transitions, rows))
    for _ in range(MAX_ITERATION_COUNT):
        fitter.refit_weights()
        if not fitter.add_best_term():
            break
    for _ in range(SETTLING_ITERATION_COUNT):
        fitter.refit_weights()
        while fitter.drop_weakest_term():
            pass
    fitter.fit_output_weights()
    return fitter.model


class _Fitter:
    def __init__(self, live: LearnedPolicy, transitions: Transitions, rows: Indexes) -> None:
        self._is_terminal, self._rewards = transitions.is_terminal[rows], transitions.rewards[rows]
        self._states, self._actions = transitions.states.take_rows(rows), transitions.actions[rows]
        self._next_states = transitions.states.take_rows(rows + ~self._is_terminal)
        hidden = compute_hidden_activations(live.network, self._states.features)
        scales = 1 / np.sqrt(np.square(hidden).mean(axis=0) + 0.01)
        replacements = build_replacement_matrix(live) | _find_supported_replacements(self._states, self._actions)
        self.model = ValueModel(live, replacements, scales, np.zeros(len(scales)))
        self._inputs, self._next_inputs = hidden * scales, self.model.compute_inputs(self._next_states)
        self._search = TermSearch(self._states, self._actions)
        self._design = self._inputs.astype(float)  # The baseline's columns, then one for each term.
        self._gram = self._design.T @ self._design + BASELINE_PENALTY * np.eye(len(scales))
        self._terms: list[Term] = []
        self._append_term(Term(ALL_COLUMNS, is_state_term=True))

    def refit_weights(self) -> None:
        """One iteration: back up the next states' values, and regress the errors of the live network."""
        next_values = select_values(*self.model.evaluate_states(self._next_states, self._next_inputs))
        live_values = select_values(self._states.live_values, self._actions)
        self._targets = self._rewards + np.where(self._is_terminal, 0, next_values) - live_values
        self._solve_regression()

    def add_best_term(self) -> bool:
        terms = [term for term in self._search.shortlist_terms(self._residuals) if term not in self._terms]
        columns = np.array([term.match_rows(self._states, self._actions) for term in terms], float).T
        # What the model cannot express yet of each term.
        unexplained = columns - self._design @ (self._covariance @ (self._design.T @ columns))
        precisions = (columns * unexplained).sum(axis=0) + TERM_PENALTY
        weights = self._residuals @ columns / precisions
        residuals = self._residuals[:, None] - unexplained * weights
        variances = np.maximum(self._variance / precisions, np.square(unexplained * residuals / precisions).sum(axis=0))
        gains = weights**2 * precisions * (weights**2 >= MIN_ENTRY_Z**2 * variances)
        if not gains.any():
            return False
        best = int(np.argmax(gains * TIE_TOLERANCE >= gains.max()))
        # The default action and its state are nearly confounded. A small error is the state's, unless exploration
        # later shows otherwise. A large one goes to whichever fits better, and on a tie to the action.
        term, state_term = terms[best], replace(terms[best], is_state_term=True)
        if abs(weights[best]) < MIN_REACTION_WEIGHT and state_term not in self._terms:
            term = state_term
        self._append_term(term)
        self._search.add_parents([term])
        self._solve_regression()
        return True

    def drop_weakest_term(self) -> bool:
        """Later terms can make an earlier one redundant."""
        first = self._inputs.shape[1] + 1  # The intercept stays.
        influences = self._design @ self._covariance[:, first:]
        variances = np.maximum(
            self._variance * self._covariance.diagonal()[first:], np.square(self._residuals) @ np.square(influences)
        )
        scores = self._weights[first:] ** 2 / variances
        if not (scores < MIN_RETENTION_Z**2).any():
            return False
        index = first + int(scores.argmin())
        del self._terms[index - first + 1]
        self._design = np.delete(self._design, index, axis=1)
        self._gram = np.delete(np.delete(self._gram, index, axis=0), index, axis=1)
        self._solve_regression()
        return True

    def fit_output_weights(self) -> None:
        """Refit an action's output weights where that predicts the remaining errors of held-out rows.

        Only rows where it was not the default action count: elsewhere an error may belong to the state.
        """
        is_contrast = self._actions != self._states.default_actions
        for column in np.flatnonzero(np.bincount(self._actions[is_contrast]) >= MIN_OUTPUT_ROW_COUNT).tolist():
            rows = self._actions == column
            inputs, residuals = self._inputs[rows].astype(float), self._residuals[rows]
            predictions = np.empty_like(residuals)
            for half in (0, 1):
                predictions[half::2] = inputs[half::2] @ _fit_ridge(inputs[1 - half :: 2], residuals[1 - half :: 2])
            reductions = (residuals**2 - (residuals - predictions) ** 2)[is_contrast[rows]]
            if reductions.mean() > MIN_RETENTION_Z * reductions.std() / np.sqrt(len(reductions)):
                self.model.output_weights[column] = _fit_ridge(inputs, residuals)

    def _append_term(self, term: Term) -> None:
        self._terms.append(term)
        self._design = np.column_stack([self._design, term.match_rows(self._states, self._actions)])
        self._gram = np.pad(self._gram, (0, 1))
        self._gram[-1] = self._gram[:, -1] = self._design[:, -1] @ self._design
        self._gram[-1, -1] += TERM_PENALTY

    def _solve_regression(self) -> None:
        self._covariance = np.linalg.inv(self._gram)
        self._weights = self._covariance @ (self._targets @ self._design)
        self._residuals = self._targets - self._design @ self._weights
        self._variance = max(MIN_ERROR_VARIANCE, float(self._residuals.var()))
        self.model.baseline_weights, term_weights = np.split(self._weights, [self._inputs.shape[1]])
        self.model.term_weights = dict(zip(self._terms, term_weights.tolist(), strict=True))


def _fit_ridge(inputs: Values, targets: Values) -> Values:
    return np.linalg.solve(inputs.T @ inputs + OUTPUT_PENALTY * np.eye(inputs.shape[1]), targets @ inputs)


def _subsample_rows(transitions: Transitions, rows: Indexes) -> Indexes:
    """Of a long log, keep the most exploratory rows first. Selecting by state and action biases no one-step target."""
    if len(rows) <= MAX_FIT_ROW_COUNT:
        return rows
    priorities = np.random.default_rng(0).random(len(rows)) * transitions.propensities[rows]
    return np.sort(rows[np.argsort(priorities)[:MAX_FIT_ROW_COUNT]])


def _find_supported_replacements(states: States, actions: Indexes) -> Flags:
    """b may replace a if the log shows b taken while a was allowed. A rare a counts with its group."""
    allowed = states.allowed.copy()
    for columns in RARE_COLUMN_GROUPS:
        allowed[:, columns] = states.allowed[:, columns].any(axis=1, keepdims=True)
    counts = allowed.T.astype(np.float32) @ np.eye(COLUMN_COUNT, dtype=np.float32)[actions]
    is_supported: Flags = (counts >= MIN_SUPPORT_COUNT) & ~np.eye(COLUMN_COUNT, dtype=bool)
    return is_supported
