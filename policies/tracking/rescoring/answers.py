"""Rules that read an uncertain answer to a yes-or-no prompt by the act distribution."""

from datetime import date

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, Act, SemanticFrame
from policies.actions import CONFIRMATION_ACTIONS, RELAXATIONS, Action
from policies.state.dialogue import DialogueState
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.tracking.rescoring.acts import MIN_RUNNER_UP_PROBABILITY


def settle_yes_or_no(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """An act that answers nothing gives way to a runner-up yes or no. A hold is never approved this way."""
    action = state.pending_action
    if frame.mentions or frame.secondary_acts or state.digression or not frame.act_alternatives:
        return frame
    act, probability = frame.act_alternatives[0]
    if act not in (Act.YES, Act.NO) or probability < MIN_RUNNER_UP_PROBABILITY:
        return frame
    if action is Action.CONFIRM_HOLD and frame.act is Act.NO and frame.confidence < COMMIT_CONFIDENCE_THRESHOLD:
        return replace(frame, act=Act.REPEAT)  # Asking again costs less than dropping the selected offer.
    is_empty = frame.act in (*ABOUT_TRIP, Act.OUT_OF_SCOPE)
    is_asked = action in CONFIRMATION_ACTIONS or action in RELAXATIONS
    return replace(frame, act=act, confidence=probability) if is_empty and is_asked else frame
