from dataclasses import replace
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest
from policy_logs import (
    FIRST_FEATURES,
    LATER,
    LIKED_HOLD_RATE,
    OTHER_HOLD_RATE,
    POLICY,
    log_lines,
    read_log_lines,
    write_log,
)

from bot.registry.policies import PolicyRegistry
from common.errors import InputError
from policies.actions import REQUESTS, Action
from policies.selection.episodes import Choice, Episode
from policies.selection.features import ACTION_COLUMNS, FEATURE_COUNT, SCORED_ACTIONS
from policies.selection.promotions import Promotions
from policies.selection.records import Progress, Stage
from policies.selection.weight_update import WeightUpdate
from training.policy.doubly_robust import PolicyValues, estimate_gain
from training.policy.fitted_q import build_replacement_matrix
from training.policy.improvement import MIN_EPISODE_COUNT, estimate_improvement
from training.policy.retraining import Outcome, retrain_policy
from training.policy.retraining_report import format_report, write_plot
from training.policy.transitions import build_transitions

ORIGIN, DATE = Action.REQUEST_ORIGIN, Action.REQUEST_DATE
ALLOWED = tuple(REQUESTS)
TRUE_GAIN = (LIKED_HOLD_RATE - OTHER_HOLD_RATE) * 30
HELD, ABANDONED = Progress(Stage.HELD, 5, 0, 1), Progress(Stage.ASKING, 5, 0, 0)


def improve_from_lines(lines):
    reader = read_log_lines(lines)
    return estimate_improvement(POLICY, reader.list_finished_episodes(LATER), reader.features)


def simulate_episodes(count, get_hold_rate, exploration=0.3, seed=0):
    """One choice between the origin and the date. `get_hold_rate` takes the last feature and the action."""
    rng, episodes = Random(seed), []
    features = np.tile(np.float32(FIRST_FEATURES), (count, 1))
    for row in range(count):
        features[row, -1] = rng.random()
        action, propensity = (DATE, exploration) if rng.random() < exploration else (ORIGIN, 1 - exploration)
        progress = HELD if rng.random() < get_hold_rate(features[row, -1], action) else ABANDONED
        episodes.append(Episode(0, choices=[Choice(row, ALLOWED, action, propensity, 1)], progress=progress))
    return episodes, features


def select_action(improvement, last_feature=0.0):
    policy = replace(POLICY, update=improvement.update)
    return policy.select_greedy_action((*FIRST_FEATURES[:-1], last_feature), ALLOWED)[0]


def test_the_better_question_is_found_and_the_interval_holds_the_true_gain():
    improvement = improve_from_lines(log_lines(1000))
    assert select_action(improvement) is DATE
    assert [(change.before, change.after) for change in improvement.changes] == [(ORIGIN, DATE)]
    low, high = improvement.estimate.interval
    assert 0 < low < TRUE_GAIN < high


def test_a_change_is_limited_to_the_states_that_need_it():
    def get_hold_rate(feature, action):
        return 0.2 if (action is ORIGIN) == (feature > 0.6) else 0.95

    improvement = estimate_improvement(POLICY, *simulate_episodes(600, get_hold_rate))
    assert improvement.is_significant
    assert [select_action(improvement, feature) for feature in (0.1, 0.9)] == [ORIGIN, DATE]


def test_errors_that_vary_smoothly_with_the_state_change_the_output_weights():
    episodes, features = simulate_episodes(3000, lambda *_: 1)
    features[:, :6] = np.random.default_rng(0).random((len(features), 6))
    update = estimate_improvement(POLICY, episodes, features).update
    assert update.output_weights
    output_layer = update.apply_to_network(POLICY.network).layers[-1]
    assert not np.array_equal(output_layer[: POLICY.network.hidden[-1]], POLICY.network.layers[-1][:-1])


def test_an_action_that_was_never_tried_does_not_replace_a_bad_one():
    improvement = estimate_improvement(POLICY, *simulate_episodes(600, lambda *_: 0.1, exploration=0))
    assert (select_action(improvement), improvement.changes) == (ORIGIN, ())
    assert improvement.additional_episode_count is None


@pytest.mark.parametrize("seed", range(5))
def test_users_who_leave_whatever_is_asked_prove_nothing(seed):
    episodes, features = simulate_episodes(300, lambda feature, _: 0.3 if feature > 0.5 else 1, 0.05, seed)
    improvement = estimate_improvement(POLICY, episodes, features)
    assert not improvement.is_significant
    assert improvement.additional_episode_count >= 100


def test_a_policy_that_is_already_right_stays():
    assert not improve_from_lines(log_lines(1000, liked=ORIGIN)).changes


def test_a_step_is_charged_what_happened_before_the_next_choice():
    choices = [Choice(0, ALLOWED, ORIGIN, 1, cost=1), Choice(0, ALLOWED, DATE, 1, cost=4)]
    episodes = [Episode(0, choices=choices, progress=progress) for progress in (HELD, ABANDONED)]
    transitions = build_transitions(POLICY, episodes, np.float32(FIRST_FEATURES))
    assert transitions.rewards.tolist() == [-3, 20 - 1, -3, -10 - 1]
    assert transitions.is_terminal.tolist() == [False, True] * 2


def test_the_estimate_is_right_over_two_steps_although_the_model_is_wrong():
    """Only asking for the date twice earns a hold, and the model values every action at 7."""
    rng, episodes = Random(0), []
    for _ in range(4000):
        actions = [rng.choice((ORIGIN, DATE)) for _ in range(2)]
        choices = [Choice(0, ALLOWED, action, 0.5, cost) for cost, action in enumerate(actions)]
        episodes.append(Episode(0, choices=choices, progress=ABANDONED if ORIGIN in actions else HELD))
    transitions = build_transitions(POLICY, episodes, np.float32(FIRST_FEATURES))
    values, totals = np.full(8000, 7.0), np.array([episode.reward for episode in episodes])
    live, candidate = (PolicyValues(np.full(8000, ACTION_COLUMNS[action]), values) for action in (ORIGIN, DATE))
    estimate = estimate_gain(transitions, totals, values, live, candidate)
    assert estimate.interval[0] < 30 < estimate.interval[1] < 33
    assert estimate.live_reward == pytest.approx(-15, abs=1)


def test_the_batch_policy_is_the_serving_policy():
    rng = np.random.default_rng(0)
    episodes, _ = simulate_episodes(300, lambda *_: 1)
    features = rng.random((300, FEATURE_COUNT), np.float32)
    update = WeightUpdate(
        output_weights={action: tuple(rng.normal(0, 1, POLICY.network.hidden[-1] + 1)) for action in ALLOWED},
        replacements={ORIGIN: ALLOWED[1:], DATE: (ORIGIN,)},
    )
    policy = replace(POLICY, update=update)
    states = build_transitions(policy, episodes, features).states
    columns = states.select_greedy_actions(states.live_values, build_replacement_matrix(policy))
    assert (columns != states.default_actions).any()
    expected = [policy.select_greedy_action(row, ALLOWED)[0] for row in features]
    assert [SCORED_ACTIONS[column] for column in columns] == expected


async def test_a_short_log_is_refused_with_the_number_of_missing_chats(store, tmp_path):
    result = await retrain_policy(PolicyRegistry(store, POLICY), LATER, 0.5, write_log(tmp_path / "log.jsonl", 20))
    assert f"Not enough evidence yet: it takes at least {MIN_EPISODE_COUNT - 20} more chats" in format_report(result)


async def test_a_rollout_a_promotion_and_a_rollback_go_through_the_store(store, tmp_path):
    log, registry, name = write_log(tmp_path / "log.jsonl", 600), PolicyRegistry(store, POLICY), POLICY.network.name
    assert (await retrain_policy(registry, LATER, 0.5, log, dry_run=True)).outcome is Outcome.DRY_RUN
    assert await registry.read_content() is None

    result = await retrain_policy(registry, LATER, 0.5, log)
    assert (result.status.live_version, result.status.rollout.version) == (f"{name}.0", f"{name}.1")
    write_plot(result.improvement, tmp_path / "plot.svg")
    assert "request_origin → request_date" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    assert (await retrain_policy(registry, LATER, 0.5, log)).outcome is Outcome.ROLLOUT_RUNNING
    assert await registry.roll_back() == f"{name}.0"
    with pytest.raises(InputError, match="nothing to roll back"):
        await registry.roll_back()

    assert f"Promoted policy {name}.2" in format_report(await retrain_policy(registry, LATER, 1, log))
    assert (await registry.load_live_policy()).serving_network.weights != POLICY.network.weights
    assert (await retrain_policy(registry, LATER, 1, log)).outcome is Outcome.REFUSED
    assert await registry.roll_back() == f"{name}.0"
    assert (await registry.load_live_policy()).serving_network is POLICY.network


async def test_a_candidate_is_dropped_if_the_policy_changed_while_it_was_fitted(store, tmp_path):
    class RacedRegistry(PolicyRegistry):
        async def update_promotions(self, change):
            await super().update_promotions(lambda _: Promotions().start_rollout(WeightUpdate(), 1, LATER))
            return await super().update_promotions(change)

    with pytest.raises(InputError, match="another process changed the policy"):
        await retrain_policy(RacedRegistry(store, POLICY), LATER, 0.5, write_log(tmp_path / "log.jsonl", 600))
    assert (await PolicyRegistry(store, POLICY).get_status()).rollout is None
