"""Special requests and messages between a booking's traveller and staff."""

from datetime import datetime

from msgspec.structs import replace

from bot.bookings.entries import ReviewStatus, SpecialRequest
from bot.bookings.notices import Notice, add_notice, format_text, notify_staff, quote_lines
from bot.bookings.records import Booking, compute_entry_id
from bot.bookings.repository import BookingStateError, change_booking, check_submission, is_reachable, send_to_traveller
from bot.messages import Attachment, Button, Message
from bot.store.link import LazyStore
from bot.store.transaction import Transaction
from policies.flows.handoff import HandoffChoice, create_handoff_button

REQUEST_ACTIONS = ("grant", "decline")
MAX_REQUEST_COUNT = 10
MAX_REQUEST_LENGTH = 500
MAX_NOTE_COUNT = 20
NOTE_ACTION = "note"


async def announce_request(transaction: Transaction, code: str, request: SpecialRequest, now: datetime) -> None:
    text = format_text("notice.request", code=code, kind=format_text(f"request.{request.kind}"))
    await notify_staff(transaction, text, now, code, request.id, REQUEST_ACTIONS)


def _count_actions(booking: Booking, action: str) -> int:
    return sum(entry.action == action for entry in booking.history)


class CorrespondenceService:
    """`etag` and `actor` are as in `BookingService`. An impossible change raises `BookingStateError`."""

    def __init__(self, lazy_store: LazyStore, has_staff_chat: bool) -> None:
        self._lazy_store = lazy_store
        self._has_staff_chat = has_staff_chat

    async def add_request(self, code: str, kind: str, text: str, now: datetime) -> Booking:
        """Idempotent by `kind` and `text`. Raises `BookingStateError` past `MAX_REQUEST_COUNT`."""
        request = SpecialRequest(compute_entry_id(kind, text), kind, text[:MAX_REQUEST_LENGTH], now)

        async def write_request(transaction: Transaction, booking: Booking) -> Booking:
            if any(each.id == request.id for each in booking.requests):
                return booking
            check_submission(booking, _count_actions(booking, "add_request"), MAX_REQUEST_COUNT)
            await announce_request(transaction, code, request, now)
            return replace(booking, requests=(*booking.requests, request))

        return await change_booking(self._lazy_store, code, "add_request", write_request, now)

    async def withdraw_requests(self, code: str, kind: str, now: datetime) -> Booking:
        """Remove the requests of `kind`, answered or not."""

        async def write_withdrawal(transaction: Transaction, booking: Booking) -> Booking:
            if kind in booking.request_statuses:
                text = format_text("notice.request_withdrawn", code=code, kind=format_text(f"request.{kind}"))
                await notify_staff(transaction, text, now, code)
            return replace(booking, requests=tuple(each for each in booking.requests if each.kind != kind))

        return await change_booking(self._lazy_store, code, "withdraw_request", write_withdrawal, now)

    async def answer_request(
        self,
        code: str,
        request_id: str,
        is_approved: bool,
        now: datetime,
        etag: str | None = None,
        actor: str | None = None,
        answer: str = "",
    ) -> Booking:
        """For staff. The traveller gets the decision, with `answer` if there is one."""

        async def write_answer(transaction: Transaction, booking: Booking) -> Booking:
            request = next((each for each in booking.pending_requests if each.id == request_id), None)
            if request is None:
                raise BookingStateError(format_text("refusal.request_answered", code=code))
            status = ReviewStatus.APPROVED if is_approved else ReviewStatus.REJECTED
            text = format_text(f"traveller.request_{status}", code=code, kind=format_text(f"request.{request.kind}"))
            send_to_traveller(transaction, booking, Message(f"{text}\n{answer}".strip()))
            answered = replace(request, status=status, answer=answer)
            return replace(booking, requests=tuple(answered if each is request else each for each in booking.requests))

        action = "approve_request" if is_approved else "reject_request"
        return await change_booking(self._lazy_store, code, action, write_answer, now, etag, actor)

    async def send_message(
        self, code: str, text: str, now: datetime, actor: str, attachment: Attachment | None = None
    ) -> Booking:
        """For staff. Send `text` and `attachment` to the traveller, signed by `actor`."""

        async def write_message(transaction: Transaction, booking: Booking) -> Booking:
            if not is_reachable(booking):
                raise BookingStateError(format_text("notice.unreachable"))
            call = Button(format_text("button.reply"), create_handoff_button(HandoffChoice.CALL).data.payload)
            signed = format_text("traveller.message", code=code, actor=actor, text=text).strip()
            buttons = ((call,),) if self._has_staff_chat else ()
            send_to_traveller(transaction, booking, Message(signed, buttons, attachment=attachment))
            return booking

        return await change_booking(self._lazy_store, code, "message", write_message, now, actor=actor)

    async def forward_file(self, code: str, text: str, attachment: Attachment, now: datetime) -> Booking:
        """Pass the traveller's `text` and `attachment` to the staff chat. The booking stores neither."""

        async def write_note(transaction: Transaction, booking: Booking) -> Booking:
            check_submission(booking, _count_actions(booking, NOTE_ACTION), MAX_NOTE_COUNT)
            heading = format_text("notice.document", code=code)
            await add_notice(
                transaction, Notice(f"{heading}\n{quote_lines(text)}".strip(), now, code, attachment=attachment)
            )
            return booking

        return await change_booking(self._lazy_store, code, NOTE_ACTION, write_note, now)

    async def report_delivery_failure(self, code: str, is_invoice: bool, now: datetime) -> Booking:
        async def write_failure(transaction: Transaction, booking: Booking) -> Booking:
            text = format_text("notice.invoice_refused" if is_invoice else "notice.undelivered", code=code)
            await notify_staff(transaction, text, now, code)
            if is_invoice:
                send_to_traveller(transaction, booking, Message(format_text("traveller.invoice_refused", code=code)))
            return booking

        return await change_booking(self._lazy_store, code, "undelivered", write_failure, now)
