"""Logged episodes as arrays, with one row for each choice."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from policies.actions import Action
from policies.selection.episodes import Episode
from policies.selection.features import COLUMN_COUNT, FEATURE_COUNT
from policies.selection.learned import MIN_REPLACEMENT_ADVANTAGE, LearnedPolicy, get_action_values
from policies.selection.network import Floats, Network
from policies.selection.weight_update import get_columns

CHUNK_ROW_COUNT = 20_000

type Flags = NDArray[np.bool_]
type Indexes = NDArray[np.intp]
type Values = NDArray[np.floating[Any]]


@dataclass(frozen=True, slots=True)
class States:
    """Actions are given by their columns in the network's output."""

    features: Floats
    allowed: Flags
    trained_values: Floats
    live_values: Floats
    default_actions: Indexes  # The trained network's choices.

    def __len__(self) -> int:
        return len(self.features)

    def take_rows(self, rows: Indexes | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def select_greedy_actions(self, values: Values, replacements: Flags) -> Indexes:
        """`LearnedPolicy.select_greedy_action` for every row. `replacements[a, b]` lets b replace a."""
        advantages, trained_advantages = (
            each - select_values(each, self.default_actions)[:, None] for each in (values, self.trained_values)
        )
        is_better = advantages > np.maximum(0, trained_advantages) + MIN_REPLACEMENT_ADVANTAGE
        is_eligible = self.allowed & replacements[self.default_actions] & is_better
        best_actions = np.where(is_eligible, values, -np.inf).argmax(axis=1)
        return np.where(is_eligible.any(axis=1), best_actions, self.default_actions)


@dataclass(frozen=True, slots=True)
class Transitions:
    """An episode's rows are consecutive, so the next state of a row that is not terminal is the next row."""

    states: States
    actions: Indexes
    propensities: Values
    rewards: Values  # Until the next choice: turns, corrections and searches, and at the end the outcome.
    is_terminal: Flags
    episodes: Indexes  # The index of each row's episode.


def build_transitions(policy: LearnedPolicy, episodes: Sequence[Episode], logged_features: Any) -> Transitions:
    """`logged_features` is the buffer `EpisodeReader.features`."""
    choices = [choice for episode in episodes for choice in episode.choices]
    features = np.frombuffer(logged_features, np.float32).reshape(-1, FEATURE_COUNT)[[each.row for each in choices]]
    trained_values = compute_q_values(policy.network, features)
    live_values = compute_q_values(policy.serving_network, features) if policy.update else trained_values
    mask_indexes: dict[tuple[Action, ...], int] = {}
    mask_rows = [mask_indexes.setdefault(choice.allowed, len(mask_indexes)) for choice in choices]
    masks = np.zeros((len(mask_indexes), COLUMN_COUNT), bool)
    for allowed, index in mask_indexes.items():
        masks[index, get_columns(allowed)] = True
    default_actions = [
        policy.select_default_action(get_action_values(values.tolist(), choice.allowed))
        for values, choice in zip(trained_values, choices, strict=True)
    ]

    episode_indexes = np.repeat(np.arange(len(episodes)), [len(episode.choices) for episode in episodes])
    is_terminal = np.diff(episode_indexes, append=-1) != 0
    costs = np.array([choice.cost for choice in choices], float)
    totals = np.array([episode.reward for episode in episodes])[episode_indexes]
    return Transitions(
        States(features, masks[mask_rows], trained_values, live_values, np.array(get_columns(default_actions))),
        actions=np.array(get_columns([choice.action for choice in choices])),
        propensities=np.array([choice.propensity for choice in choices]),
        rewards=costs + np.where(is_terminal, totals, -np.roll(costs, -1)),
        is_terminal=is_terminal,
        episodes=episode_indexes,
    )


def select_values(values: Values, actions: Indexes) -> Values:
    return values[np.arange(len(actions)), actions]


def compute_hidden_activations(network: Network, features: Floats) -> Floats:
    """Return the inputs of the output layer, with a last column of ones for its bias."""
    activations = features
    for layer in network.layers[:-1]:
        activations = np.maximum(activations @ layer[:-1] + layer[-1], 0)
    return np.hstack([activations, np.ones((len(features), 1), np.float32)])


def compute_q_values(network: Network, features: Floats) -> Floats:
    chunks = np.split(features, range(CHUNK_ROW_COUNT, len(features), CHUNK_ROW_COUNT))
    return np.concatenate([compute_hidden_activations(network, chunk) @ network.layers[-1] for chunk in chunks])
