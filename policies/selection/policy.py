"""The policy interface."""

from collections.abc import Sequence
from random import Random
from typing import Protocol

from msgspec import Struct

from policies.actions import Action
from policies.state.dialogue import DialogueState


class Decision(Struct, frozen=True):
    action: Action
    propensity: float = 1.0  # Probability of `action` when it was chosen; off-policy estimates divide by it.


class Policy(Protocol):
    @property
    def version(self) -> str: ...

    def select_action(self, state: DialogueState, allowed: Sequence[Action], rng: Random) -> Decision: ...
