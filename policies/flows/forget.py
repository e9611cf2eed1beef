"""/forget: erasing the chat. A confirmed booking outlives it, so the user is asked first."""

from nlu_engine.frame import Act
from policies.acts import create_button
from policies.callbacks import CallbackData
from policies.commands import ForgetChat
from policies.events import SlashCommand
from policies.flows.base import Flow
from policies.queries import ForgetBookings, ReadBookings, Steps
from policies.state.bookings import BookingStatus, BookingSummary
from policies.state.dialogue import FlowFrame
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.turn import Turn

COMMAND = "forget"


class ForgetFlow(Flow):
    name = COMMAND
    callback_types = frozenset({COMMAND})

    def has_command(self, turn: Turn, name: str) -> bool:
        return name == COMMAND

    def handle_command(self, turn: Turn, command: SlashCommand) -> Steps:
        bookings: list[BookingSummary] = yield ReadBookings()
        codes = [each.code for each in bookings if each.is_live and each.status is BookingStatus.CONFIRMED]
        unsettled = [each.code for each in bookings if each.is_refund_due or each.has_pending_receipt]
        if not (codes or unsettled) or self._is_prompted(turn):
            yield from _forget_chat(turn)
            return
        if unsettled:
            turn.add_act("forget.unsettled", items=unsettled)
        turn.add_act("forget.confirm" if codes else "forget.confirm_rest", items=codes)
        turn.end_message([create_button(f"forget.{act}", CallbackData(COMMAND, act)) for act in (Act.YES, Act.NO)])
        turn.push_prompt(self.name, COMMAND)

    def handle_callback(self, turn: Turn, data: CallbackData) -> Steps:
        if data.argument != Act.YES:
            _keep_chat(turn)
        else:
            yield from self.handle_command(turn, SlashCommand(COMMAND, ""))

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> Steps:
        if turn.frame.acts == (Act.YES,) and turn.frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD:
            yield from _forget_chat(turn)
        elif turn.frame.act in (Act.YES, Act.NO):
            _keep_chat(turn)

    def _is_prompted(self, turn: Turn) -> bool:
        return turn.digression is not None and turn.digression.flow == self.name


def _forget_chat(turn: Turn) -> Steps:
    bookings: list[BookingSummary] = yield ForgetBookings()
    turn.acts.clear()
    turn.add_act("forget.done")
    for booking in bookings:
        turn.add_act(f"forget.booking.{booking.status}", code=booking.code)
        if booking.is_refund_due or booking.has_pending_receipt:
            turn.add_act("forget.unsettled", items=[booking.code])
    turn.commands.append(ForgetChat(turn.state.is_hold_pending))
    turn.is_complete = True


def _keep_chat(turn: Turn) -> None:
    turn.add_act("forget.kept")
    turn.is_complete = True
