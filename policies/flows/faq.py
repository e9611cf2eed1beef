"""Side questions: the answer of the FAQ, or buttons for the entries that may be meant."""

import zlib
from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.faq.entries import Entry, FaqMatch
from nlu_engine.frame import Act, SemanticFrame
from policies.acts import Quotation, create_button
from policies.callbacks import CallbackData
from policies.commands import LogUnansweredQuestion, ProposeExample
from policies.events import DialogueInput
from policies.flows.base import Flow
from policies.flows.booking_status import end_side_question
from policies.flows.handoff import HandoffChoice, create_handoff_button
from policies.queries import FindAnswer, GetFaqEntry, Steps
from policies.turn import REPROMPT, Turn

CALLBACK_TYPE = "faq"
# The NLU model has not seen the agency's subjects, so it takes a question about one for either.
QUESTION_ACTS = frozenset({Act.QUESTION, Act.OUT_OF_SCOPE})
CONFIDENT_ACT_THRESHOLD = 0.9
# A message that is out of scope needs this probability for a shipped answer, and for any if its act is confident.
OUT_OF_SCOPE_THRESHOLD = 0.8
MAX_PROPOSED_LENGTH = 300


class FaqFlow(Flow):
    name = "faq"
    trigger_acts = QUESTION_ACTS
    callback_types = frozenset({CALLBACK_TYPE})

    def start_turn(self, turn: Turn, dialogue_input: DialogueInput) -> None:
        if turn.state.unanswered_question and isinstance(dialogue_input, SemanticFrame):
            turn.update_state(unanswered_question="")

    def handle_callback(self, turn: Turn, data: CallbackData) -> Steps:
        """A button of an earlier message still answers, but proposes no example."""
        key, _, question_hash = data.argument.partition(":")
        entry: Entry | None = yield GetFaqEntry(key)
        if entry is None:
            turn.add_act("faq.removed")
        else:
            turn.add_text(entry.answer)
            question = turn.state.unanswered_question
            if question and question_hash == _hash_question(question) and not entry.topic:
                turn.commands.append(ProposeExample(key, question))
        turn.update_state(unanswered_question="")
        end_side_question(turn)

    def is_triggered(self, turn: Turn) -> bool:
        return turn.frame.prediction is not None and super().is_triggered(turn)

    def handle_frame(self, turn: Turn) -> Steps:
        frame, is_question = turn.frame, turn.has_act([Act.QUESTION])
        assert frame.prediction is not None
        match: FaqMatch = yield FindAnswer(frame.prediction)
        if not is_question and not (match.entry and match.probability >= OUT_OF_SCOPE_THRESHOLD):
            match = yield FindAnswer(frame.prediction, is_operator_only=True)
            is_doubtful = frame.confidence >= CONFIDENT_ACT_THRESHOLD and match.probability < OUT_OF_SCOPE_THRESHOLD
            if match.entry and is_doubtful and match.entry.list_examples():
                match = FaqMatch(None, (match.entry,))
        turn.related_match = None
        turn.remove_acts(self.trigger_acts, default=Act.QUESTION if is_question else Act.OUT_OF_SCOPE)
        if match.entry:
            turn.add_text(match.entry.answer)
            turn.frame = turn.frame if is_question else replace(REPROMPT, confidence=frame.confidence)
            return
        turn.commands.append(LogUnansweredQuestion())
        if match.suggestions:
            turn.add_act("faq.similar", text=turn.context.contact)
            add_suggestions(turn, match.suggestions, frame.prediction.text)
        elif is_question and turn.context.has_staff_chat:
            turn.add_act("faq.ask_manager")
            turn.end_message([create_handoff_button(HandoffChoice.CALL)])
        else:
            turn.add_act("answer.unknown" if is_question else "out_of_scope", text=turn.context.contact)


def add_suggestions(turn: Turn, entries: Sequence[Entry], question: str) -> None:
    """End the message with a button for each of `entries`. A message in the passenger form is never proposed."""
    is_proposable = turn.state.selected_offer is None and len(question) <= MAX_PROPOSED_LENGTH
    turn.update_state(unanswered_question=question if is_proposable else "")
    rows = [
        [
            create_button(
                "faq",
                CallbackData(CALLBACK_TYPE, f"{entry.key}:{_hash_question(question)}"),
                text=Quotation(entry.title),
            )
        ]
        for entry in entries
    ]
    turn.end_message(*rows, [create_handoff_button(HandoffChoice.CALL)] if turn.context.has_staff_chat else [])


def _hash_question(question: str) -> str:
    return f"{zlib.crc32(question.encode(errors='replace')):x}"
