"""The reward function."""

from enum import StrEnum

TURN_REWARD = -1.0
CORRECTION_REWARD = -1.0  # On top of its turn.
WASTED_SEARCH_REWARD = -1.0


class EpisodeOutcome(StrEnum):
    """How a simulated dialogue ends."""

    SUCCESS = "success"  # A hold on the trip that the user meant.
    HANDED_OVER = "handed_over"
    WATCHING = "watching"  # The user left with a price watch.
    ABANDONED = "abandoned"
    WRONG_HOLD = "wrong_hold"


OUTCOME_REWARDS = {
    EpisodeOutcome.SUCCESS: 20.0,
    EpisodeOutcome.HANDED_OVER: 0.0,
    EpisodeOutcome.WATCHING: 0.0,
    EpisodeOutcome.ABANDONED: -10.0,
    EpisodeOutcome.WRONG_HOLD: -30.0,
}
