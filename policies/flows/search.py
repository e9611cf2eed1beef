"""The search: collecting a trip and showing offers. It is the bottom of the stack, and the policy drives it."""

from types import MappingProxyType

from nlu_engine.frame import Act, SemanticFrame
from policies.actions import Action
from policies.acts import TripSummary
from policies.callbacks import CallbackData
from policies.events import SlashCommand
from policies.flows.base import Flow
from policies.flows.buttons import AnswerType, build_answer_frame
from policies.flows.search_prompts import express_search_action
from policies.queries import Steps
from policies.state.dialogue import DialogueState
from policies.state.trip import Trip
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.transitions import SEARCH_FLOW
from policies.turn import REPROMPT, Turn


class SearchFlow(Flow):
    name = SEARCH_FLOW
    trigger_acts = frozenset({Act.START_OVER, Act.REPEAT})
    callback_types = frozenset(AnswerType)
    commands = MappingProxyType({"start": Act.START_OVER, "cancel": Act.START_OVER})

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        turn.digression = None
        if data.type == AnswerType.YES and data.argument == turn.state.approved_prompt_key:
            turn.add_act("busy" if turn.state.is_hold_pending else "holds.already")
            turn.is_complete = True
        elif frame := build_answer_frame(data, turn.state):
            turn.frame = frame
        else:
            turn.add_act("stale")
            resume_search(turn)

    def handle_command(self, turn: Turn, command: SlashCommand) -> None:
        if command.name in self.commands:
            super().handle_command(turn, command)
        if command.name != "cancel":
            turn.add_act("welcome" if command.name == "start" else "unknown_command")

    def handle_frame(self, turn: Turn) -> None:
        state, frame = turn.state, turn.frame
        if frame.act is Act.START_OVER and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD and not turn.acts:
            turn.add_act("started_over")
        elif frame.act is Act.REPEAT and state.trip != Trip() and state.results is None:
            turn.add_act("recap", trip=TripSummary(state.trip))

    def express_action(self, turn: Turn, action: Action, selection_state: DialogueState) -> Steps:
        return express_search_action(turn, action)


def resume_search(turn: Turn) -> None:
    """Show the open prompt again in full, with its buttons."""
    turn.frame, turn.digression = SemanticFrame(Act.REPEAT) if turn.state.pending_action else REPROMPT, None
