"""Asymmetric double DQN.

A critic that also sees the simulator's hidden state (incorrect slots, the remaining turn budget) learns the values
of the agent's own choices. The agent, which sees only the features, learns the critic's values for every allowed
action at once. That averages over what it cannot know, with far less noise than the rewards have.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from policies.actions import PREPARING_ACTIONS, Action
from policies.selection.features import ACTION_COLUMNS, COLUMN_COUNT, FEATURE_COUNT
from policies.selection.learned import LearnedPolicy
from policies.selection.network import Network
from training.policy.environment import HIDDEN_COUNT, TravellerEnv
from training.policy.rollouts import CURVE_POINTS, EvaluationCallback
from training.policy.tabular import Step

REWARD_SCALE = 10.0
MASKED_Q_VALUE = -1e9
AVAILABLE, RESERVED = 1, 2  # In a state vector's mask, where a forbidden action has 0.
# These withhold something that users expect, at a cost that the simulator does not model.
WITHHOLDING_COLUMNS = [ACTION_COLUMNS[action] for action in (*PREPARING_ACTIONS, Action.RECOMMEND_OFFER)]


@dataclass(frozen=True, slots=True)
class DqnConfig:
    hidden: tuple[int, ...] = (96, 64)
    critic_hidden: tuple[int, ...] = (128, 96)
    environment_count: int = 16  # Each takes a step between two updates.
    batch_size: int = 256
    learning_rate: float = 2e-3  # Decays linearly to 0.
    weight_decay: float = 0.1
    initial_epsilon: float = 0.5  # The probability of a random allowed action,
    final_epsilon: float = 0.2  # which decays linearly.
    target_update_rate: float = 0.02  # The Polyak averaging rate of the critic's target network.
    advantage_weight: float = 4.0  # Differences between actions decide the policy, so they outweigh the mean error.
    reserved_margin: float = 1.5  # A reserved action is never played. It is valued this far below the best other one.
    withholding_margin: float = 1.0  # Subtracted from the values of `WITHHOLDING_COLUMNS`.


class DuelingNetwork(nn.Module):
    """A state's value plus each action's advantage. Both are linear in the last layer, so they export as one."""

    def __init__(self, inputs: int, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.body = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((inputs, *hidden)))
        self.head = nn.Linear(hidden[-1], 1 + COLUMN_COUNT)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, activations: Tensor) -> Tensor:
        for layer in self.body:
            activations = layer(activations).relu()
        outputs: Tensor = self.head(activations)
        return outputs[:, :1] + outputs[:, 1:]

    def export_network(self) -> Network:
        *body, head = (torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in (*self.body, self.head))
        return Network([*body, (head[:, :1] + head[:, 1:]) * REWARD_SCALE])


class ReplayBuffer:
    """Every transition so far. A state vector concatenates the features, the hidden state and the mask."""

    STATE_SIZE = FEATURE_COUNT + HIDDEN_COUNT + COLUMN_COUNT

    def __init__(self) -> None:
        self._rows = np.empty((1024, 2 * self.STATE_SIZE + 4), np.float32)
        self._size = 0

    def add_transition(
        self, state: np.ndarray, action: int, reward: float, done: bool, weight: float, next_state: np.ndarray
    ) -> None:
        if self._size == len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty_like(self._rows)])
        self._rows[self._size] = np.concatenate([state, (action, reward / REWARD_SCALE, done, weight), next_state])
        self._size += 1

    def sample_batch(self, count: int, rng: np.random.Generator) -> tuple[Tensor, ...]:
        rows = torch.from_numpy(self._rows[rng.integers(self._size, size=count)])
        return tuple(rows.split([self.STATE_SIZE, 1, 1, 1, 1, self.STATE_SIZE], dim=1))


class Learner:
    def __init__(self, training_config: DqnConfig) -> None:
        self.agent = DuelingNetwork(FEATURE_COUNT, training_config.hidden)
        self._critic = DuelingNetwork(FEATURE_COUNT + HIDDEN_COUNT, training_config.critic_hidden)
        self._target = deepcopy(self._critic)
        self._config = training_config
        parameters = [*self.agent.parameters(), *self._critic.parameters()]
        self._optimizer = torch.optim.AdamW(parameters, weight_decay=training_config.weight_decay, fused=True)

    @torch.no_grad()
    def select_greedy_actions(self, states: Tensor) -> Tensor:
        values: Tensor = self.agent(states[:, :FEATURE_COUNT])
        return values.masked_fill(states[:, -COLUMN_COUNT:] != AVAILABLE, MASKED_Q_VALUE).argmax(dim=1, keepdim=True)

    def update_parameters(self, batch: tuple[Tensor, ...], progress: float) -> None:
        states, actions, rewards, done, weights, next_states = batch
        with torch.no_grad():
            next_values = self._target(next_states[:, :-COLUMN_COUNT]).gather(
                1, self.select_greedy_actions(next_states)
            )
        critic_values = self._critic(states[:, :-COLUMN_COUNT])
        # Squared errors, since a robust loss would underweight the rare wrong holds.
        critic_loss = (critic_values.gather(1, actions.long()) - rewards - (1 - done) * next_values).square().mean()

        mask = states[:, -COLUMN_COUNT:]
        action_weights = (mask > 0) / (mask > 0).sum(dim=1, keepdim=True)
        errors = self.agent(states[:, :FEATURE_COUNT]) - self._compute_agent_targets(critic_values.detach(), mask)
        mean_error = (errors * action_weights).sum(dim=1, keepdim=True)
        advantage_error = ((errors - mean_error).square() * action_weights).sum(dim=1, keepdim=True)
        # The critic sees the error rate, so only the agent needs the importance weights.
        agent_loss = (weights * (mean_error.square() / self._config.advantage_weight + advantage_error)).mean()

        self._optimizer.param_groups[0]["lr"] = self._config.learning_rate * (1 - progress)
        self._optimizer.zero_grad()
        (critic_loss + agent_loss).backward()
        self._optimizer.step()
        with torch.no_grad():
            for target_parameter, critic_parameter in zip(
                self._target.parameters(), self._critic.parameters(), strict=True
            ):
                target_parameter.lerp_(critic_parameter, self._config.target_update_rate)

    def _compute_agent_targets(self, critic_values: Tensor, mask: Tensor) -> Tensor:
        targets = critic_values.clone()
        targets[:, WITHHOLDING_COLUMNS] -= self._config.withholding_margin / REWARD_SCALE
        greedy_values = targets.masked_fill(mask != AVAILABLE, MASKED_Q_VALUE).amax(dim=1, keepdim=True)
        reserved_values = greedy_values - self._config.reserved_margin / REWARD_SCALE
        return torch.where(mask == RESERVED, reserved_values, targets)


def train_dqn(
    episodes: int,
    seed: int,
    on_progress: EvaluationCallback,
    training_config: DqnConfig,
    on_episode: Callable[[Sequence[Step], float], None] = lambda steps, weight: None,
) -> Network:
    torch.set_num_threads(1)  # The matrices are too small to benefit from more threads.
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    learner, replay = Learner(training_config), ReplayBuffer()
    environments = [TravellerEnv() for _ in range(training_config.environment_count)]
    states = np.stack([_build_state_vector(*env.reset(seed=int(rng.integers(2**32)))) for env in environments])

    episode_count, steps = 0, [list[Step]() for _ in environments]
    while episode_count < episodes:
        progress = episode_count / episodes
        epsilon = training_config.initial_epsilon + progress * (
            training_config.final_epsilon - training_config.initial_epsilon
        )
        greedy = learner.select_greedy_actions(torch.from_numpy(states))[:, 0].numpy()
        random = (rng.uniform(1, 2, (len(states), COLUMN_COUNT)) * (states[:, -COLUMN_COUNT:] == AVAILABLE)).argmax(
            axis=1
        )
        actions = np.where(rng.random(len(states)) < epsilon, random, greedy).tolist()
        for index, (env, action) in enumerate(zip(environments, actions, strict=True)):
            state, allowed = env.conversation.state, env.conversation.allowed
            observation, reward, done, _, info = env.step(action)
            steps[index].append(Step(state, allowed, next(a for a in allowed if ACTION_COLUMNS[a] == action), reward))
            if done:
                on_episode(steps[index], info["importance_weight"])
                steps[index] = []
            next_state = _build_state_vector(observation, info)
            replay.add_transition(states[index], action, reward, done, info["importance_weight"], next_state)
            states[index] = _build_state_vector(*env.reset()) if done else next_state
            episode_count += done
            if done and episode_count % max(1, episodes // CURVE_POINTS) == 0:
                on_progress(episode_count, LearnedPolicy(learner.agent.export_network()))
        learner.update_parameters(replay.sample_batch(training_config.batch_size, rng), progress)
    return learner.agent.export_network()


def _build_state_vector(observation: np.ndarray, info: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([observation, info["hidden"], info["action_mask"] + info["reserved_mask"]])
