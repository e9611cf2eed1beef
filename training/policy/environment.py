"""The simulated user as a Gymnasium environment. A step is one real choice; forced actions run by themselves."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from nlu_engine.frame import Slot
from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, COLUMN_COUNT, FEATURE_COUNT, extract_features
from policies.selection.mask import get_reserved_actions
from policies.selection.network import Floats
from policies.state.trip import ESSENTIAL_SLOTS
from training.policy.conversation import Conversation
from training.policy.error_model import ErrorModel
from training.policy.goals import CONSTRAINT_SLOTS
from training.policy.rollouts import create_training_conversation, get_importance_weight, get_training_error_rate

HIDDEN_COUNT = len(ESSENTIAL_SLOTS) + 12
MAX_FEATURE_VALUE = 4


class TravellerEnv(gymnasium.Env[Floats, np.int64]):
    """Actions are the columns of `policies.selection.features`, and `info["action_mask"]` has the allowed ones.

    `info["reserved_mask"]` has those among them that `get_reserved_actions` returns.
    `info["hidden"]` describes the user and the tracker's errors. It is for critics: no policy may see it.
    User frames pass through `error_model`, by default a `SemanticErrorModel` with a random error rate.
    """

    def __init__(self, error_model: ErrorModel | None = None) -> None:
        self.observation_space = Box(0, MAX_FEATURE_VALUE, (FEATURE_COUNT,), np.float32)
        self.action_space = Discrete(COLUMN_COUNT)
        self._error_model = error_model
        self._reported_reward = 0.0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        while True:
            user_seed = int(self.np_random.integers(2**32))
            self.conversation = create_training_conversation(user_seed, self._error_model)
            self._error_rate = 0.0 if self._error_model else get_training_error_rate(user_seed)
            if self.conversation.outcome is None:
                self._reported_reward = 0.0
                return self._build_observation()

    def step(self, action: np.int64) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """An action that the mask forbids is replaced by the first that it allows."""
        conversation = self.conversation
        conversation.apply_action(
            next((a for a in conversation.allowed if ACTION_COLUMNS[a] == action), conversation.allowed[0])
        )
        reward, self._reported_reward = conversation.reward - self._reported_reward, conversation.reward
        observation, info = self._build_observation()
        return observation, reward, conversation.outcome is not None, False, info

    def _build_observation(self) -> tuple[Floats, dict[str, Any]]:
        conversation = self.conversation
        info = {
            "action_mask": _build_mask(conversation.allowed),
            "reserved_mask": _build_mask(get_reserved_actions(conversation.state, conversation.allowed)),
            "importance_weight": get_importance_weight(self._error_rate),
            "hidden": _build_hidden_state(conversation, self._error_rate),
        }
        return np.array(extract_features(conversation.state), np.float32), info


def _build_mask(actions: Sequence[Action]) -> NDArray[np.int8]:
    mask = np.zeros(COLUMN_COUNT, np.int8)
    mask[[ACTION_COLUMNS[action] for action in actions]] = 1
    return mask


def _build_hidden_state(conversation: Conversation, error_rate: float) -> Floats:
    user, trip = conversation.user, conversation.state.trip
    incorrect_slots = user.find_incorrect_slots(trip)
    values = [
        *(slot in incorrect_slots for slot in ESSENTIAL_SLOTS),
        error_rate * 2.5,
        user.turn_budget / 10,
        user.profile.missed_error_rate,
        user.profile.button_rate,
        user.profile.opening_slot_rate,
        user.will_change_goal,
        user.is_date_flexible,
        user.has_price_objection,
        user.goal[Slot.PASSENGERS].size > 1,
        user.goal.return_date is not None,
        sum(user.goal[slot] is not None for slot in CONSTRAINT_SLOTS) / 2,
        any(user.goal[slot] != trip[slot] for slot in CONSTRAINT_SLOTS),
    ]
    return np.array(values, np.float32)
