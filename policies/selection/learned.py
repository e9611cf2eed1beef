"""The learned policy: the trained Q-network, corrected by retraining where the logs support another action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Self

from msgspec import Struct

from policies.actions import CONFIRMATION_ACTIONS, RELAXATIONS, REQUESTS, Action
from policies.selection.exploration import ValueUncertainty, compute_exploration_probabilities
from policies.selection.features import ACTION_COLUMNS, extract_features
from policies.selection.network import Network, read_bundle
from policies.selection.policy import Decision
from policies.selection.weight_update import WeightUpdate
from policies.state.dialogue import DialogueState

Q_VALUE_TOLERANCE = 1.0  # Q-values this close count as tied. A turn costs 1.
MIN_REPLACEMENT_ADVANTAGE = 0.25
ACTION_GROUPS = {action: group for group in (REQUESTS, CONFIRMATION_ACTIONS, RELAXATIONS) for action in group}


class Preference(Struct, frozen=True):
    """A tie-break among `options`, as promoted by release 0.1.0."""

    options: tuple[Action, ...]
    action: Action


@dataclass(frozen=True, slots=True)
class LearnedPolicy:
    network: Network  # As it was trained.
    exploration: float = 0.0  # The highest probability of an action other than the greedy one.
    preferences: tuple[Preference, ...] = ()
    update: WeightUpdate | None = None
    uncertainty: ValueUncertainty = field(default_factory=ValueUncertainty)
    generation: int = 0  # The number of the retraining that gave `update` and `preferences`.
    rollout: int = 0  # The generation under test, if this policy is an arm of a rollout.
    serving_network: Network = field(init=False, compare=False)  # With `update` applied.

    def __post_init__(self) -> None:
        serving_network = self.update.apply_to_network(self.network) if self.update else self.network
        object.__setattr__(self, "serving_network", serving_network)

    @classmethod
    def from_bundle(cls, bundle_directory: Path | None = None, exploration: float = 0.0) -> Self:
        """Open a bundle, by default the one in the package."""
        return cls(read_bundle(bundle_directory)[0], exploration)

    @property
    def version(self) -> str:
        return f"{self.network.name}.{self.generation}"

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision:
        if len(allowed) == 1:
            return Decision(allowed[0])
        greedy_action, values = self.select_greedy_action(extract_features(state), allowed)
        if not self.exploration:
            return Decision(greedy_action)
        probabilities = compute_exploration_probabilities(values, greedy_action, self.exploration, self.uncertainty)
        probabilities[greedy_action] = 1 - sum(probabilities.values())
        [action] = rng.choices(list(probabilities), list(probabilities.values()))
        return Decision(action, probabilities[action])

    def select_greedy_action(
        self, features: Sequence[float], allowed: Sequence[Action]
    ) -> tuple[Action, dict[Action, float]]:
        """Also return the Q-values of `allowed`."""
        trained_values = get_action_values(self.network.compute_q_values(features), allowed)
        default_action = self.select_default_action(trained_values)
        if not self.update:
            return default_action, trained_values
        values = get_action_values(self.serving_network.compute_q_values(features), allowed)
        # A replacement has to be better than the default action, and to be so because of retraining.
        replacements = [
            action
            for action in self.update.replacements.get(default_action, ())
            if action in values
            and values[action] - values[default_action]
            > max(0.0, trained_values[action] - trained_values[default_action]) + MIN_REPLACEMENT_ADVANTAGE
        ]
        return max(replacements, key=values.__getitem__, default=default_action), values

    def select_default_action(self, trained_values: Mapping[Action, float]) -> Action:
        """The trained network's choice. Tied requests go in the mask's order."""
        best = max(trained_values, key=trained_values.__getitem__)
        if not (group := ACTION_GROUPS.get(best)):
            return best
        options = tuple([action for action in trained_values if action in group])
        lowest_tied_value = trained_values[best] - Q_VALUE_TOLERANCE
        tied = tuple([action for action in options if trained_values[action] >= lowest_tied_value])
        for preference in self.preferences:
            if preference.options in (tied, options):
                return preference.action
        return tied[0] if group is REQUESTS else best


def get_action_values(q_values: Sequence[float], allowed: Sequence[Action]) -> dict[Action, float]:
    return {action: q_values[ACTION_COLUMNS[action]] for action in allowed}
