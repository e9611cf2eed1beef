"""The working data of one turn, which flows read and add to."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from flights.airspace import Airspace
from flights.rates import Rates
from nlu_engine.faq.entries import FaqMatch
from nlu_engine.frame import Act, SemanticFrame
from policies.acts import ButtonAct, MessageEnd, SystemAct
from policies.commands import Command
from policies.state.bookings import BookingSummary
from policies.state.dialogue import DialogueState, FlowFrame
from policies.state.payment_options import PaymentOptions

REPROMPT = SemanticFrame(Act.QUESTION)  # Leaves the trip unchanged, and has the open prompt repeated.


class DialogueContext(Struct, frozen=True):
    """Everything that a turn knows beside its state and its input."""

    now: datetime  # In the operator's time zone.
    airspace: Airspace
    rates: Rates
    contact: str | None = None
    has_staff_chat: bool = False
    payment: PaymentOptions = PaymentOptions()
    max_hold_count: int = 0
    has_quiz: bool = False
    bound_intents: dict[str, str] = {}  # The operator's action for each intent.
    bound_commands: dict[str, str] = {}
    is_new_session: bool = False  # No state was stored, though the chat may have bookings.
    is_after_long_pause: bool = False
    is_rating_open: bool = False

    @property
    def today(self) -> date:
        return self.now.date()


class Turn:
    def __init__(self, state: DialogueState, context: DialogueContext) -> None:
        self.context = context
        self.state = state
        self.previous_state = state  # What the reply's echo is compared with.
        self.frame = REPROMPT  # A flow removes from it what it has handled. The tracker gets the rest.
        self.digression: FlowFrame | None = None  # The frame that this turn popped from the stack.
        self.bookings: Sequence[BookingSummary] = ()  # The live ones, oldest first.
        self.related_match: tuple[str, FaqMatch] | None = None  # The message, and what the FAQ adds to its reply.
        self.is_complete = False  # The reply needs no action from the policy.
        self.acts: list[SystemAct | MessageEnd] = []
        self.commands: list[Command] = []

    def has_act(self, acts: Collection[Act]) -> bool:
        return any(act in acts for act in self.frame.acts)

    def remove_acts(self, handled: Collection[Act], default: Act = Act.VALUE) -> None:
        """Leave the other acts of the frame, or `default`, to the flows that follow."""
        act, *secondary = [act for act in self.frame.acts if act not in handled] or [default]
        self.frame = replace(self.frame, act=act, secondary_acts=tuple(secondary))

    def update_state(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def add_act(self, name: str, /, **values: Any) -> None:
        self.acts.append(SystemAct(name, values))

    def add_text(self, *values: object) -> None:
        """Add a line for each value. None starts a paragraph."""
        self.acts += (SystemAct("line", {"text": value}) if value else SystemAct("paragraph") for value in values)

    def end_message(self, *rows: Sequence[ButtonAct]) -> None:
        self.acts.append(MessageEnd(rows))

    def push_prompt(self, flow: str, prompt: str, subject: str = "") -> None:
        """Start a digression, which the next message answers."""
        self.update_state(stack=(*self.state.stack, FlowFrame(flow, None, prompt, subject)))
        self.is_complete = True

    def pop_prompt(self) -> None:
        self.digression = self.state.digression
        if self.digression:
            self.update_state(stack=self.state.stack[:-1])
