"""Evaluating a policy on a held-out user population and held-out seeds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import sqrt
from statistics import fmean, pstdev

from msgspec import Struct

from nlu_engine.recognizer import Recognizer
from policies.selection.policy import Policy
from training.policy.conversation import Conversation
from training.policy.episode_tree import EpisodeResult, EpisodeTree
from training.policy.error_model import ErrorModel, SemanticErrorModel
from training.policy.population import HELD_OUT_POPULATION, UserPopulation
from training.policy.reward import EpisodeOutcome
from training.policy.text_error_model import TextErrorModel

FIRST_SEED = 2**32  # Training draws its seeds below this.
ERROR_RATES = (0.0, 0.15, 0.3)
Z_95 = 1.96

Interval = tuple[float, float]


class Score(Struct, frozen=True):
    """The intervals are 95% ones."""

    policy: str
    error_rate: float | None  # None in text mode.
    success: float
    turns: float
    reward: float
    wrong_holds: float
    success_interval: Interval
    turns_interval: Interval
    reward_interval: Interval
    episodes: int


def score_agents(
    agents: Mapping[str, Policy],
    episodes: int,
    recognizer: Recognizer | None,
    population: UserPopulation = HELD_OUT_POPULATION,
) -> Iterator[Score]:
    for error_rate, error_model in build_error_models(recognizer).items():
        results = run_held_out_episodes(list(agents.values()), error_model, episodes, population)
        for name, each in zip(agents, results, strict=True):
            yield score_conversations(name, error_rate, each)


def build_error_models(recognizer: Recognizer | None) -> dict[float | None, ErrorModel]:
    """By error rate, with None for text mode."""
    error_models: dict[float | None, ErrorModel] = {rate: SemanticErrorModel(rate) for rate in ERROR_RATES}
    return error_models | {None: TextErrorModel(recognizer)} if recognizer else error_models


def run_held_out_episodes(
    policies: Sequence[Policy], error_model: ErrorModel, episodes: int, population: UserPopulation = HELD_OUT_POPULATION
) -> list[tuple[EpisodeResult, ...]]:
    """Return the results of each policy. All meet the same users."""
    trees = (EpisodeTree(partial(Conversation, population, error_model, FIRST_SEED + each)) for each in range(episodes))
    return list(zip(*([tree.run_policy(policy) for policy in policies] for tree in trees), strict=True))


def score_conversations(name: str, error_rate: float | None, conversations: Sequence[EpisodeResult]) -> Score:
    turns, rewards = [c.turn_count for c in conversations], [c.reward for c in conversations]
    success = fmean(c.outcome is EpisodeOutcome.SUCCESS for c in conversations)
    return Score(
        policy=name,
        error_rate=error_rate,
        success=success,
        turns=fmean(turns),
        reward=fmean(rewards),
        wrong_holds=fmean(c.outcome is EpisodeOutcome.WRONG_HOLD for c in conversations),
        success_interval=compute_wilson_interval(success, len(conversations)),
        turns_interval=compute_mean_interval(turns),
        reward_interval=compute_mean_interval(rewards),
        episodes=len(conversations),
    )


def compute_mean_interval(values: Sequence[float]) -> Interval:
    mean, margin = fmean(values), Z_95 * pstdev(values) / sqrt(max(1, len(values) - 1))
    return mean - margin, mean + margin


def compute_wilson_interval(proportion: float, count: int) -> Interval:
    shrinkage = Z_95**2 / count
    margin = sqrt(shrinkage * proportion * (1 - proportion) + shrinkage**2 / 4)
    return max(0, (proportion + shrinkage / 2 - margin) / (1 + shrinkage)), min(
        1, (proportion + shrinkage / 2 + margin) / (1 + shrinkage)
    )
