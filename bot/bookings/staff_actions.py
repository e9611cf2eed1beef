"""What the buttons of a booking's notices do. Each has the title `button.NAME` in responses/bookings.yaml."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from msgspec import Struct

from bot.bookings.container import BookingServices
from bot.bookings.notices import format_text
from bot.bookings.records import Booking, compute_entry_id
from bot.bookings.repository import BookingStateError
from policies.state.bookings import BookingStatus


class ActionCall(Struct, frozen=True):
    services: BookingServices
    code: str
    subject: str  # `Notice.subject`.
    actor: str
    now: datetime


def find_confirmation(action: str, subject: str, booking: Booking) -> str | None:
    """Return the action of a second button, if `action` was pressed on a note that may predate a payment."""
    if action == "cancel" and booking.status is BookingStatus.CONFIRMED:
        return "force_cancel"
    is_pending = any(receipt.id == subject for receipt in booking.pending_receipts)
    return "force_approve" if action == "approve" and booking.is_paid and is_pending else None


async def _confirm_booking(call: ActionCall) -> None:
    await call.services.booking_service.confirm_booking(call.code, call.now, actor=call.actor)


async def _extend_hold(call: ActionCall) -> None:
    service = call.services.booking_service
    if (await service.get_booking(call.code, call.now)).deadline_id != call.subject:
        raise BookingStateError(format_text("refusal.extended", code=call.code))
    await service.extend_hold(call.code, call.now, actor=call.actor)


async def _cancel_booking(call: ActionCall) -> None:
    await call.services.booking_service.cancel_booking(call.code, call.now, actor=call.actor)


async def _mark_paid(call: ActionCall) -> None:
    await call.services.booking_service.payments.mark_paid(call.code, call.now, actor=call.actor)


async def _complete_refund(call: ActionCall) -> None:
    """A charge id does not fit in a button's payload, so the subject is its hash."""
    service = call.services.booking_service
    payment_ids = [each.id for each in (await service.get_booking(call.code, call.now)).payments]
    payment_id = next((each for each in payment_ids if compute_entry_id(each) == call.subject), "")
    await service.payments.complete_refund(call.code, payment_id, call.now, call.actor)


async def _review_receipt(call: ActionCall, is_approved: bool) -> None:
    payments = call.services.booking_service.payments
    await payments.review_receipt(call.code, call.subject, is_approved, call.now, actor=call.actor)


async def _answer_request(call: ActionCall, is_approved: bool) -> None:
    correspondence = call.services.booking_service.correspondence
    await correspondence.answer_request(call.code, call.subject, is_approved, call.now, actor=call.actor)


# A name has at most 16 characters of `a-z_`. Staff read the message of a `BookingStateError`.
STAFF_ACTIONS: dict[str, Callable[[ActionCall], Awaitable[object]]] = {
    "confirm": _confirm_booking,
    "extend": _extend_hold,
    "cancel": _cancel_booking,
    "force_cancel": _cancel_booking,
    "paid": _mark_paid,
    "refunded": _complete_refund,
    "approve": lambda call: _review_receipt(call, is_approved=True),
    "force_approve": lambda call: _review_receipt(call, is_approved=True),
    "reject": lambda call: _review_receipt(call, is_approved=False),
    "grant": lambda call: _answer_request(call, is_approved=True),
    "decline": lambda call: _answer_request(call, is_approved=False),
    "accept_price": lambda call: call.services.ticketing.accept_price(
        call.code, call.now, call.subject, actor=call.actor
    ),
    "retry_payment": lambda call: call.services.ticketing.retry_payment(call.code, call.now, actor=call.actor),
    "refund_booking": lambda call: call.services.ticketing.refund_booking(call.code, call.now, actor=call.actor),
}
