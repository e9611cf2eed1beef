"""Reconciling holds with their source. Staff pay for an order in the source's dashboard, where the bot sees nothing."""

import asyncio
import logging
from datetime import datetime, timedelta

from msgspec.structs import replace

from bot.bookings.index import Partition, iterate_entries
from bot.bookings.records import Booking
from bot.bookings.repository import find_booking, notify_traveller, read_bookings, save_booking, transact_with_index
from bot.store.link import LazyStore
from bot.store.transaction import Transaction, run_transaction
from flights.payments import PaymentStatus, get_source_payment_status
from flights.source import FlightSource, SourceDown
from policies.state.bookings import BookingStatus

TIMEOUT_SECONDS = 5.0  # A turn may be waiting.
RETRY_DELAY = timedelta(minutes=5)
GRACE_PERIOD = timedelta(days=1)  # After a hold's deadline, for the source to give a final status.

logger = logging.getLogger(__name__)


class PaymentReconciler:
    def __init__(self, lazy_store: LazyStore, source: FlightSource) -> None:
        self._lazy_store = lazy_store
        self._source = source

    async def resolve_expiry(self, booking: Booking, now: datetime, saves_result: bool) -> Booking:
        """Return the stored `booking`, updated from its source if it is about to be reported as expired."""
        is_due = booking.may_be_paid_at_source and booking.expires <= now
        return await self.reconcile_booking(booking, now, saves_result) if is_due else booking

    async def reconcile_booking(self, booking: Booking, now: datetime, saves_result: bool) -> Booking:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                payment = await get_source_payment_status(self._source, booking.code) or PaymentStatus()
        except SourceDown, TimeoutError:
            logger.warning("The source did not report a hold's payment status", extra={"code": booking.code})
            is_in_grace_period = booking.expires <= now < booking.expires + GRACE_PERIOD
            return replace(booking, payment_check_due=now + RETRY_DELAY) if is_in_grace_period else booking

        async def write_payment_status(transaction: Transaction) -> Booking:
            stored = await find_booking(transaction, booking.code)
            if stored is None or (updated := _apply_payment(stored, payment, now)) == stored:
                return stored or booking
            if updated.status is BookingStatus.CONFIRMED:
                notify_traveller(transaction, updated)
            return await save_booking(transaction, updated)

        return (
            await run_transaction(await self._lazy_store.get_store(), write_payment_status)
            if saves_result
            else _apply_payment(booking, payment, now)
        )

    async def reconcile_overdue(self, now: datetime) -> None:
        """Reconcile the holds that are past their deadline, including those whose chat has no timer."""

        async def list_codes(transaction: Transaction) -> list[str]:
            return [entry.code async for entry in iterate_entries(transaction, [Partition.UNRECONCILED], ends_by=now)]

        store = await self._lazy_store.get_store()
        for booking in await read_bookings(store, await transact_with_index(store, list_codes)):
            await self.resolve_expiry(booking, now, saves_result=True)


def _apply_payment(booking: Booking, payment: PaymentStatus, now: datetime) -> Booking:
    if not booking.may_be_paid_at_source:
        return booking
    if payment.paid_at:
        return replace(booking, status=BookingStatus.CONFIRMED, changed=now)
    if payment.due_at and now < payment.due_at + GRACE_PERIOD:
        return replace(booking, expires=payment.due_at)
    return replace(booking, is_lapsed_at_source=booking.expires <= now)
