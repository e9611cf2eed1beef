"""Tuning the rule policy's thresholds by the cross-entropy method."""

import numpy as np
from msgspec.structs import astuple

from policies.selection.rules import RulePolicy, Thresholds
from training.policy.rollouts import CURVE_POINTS, EvaluationCallback, compute_mean_reward, create_training_episodes

POPULATION_SIZE, ELITE_COUNT = 12, 4
INITIAL_STD = Thresholds(
    *(0.08, 0.08, 0.1, 0.03, 0.1, 0.1, 4, 15, 1, 1),
    *(0.1, 0.15, 0.1, 0.1, 0.5, 0.2, 0.15, 0.15, 0.15, 0.15, 1, 1, 1, 1),
)
MIN_STD_RATIO = 0.25  # Of `INITIAL_STD`, to prevent premature convergence.


def tune_rules(episodes: int, seed: int, on_progress: EvaluationCallback) -> Thresholds:
    rng = np.random.default_rng(seed)
    initial_std = np.array(astuple(INITIAL_STD))
    mean, std = np.array(astuple(Thresholds())), initial_std
    episodes_per_candidate = max(1, episodes // (CURVE_POINTS * POPULATION_SIZE))
    for generation in range(1, CURVE_POINTS + 1):
        # Common random numbers and antithetic sampling reduce the variance within a generation.
        start = int(rng.integers(2**32 - episodes_per_candidate))
        steps = rng.normal(0, std, (POPULATION_SIZE // 2, len(mean)))
        candidates = mean + np.concatenate([steps, -steps])
        shared_episodes = create_training_episodes(range(start, start + episodes_per_candidate))
        rewards = [compute_mean_reward(RulePolicy(Thresholds(*row)), shared_episodes) for row in candidates.tolist()]
        elites = candidates[np.argsort(rewards)[-ELITE_COUNT:]]
        mean = elites.mean(axis=0)
        std = np.maximum(0.7 * std + 0.3 * elites.std(axis=0), MIN_STD_RATIO * initial_std)
        thresholds = Thresholds(*mean.round(3).tolist())
        on_progress(generation * POPULATION_SIZE * episodes_per_candidate, RulePolicy(thresholds))
    return thresholds
