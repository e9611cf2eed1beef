"""From log lines to episodes, each with its choices and its observed reward."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct, field

from common.versioning import UnsupportedVersionError
from policies.actions import Action
from policies.selection.features import FEATURE_COUNT, FEATURES_VERSION
from policies.selection.records import (
    EPISODE_TIMEOUT_SECONDS,
    DecisionRecord,
    EndRecord,
    PaymentRecord,
    Progress,
    RatingRecord,
    Record,
    Stage,
    decode_record,
)

CORRUPT_LINES = "truncated or corrupt lines"
OTHER_FORMAT = "lines of another log format"
OTHER_POLICY = "dialogues led by another policy"
STILL_OPEN = "dialogues that may still go on"

# A real dialogue's true goal is unknown, so the stage that it reached is a proxy for its outcome.
STAGE_REWARDS = {Stage.ASKING: -10.0, Stage.SAW_OFFERS: 0.0, Stage.CHOSE: 10.0, Stage.HELD: 20.0}
RATING_REWARDS = {True: 5.0, None: 0.0, False: -20.0}
PAYMENT_REWARD = 10.0
# A log cannot show a hold on the wrong trip, so an unpaid hold is charged its expected cost: the 50 that separate a
# wrong hold from a right one, times the quarter of wrong values that pass the summaries. Without this charge,
# skipping a confirmation would always look like a free turn.
UNCERTAINTY_REWARD = -12.5


class Choice(Struct, frozen=True, gc=False):
    """A decision among several allowed actions."""

    row: int  # In `EpisodeReader.features`.
    allowed: tuple[Action, ...]
    action: Action
    propensity: float
    cost: int  # Of the episode before this choice.


class Episode(Struct, gc=False):
    first_decision: int | None = None  # Unix time.
    last_decision: int = 0
    generation: int = 0  # Of the policy that made the first decision.
    rollout: int = 0
    choices: list[Choice] = field(default_factory=list)
    line_hashes: list[int] = field(default_factory=list)
    progress: Progress = Progress(Stage.ASKING, 0, 0, 0)
    has_ended: bool = False
    is_liked: bool | None = None
    is_paid: bool = False
    is_foreign: bool = False

    @property
    def reward(self) -> float:
        progress = self.progress
        reward = STAGE_REWARDS[progress.stage] + RATING_REWARDS[self.is_liked] - compute_cost(progress)
        if self.is_paid:
            return reward + PAYMENT_REWARD
        return reward + UNCERTAINTY_REWARD * progress.uncertainty * (progress.stage is Stage.HELD)


def compute_cost(progress: Progress) -> int:
    return progress.turns + progress.corrections + max(0, progress.searches - 1)


class EpisodeReader:
    """Takes the lines one by one, oldest first. What it cannot use is counted in `skipped`, by cause."""

    def __init__(self, network_names: Collection[str], keeps_choices: bool = True) -> None:
        self.skipped: Counter[str] = Counter()
        self.features = array("f")  # `FEATURE_COUNT` values for each choice.
        self._network_names = network_names
        self._keeps_choices = keeps_choices
        self._episodes: dict[str, Episode] = {}
        self._masks: dict[tuple[Action, ...], tuple[Action, ...]] = {}

    def add_line(self, line: bytes) -> None:
        if not (line := line.strip()):
            return
        try:
            self._add_record(decode_record(line), hash(line))
        except UnsupportedVersionError:
            self.skipped[OTHER_FORMAT] += 1
        except ValueError, RecursionError:
            self.skipped[CORRUPT_LINES] += 1

    def iterate_episodes(self) -> Iterator[Episode]:
        """Open episodes included. One whose decisions have all expired from the log is left out."""
        return (episode for episode in self._episodes.values() if episode.first_decision is not None)

    def list_finished_episodes(self, now: float) -> list[Episode]:
        """An episode with no end record counts as abandoned after `EPISODE_TIMEOUT_SECONDS`."""
        episodes = []
        for episode in self.iterate_episodes():
            if episode.is_foreign:
                self.skipped[OTHER_POLICY] += 1
            elif not episode.has_ended and 0 <= now - episode.last_decision < EPISODE_TIMEOUT_SECONDS:
                self.skipped[STILL_OPEN] += 1
            else:
                episodes.append(episode)
        return episodes

    def _add_record(self, record: Record, line_hash: int) -> None:
        episode = self._episodes.get(record.episode) or self._episodes.setdefault(record.episode, Episode())
        match record:
            case DecisionRecord():
                self._add_decision(episode, record, line_hash)
            case EndRecord():
                episode.progress, episode.has_ended = record.progress, True
            case RatingRecord():
                episode.is_liked = record.liked
            case PaymentRecord():
                episode.is_paid = True

    def _add_decision(self, episode: Episode, record: DecisionRecord, line_hash: int) -> None:
        network_name, _, generation = record.policy.partition(".")
        if network_name not in self._network_names or record.features_version > FEATURES_VERSION:
            episode.first_decision, episode.is_foreign = record.at, True
            return
        features = _migrate_features(record) if len(record.allowed) > 1 else None
        if episode.first_decision is None:
            episode.generation, episode.rollout, episode.first_decision = int(generation), record.rollout, record.at
        # Exports that overlap repeat their lines, and a repeat is no new evidence.
        if episode.has_ended or line_hash in episode.line_hashes:
            return
        episode.line_hashes.append(line_hash)
        episode.progress, episode.last_decision = record.progress, record.at
        if features and self._keeps_choices:
            row, allowed = len(self.features) // FEATURE_COUNT, self._masks.setdefault(record.allowed, record.allowed)
            episode.choices.append(
                Choice(row, allowed, record.action, record.propensity, compute_cost(record.progress))
            )
            self.features.extend(array("f", features))


def _migrate_features(record: DecisionRecord) -> tuple[float, ...]:
    """Features are only ever appended, so those of an earlier version are padded with zeros."""
    missing_count = FEATURE_COUNT - len(record.features)
    is_earlier = record.features_version < FEATURES_VERSION and 0 < missing_count < FEATURE_COUNT
    if (missing_count and not is_earlier) or record.action not in record.allowed:
        raise ValueError(f"a decision has {len(record.features)} features and action {record.action}")
    return record.features + (0.0,) * missing_count
