"""Comparing the two arms of a rollout, with an interval that stays valid however often it is checked."""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from msgspec import Struct

MIN_ARM_EPISODE_COUNT = 30
SIGNIFICANCE_LEVEL = 0.05  # Two-sided, over the whole rollout.
MIXTURE_VARIANCE = 9.0  # The interval is tightest for differences in reward near the square root of this.
MIN_REWARD_VARIANCE = 1.0


class Comparison(Struct, frozen=True):
    live_count: int = 0
    candidate_count: int = 0
    live_reward: float = 0.0
    candidate_reward: float = 0.0
    interval: tuple[float, float] | None = None  # Of the candidate's gain. None while an arm is too small.


def compare_rewards(live_rewards: Sequence[float], candidate_rewards: Sequence[float]) -> Comparison:
    """The interval inverts the normal-mixture sequential probability ratio test of the difference in means."""
    arms = live_rewards, candidate_rewards
    live_mean, candidate_mean = (sum(rewards) / max(1, len(rewards)) for rewards in arms)
    interval = None
    if min(map(len, arms)) >= MIN_ARM_EPISODE_COUNT:
        variance = sum(max(MIN_REWARD_VARIANCE, float(np.var(rewards, ddof=1))) / len(rewards) for rewards in arms)
        ratio = (variance + MIXTURE_VARIANCE) / variance
        margin = sqrt(variance**2 * ratio / MIXTURE_VARIANCE * log(ratio / SIGNIFICANCE_LEVEL**2))
        interval = candidate_mean - live_mean - margin, candidate_mean - live_mean + margin
    return Comparison(len(live_rewards), len(candidate_rewards), live_mean, candidate_mean, interval)
