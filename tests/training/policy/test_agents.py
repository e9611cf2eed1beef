import numpy as np
import pytest

pytest.importorskip("torch", reason="torch is not installed: pip install '.[train]'")
pytest.importorskip("gymnasium", reason="gymnasium is not installed: pip install '.[train]'")

import torch
from gymnasium.utils.env_checker import check_env

from nlu_engine.recognizer import Recognizer
from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, FEATURE_COUNT, extract_features
from policies.selection.learned import LearnedPolicy
from policies.state.dialogue import DialogueState
from training.policy.dqn import REWARD_SCALE, DqnConfig, DuelingNetwork, train_dqn
from training.policy.environment import TravellerEnv
from training.policy.rollouts import compute_mean_reward, create_training_episodes
from training.policy.text_error_model import TextErrorModel


def ignore_progress(used, policy):
    pass


def test_the_environment_keeps_the_gymnasium_contract():
    check_env(TravellerEnv(), skip_render_check=True)


@pytest.mark.parametrize("typed", [False, True])
def test_an_episodes_steps_add_up_to_its_reward(typed):
    env = TravellerEnv(TextErrorModel(Recognizer.from_bundle(device="cpu")) if typed else None)
    _, info = env.reset(seed=3)
    total, done = 0, False
    while not done:
        _, reward, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
        total += reward
    assert total == env.conversation.reward


def test_the_exported_network_gives_torchs_values():
    torch.manual_seed(0)
    model, features = DuelingNetwork(FEATURE_COUNT, (8, 6)), torch.rand(1, FEATURE_COUNT)
    torch.nn.init.normal_(model.head.weight)
    expected = model(features)[0].detach().numpy() * REWARD_SCALE
    assert np.allclose(model.export_network().compute_q_values(features[0].tolist()), expected, atol=1e-4)


def test_a_short_dqn_run_repeats_and_learns_the_expected_return():
    training_config = DqnConfig(hidden=(32,), critic_hidden=(32,), batch_size=64, environment_count=4)
    barely, again, longer = (train_dqn(episodes, 0, ignore_progress, training_config) for episodes in (10, 10, 800))
    assert barely.weights == again.weights
    q_value = longer.compute_q_values(extract_features(DialogueState(turn_count=1)))[
        ACTION_COLUMNS[Action.REQUEST_ORIGIN]
    ]
    assert q_value == pytest.approx(
        compute_mean_reward(LearnedPolicy(longer), create_training_episodes(range(200))), abs=4
    )
