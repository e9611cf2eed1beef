"""What retraining changes in a network: output weights, and added hidden units. Stored as a difference."""

from collections.abc import Sequence
from itertools import count
from typing import Self

import numpy as np
from msgspec import Struct

from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, FEATURE_COUNT
from policies.selection.network import Floats, Network

CONDITION_SLOPE = 10_000.0  # A unit falls from 1 to 0 within the precision of a logged feature.


class Condition(Struct, frozen=True):
    feature: int
    threshold: float
    is_above: bool


class Unit(Struct, frozen=True):
    """A hidden unit that is 1 where all `conditions` hold. It adds `weight` to the Q-value of each of `actions`."""

    conditions: tuple[Condition, ...]
    actions: tuple[Action, ...]
    weight: float


class WeightUpdate(Struct, frozen=True):
    units: tuple[Unit, ...] = ()
    output_weights: dict[Action, tuple[float, ...]] = {}  # Added to the action's column. The last is its bias.
    # The logs' support: the only actions that may replace each action that the trained network would take.
    replacements: dict[Action, tuple[Action, ...]] = {}

    def merge_update(self, later: Self) -> WeightUpdate:
        unit_weights: dict[tuple[tuple[Condition, ...], tuple[Action, ...]], float] = {}
        for unit in (*self.units, *later.units):
            key = unit.conditions, unit.actions
            unit_weights[key] = unit_weights.get(key, 0.0) + unit.weight
        output_weights, replacements = dict(self.output_weights), dict(self.replacements)
        for action, weights in later.output_weights.items():
            output_weights[action] = tuple(np.add(weights, output_weights.get(action, 0.0)).tolist())
        for action, actions in later.replacements.items():
            replacements[action] = tuple(dict.fromkeys((*replacements.get(action, ()), *actions)))
        units = tuple(Unit(*key, weight) for key, weight in unit_weights.items())
        return WeightUpdate(units, output_weights, replacements)

    def apply_to_network(self, network: Network) -> Network:
        """Return a network of the same depth. Raise `ValueError` if the update does not fit `network`."""
        first, second, *later = network.layers
        conditions = [condition for unit in self.units for condition in unit.conditions]
        if not later or not all(0 <= condition.feature < FEATURE_COUNT for condition in conditions):
            raise ValueError(f"the retrained weights do not fit a network with hidden sizes {network.hidden}")
        *inner, output = later

        # The first layer measures by how much each condition fails, and the second subtracts those from 1.
        violations = np.zeros((len(first), len(conditions)), np.float32)
        for index, condition in enumerate(conditions):
            slope = -CONDITION_SLOPE if condition.is_above else CONDITION_SLOPE
            violations[[condition.feature, -1], index] = slope, -slope * condition.threshold
        conjunctions = np.zeros((len(conditions), len(self.units)), np.float32)
        condition_indexes = count()
        output, unit_weights = output.copy(), np.zeros((len(self.units), output.shape[1]), np.float32)
        for index, unit in enumerate(self.units):
            conjunctions[[next(condition_indexes) for _ in unit.conditions], index] = -1
            unit_weights[index, get_columns(unit.actions)] = unit.weight
        for action, weights in self.output_weights.items():
            output[:, ACTION_COLUMNS[action]] += weights
        return Network(
            [
                np.hstack([first, violations]),
                _append_block(second, conjunctions, bias=1),
                *(_append_block(layer, np.eye(len(self.units), dtype=np.float32), bias=0) for layer in inner),
                np.vstack([output[:-1], unit_weights, output[-1:]]),
            ]
        )


def get_columns(actions: Sequence[Action]) -> list[int]:
    return [ACTION_COLUMNS[action] for action in actions]


def _append_block(layer: Floats, block: Floats, bias: float) -> Floats:
    """Extend the weights of `layer` block-diagonally. The new outputs have `bias`."""
    input_count, output_count = len(layer) - 1, layer.shape[1]
    extended = np.zeros((len(layer) + len(block), output_count + block.shape[1]), np.float32)
    extended[:input_count, :output_count], extended[input_count:-1, output_count:] = layer[:-1], block
    extended[-1, :output_count], extended[-1, output_count:] = layer[-1], bias
    return extended
