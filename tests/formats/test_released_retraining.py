"""The shipped network inherits the decision log and the promotions of release 0.1.0."""

import pytest
from policy_logs import append_log
from released_data import FIXTURES, read_backup_rows

from bot.registry.policies import PolicyRegistry
from bot.registry.policy_reloader import PolicyReloader
from policies.actions import REQUESTS, Action
from policies.selection.episodes import EpisodeReader
from policies.selection.features import FEATURE_COUNT, extract_features
from policies.selection.learned import LearnedPolicy
from policies.selection.records import DecisionRecord, decode_record
from policies.selection.weight_update import WeightUpdate
from policies.state.dialogue import DialogueState
from training.policy.retraining import retrain_policy

ROWS = read_backup_rows(FIXTURES / "demo" / "backup.jsonl")
LOG_LINES = [row["line"] for row in ROWS if row["type"] == "log"]
SHIPPED = LearnedPolicy.from_bundle()


@pytest.fixture
async def registry(store):
    [row] = (row for row in ROWS if row.get("name", "").startswith("policy:"))
    await store.set_value(row["name"], row["value"])
    await append_log(store, LOG_LINES)
    return PolicyRegistry(store, SHIPPED)


async def get_first_question(store):
    reloader = PolicyReloader(SHIPPED)
    reloader.attach_store(store)
    await reloader.reload_if_changed()
    return reloader.current.select_greedy_action(extract_features(DialogueState()), tuple(REQUESTS))[0]


async def test_a_promotion_is_served_survives_a_later_one_and_is_rolled_back(registry, store):
    assert await get_first_question(store) is Action.REQUEST_DATE
    promotions = await registry.update_promotions(lambda current: current.start_rollout(WeightUpdate(), 1, 0))
    assert [promotion.generation for promotion in promotions.stack] == [1, 3]
    assert await get_first_question(store) is Action.REQUEST_DATE
    await registry.roll_back()
    await registry.roll_back()
    assert await get_first_question(store) is Action.REQUEST_ORIGIN


async def test_every_logged_choice_is_read_with_its_features_padded(registry):
    decisions = [record for record in map(decode_record, LOG_LINES) if isinstance(record, DecisionRecord)]
    result = await retrain_policy(registry, now=2**40, share=0.5)
    assert (result.episode_count, result.skipped) == (len({decision.episode for decision in decisions}), {})

    reader = EpisodeReader(registry.network_names)
    for line in LOG_LINES:
        reader.add_line(line)
    padded = [(*each.features, *[0] * FEATURE_COUNT)[:FEATURE_COUNT] for each in decisions if each.features]
    assert padded and reader.features.tolist() == pytest.approx([value for row in padded for value in row])
