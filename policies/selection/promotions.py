"""What retraining has promoted and is rolling out, as it is kept in the store."""

import dataclasses
from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from common.errors import InputError
from common.versioning import VersionedFormat
from policies.selection.exploration import ValueUncertainty
from policies.selection.learned import LearnedPolicy, Preference
from policies.selection.sequential_test import Comparison
from policies.selection.weight_update import WeightUpdate


class Promotion(Struct, frozen=True):
    generation: int
    preferences: tuple[Preference, ...] = ()
    update: WeightUpdate | None = None  # Relative to the trained network, so it includes earlier promotions.


class RolloutOutcome(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    ROLLED_BACK = "rolled_back"
    EXPIRED = "expired"
    CANCELLED = "cancelled"


class Rollout(Struct, frozen=True):
    candidate: Promotion
    share: float  # Of chats that the candidate serves.
    started_at: float  # Unix time.
    outcome: RolloutOutcome = RolloutOutcome.RUNNING
    comparison: Comparison = Comparison()


class Promotions(Struct, frozen=True):
    stack: tuple[Promotion, ...] = ()  # The last is live.
    issued: int = 0  # A generation that was rolled back keeps its number, since logs may carry it.
    last_rollout: Rollout | None = None
    uncertainty: ValueUncertainty = ValueUncertainty()

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> Promotions:
        try:
            return cls() if stored is None else PROMOTIONS_FORMAT.decode(stored)
        except ValueError as error:
            raise InputError(f"the retrained policy in the store is corrupt ({error})") from None

    def to_bytes(self) -> bytes:
        return PROMOTIONS_FORMAT.encode(self)

    @property
    def live(self) -> Promotion:
        return self.stack[-1] if self.stack else Promotion(0)

    @property
    def running_rollout(self) -> Rollout | None:
        rollout = self.last_rollout
        return rollout if rollout and rollout.outcome is RolloutOutcome.RUNNING else None

    def start_rollout(self, update: WeightUpdate, share: float, now: float) -> Self:
        """A `share` of 1 leaves no chats to compare with, and promotes at once."""
        candidate = Promotion(self.issued + 1, self.live.preferences, update)
        started = replace(self, issued=candidate.generation, last_rollout=Rollout(candidate, share, now))
        return started.advance_rollout(RolloutOutcome.PROMOTED, Comparison()) if share == 1 else started

    def advance_rollout(self, outcome: RolloutOutcome, comparison: Comparison) -> Self:
        rollout = self.running_rollout
        assert rollout is not None
        stack = (*self.stack, rollout.candidate) if outcome is RolloutOutcome.PROMOTED else self.stack
        return replace(self, stack=stack, last_rollout=replace(rollout, outcome=outcome, comparison=comparison))

    def roll_back(self) -> Self:
        """Cancel the running rollout, or else undo the last promotion."""
        if rollout := self.running_rollout:
            return self.advance_rollout(RolloutOutcome.CANCELLED, rollout.comparison)
        if not self.stack:
            raise InputError("there is nothing to roll back: the bot runs the policy as it was trained")
        return replace(self, stack=self.stack[:-1])

    def build_live_policy(self, trained: LearnedPolicy) -> LearnedPolicy:
        return self._build_policy(trained, self.live)

    def build_candidate_policy(self, trained: LearnedPolicy) -> LearnedPolicy | None:
        rollout = self.running_rollout
        return self._build_policy(trained, rollout.candidate) if rollout else None

    def _build_policy(self, trained: LearnedPolicy, promotion: Promotion) -> LearnedPolicy:
        rollout = self.running_rollout
        return dataclasses.replace(
            trained,
            preferences=promotion.preferences,
            update=promotion.update,
            uncertainty=self.uncertainty,
            generation=promotion.generation,
            rollout=rollout.candidate.generation if rollout else 0,
        )


PROMOTIONS_FORMAT = VersionedFormat("the retrained policy", Promotions, version_key="format")
