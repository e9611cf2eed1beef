"""What a retraining found, as text, as JSON and as an SVG plot."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from bot.registry.policies import PolicyStatus, RolloutStatus
from common.files import write_atomically
from policies.selection.features import FEATURE_NAMES
from policies.selection.promotions import RolloutOutcome
from policies.selection.weight_update import Condition, Unit
from training.policy.improvement import MIN_EPISODE_COUNT, Improvement
from training.policy.retraining import Outcome, RetrainingResult

MAX_LISTED_CHANGE_COUNT = 10
ROLLOUT_OUTCOME_TEXTS = {
    RolloutOutcome.RUNNING: "serves {share:.0%} of chats",
    RolloutOutcome.PROMOTED: "was promoted",
    RolloutOutcome.ROLLED_BACK: "did worse, and was rolled back",
    RolloutOutcome.EXPIRED: "showed no gain in time, and was rolled back",
    RolloutOutcome.CANCELLED: "was cancelled",
}


def format_report(result: RetrainingResult) -> str:
    if result.outcome is Outcome.ROLLOUT_RUNNING:
        return f"{format_status(result.status)}\nRetraining waits for the rollout. `leleka retrain --rollback` ends it."
    lines = [f"Finished dialogues: {result.episode_count}."]
    lines += (f"Skipped {cause}: {count}." for cause, count in result.skipped.items())
    return "\n".join([*lines, *_describe_candidate(result.improvement), _describe_outcome(result)])


def format_status(status: PolicyStatus) -> str:
    rollout = status.rollout or status.last_rollout
    return f"Policy {status.live_version} is live." + (f"\n{_describe_rollout(rollout)}" if rollout else "")


def build_result_document(result: RetrainingResult, plot: Path | None) -> dict[str, Any]:
    improvement, estimate, rollout = result.improvement, result.improvement.estimate, result.status.rollout
    is_promoted = result.outcome is Outcome.PROMOTED
    return {
        "event": "result",
        "outcome": result.outcome,
        "episode_count": result.episode_count,
        "skipped": dict(result.skipped),
        "live_version": result.status.live_version,
        "candidate_version": result.status.live_version if is_promoted else rollout and rollout.version,
        "gain": estimate and estimate.gain,
        "interval": estimate and estimate.interval,
        "reward_before": estimate and estimate.live_reward,
        "reward_after": estimate and estimate.live_reward + estimate.gain,
        "additional_episode_count": improvement.additional_episode_count,
        "changes": improvement.changes,
        "plot": plot and str(plot),
        "report": format_report(result),
    }


def write_plot(improvement: Improvement, file: Path) -> None:
    """A template draws it, since an operator's installation has no plotting library."""
    assert improvement.estimate is not None
    template = files("training.policy").joinpath("retraining_plot.svg").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    content = environment.from_string(template).render(
        estimate=improvement.estimate, changes=improvement.changes[:MAX_LISTED_CHANGE_COUNT]
    )
    write_atomically(file, content.encode())


def _describe_candidate(improvement: Improvement) -> Iterator[str]:
    if not (estimate := improvement.estimate):
        return
    yield "Q-values that the log corrects:"
    yield from (f"  {_describe_unit(unit)}" for unit in improvement.update.units)
    yield from (f"  {action}: output weights refitted" for action in improvement.update.output_weights)
    yield "Logged decisions that the candidate changes:"
    for change in improvement.changes[:MAX_LISTED_CHANGE_COUNT]:
        yield f"  {change.before} -> {change.after}: {change.decision_count}"
    yield (
        f"Estimated gain: {estimate.gain:+.2f} reward a dialogue ({_format_interval(estimate.interval)}), "
        f"from {estimate.live_reward:.2f}."
    )


def _describe_unit(unit: Unit) -> str:
    conditions = " and ".join(map(_describe_condition, unit.conditions))
    return f"{', '.join(unit.actions)}: {unit.weight:+.1f}" + (f" where {conditions}" if conditions else "")


def _describe_condition(condition: Condition) -> str:
    return f"{FEATURE_NAMES[condition.feature]} {'>' if condition.is_above else '<'} {condition.threshold:.3g}"


def _describe_outcome(result: RetrainingResult) -> str:
    live_version, rollout = result.status.live_version, result.status.rollout
    if result.outcome is Outcome.PROMOTED:
        return f"Promoted policy {live_version}. `leleka retrain --rollback` undoes this."
    if result.outcome is Outcome.ROLLOUT_STARTED and rollout:
        return (
            f"Policy {rollout.version} now serves {rollout.share:.0%} of chats. The bot promotes it or rolls it back "
            "once the results differ. `leleka retrain --status` shows them."
        )
    if result.outcome is Outcome.DRY_RUN:
        return f"Without --dry-run this would be rolled out. Policy {live_version} stays."
    count = result.improvement.additional_episode_count
    if count is None:
        forecast = "the log has no exploration, so more chats will help only with LELEKA_EXPLORATION above 0"
    else:
        quantifier = "at least" if result.episode_count < MIN_EPISODE_COUNT else "about"
        forecast = f"it takes {quantifier} {count} more chats"
    return f"Not enough evidence yet: {forecast}. Policy {live_version} stays."


def _describe_rollout(rollout: RolloutStatus) -> str:
    comparison = rollout.comparison
    text = f"Candidate {rollout.version} {ROLLOUT_OUTCOME_TEXTS[rollout.outcome].format(share=rollout.share)}."
    if comparison.candidate_count and comparison.live_count:
        text += (
            f" Reward: {comparison.candidate_reward:.2f} in its {comparison.candidate_count} dialogues, "
            f"and {comparison.live_reward:.2f} in the other {comparison.live_count}."
        )
    return text + (f" Gain, {_format_interval(comparison.interval)}." if comparison.interval else "")


def _format_interval(interval: tuple[float, float]) -> str:
    return "95%: {:+.2f} to {:+.2f}".format(*interval)
