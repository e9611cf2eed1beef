"""The operator's own actions, which `actions.yaml` binds to intents and commands."""

from nlu_engine.frame import Act, SemanticFrame
from nlu_engine.prediction import NO_INTENT, NluPrediction
from policies.acts import ButtonAct, create_act
from policies.callbacks import CallbackData
from policies.events import SlashCommand
from policies.flows.base import Flow
from policies.queries import RunOperatorAction, Steps
from policies.tracking.form import FORM_SLOTS
from policies.turn import REPROMPT, Turn

CALLBACK_TYPE = "say"  # As in Rasa, the argument is parsed as the user's message.


def get_intent_name(frame: SemanticFrame) -> str:
    """A message with no request goes by its act."""
    return frame.act.value if frame.intent == NO_INTENT or frame.act is Act.OUT_OF_SCOPE else frame.intent


class OperatorActionsFlow(Flow):
    name = "operator_actions"

    def has_command(self, turn: Turn, name: str) -> bool:
        return name in turn.context.bound_commands or name in turn.context.bound_intents

    def handle_command(self, turn: Turn, command: SlashCommand) -> Steps:
        bindings = turn.context.bound_intents | turn.context.bound_commands
        return _run_action(turn, bindings[command.name], command.text)

    def is_triggered(self, turn: Turn) -> bool:
        frame = turn.frame
        is_bound = frame.prediction is not None and get_intent_name(frame) in turn.context.bound_intents
        return is_bound and all(mention.slot not in FORM_SLOTS for mention in frame.mentions)

    def handle_frame(self, turn: Turn) -> Steps:
        assert turn.frame.prediction is not None
        return _run_action(turn, turn.context.bound_intents[get_intent_name(turn.frame)], turn.frame.prediction)


def _run_action(turn: Turn, name: str, message: NluPrediction | str) -> Steps:
    responses: list[tuple[str, list[tuple[str, str]]]] | None = yield RunOperatorAction(name, turn.state.trip, message)
    turn.frame = REPROMPT
    if responses is None:
        turn.add_act("action_failed")
    for text, buttons in responses or ():
        turn.add_text(text)
        turn.end_message(
            *(
                [ButtonAct(create_act("line", text=title), CallbackData(CALLBACK_TYPE, payload))]
                for title, payload in buttons
            )
        )
