"""Recording payments and receipts. Money that cannot pay for its booking becomes a refund task."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from bot.bookings.entries import Payment, PaymentMethod, Receipt, Refund, RefundReason, ReviewStatus
from bot.bookings.index import Partition, iterate_entries
from bot.bookings.notices import describe_amount, format_text, notify_staff
from bot.bookings.records import Booking, compute_entry_id
from bot.bookings.repository import (
    BookingStateError,
    change_booking,
    check_submission,
    find_booking,
    notify_traveller,
    read_bookings,
    save_booking,
    send_to_traveller,
    transact_with_index,
)
from bot.bookings.timetable import StoredTimetable, has_seats
from bot.messages import Attachment, Message
from bot.store.link import LazyStore
from bot.store.transaction import Transaction, run_transaction
from common.versioning import VersionedFormat
from flights.selling import HOLD_ENDS_BEFORE_DEPARTURE
from flights.source import OfferGone
from policies.state.bookings import BookingStatus

UNMATCHED_KEY = "unmatched-payments"
MAX_RECEIPT_COUNT = 10
RECEIPT_WINDOW = timedelta(minutes=10)  # Files this close show one transfer, so one approval covers them.
TIMESTAMP_RESOLUTION = timedelta(seconds=1)  # Telegram rounds the time of a payment down.
RECEIPT_ACTIONS = ("approve", "reject")


class RefundTask(Struct, frozen=True):
    code: str  # With `RefundReason.UNKNOWN_BOOKING`, no record has this code.
    payment: Payment


class UnmatchedPayments(Struct, frozen=True):
    tasks: tuple[RefundTask, ...] = ()


UNMATCHED_FORMAT = VersionedFormat("the unmatched payments", UnmatchedPayments)


def find_refund_reason(booking: Booking, amount: Decimal, currency: str, now: datetime) -> RefundReason | None:
    """Return why `amount` cannot pay for `booking`, which has its status at `now`."""
    if booking.status is BookingStatus.CANCELLED:
        return RefundReason.CANCELLED
    if booking.is_paid:
        return RefundReason.ALREADY_PAID
    if not booking.is_live(now):
        return RefundReason.EXPIRED
    return None if (amount, currency) == (booking.offer.total, booking.offer.currency) else RefundReason.WRONG_AMOUNT


def build_refund_message(code: str, payment: Payment, reason: RefundReason) -> Message:
    values = {"code": code, "amount": describe_amount(payment), "reason": format_text(f"reason.{reason}")}
    return Message(format_text("traveller.refund_due", **values))


class PaymentService:
    """`etag` and `actor` are as in `BookingService`. An impossible change raises `BookingStateError`."""

    def __init__(self, lazy_store: LazyStore, timetable: StoredTimetable) -> None:
        self._lazy_store = lazy_store
        self._timetable = timetable

    async def record_payment(self, code: str, payment: Payment, now: datetime) -> Payment:
        """Record `payment` once for its id, whatever has become of the booking `code`. Return it as stored."""

        async def write_payment(transaction: Transaction) -> Payment:
            booking = await find_booking(transaction, code)
            unmatched = () if booking else await _read_unmatched(transaction)
            recorded = booking.payments if booking else [task.payment for task in unmatched]
            if existing := next((each for each in recorded if each.id == payment.id), None):
                return existing
            if booking:
                updated = await self._apply_payment(transaction, booking.as_of(now), payment, now)
                return (await save_booking(transaction, updated.record_action("payment", None, now))).payments[-1]
            task = RefundTask(code, replace(payment, refund=Refund(RefundReason.UNKNOWN_BOOKING)))
            transaction.write_value(UNMATCHED_KEY, UnmatchedPayments((*unmatched, task)))
            values = {"amount": describe_amount(payment), "charge": payment.provider_id or payment.id}
            await notify_staff(transaction, format_text("notice.unmatched", code=code, **values), now)
            return task.payment

        return await run_transaction(await self._lazy_store.get_store(), write_payment)

    async def mark_paid(self, code: str, now: datetime, etag: str | None = None, actor: str | None = None) -> Booking:
        """For staff, who have received the booking's total outside the bot. It covers any pending receipts."""

        async def add_payment(transaction: Transaction, booking: Booking) -> Booking:
            total, currency = booking.offer.total, booking.offer.currency
            if reason := find_refund_reason(booking, total, currency, now):
                raise BookingStateError(format_text(f"refusal.{reason}", code=code))
            booking = _close_receipts(booking, booking.pending_receipts, ReviewStatus.APPROVED)
            payment = Payment(compute_entry_id(code, now), PaymentMethod.MANUAL, total, currency, now)
            return await self._apply_payment(transaction, booking, payment, now)

        return await change_booking(self._lazy_store, code, "mark_paid", add_payment, now, etag, actor)

    async def submit_receipt(self, code: str, file: Attachment, now: datetime) -> Booking:
        """Idempotent by `file.file_id`. Raises `BookingStateError` past `MAX_RECEIPT_COUNT`."""
        receipt = Receipt(compute_entry_id(file.file_id), file, now)

        async def add_receipt(transaction: Transaction, booking: Booking) -> Booking:
            if any(each.id == receipt.id for each in booking.receipts):
                return booking
            check_submission(booking, len(booking.receipts), MAX_RECEIPT_COUNT)
            await notify_staff(
                transaction, format_text("notice.receipt", code=code), now, code, receipt.id, RECEIPT_ACTIONS
            )
            return replace(booking, receipts=(*booking.receipts, receipt))

        return await change_booking(self._lazy_store, code, "submit_receipt", add_receipt, now)

    async def review_receipt(
        self,
        code: str,
        receipt_id: str,
        is_approved: bool,
        now: datetime,
        etag: str | None = None,
        actor: str | None = None,
    ) -> Booking:
        """For staff. Approval states that the booking's total has arrived, and records it as a payment."""

        async def write_review(transaction: Transaction, booking: Booking) -> Booking:
            receipt = next((each for each in booking.pending_receipts if each.id == receipt_id), None)
            if receipt is None:
                raise BookingStateError(format_text("refusal.receipt_reviewed", code=code))
            status = ReviewStatus.APPROVED if is_approved else ReviewStatus.REJECTED
            related = [
                each for each in booking.pending_receipts if abs(each.received - receipt.received) < RECEIPT_WINDOW
            ]
            reviewed = related if is_approved else [receipt]
            booking = _close_receipts(booking, reviewed, status)
            if is_approved:
                total, currency = booking.offer.total, booking.offer.currency
                payment = Payment(receipt.id, PaymentMethod.TRANSFER, total, currency, receipt.received)
                return await self._apply_payment(transaction, booking, payment, now)
            if not (booking.is_paid or booking.pending_receipts):
                send_to_traveller(transaction, booking, Message(format_text("traveller.receipt_rejected", code=code)))
            return booking

        action = "approve_receipt" if is_approved else "reject_receipt"
        return await change_booking(self._lazy_store, code, action, write_review, now, etag, actor)

    async def list_refund_tasks(self) -> list[RefundTask]:
        """Return the open tasks, oldest payment first."""

        async def read_tasks(transaction: Transaction) -> tuple[list[str], tuple[RefundTask, ...]]:
            codes = [entry.code async for entry in iterate_entries(transaction, [Partition.REFUND_DUE])]
            return codes, await _read_unmatched(transaction)

        store = await self._lazy_store.get_store()
        codes, unmatched = await transact_with_index(store, read_tasks)
        bookings = await read_bookings(store, codes)
        tasks = (*unmatched, *(RefundTask(booking.code, each) for booking in bookings for each in booking.payments))
        return sorted((task for task in tasks if task.payment.is_refund_due), key=lambda task: task.payment.received)

    async def complete_refund(self, code: str, payment_id: str, now: datetime, actor: str | None = None) -> None:
        """For staff, who have returned the money. The traveller is notified."""
        complete = partial(_complete_refund, payment_id=payment_id, now=now, actor=actor)

        async def complete_unmatched(transaction: Transaction) -> bool:
            tasks = await _read_unmatched(transaction)
            updated = tuple(replace(task, payment=complete(task.payment)) for task in tasks)
            if updated != tasks:
                transaction.write_value(UNMATCHED_KEY, UnmatchedPayments(updated))
            return updated != tasks

        async def write_refund(transaction: Transaction, booking: Booking) -> Booking:
            payment = next((each for each in booking.payments if complete(each) != each), None)
            if payment is None:
                raise BookingStateError(format_text("refusal.no_refund", code=code))
            text = format_text("traveller.refunded", code=code, amount=describe_amount(payment))
            send_to_traveller(transaction, booking, Message(text))
            return replace(booking, payments=tuple(map(complete, booking.payments)))

        if not await run_transaction(await self._lazy_store.get_store(), complete_unmatched):
            await change_booking(self._lazy_store, code, "refund", write_refund, now, actor=actor)

    async def _apply_payment(
        self, transaction: Transaction, booking: Booking, payment: Payment, now: datetime
    ) -> Booking:
        reason = find_refund_reason(booking, payment.amount, payment.currency, now)
        if reason is RefundReason.EXPIRED and await self._can_reinstate(transaction, booking, payment, now):
            reason = None
        elif reason is None and not await has_seats(transaction, booking):
            reason = RefundReason.EXPIRED  # By the clock of the machine that resold its seats.
        if reason:
            send_to_traveller(transaction, booking, build_refund_message(booking.code, payment, reason))
            return replace(booking, payments=(*booking.payments, replace(payment, refund=Refund(reason))))
        notify_traveller(transaction, booking)
        text = format_text("notice.paid", code=booking.code, amount=describe_amount(payment))
        await notify_staff(transaction, text, now, booking.code)
        return replace(booking, payments=(*booking.payments, payment), status=BookingStatus.CONFIRMED, changed=now)

    async def _can_reinstate(self, transaction: Transaction, booking: Booking, payment: Payment, now: datetime) -> bool:
        """Whether `payment` was made before the hold expired and recorded after, and the seats are still free."""
        offer = booking.offer
        is_timely = payment.received + TIMESTAMP_RESOLUTION <= booking.expires
        is_on_sale = booking.is_local and now < offer.legs[0].departs - HOLD_ENDS_BEFORE_DEPARTURE
        if not (is_timely and is_on_sale and (payment.amount, payment.currency) == (offer.total, offer.currency)):
            return False
        await self._timetable.pin_edition(transaction)
        try:
            await self._timetable.check_capacity(transaction, booking, offer.legs, now)
        except OfferGone:
            return False
        return await self._timetable.is_on_schedule(booking)


def _close_receipts(booking: Booking, reviewed: list[Receipt], status: ReviewStatus) -> Booking:
    receipts = tuple(replace(each, status=status) if each in reviewed else each for each in booking.receipts)
    return replace(booking, receipts=receipts)


async def _read_unmatched(transaction: Transaction) -> tuple[RefundTask, ...]:
    return (await transaction.read_value(UNMATCHED_KEY, UNMATCHED_FORMAT) or UnmatchedPayments()).tasks


def _complete_refund(payment: Payment, payment_id: str, now: datetime, actor: str | None) -> Payment:
    if payment.id != payment_id or payment.refund is None or payment.refund.completed:
        return payment
    return replace(payment, refund=replace(payment.refund, completed=now, actor=actor))
