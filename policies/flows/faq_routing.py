"""Finding the FAQ questions among messages that the NLU model took for something else.

The model has not seen the agency's subjects, so such a question may get any act, and spurious spans. The more the
frame looks like a step of the booking, the more probable the FAQ's match must be to overrule it.
"""

from math import inf
from typing import NamedTuple

from nlu_engine.faq.entries import FaqMatch
from nlu_engine.frame import Act, SemanticFrame, Slot
from nlu_engine.prediction import NO_INTENT
from policies.acts import create_act
from policies.flows.base import Flow
from policies.flows.faq import CONFIDENT_ACT_THRESHOLD, QUESTION_ACTS, add_suggestions
from policies.flows.route_questions import NO_DATA_INTENTS
from policies.queries import FindAnswer, Steps
from policies.state.trip import Trip
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.turn import Turn

# With no span, these acts start nothing.
PASSIVE_ACTS = frozenset({Act.INFORM, Act.VALUE, Act.HELP, Act.REMARK, Act.COMPLAINT, Act.TOO_EXPENSIVE})
# With no trip, the bot has no useful reply to these.
VAGUE_ACTS = frozenset({Act.INFORM, Act.VALUE, Act.COMPLAINT, Act.ASK_BAGGAGE, Act.ASK_REFUND, Act.ASK_OTHER})
ANSWER_ACTS = frozenset({Act.YES, Act.NO, Act.CHOOSE, Act.BOOK})
TRIP_SLOTS = frozenset({Slot.ORIGIN, Slot.DESTINATION, Slot.PLACE, Slot.DATE, Slot.BUDGET})
PLAIN_CALL_CONFIDENCE = 0.95  # «покличте менеджера» scores above it, and «яка адреса офісу» below.


class Thresholds(NamedTuple):
    """The probabilities that a match needs. An answer also needs the matcher's own."""

    answer: float = inf
    suggestions: float = inf  # For suggestions to replace the reply.
    related: float = inf  # For the agency's suggestions to follow the reply.
    includes_shipped: bool = False


NEVER = Thresholds()
QUESTION = Thresholds(0)
UNCLEAR_OPENING = Thresholds(0.6, 0.1, 0, includes_shipped=True)
CLEAR_OPENING = Thresholds(0.75, related=0.2)
PARTIAL_TRIP = Thresholds(0.85, related=0.25)
BARE_REQUEST = Thresholds(0.97, related=0.4)  # «хочу квиток» is close to every entry about tickets.
PASSIVE_TURN = Thresholds(0.7)
UNCLEAR_TURN = Thresholds(0.9)


class FaqRoutingFlow(Flow):
    name = "faq_routing"

    def is_triggered(self, turn: Turn) -> bool:
        return turn.frame.prediction is not None

    def handle_frame(self, turn: Turn) -> Steps:
        frame, thresholds = turn.frame, _select_thresholds(turn)
        assert frame.prediction is not None
        if thresholds is NEVER:
            return
        own: FaqMatch = yield FindAnswer(frame.prediction, is_operator_only=True)
        match: FaqMatch = (yield FindAnswer(frame.prediction)) if thresholds.includes_shipped else own
        if thresholds is QUESTION:
            is_relabelled = False  # It needs no new label, and keeps its spans.
        elif own.entry and not own.entry.list_examples() and _accepts_keywords(frame):
            is_relabelled = True
        elif match.entry:
            is_relabelled = match.probability >= thresholds.answer
        else:
            is_relabelled = match.probability >= thresholds.suggestions
        if is_relabelled:
            turn.frame = SemanticFrame(Act.QUESTION, confidence=frame.confidence, prediction=frame.prediction)
        if turn.has_act(QUESTION_ACTS):
            turn.related_match = frame.prediction.text, own  # Another flow may take the question before `FaqFlow`.
        elif own.probability >= thresholds.related:
            turn.related_match = frame.prediction.text, FaqMatch(None, (own.entry,) if own.entry else own.suggestions)

    def finish_reply(self, turn: Turn) -> None:
        """No buttons follow a digression's prompt, which must stay the last thing said."""
        if turn.related_match is None:
            return
        question, match = turn.related_match
        if match.entry:
            if (answer := create_act("line", text=match.entry.answer)) not in turn.acts:
                turn.acts.insert(0, answer)
        elif match.suggestions and not turn.state.digression:
            turn.end_message()
            turn.add_act("faq.related")
            add_suggestions(turn, match.suggestions, question)


def _select_thresholds(turn: Turn) -> Thresholds:
    frame = turn.frame
    slots = {mention.slot for mention in frame.mentions if mention.value is not None}
    if frame.act is Act.HUMAN and frame.confidence >= PLAIN_CALL_CONFIDENCE and turn.context.has_staff_chat:
        return NEVER
    if turn.has_act(QUESTION_ACTS):
        return QUESTION
    if turn.state.trip == Trip() and not (turn.bookings or turn.digression):
        return _select_opening_thresholds(frame, slots)
    if slots or turn.has_act(ANSWER_ACTS):
        return NEVER
    if _accepts_keywords(frame) or frame.intent in NO_DATA_INTENTS:
        return PASSIVE_TURN
    return UNCLEAR_TURN if frame.confidence < COMMIT_CONFIDENCE_THRESHOLD or frame.act is Act.ASK_OTHER else NEVER


def _select_opening_thresholds(frame: SemanticFrame, slots: set[Slot]) -> Thresholds:
    """With no trip and no booking, a wrong guess loses nothing but this message."""
    if slots & TRIP_SLOTS or (slots and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD):
        return NEVER if slots >= {Slot.ORIGIN, Slot.DESTINATION, Slot.DATE} else PARTIAL_TRIP
    if frame.intent in ("flight", "airfare") and frame.confidence >= CONFIDENT_ACT_THRESHOLD:
        return BARE_REQUEST
    is_meaningful = frame.act not in VAGUE_ACTS or frame.intent != NO_INTENT
    return CLEAR_OPENING if is_meaningful and frame.confidence >= CONFIDENT_ACT_THRESHOLD else UNCLEAR_OPENING


def _accepts_keywords(frame: SemanticFrame) -> bool:
    """Whether a keyword is enough to overrule `frame`."""
    is_uncertain_call = frame.act is Act.HUMAN and frame.confidence < PLAIN_CALL_CONFIDENCE
    return (frame.act in PASSIVE_ACTS or is_uncertain_call) and frame.intent == NO_INTENT and not frame.mentions
