"""How a turn came to its reply. It leaves in the result's summary, and is never stored."""

from collections.abc import Sequence

from msgspec import Struct

from nlu_engine.faq.entries import Entry
from nlu_engine.frame import SemanticFrame
from nlu_engine.prediction import NluPrediction
from policies.commands import LogDecision
from policies.state.dialogue import DialogueState


class ExampleProposal(Struct, frozen=True):
    entry_key: str
    prediction: NluPrediction  # Of the question. Its text is not masked.


class Trace(Struct):
    before: DialogueState
    is_booking: bool = False
    prediction: NluPrediction | None = None  # None for a button, a command or a chat with staff.
    parsed_frame: SemanticFrame | None = None  # What the dialogue was given.
    frame: SemanticFrame | None = None  # What reached the tracker.
    faq_entry: Entry | None = None  # The entry whose answer is in the reply.
    is_unanswered: bool = False  # A side question that the FAQ lacks.
    proposal: ExampleProposal | None = None  # Set when the user presses an FAQ suggestion.
    decisions: Sequence[LogDecision] = ()
    system_act_names: Sequence[str] = ()

    @property
    def tracked(self) -> DialogueState | None:
        """The state with the message folded in, before the bot did anything."""
        return self.decisions[0].state if self.frame and self.decisions else None
