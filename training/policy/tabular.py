"""Tabular Q-learning over a discretized state."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from msgspec import Struct

from policies.actions import Action
from policies.selection.mask import get_reserved_actions
from policies.selection.policy import Decision
from policies.state.dialogue import VALUE_CONFIRMATION_THRESHOLD, DialogueState
from policies.state.trip import REQUIRED_SLOTS

CONFIDENCE_STEPS = (0.6, 0.8, VALUE_CONFIRMATION_THRESHOLD)
TURN_STEPS = (5, 10)
RATE_DECAY = 0.7  # The nth update of a value has the rate n ** -RATE_DECAY.

QTable = dict[str, dict[Action, float]]


class Step(Struct, frozen=True):
    state: DialogueState
    allowed: Sequence[Action]
    action: Action
    reward: float


class TabularPolicy:
    version = "tabular"

    def __init__(self, table: QTable) -> None:
        self.table = table

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        values = self.table.get(discretize_state(state), {})
        reserved = get_reserved_actions(state, allowed)
        tried = [action for action in allowed if action in values and action not in reserved]
        return Decision(max(tried, key=values.__getitem__, default=allowed[0]))


def discretize_state(state: DialogueState) -> str:
    """Each required field's confidence or absence, whether there are results, and how long the dialogue has run."""
    confidence = state.confidence
    fields = "".join(
        str(bisect(CONFIDENCE_STEPS, confidence[slot])) if slot in confidence else "-" for slot in REQUIRED_SLOTS
    )
    return f"{fields} {state.results is not None:d} {bisect(TURN_STEPS, state.turn_count)}"


class TableLearner:
    """Q-learning is off-policy, so it learns from the dialogues that the DQN plays."""

    def __init__(self) -> None:
        self._table: QTable = {}
        self._visit_counts: defaultdict[tuple[str, Action], float] = defaultdict(float)

    def add_episode(self, steps: Sequence[Step], weight: float) -> None:
        # Updating in reverse order propagates the terminal reward to the first step within one episode.
        next_value = 0.0
        for step in reversed(steps):
            key = discretize_state(step.state)
            values = self._table.setdefault(key, {})
            self._visit_counts[key, step.action] += weight
            old = values.get(step.action, 0.0)
            rate = (weight / self._visit_counts[key, step.action]) ** RATE_DECAY
            values[step.action] = old + (step.reward + next_value - old) * rate
            next_value = max(values[other] for other in step.allowed if other in values)

    def export_table(self) -> QTable:
        return {key: {a: round(value, 2) for a, value in values.items()} for key, values in self._table.items()}
