"""The invariant that every saved booking keeps: money pays for a booking that stands, or is a refund task."""

from msgspec.structs import replace

from bot.bookings.entries import Payment, PaymentMethod, Refund, RefundReason
from bot.bookings.notices import describe_amount, format_text, notify_staff
from bot.bookings.records import Booking, compute_entry_id
from bot.store.transaction import Transaction
from policies.state.bookings import BookingStatus

OPEN_CANCELLATION_REFUND = Refund(RefundReason.BOOKING_ENDED)


async def update_refund_tasks(transaction: Transaction, previous: Booking | None, booking: Booking) -> Booking:
    """Open or withdraw tasks to match the status of `booking`. Notify staff of those that `previous` lacks."""
    booking = replace(booking, payments=tuple(_match_status(each, booking.status) for each in booking.payments))
    known_ids = {payment.id for payment in previous.payments if payment.refund} if previous else set()
    for payment in booking.payments:
        if payment.refund and payment.id not in known_ids:
            reason, amount = format_text(f"reason.{payment.refund.reason}"), describe_amount(payment)
            text = format_text("notice.refund", code=booking.code, amount=amount, reason=reason)
            if payment.method is PaymentMethod.CARD:
                text += "\n" + format_text("notice.charge", charge=payment.provider_id or payment.id)
            now = max((booking.changed or booking.created, payment.received, *(each.at for each in booking.history)))
            await notify_staff(transaction, text, now, booking.code, compute_entry_id(payment.id), ["refunded"])
    return booking


def _match_status(payment: Payment, status: BookingStatus) -> Payment:
    if status is BookingStatus.CANCELLED and payment.refund is None:
        return replace(payment, refund=OPEN_CANCELLATION_REFUND)
    if status is BookingStatus.CONFIRMED and payment.refund == OPEN_CANCELLATION_REFUND:
        return replace(payment, refund=None)
    return payment
