"""Playing several policies against one simulated user, at the cost of their distinct action sequences only."""

from collections.abc import Callable
from random import Random

from msgspec import Struct

from policies.actions import Action
from policies.selection.policy import Policy
from policies.state.dialogue import DialogueState
from training.policy.conversation import Conversation
from training.policy.reward import EpisodeOutcome


class EpisodeResult(Struct, frozen=True):
    outcome: EpisodeOutcome
    turn_count: int
    reward: float


class Choice(Struct, frozen=True):
    state: DialogueState
    allowed: tuple[Action, ...]


class EpisodeTree:
    """A conversation is a function of its seed and its actions, so each prefix of actions is simulated once."""

    def __init__(self, create_conversation: Callable[[], Conversation]) -> None:
        self._create_conversation = create_conversation
        self._nodes: dict[tuple[Action, ...], Choice | EpisodeResult] = {}

    def run_policy(self, policy: Policy) -> EpisodeResult:
        actions: tuple[Action, ...] = ()
        conversation, rng = None, Random(0)
        while True:
            if actions not in self._nodes:
                # Once a prefix is new, so are its extensions.
                pending = actions[-1:] if conversation else actions
                conversation = conversation or self._create_conversation()
                for action in pending:
                    conversation.apply_action(action)
                self._nodes[actions] = (
                    EpisodeResult(conversation.outcome, conversation.turn_count, conversation.reward)
                    if conversation.outcome
                    else Choice(conversation.state, conversation.allowed)
                )
            node = self._nodes[actions]
            if isinstance(node, EpisodeResult):
                return node
            actions += (policy.select_action(node.state, node.allowed, rng).action,)
