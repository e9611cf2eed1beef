"""Reading and writing booking records. `save_booking` keeps the seat counts and the index consistent with them."""

from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from functools import partial
from itertools import batched

from msgspec.structs import replace

from bot.bookings import index
from bot.bookings.notices import format_text
from bot.bookings.records import (
    BOOKING_FORMAT,
    BOOKING_PREFIX,
    CHAT_BOOKINGS_FORMAT,
    CHAT_BOOKINGS_PREFIX,
    Booking,
    decode_record,
)
from bot.bookings.refunds import update_refund_tasks
from bot.bookings.timetable import update_seats
from bot.messages import HoldChanged, Message
from bot.runtime.inbox import InboxItem, OutgoingMessages, has_inbox
from bot.store.base import CompareAndSwap, Store
from bot.store.link import LazyStore
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from policies.state.bookings import BookingStatus

REBUILD_BATCH_SIZE = 500


class StaleBookingError(InputError):
    """The booking no longer has the `etag` that the request names."""


class BookingStateError(InputError):
    """The booking's state does not allow the change. The message is Ukrainian, for staff."""


async def find_booking(transaction: Transaction, code: str) -> Booking | None:
    """Return the booking as stored, or None if it is missing or corrupt."""
    return decode_record(BOOKING_FORMAT, BOOKING_PREFIX + code, await transaction.read_bytes(BOOKING_PREFIX + code))


async def read_booking(transaction: Transaction, code: str, now: datetime) -> Booking:
    if booking := await find_booking(transaction, code):
        return booking.as_of(now)
    if await transaction.read_bytes(BOOKING_PREFIX + code):
        raise InputError(f"The record of {code} cannot be decoded. Restore it from a backup.")
    raise InputError(f"No hold has the code {code!r}.")


async def read_unchanged(transaction: Transaction, code: str, now: datetime, etag: str | None) -> Booking:
    booking = await read_booking(transaction, code, now)
    if etag not in (None, booking.etag):
        raise StaleBookingError(f"{code} has changed since it was displayed.")
    return booking


async def read_bookings(store: Store, codes: Iterable[str]) -> list[Booking]:
    """Missing and corrupt records are skipped."""
    keys = [BOOKING_PREFIX + code for code in codes]
    decoded = map(partial(decode_record, BOOKING_FORMAT), keys, await store.get_values(keys), strict=True)
    return list(filter(None, decoded))


async def scan_bookings(store: Store) -> list[Booking]:
    """Read every decodable booking without the index, and write nothing."""
    records = await store.find_values(BOOKING_PREFIX)
    return list(filter(None, map(partial(decode_record, BOOKING_FORMAT), records, records.values(), strict=True)))


async def read_chat_codes(transaction: Transaction, chat: str) -> dict[str, str]:
    """Return the booking code for each of the chat's idempotency keys."""
    key = CHAT_BOOKINGS_PREFIX + chat
    return decode_record(CHAT_BOOKINGS_FORMAT, key, await transaction.read_bytes(key)) or {}


async def save_booking(transaction: Transaction, booking: Booking) -> Booking:
    """Return `booking` as it was stored: a cancellation opens refund tasks, or completes a pending erasure."""
    if booking.status is BookingStatus.EXPIRED:
        booking = replace(booking, status=BookingStatus.HELD)
    booking = await update_refund_tasks(transaction, await find_booking(transaction, booking.code), booking)
    if booking.status is BookingStatus.CANCELLED and booking.is_erasure_due(booking.ends):
        booking = booking.erase_travellers()
    await write_record(transaction, booking.code, booking)
    return booking


async def change_booking(
    lazy_store: LazyStore,
    code: str,
    action: str,
    change: Callable[[Transaction, Booking], Awaitable[Booking]],
    now: datetime,
    etag: str | None = None,
    actor: str | None = None,
) -> Booking:
    """Save what `change` returns, and record `action` in its history, unless `change` had no effect.

    `change` gets the booking with its status at `now`. It is called again if the transaction conflicts.
    """

    async def write_change(transaction: Transaction) -> Booking:
        booking = await read_unchanged(transaction, code, now, etag)
        changed = await change(transaction, booking)
        if changed == booking and not transaction.has_changes:
            return booking
        return (await save_booking(transaction, changed.record_action(action, actor, now))).as_of(now)

    return await run_transaction(await lazy_store.get_store(), write_change)


async def write_record(transaction: Transaction, code: str, booking: Booking | None) -> None:
    """Replace the record `code`, or delete it if `booking` is None."""
    previous = await find_booking(transaction, code)
    await update_seats(transaction, previous, booking)
    removed, added = (index.build_entries(each) if each else [] for each in (previous, booking))
    await index.update_entries(transaction, removed, added)
    transaction.write_value(BOOKING_PREFIX + code, booking)


def check_submission(booking: Booking, count: int, max_count: int) -> None:
    """Refuse a traveller's receipt, request or note after /forget, or if the booking has `max_count` of them."""
    if booking.chat is None or count >= max_count:
        raise BookingStateError(format_text("refusal.submission", code=booking.code))


def is_reachable(booking: Booking) -> bool:
    """Whether the bot can message the traveller. Other chats learn of a change on their next turn."""
    return booking.chat is not None and has_inbox(booking.chat)


def notify_traveller(transaction: Transaction, booking: Booking) -> None:
    if booking.chat and is_reachable(booking):
        transaction.messages.append(InboxItem(HoldChanged()).build_queue_message(booking.chat))


def send_to_traveller(transaction: Transaction, booking: Booking, *messages: Message) -> None:
    """Enqueue `messages` with the transaction's writes, if the booking `is_reachable`."""
    if booking.chat and is_reachable(booking):
        outgoing = OutgoingMessages(tuple(replace(message, booking_code=booking.code) for message in messages))
        transaction.messages.append(InboxItem(outgoing).build_queue_message(booking.chat))


async def transact_with_index[T](store: Store, operation: Callable[[Transaction], Awaitable[T]]) -> T:
    """Run a `operation` that reads the index, building the index first if it is missing or corrupt."""
    while True:
        try:
            return await run_transaction(store, operation)
        except index.IncompleteIndexError:
            await _rebuild_index(store)


async def _rebuild_index(store: Store) -> None:
    """Safe beside other writers: each batch is re-read in its own transaction."""
    await run_transaction(store, partial(_mark_index, is_complete=False))
    for key, content in (await store.find_values(index.INDEX_PREFIX)).items():
        if key != index.DIRECTORY_KEY and decode_record(index.SHARD_FORMAT, key, content) is None:
            await store.swap_values([CompareAndSwap(key, content, None)])
    bookings = sorted(await scan_bookings(store), key=lambda booking: booking.ends)
    for codes in batched((booking.code for booking in bookings), REBUILD_BATCH_SIZE, strict=False):
        await run_transaction(store, partial(_index_bookings, codes=codes))
    await run_transaction(store, partial(_mark_index, is_complete=True))


async def _mark_index(transaction: Transaction, is_complete: bool) -> None:
    directory = await index.read_directory(transaction) or index.Directory()
    transaction.write_value(index.DIRECTORY_KEY, index.Directory(directory.days, is_complete))


async def _index_bookings(transaction: Transaction, codes: tuple[str, ...]) -> None:
    await transaction.prefetch_values(BOOKING_PREFIX + code for code in codes)
    bookings = filter(None, [await find_booking(transaction, code) for code in codes])
    entries = [entry for booking in bookings for entry in index.build_entries(booking)]
    await index.update_entries(transaction, (), entries)
    await index.add_buckets(transaction, entries)
