"""The training episodes that all agents share, and the callback for their learning curves."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean

from policies.selection.policy import Policy
from training.policy.conversation import Conversation
from training.policy.episode_tree import EpisodeTree
from training.policy.error_model import ErrorModel, SemanticErrorModel
from training.policy.population import EXTENDED_TRAINING_POPULATION, TRAINING_POPULATION

# The shipped model gets about one value in seventy wrong. Trained mostly on more, a policy confirms needlessly.
ERROR_RATE_PRIOR = {0.0: 3 / 11, 0.02: 3 / 11, 0.05: 2 / 11, 0.1: 1 / 11, 0.15: 1 / 11, 0.3: 1 / 11}
# Most decisions arise at the high rates, so those are oversampled, and importance weights restore the prior.
SAMPLED_ERROR_RATES = (0.0, 0.02, 0.05, 0.1, 0.15, 0.15, 0.3, 0.3, 0.3)
CURVE_POINTS = 10

# Called with the number of episodes so far and the current policy.
EvaluationCallback = Callable[[int, Policy], None]


def get_training_error_rate(seed: int) -> float:
    return SAMPLED_ERROR_RATES[seed % len(SAMPLED_ERROR_RATES)]


def get_importance_weight(error_rate: float) -> float:
    return ERROR_RATE_PRIOR[error_rate] * len(SAMPLED_ERROR_RATES) / SAMPLED_ERROR_RATES.count(error_rate)


def create_training_conversation(seed: int, error_model: ErrorModel | None = None) -> Conversation:
    """Every fourth user is an extended one, and every fifth dialogue has staff to hand over to."""
    population = TRAINING_POPULATION if seed % 4 else EXTENDED_TRAINING_POPULATION
    error_model = error_model or SemanticErrorModel(get_training_error_rate(seed))
    return Conversation(population, error_model, seed, has_staff=seed % 5 == 0)


def create_training_episodes(seeds: range) -> dict[int, EpisodeTree]:
    return {seed: EpisodeTree(partial(create_training_conversation, seed)) for seed in seeds}


def compute_mean_reward(policy: Policy, episodes: Mapping[int, EpisodeTree]) -> float:
    """The mean under `ERROR_RATE_PRIOR`. `episodes` are keyed by seed."""
    weights = [get_importance_weight(get_training_error_rate(seed)) for seed in episodes]
    return fmean([episode.run_policy(policy).reward for episode in episodes.values()], weights)
