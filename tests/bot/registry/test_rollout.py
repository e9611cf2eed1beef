import asyncio
from random import Random

import pytest
from policy_logs import LATER, LOGGED_AT, POLICY, append_log, log_lines

from bot.registry.policies import PolicyRegistry
from bot.registry.policy_reloader import PolicyReloader
from bot.registry.rollout import MAX_ROLLOUT_SECONDS, check_rollout, monitor_rollouts
from policies.actions import Action
from policies.selection.promotions import RolloutOutcome
from policies.selection.sequential_test import compare_rewards
from policies.selection.weight_update import Unit, WeightUpdate

ORIGIN, DATE = Action.REQUEST_ORIGIN, Action.REQUEST_DATE
DATE_FIRST = WeightUpdate((Unit((), (DATE,), 10.0),), replacements={ORIGIN: (DATE,)})


async def start_rollout(store, liked=None, share=0.5):
    """Also log 150 dialogues in each arm, after 300 that precede the rollout."""
    registry = PolicyRegistry(store, POLICY)
    promotions = await registry.update_promotions(lambda current: current.start_rollout(DATE_FIRST, share, LOGGED_AT))
    await append_log(store, log_lines(300, liked=ORIGIN))
    for seed, policy in enumerate((promotions.build_live_policy(POLICY), promotions.build_candidate_policy(POLICY)), 1):
        await append_log(store, log_lines(150, liked, seed, policy))
    return registry


@pytest.mark.parametrize(
    ("liked", "now", "expected_outcome", "expected_count"),
    [
        (DATE, LATER, RolloutOutcome.PROMOTED, 150),
        (ORIGIN, LATER, RolloutOutcome.ROLLED_BACK, 150),
        (None, LATER, RolloutOutcome.RUNNING, 150),
        (None, LATER + MAX_ROLLOUT_SECONDS, RolloutOutcome.EXPIRED, 150),
        (DATE, LOGGED_AT + 60, RolloutOutcome.RUNNING, 0),
    ],
)
async def test_workers_that_check_at_once_decide_a_rollout_once(store, liked, now, expected_outcome, expected_count):
    registry = await start_rollout(store, liked)
    await asyncio.gather(*(check_rollout(PolicyRegistry(store, POLICY), now) for _ in range(3)))
    promotions = await registry.read_promotions()
    rollout = promotions.last_rollout
    assert rollout.outcome is expected_outcome
    assert len(promotions.stack) == (expected_outcome is RolloutOutcome.PROMOTED)
    assert (rollout.comparison.live_count, rollout.comparison.candidate_count) == (expected_count, expected_count)


async def test_a_rollout_that_is_cancelled_during_a_check_stays_cancelled(store):
    class CancellingRegistry(PolicyRegistry):
        async def read_promotions(self):
            promotions = await super().read_promotions()
            await self.roll_back()
            return promotions

    await start_rollout(store, DATE)
    promotions = await check_rollout(CancellingRegistry(store, POLICY), LATER)
    assert (promotions.last_rollout.outcome, promotions.stack) == (RolloutOutcome.CANCELLED, ())


async def test_the_monitor_promotes_unattended(store):
    registry = await start_rollout(store, DATE)
    async with monitor_rollouts(registry), asyncio.timeout(60):
        while (await registry.get_status()).rollout:
            await asyncio.sleep(0.01)
    assert (await registry.get_status()).live_version.endswith(".1")


async def test_every_worker_gives_the_candidate_the_same_share_of_chats(store):
    await start_rollout(store, share=0.2)
    assignments = []
    for reloader in (PolicyReloader(POLICY), PolicyReloader(POLICY)):
        reloader.attach_store(store)
        await reloader.reload_if_changed()
        assignments.append([reloader.get_chat_policy(f"telegram:{chat}").generation for chat in range(2000)])
    assert assignments[0] == assignments[1]
    assert sum(assignments[0]) / 2000 == pytest.approx(0.2, abs=0.03)


def test_checking_equal_arms_again_and_again_rarely_decides():
    rng, decision_count = Random(0), 0
    for _ in range(100):
        live, candidate = ([rng.choice((-12, -12, 0, 14)) for _ in range(600)] for _ in range(2))
        intervals = (compare_rewards(live[:count], candidate[:count]).interval for count in range(30, 600, 15))
        decision_count += any(low > 0 or high < 0 for low, high in intervals)
    assert decision_count <= 5
