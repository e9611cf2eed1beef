"""Paying for a booking: the invoice, the bank details, receipts, and the terms and support that Telegram requires."""

from collections.abc import Sequence
from datetime import timedelta
from types import MappingProxyType

from msgspec.structs import replace

from nlu_engine.context import Prompt
from nlu_engine.faq.entries import FaqMatch
from nlu_engine.frame import Act
from nlu_engine.resolvers.service_wording import asks_for_next_step, asks_for_refund, mentions_payment
from policies.acts import MessageEnd, create_act, create_button
from policies.callbacks import CallbackData
from policies.commands import SharedFile, Submission, SubmitToStaff
from policies.events import FileReceived, HoldCompleted, SlashCommand, SubmissionFailed, SystemEvent
from policies.flows.base import Flow
from policies.flows.booking_references import as_reference, find_bookings, find_named_bookings
from policies.flows.booking_status import (
    PAY,
    add_deadline_act,
    describe_unsettled_money,
    end_side_question,
    refer_to_staff,
)
from policies.flows.handoff import HandoffChoice, create_handoff_button
from policies.queries import FindAnswer, ReadBookings, Steps
from policies.state.bookings import BookingStatus, BookingSummary
from policies.state.dialogue import FlowFrame
from policies.tracking.answers import COMMIT_CONFIDENCE_THRESHOLD
from policies.turn import Turn

RECEIPT = "receipt"
COMMANDS = (PAY, "terms", "support", "paysupport")
FAQ_TOPICS = ("payment", "payment_status")
LATE_RECEIPT_PERIOD = timedelta(days=3)  # After a booking has ended.
MAX_WAITING_FILE_COUNT = 10
MAX_STATEMENT_WORD_COUNT = 4  # Without a booking, a longer statement about money is small talk.
QUESTION_ACTS = frozenset({Act.QUESTION, Act.ASK_STATUS, Act.ASK_OTHER})
OVERRIDING_ACTS = frozenset({Act.CANCEL_HOLD, Act.CHANGE_BOOKING, Act.START_OVER, Act.HUMAN})
APPROVING_ACTS = frozenset({Act.YES, Act.BOOK, Act.CHOOSE})


class PaymentFlow(Flow):
    name = "payment"
    callback_types = frozenset({PAY, RECEIPT})
    commands = MappingProxyType(dict.fromkeys(COMMANDS, Act.QUESTION))

    def finish_event(self, turn: Turn, event: SystemEvent) -> None:
        if isinstance(event, SubmissionFailed):
            turn.add_act("payment.not_submitted")
            _offer_support(turn)
        elif isinstance(event, HoldCompleted) and event.booking:
            for booking in turn.bookings:
                if booking.code == event.booking.code and turn.context.payment.is_offered(booking):
                    _explain_payment(turn, booking)

    def handle_file(self, turn: Turn, event: FileReceived) -> Steps:
        """A file is a receipt if a booking awaits a transfer. Any other goes to the staff chat with its booking."""
        bookings: list[BookingSummary] = yield ReadBookings()
        unpaid = _list_receipt_candidates(turn, bookings)
        unpaid = find_named_bookings(unpaid, event.text) or [each for each in unpaid if each.is_live] or unpaid[-1:]
        if unpaid:
            turn.pop_prompt()
            self._take_receipts(turn, unpaid, [*self._get_waiting_files(turn), event.file], event.caption is None)
        elif turn.bookings and turn.context.has_staff_chat:
            booking = (find_named_bookings(turn.bookings, event.text) or turn.bookings)[-1]
            turn.commands.append(SubmitToStaff(booking.code, Submission.NOTE, event.text, event.file))
            if event.caption is not None:
                turn.add_act("payment.file_forwarded", code=booking.code)
            turn.is_complete = True

    def handle_callback(self, turn: Turn, data: CallbackData) -> Steps:
        bookings = find_named_bookings(turn.bookings, data.argument)
        if data.type == PAY:
            yield from _answer_payment_question(turn, bookings)
        elif bookings and (files := self._get_waiting_files(turn)):
            self._take_receipts(turn, bookings, files)
        else:
            turn.add_act("payment.receipt_lost")
        turn.is_complete = True

    def handle_command(self, turn: Turn, command: SlashCommand) -> Steps:
        if command.name == PAY:
            yield from _answer_payment_question(turn, find_named_bookings(turn.bookings, command.text) or turn.bookings)
        elif command.name == "terms":
            turn.add_act("payment.terms", text=turn.context.payment.terms)
        else:
            turn.add_act("payment.support")
            _offer_support(turn)
        end_side_question(turn)

    def handle_answer(self, turn: Turn, digression: FlowFrame) -> None:
        text = turn.frame.prediction.text if turn.frame.prediction else ""
        references = tuple(map(as_reference, turn.frame.mentions))
        bookings = find_named_bookings(turn.bookings, text) or (find_bookings(turn, references) if references else ())
        if len(bookings) == 1:
            self._take_receipts(turn, bookings, self._get_waiting_files(turn))
        else:
            turn.add_act("payment.receipt_lost")

    def is_triggered(self, turn: Turn) -> bool:
        return turn.frame.prediction is not None

    def handle_frame(self, turn: Turn) -> Steps:
        frame, prediction = turn.frame, turn.frame.prediction
        assert prediction is not None
        if asks_for_refund(prediction):
            yield from _answer_refund_question(turn)
            return
        match: FaqMatch = (yield FindAnswer(prediction)) if turn.has_act([Act.QUESTION]) else FaqMatch()
        if not (match.topic in FAQ_TOPICS or _is_worded_about_payment(turn)):
            return
        if match.topic in ("", *FAQ_TOPICS):  # Any other subject, such as instalments, keeps its answer.
            match = yield FindAnswer(prediction, is_operator_only=True)
        if match.entry:
            turn.add_text(match.entry.answer)
        if turn.bookings or not match.entry:
            yield from _answer_payment_question(
                turn, find_named_bookings(turn.bookings, prediction.text) or turn.bookings
            )
        if turn.bookings or not frame.mentions:
            end_side_question(turn)
        else:
            turn.remove_acts(QUESTION_ACTS, default=Act.QUESTION)
            turn.frame = replace(turn.frame, prediction=None)

    def _take_receipts(
        self, turn: Turn, bookings: Sequence[BookingSummary], files: Sequence[SharedFile], is_silent: bool = False
    ) -> None:
        """Submit `files` if they can only be for one of `bookings`, and else keep them in the prompt that asks."""
        turn.is_complete = True
        if len(bookings) == 1:
            turn.commands += (SubmitToStaff(bookings[0].code, Submission.RECEIPT, file=file) for file in files)
            if not is_silent:
                turn.add_act("payment.receipt_taken", code=bookings[0].code)
            return
        if not is_silent:
            turn.add_act("payment.which_booking")
            buttons = (
                create_button("receipt", CallbackData(RECEIPT, each.code), code=each.code, **_describe_total(each))
                for each in bookings
            )
            turn.end_message(*([button] for button in buttons))
        subject = " ".join(f"{file.kind}:{file.file_id}" for file in files[-MAX_WAITING_FILE_COUNT:])
        turn.push_prompt(self.name, Prompt.BOOKING, subject)

    def _get_waiting_files(self, turn: Turn) -> list[SharedFile]:
        items = turn.digression.subject.split() if turn.digression and turn.digression.flow == self.name else ()
        return [SharedFile(*item.split(":", 1)) for item in items]


def _is_worded_about_payment(turn: Turn) -> bool:
    frame, state, prediction = turn.frame, turn.state, turn.frame.prediction
    assert prediction is not None
    is_overridden = turn.has_act(OVERRIDING_ACTS) and frame.confidence >= COMMIT_CONFIDENCE_THRESHOLD
    is_about_offer = state.pending_action is not None and turn.has_act({*APPROVING_ACTS, Act.ASK_PRICE})
    if is_overridden or (is_about_offer and not turn.has_act(QUESTION_ACTS)):
        return False
    if turn.bookings and not state.selected_offer and not frame.mentions and asks_for_next_step(prediction):
        return True
    is_statement = not frame.mentions and (turn.bookings or len(prediction.words) <= MAX_STATEMENT_WORD_COUNT)
    is_named = find_named_bookings(turn.bookings, prediction.text)
    return mentions_payment(prediction) and bool(turn.has_act(QUESTION_ACTS) or is_statement or is_named)


def _list_receipt_candidates(turn: Turn, bookings: Sequence[BookingSummary]) -> list[BookingSummary]:
    """A transfer may be made for a hold that has just ended. A later booking makes that unlikely."""
    if turn.context.payment.transfer_details is None:
        return []
    is_recent = bool(bookings) and turn.context.now - bookings[-1].ends < LATE_RECEIPT_PERIOD
    return [
        booking
        for booking in bookings
        if not (booking.is_paid or booking.is_refund_due)
        and (booking.is_live or (is_recent and booking is bookings[-1]))
    ]


def _answer_payment_question(turn: Turn, bookings: Sequence[BookingSummary]) -> Steps:
    options, all_bookings = turn.context.payment, (yield ReadBookings())
    for booking in all_bookings:
        if not booking.is_live:
            describe_unsettled_money(turn, booking)
    for booking in [each for each in bookings if not each.is_paid] or bookings:
        _explain_payment(turn, booking)
    if not bookings:
        methods = {"card": options.has_invoices, "transfer": options.transfer_details}
        names = [create_act(f"payment.method.{name}") for name in methods if methods[name]]
        turn.add_act("payment.no_booking", items=names)


def _answer_refund_question(turn: Turn) -> Steps:
    """With no money of the traveller's at stake, it is a general question for the flows that follow."""
    bookings: list[BookingSummary] = yield ReadBookings()
    if relevant := [each for each in bookings if each.is_refund_due or (each.is_paid and each.is_live)]:
        for booking in relevant:
            if booking.is_refund_due:
                describe_unsettled_money(turn, booking)
            else:
                refer_to_staff(turn, booking)
        end_side_question(turn)


def _explain_payment(turn: Turn, booking: BookingSummary) -> None:
    options, total = turn.context.payment, _describe_total(booking)
    if booking.is_paid:
        turn.add_act("payment.paid", code=booking.code, **total)
    elif booking.has_pending_receipt:
        describe_unsettled_money(turn, booking)
    elif not options.is_offered(booking):
        turn.add_act("payment.by_staff" if booking.offer.source.is_real else "payment.demo", code=booking.code, **total)
        if booking.offer.source.is_real:
            _describe_deadline(turn, booking)
            turn.add_act("holds.staff_will_call", text=booking.travellers and booking.travellers.phone)
            _offer_support(turn)
    else:
        turn.add_act("payment.due", code=booking.code, **total)
        _describe_deadline(turn, booking)
        if options.transfer_details:
            turn.add_act("payment.transfer", text=options.transfer_details, code=booking.code)
            turn.add_act("payment.send_receipt" if options.accepts_files else "payment.staff_will_check")
        if options.allows_invoice(booking.offer.source):
            turn.add_act("payment.also_by_card" if options.transfer_details else "payment.by_card")
        turn.add_act("payment.terms_notice" if booking.offer.source.is_real else "payment.demo_warning")
        turn.end_message()
        if options.allows_invoice(booking.offer.source):
            turn.add_act("payment.invoice", legs=booking.offer.legs, count=booking.party_size)
            turn.acts.append(MessageEnd(invoice=booking))
    turn.end_message()


def _describe_deadline(turn: Turn, booking: BookingSummary) -> None:
    if booking.status is BookingStatus.HELD:
        add_deadline_act(turn, "payment.deadline", booking.expires)


def _describe_total(booking: BookingSummary) -> dict[str, object]:
    return {"amount": booking.offer.total, "currency": booking.offer.currency}


def _offer_support(turn: Turn) -> None:
    if turn.context.contact:
        turn.add_act("contact", text=turn.context.contact)
    turn.end_message([create_handoff_button(HandoffChoice.CALL)] if turn.context.has_staff_chat else [])
