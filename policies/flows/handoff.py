"""Offering a manager, and calling one. `bot/handoff` relays the conversation that follows."""

from enum import StrEnum
from types import MappingProxyType

from msgspec.structs import replace

from nlu_engine.context import Prompt
from nlu_engine.frame import Act, SemanticFrame
from policies.actions import Action
from policies.acts import ButtonAct, create_button
from policies.callbacks import CallbackData
from policies.commands import OpenHandoff
from policies.flows.base import Flow
from policies.flows.search import resume_search
from policies.state.dialogue import DialogueState, FlowFrame
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.transitions import set_pending_action
from policies.turn import Turn

CALLBACK_TYPE = "person"


class HandoffChoice(StrEnum):
    CALL = "call"
    DECLINE = "decline"
    CALL_BACK = "call_back"
    RESUME = "resume"


def create_handoff_button(choice: HandoffChoice) -> ButtonAct:
    return create_button(f"person.{choice}", CallbackData(CALLBACK_TYPE, choice))


def resume_after_handoff(state: DialogueState) -> DialogueState:
    """A «так» that was meant for the manager must not make a hold."""
    action = None if state.pending_action is Action.CONFIRM_HOLD else state.pending_action
    return set_pending_action(replace(state, stack=(), no_match_count=0, repeat_count=0), action)


class HandoffFlow(Flow):
    name = "handoff"
    trigger_acts = frozenset({Act.HUMAN})
    callback_types = frozenset({CALLBACK_TYPE})
    commands = MappingProxyType({"manager": Act.HUMAN})
    actions = frozenset({Action.OFFER_PERSON})

    def handle_callback(self, turn: Turn, data: CallbackData) -> None:
        if data.argument == HandoffChoice.CALL:
            turn.frame = SemanticFrame(Act.HUMAN)
            return
        if data.argument not in (HandoffChoice.DECLINE, HandoffChoice.RESUME):
            turn.add_act("stale")
        resume_search(turn)

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> None:
        if turn.frame.act in (Act.YES, Act.HUMAN) and not turn.frame.mentions:
            turn.frame = SemanticFrame(Act.HUMAN)
        elif turn.frame.act is Act.NO and not turn.frame.mentions:
            resume_search(turn)

    def handle_frame(self, turn: Turn) -> None:
        """A handoff silences the bot, so an uncertain request is confirmed first."""
        contact = turn.context.contact
        if not turn.context.has_staff_chat:
            turn.add_act("contact" if contact else "no_staff", text=contact)
        elif turn.frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD:
            turn.commands.append(OpenHandoff(turn.bookings))
            turn.is_complete = True
        else:
            self._offer_manager(turn, "handoff.confirm")

    def express_action(self, turn: Turn, action: Action, selection_state: DialogueState) -> None:
        if turn.context.has_staff_chat:
            self._offer_manager(turn, "handoff.offer")
        else:
            turn.add_act(action, text=turn.context.contact)

    def _offer_manager(self, turn: Turn, template: str) -> None:
        turn.add_act(template)
        turn.end_message([create_handoff_button(HandoffChoice.CALL), create_handoff_button(HandoffChoice.DECLINE)])
        turn.push_prompt(self.name, Prompt.PERSON)
