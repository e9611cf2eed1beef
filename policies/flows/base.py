"""The interface of a flow: one capability of the bot."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import ClassVar

from nlu_engine.frame import Act, SemanticFrame
from policies.actions import Action
from policies.callbacks import CallbackData
from policies.events import DialogueInput, FileReceived, SlashCommand, SystemEvent
from policies.queries import Steps
from policies.state.dialogue import DialogueState, FlowFrame
from policies.turn import Turn


class Flow:
    """The methods are listed in the order that a turn calls them. One that needs a query is a generator."""

    name: ClassVar[str]  # Stored in the stack. Its templates are in `responses/flows/<name>.yaml`.
    trigger_acts: ClassVar[frozenset[Act]] = frozenset()
    callback_types: ClassVar[frozenset[str]] = frozenset()
    commands: ClassVar[Mapping[str, Act]] = MappingProxyType({})  # The act that each slash command stands for.
    actions: ClassVar[frozenset[Action]] = frozenset()  # The policy's actions that this flow expresses.

    def start_turn(self, turn: Turn, dialogue_input: DialogueInput) -> Steps | None:
        """Run before any input is handled."""

    def handle_event(self, turn: Turn, event: SystemEvent) -> Steps | None:
        """Handle an input that no user sent. Every flow gets it."""

    def finish_event(self, turn: Turn, event: SystemEvent) -> Steps | None:
        """Add to the reply once every flow has handled `event`."""

    def handle_file(self, turn: Turn, event: FileReceived) -> Steps | None:
        """Take a photo or a document by setting `turn.is_complete`. Every flow gets it."""

    def handle_callback(self, turn: Turn, data: CallbackData) -> Steps | None:
        """Handle a button of one of `callback_types`. It may set `turn.frame` for the flows and the tracker."""

    def has_command(self, turn: Turn, name: str) -> bool:
        return name in self.commands

    def handle_command(self, turn: Turn, command: SlashCommand) -> Steps | None:
        turn.frame = SemanticFrame(self.commands[command.name])
        return None

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> Steps | None:
        """Take the message that follows this flow's prompt. One that does not answer it ends the digression."""

    def is_triggered(self, turn: Turn) -> bool:
        return turn.has_act(self.trigger_acts)

    def handle_frame(self, turn: Turn) -> Steps | None:
        """Handle `turn.frame` before the tracker does."""

    def repeat_prompt(self, turn: Turn, digression: FlowFrame) -> None:
        """Ask again after a remark or a side question. By default the digression ends."""

    def prepare_selection(self, turn: Turn) -> Steps | None:
        """Adjust the tracked state before each decision of the policy."""

    def express_action(self, turn: Turn, action: Action, selection_state: DialogueState) -> Steps | None:
        """Add the system acts for one of `actions`, which the policy selected in `selection_state`."""

    def finish_turn(self, turn: Turn) -> Steps | None:
        """Run after the policy's action."""

    def finish_reply(self, turn: Turn) -> None:
        """Run last, whether or not the policy acted."""
