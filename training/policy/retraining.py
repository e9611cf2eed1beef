"""`leleka retrain`: read the log, fit a candidate policy, and roll it out only on evidence."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bot.registry.policies import PolicyRegistry, PolicyStatus
from bot.registry.rollout import check_rollout
from bot.store.base import Store
from common.errors import InputError
from policies.selection.episodes import CORRUPT_LINES, EpisodeReader
from policies.selection.promotions import Promotions
from policies.selection.weight_update import WeightUpdate
from training.policy.improvement import Improvement, estimate_improvement


class Outcome(StrEnum):
    REFUSED = "refused"
    DRY_RUN = "dry_run"  # The evidence would have started a rollout.
    ROLLOUT_STARTED = "rollout_started"
    PROMOTED = "promoted"
    ROLLOUT_RUNNING = "rollout_running"  # An earlier one, so nothing was fitted.


class RetrainingResult(Struct, frozen=True):
    outcome: Outcome
    status: PolicyStatus  # Afterwards.
    episode_count: int = 0
    skipped: Mapping[str, int] = {}
    improvement: Improvement = Improvement()


async def retrain_policy(
    registry: PolicyRegistry,
    now: float,
    share: float,
    file: Path | None = None,
    dry_run: bool = False,
    on_progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> RetrainingResult:
    """Learn from `file` if there is one, and otherwise from the store's log. The candidate gets `share` of chats."""
    promotions = await (registry.read_promotions() if dry_run else check_rollout(registry, now))
    if promotions.running_rollout and not dry_run:
        return RetrainingResult(Outcome.ROLLOUT_RUNNING, registry.describe_promotions(promotions))

    on_progress("reading", 0.0)
    reader = EpisodeReader(registry.network_names)
    if file is None:
        async for line in registry.store.read_log():
            reader.add_line(line)
    else:
        _read_file(file, reader)
    episodes = reader.list_finished_episodes(now)
    if file and not episodes and set(reader.skipped) == {CORRUPT_LINES}:
        raise InputError(f"{file} has no log record in it: `leleka retrain --export FILE` writes the kind that is read")

    on_progress("fitting", 0.0)
    live = promotions.build_live_policy(registry.trained)
    improvement = estimate_improvement(
        live, episodes, reader.features, lambda fraction: on_progress("fitting", fraction)
    )

    def store_improvement(current: Promotions) -> Promotions:
        if (current.live, current.issued) != (promotions.live, promotions.issued):
            raise InputError("another process changed the policy during retraining: run `leleka retrain` again")
        current = replace(current, uncertainty=improvement.uncertainty or current.uncertainty)
        if not improvement.is_significant:
            return current
        return current.start_rollout((live.update or WeightUpdate()).merge_update(improvement.update), share, now)

    if not improvement.is_significant:
        outcome = Outcome.REFUSED
    else:
        outcome = Outcome.DRY_RUN if dry_run else Outcome.PROMOTED if share == 1 else Outcome.ROLLOUT_STARTED
    stored = promotions if dry_run else await registry.update_promotions(store_improvement)
    return RetrainingResult(outcome, registry.describe_promotions(stored), len(episodes), reader.skipped, improvement)


async def export_log(store: Store, file: Path) -> int:
    count = 0
    with file.open("wb") as out:
        async for line in store.read_log():
            out.write(line + b"\n")
            count += 1
    return count


def _read_file(file: Path, reader: EpisodeReader) -> None:
    # Truncation may split a character. Such a line is counted as corrupt, like any truncated line.
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            reader.add_line(line.encode())
