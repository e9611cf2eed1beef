"""The store's record of retrained policies: its status, and changes that are safe with several processes."""

from collections.abc import Callable
from typing import Self

from msgspec import Struct

from bot.settings import Settings
from bot.store.base import CompareAndSwap, Store
from policies.selection.learned import LearnedPolicy
from policies.selection.promotions import Promotions, RolloutOutcome
from policies.selection.sequential_test import Comparison

# The networks that earlier releases shipped. The shipped network inherits their promotions and logs.
RELEASED_NETWORK_NAMES = ("ecc1fc9f",)


class RolloutStatus(Struct, frozen=True):
    version: str
    share: float
    started_at: float
    outcome: RolloutOutcome
    comparison: Comparison


class PolicyStatus(Struct, frozen=True):
    live_version: str
    can_roll_back: bool
    rollout: RolloutStatus | None  # The running one.
    last_rollout: RolloutStatus | None  # The latest, if it has ended.


def get_promotions_key(network_name: str) -> str:
    return f"policy:{network_name}"


class PolicyRegistry:
    """Promotions change one network's weights, so a network that the operator trains starts with none."""

    def __init__(self, store: Store, trained: LearnedPolicy, is_shipped: bool = True) -> None:
        self.store = store
        self.trained = trained
        self.network_names = (trained.network.name, *(RELEASED_NETWORK_NAMES if is_shipped else ()))
        self._keys = list(map(get_promotions_key, self.network_names))

    @classmethod
    def from_settings(cls, settings: Settings, store: Store) -> Self:
        return cls(store, LearnedPolicy.from_bundle(settings.policy_model), settings.policy_model is None)

    async def read_content(self) -> bytes | None:
        return _select_content(await self.store.get_values(self._keys))

    async def read_promotions(self) -> Promotions:
        return Promotions.from_bytes(await self.read_content())

    async def update_promotions(self, change: Callable[[Promotions], Promotions]) -> Promotions:
        """Store the result of `change`, which is called again if another process has written meanwhile."""
        while True:
            contents = await self.store.get_values(self._keys)
            previous = Promotions.from_bytes(_select_content(contents))
            updated = change(previous)
            swap = CompareAndSwap(self._keys[0], contents[0], updated.to_bytes())
            if updated == previous or await self.store.swap_values([swap]):
                return updated

    async def load_live_policy(self) -> LearnedPolicy:
        return (await self.read_promotions()).build_live_policy(self.trained)

    async def roll_back(self) -> str:
        """Cancel the running rollout, or else undo the last promotion. Return the live version."""
        return self.describe_promotions(await self.update_promotions(Promotions.roll_back)).live_version

    async def get_status(self) -> PolicyStatus:
        return self.describe_promotions(await self.read_promotions())

    def describe_promotions(self, promotions: Promotions) -> PolicyStatus:
        name, status = self.trained.network.name, None
        if rollout := promotions.last_rollout:
            version = f"{name}.{rollout.candidate.generation}"
            status = RolloutStatus(version, rollout.share, rollout.started_at, rollout.outcome, rollout.comparison)
        is_running = promotions.running_rollout is not None
        return PolicyStatus(
            live_version=f"{name}.{promotions.live.generation}",
            can_roll_back=is_running or bool(promotions.stack),
            rollout=status if is_running else None,
            last_rollout=None if is_running else status,
        )


def _select_content(contents: list[bytes | None]) -> bytes | None:
    return next((content for content in contents if content is not None), None)
