"""The policies that the bot runs. What `leleka retrain` rolls out or promotes takes effect with no restart."""

import logging
import time
from collections.abc import Callable
from hashlib import blake2b
from typing import Self

from bot.registry.policies import PolicyRegistry, get_promotions_key
from bot.registry.reloader import Reloader
from bot.settings import Settings
from bot.store.base import Store
from policies.selection.learned import LearnedPolicy
from policies.selection.network import read_bundle
from policies.selection.policy import Policy
from policies.selection.promotions import Promotions
from policies.selection.rules import RulePolicy

logger = logging.getLogger(__name__)


class PolicyReloader(Reloader):
    def __init__(self, policy: Policy, clock: Callable[[], float] = time.monotonic, is_shipped: bool = True) -> None:
        super().__init__(get_promotions_key(policy.network.name) if isinstance(policy, LearnedPolicy) else None, clock)
        self.current = self._trained = policy  # `current` is the live policy.
        self._is_shipped = is_shipped
        self._candidate: LearnedPolicy | None = None
        self._candidate_share = 0.0

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        network, manifest = read_bundle(settings.policy_model)
        is_learned = settings.policy == "learned"
        policy = LearnedPolicy(network, settings.exploration) if is_learned else RulePolicy(manifest.rules)
        return cls(policy, is_shipped=settings.policy_model is None)

    def get_chat_policy(self, chat: str) -> Policy:
        """During a rollout, every worker assigns `chat` to the same arm. Each rollout draws the arms anew."""
        if not self._candidate:
            return self.current
        digest = blake2b(f"{self._candidate.generation}:{chat}".encode(errors="replace"), digest_size=4).digest()
        return self._candidate if int.from_bytes(digest) / 2**32 < self._candidate_share else self.current

    async def _read_content(self, store: Store, key: str) -> bytes | None:
        assert isinstance(self._trained, LearnedPolicy)
        return await PolicyRegistry(store, self._trained, self._is_shipped).read_content()

    def _apply_content(self, content: bytes | None) -> None:
        assert isinstance(self._trained, LearnedPolicy)
        promotions, previous_versions = Promotions.from_bytes(content), self._get_versions()
        self.current, self._candidate = (
            promotions.build_live_policy(self._trained),
            promotions.build_candidate_policy(self._trained),
        )
        self._candidate_share = promotions.running_rollout.share if promotions.running_rollout else 0.0
        if (versions := self._get_versions()) != previous_versions:
            logger.info("Policy changed", extra=versions)

    def _get_versions(self) -> dict[str, str | None]:
        return {"policy": self.current.version, "candidate": self._candidate.version if self._candidate else None}
