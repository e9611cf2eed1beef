"""Deciding a rollout from the decision log. Any number of processes may do so at once."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from bot.registry.policies import PolicyRegistry
from bot.store.base import DAY
from policies.selection.episodes import EpisodeReader
from policies.selection.promotions import Promotions, Rollout, RolloutOutcome
from policies.selection.sequential_test import Comparison, compare_rewards

# An episode counts this long after its first decision, ended or not. Counting ended ones earlier would count holds
# before abandonments.
MIN_EPISODE_AGE_SECONDS = 1800
MAX_ROLLOUT_SECONDS = 30 * DAY
MIN_CHECK_INTERVAL_SECONDS = 5.0
MAX_CHECK_TIME_SHARE = 0.01  # A long log is read less often.
LINES_PER_YIELD = 200

logger = logging.getLogger(__name__)


async def check_rollout(registry: PolicyRegistry, now: float) -> Promotions:
    """Update the running rollout's comparison, and promote or roll back the candidate once the test has decided."""
    promotions = await registry.read_promotions()
    if not (rollout := promotions.running_rollout):
        return promotions
    comparison = await _compare_arms(registry, rollout.candidate.generation, now)
    outcome = _decide_outcome(rollout, comparison, now)

    def record_outcome(current: Promotions) -> Promotions:
        is_same = current.running_rollout and current.running_rollout.candidate == rollout.candidate
        return current.advance_rollout(outcome, comparison) if is_same else current

    return await registry.update_promotions(record_outcome)


@asynccontextmanager
async def monitor_rollouts(registry: PolicyRegistry, clock: Callable[[], float] = time.time) -> AsyncIterator[None]:
    """Run `check_rollout` in the background. A failure is logged, and the next check runs as usual."""

    async def check_periodically() -> None:
        while not closing.is_set():
            started_at = time.monotonic()
            try:
                await check_rollout(registry, clock())
            except Exception as error:
                logger.warning("The rollout could not be checked: %s", error)
            interval = max(MIN_CHECK_INTERVAL_SECONDS, (time.monotonic() - started_at) / MAX_CHECK_TIME_SHARE)
            with suppress(TimeoutError):
                await asyncio.wait_for(closing.wait(), interval)

    closing = asyncio.Event()
    task = asyncio.create_task(check_periodically())
    try:
        yield
    finally:
        closing.set()  # A network client can swallow the cancellation.
        task.cancel()
        await asyncio.wait([task])


async def _compare_arms(registry: PolicyRegistry, generation: int, now: float) -> Comparison:
    reader = EpisodeReader(registry.network_names, keeps_choices=False)
    marker, has_started, line_count = b'"rollout":%d}' % generation, False, 0
    async for line in registry.store.read_log():
        if has_started := has_started or marker in line:  # Earlier lines are not worth decoding.
            reader.add_line(line)
        if (line_count := line_count + 1) % LINES_PER_YIELD == 0:
            await asyncio.sleep(0)
    rewards: dict[bool, list[float]] = {False: [], True: []}
    for episode in reader.iterate_episodes():
        assert episode.first_decision is not None
        if episode.rollout == generation and not 0 <= now - episode.first_decision < MIN_EPISODE_AGE_SECONDS:
            rewards[episode.generation == generation].append(episode.reward)
    return compare_rewards(rewards[False], rewards[True])


def _decide_outcome(rollout: Rollout, comparison: Comparison, now: float) -> RolloutOutcome:
    low, high = comparison.interval or (0, 0)
    if low > 0:
        return RolloutOutcome.PROMOTED
    if high < 0:
        return RolloutOutcome.ROLLED_BACK
    return RolloutOutcome.EXPIRED if now - rollout.started_at > MAX_ROLLOUT_SECONDS else RolloutOutcome.RUNNING
