"""Erasing personal data on request, and deleting finished bookings after their retention period."""

from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from bot.bookings import index
from bot.bookings.index import IndexEntry, Partition
from bot.bookings.notices import format_text, notify_staff, remove_expired_notices
from bot.bookings.records import CHAT_BOOKINGS_PREFIX, Booking
from bot.bookings.repository import find_booking, read_chat_codes, save_booking, transact_with_index, write_record
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from policies.state.bookings import BookingStatus


async def purge_bookings(store: Store, now: datetime, retention_days: float) -> None:
    """Delete the bookings that ended over `retention_days` ago, and complete the erasures that waited for a flight."""
    cutoff = now - timedelta(retention_days)

    async def list_due_entries(transaction: Transaction) -> tuple[list[IndexEntry], list[IndexEntry]]:
        return (
            [entry async for entry in index.iterate_entries(transaction, [Partition.ERASURE_PENDING], ends_by=now)],
            [entry async for entry in index.iterate_entries(transaction, Partition, ends_by=cutoff)],
        )

    landed, expired = await transact_with_index(store, list_due_entries)
    for entry in landed:
        await run_transaction(store, partial(_complete_erasure, code=entry.code, now=now))
    for entry in expired:
        await run_transaction(store, partial(_delete_booking, entry=entry, cutoff=cutoff))
    await run_transaction(store, partial(index.remove_empty_buckets, before=cutoff.date()))
    await run_transaction(store, partial(remove_expired_notices, now=now))


async def anonymize_booking(transaction: Transaction, code: str, now: datetime) -> Booking | None:
    """Unlink the booking from its chat. Its travellers stay while it is confirmed and live, or has unsettled money."""
    booking = await find_booking(transaction, code)
    if booking is None or booking.chat is None:
        return booking
    await _unlink_chat(transaction, booking)
    is_confirmed = booking.status is BookingStatus.CONFIRMED and booking.is_live(now)
    if is_confirmed or booking.has_unsettled_money:
        text = format_text("notice.erasure" if is_confirmed else "notice.erasure_unsettled", code=code)
        await notify_staff(transaction, text, now)
        return await save_booking(transaction, replace(booking, chat=None, is_erasure_pending=True))
    return await save_booking(transaction, replace(booking.erase_travellers(), chat=None))


async def _complete_erasure(transaction: Transaction, code: str, now: datetime) -> None:
    if (booking := await find_booking(transaction, code)) and booking.is_erasure_due(now):
        await save_booking(transaction, booking.erase_travellers())


async def _delete_booking(transaction: Transaction, entry: IndexEntry, cutoff: datetime) -> None:
    if booking := await find_booking(transaction, entry.code):
        if booking.ends > cutoff or booking.has_unsettled_money:
            return
        await _unlink_chat(transaction, booking)
    await write_record(transaction, entry.code, None)
    await index.update_entries(transaction, [entry], ())  # A corrupt record cannot name its own entries.


async def _unlink_chat(transaction: Transaction, booking: Booking) -> None:
    if booking.chat:
        codes = await read_chat_codes(transaction, booking.chat)
        remaining = {key: code for key, code in codes.items() if code != booking.code}
        transaction.write_value(CHAT_BOOKINGS_PREFIX + booking.chat, remaining or None)
