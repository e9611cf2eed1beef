"""Counting what the messages so far show about the user and the channel, for the policy's features."""

from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, Act, Mention, SemanticFrame
from policies.actions import CONFIRMATION_ACTIONS, REQUESTS
from policies.state.dialogue import VALUE_CONFIRMATION_THRESHOLD, DialogueState
from policies.state.trip import ESSENTIAL_SLOTS, REQUIRED_SLOTS
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD

ANSWERING_ACTS = frozenset({*ABOUT_TRIP, Act.YES, Act.NO})


def count_signals(
    before: DialogueState, state: DialogueState, frame: SemanticFrame, values: Sequence[Mention]
) -> DialogueState:
    """`state` is `before` with `frame` tracked. `values` are the frame's mentions of the trip, with their roles."""
    is_answer, action = frame.act in ANSWERING_ACTS, before.pending_action
    is_uncertain = (is_answer and frame.confidence < COMMIT_CONFIDENCE_THRESHOLD) or any(
        mention.slot in ESSENTIAL_SLOTS and mention.confidence < VALUE_CONFIRMATION_THRESHOLD for mention in values
    )
    is_unanswered = is_answer and action in REQUESTS and REQUESTS[action] in state.missing_slots
    is_denial = frame.act is Act.NO and (action in CONFIRMATION_ACTIONS or bool(state.changed_slots))
    is_no_match = state.no_match_count > 0 and state.turn_count > 1
    filled_count = sum(state.trip[slot] is not None for slot in REQUIRED_SLOTS)
    return replace(
        state,
        low_confidence_count=state.low_confidence_count + is_uncertain,
        unanswered_count=state.unanswered_count + (is_unanswered or is_no_match),
        denial_count=state.denial_count + is_denial,
        affirmation_count=state.affirmation_count + (frame.act is Act.YES and action in CONFIRMATION_ACTIONS),
        opening_slot_count=filled_count if state.turn_count == 1 else state.opening_slot_count,
    )
