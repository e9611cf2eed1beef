"""The sparse terms of a Q-value correction, and the search for the next significant one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from policies.actions import CONFIRMATION_ACTIONS, RELAXATIONS, REQUESTS, SUGGESTIONS, Action
from policies.selection.features import COLUMN_COUNT, SCORED_ACTIONS
from policies.selection.network import Floats
from policies.selection.weight_update import Condition
from training.policy.transitions import Flags, Indexes, States, Values

MIN_ROW_COUNT = 8  # That a term covers, and that a condition separates.
MAX_CONDITION_COUNT = 2
THRESHOLD_QUANTILES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
THRESHOLD_SAMPLE_SIZE = 5000
SHORTLIST_SIZE = 40
CONDITIONS_PER_PARENT = 2
ALL_COLUMNS = tuple(range(COLUMN_COUNT))
# The groups of actions that users may react to alike.
REQUEST_COLUMNS, *RARE_COLUMN_GROUPS = (
    tuple(column for column, action in enumerate(SCORED_ACTIONS) if action in group)
    for group in (REQUESTS, {*CONFIRMATION_ACTIONS, Action.REVIEW_TRIP, Action.OFFER_TOP_TWO}, RELAXATIONS, SUGGESTIONS)
)
COLUMN_SETS = (REQUEST_COLUMNS, *RARE_COLUMN_GROUPS, *((column,) for column in ALL_COLUMNS))


@dataclass(frozen=True, slots=True)
class Term:
    """An indicator of `conditions`, and of the action being among `columns`.

    A state term tests the state's default action instead, so it shifts all actions alike and changes no decision.
    It explains users who leave at some point whatever the bot says there.
    """

    columns: tuple[int, ...]
    is_state_term: bool = False
    conditions: tuple[Condition, ...] = ()

    def match_states(self, states: States) -> Flags:
        matches = self._match_columns(states.default_actions) if self.is_state_term else np.ones(len(states), bool)
        for condition in self.conditions:
            matches &= (states.features[:, condition.feature] > condition.threshold) == condition.is_above
        return matches

    def match_rows(self, states: States, actions: Indexes) -> Flags:
        matches = self.match_states(states)
        return matches if self.is_state_term else matches & self._match_columns(actions)

    def _match_columns(self, actions: Indexes) -> Flags:
        is_member = np.zeros(COLUMN_COUNT, bool)
        is_member[list(self.columns)] = True
        return is_member[actions]


class TermSearch:
    """Ranks every refinement of a parent term by one condition, in two matrix products."""

    def __init__(self, states: States, actions: Indexes) -> None:
        self._states, self._actions = states, actions
        self._thresholds = list(_find_thresholds(states.features))
        self._indicators = np.ones((len(states), len(self._thresholds) + 1), np.float32)  # The last is always 1.
        for index, (feature, threshold) in enumerate(self._thresholds):
            self._indicators[:, index] = states.features[:, feature] > threshold
        self._parents: list[Term] = []
        self._parent_rows = np.empty((0, len(states)), np.float32)
        self._counts = np.empty((0, self._indicators.shape[1]), np.float32)
        roots = [Term(columns, is_state_term) for is_state_term in (False, True) for columns in COLUMN_SETS]
        self.add_parents([Term(ALL_COLUMNS, is_state_term=True), *roots])

    def add_parents(self, terms: Sequence[Term]) -> None:
        matches = {
            term: rows
            for term in terms
            if term not in self._parents
            and len(term.conditions) < MAX_CONDITION_COUNT
            and (rows := term.match_rows(self._states, self._actions)).sum() >= MIN_ROW_COUNT
        }
        if matches:
            parent_rows = np.array(list(matches.values()), np.float32)
            self._parents += matches
            self._parent_rows = np.vstack([self._parent_rows, parent_rows])
            self._counts = np.vstack([self._counts, parent_rows @ self._indicators])

    def shortlist_terms(self, residuals: Values) -> list[Term]:
        """Return the terms whose own mean explains most of `residuals`: the simplest first, action terms before
        state terms."""
        sums = _append_complements((self._parent_rows * residuals.astype(np.float32)) @ self._indicators)
        counts = _append_complements(self._counts)
        whole = len(self._thresholds)
        scores = sums**2 / np.maximum(counts, 1) * (counts >= MIN_ROW_COUNT)
        refinement_scores = scores * (counts[:, [whole]] - counts >= MIN_ROW_COUNT)
        scored: dict[Term, float] = {}
        for parent, parent_scores, row in zip(self._parents, scores, refinement_scores, strict=True):
            scored[parent] = parent_scores[whole]
            for index in np.argsort(-row, kind="stable")[:CONDITIONS_PER_PARENT].tolist():
                if row[index] > 0:
                    feature, threshold = self._thresholds[index % (whole + 1)]
                    condition = Condition(feature, threshold, is_above=index < whole)
                    scored[replace(parent, conditions=(*parent.conditions, condition))] = row[index]
        best = sorted(scored, key=scored.__getitem__, reverse=True)[:SHORTLIST_SIZE]
        return sorted(best, key=lambda term: (len(term.conditions), term.is_state_term))


def _append_complements(totals: Floats) -> Floats:
    """Given totals above each threshold and then overall, append the totals at or below each threshold."""
    return np.hstack([totals, totals[:, -1:] - totals[:, :-1]])


def _find_thresholds(features: Floats) -> Iterable[tuple[int, float]]:
    """Yield midpoints between logged values, near `THRESHOLD_QUANTILES` of each feature."""
    sample = np.sort(features[:: len(features) // THRESHOLD_SAMPLE_SIZE + 1], axis=0)
    positions = np.multiply(THRESHOLD_QUANTILES, len(sample)).astype(int)
    for feature, column in enumerate(sample.T):
        steps = np.flatnonzero(np.diff(column) > 1e-3)
        if len(steps):
            for step in np.unique(steps[np.abs(steps - positions[:, None]).argmin(axis=1)]):
                yield feature, round(float(column[step] + column[step + 1]) / 2, 5)
