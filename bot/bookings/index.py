"""An index of bookings by partition and end date, so that listing and purging read only what they need.

A bucket is one partition on one UTC day, sharded by code to keep writes small. A directory lists the buckets.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable, Sequence
from datetime import UTC, date, datetime
from enum import StrEnum
from zlib import crc32

from msgspec import Struct

from bot.bookings import ticket_schedule
from bot.bookings.records import Booking, decode_record
from bot.store.transaction import Transaction
from common.versioning import VersionedFormat
from flights.spelling import normalize_code
from nlu_engine.gazetteer import load_gazetteer

INDEX_PREFIX = "booking-index:"
DIRECTORY_KEY = INDEX_PREFIX + "directory"
SHARD_COUNT = 16

type SearchTerms = Sequence[Sequence[str]]  # Each term's spellings, one of which must occur in the search text.


class Partition(StrEnum):
    """A booking is in the partition of its stored status, and in those of its flags."""

    HELD = "held"
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"
    NEEDS_ATTENTION = "attention"
    ERASURE_PENDING = "erasure"
    UNRECONCILED = "unreconciled"
    HAS_PAYMENTS = "payments"
    RECEIPT_PENDING = "receipt"
    REQUEST_PENDING = "request"
    REFUND_DUE = "refund"
    TICKET_NEEDED = "ticket"
    # In these, `IndexEntry.ends` is when the ticketing job is due, or for a reminder when the leg departs.
    ORDER_DUE = "order-due"
    POLL_DUE = "poll-due"
    ITINERARY_DUE = "itinerary-due"
    REMINDER_DUE = "reminder-due"


SCHEDULE_PARTITIONS = (Partition.ORDER_DUE, Partition.POLL_DUE, Partition.ITINERARY_DUE, Partition.REMINDER_DUE)
STATUS_PARTITIONS = (Partition.HELD, Partition.CONFIRMED, Partition.CANCELLED)


class IndexEntry(Struct, frozen=True, array_like=True, gc=False):
    ends: datetime
    code: str
    partition: Partition
    created: datetime
    is_demo: bool
    search_text: str

    @property
    def day(self) -> date:
        return self.ends.astimezone(UTC).date()

    @property
    def shard_key(self) -> str:
        return _build_shard_key(self.partition, self.day, crc32(self.code.encode()) % SHARD_COUNT)


class Directory(Struct):
    days: dict[Partition, set[date]] = {}
    is_complete: bool = False  # True once the bookings that were stored before the index are in it.


DIRECTORY_FORMAT = VersionedFormat("the booking index directory", Directory)
SHARD_FORMAT = VersionedFormat("the booking index shard", dict[str, IndexEntry])


class IncompleteIndexError(Exception):
    """The index has not been built, or a part of it is corrupt."""


def build_entries(booking: Booking) -> list[IndexEntry]:
    flags = {
        Partition.NEEDS_ATTENTION: booking.needs_attention,
        Partition.ERASURE_PENDING: booking.is_erasure_pending,
        Partition.UNRECONCILED: booking.may_be_paid_at_source,
        Partition.HAS_PAYMENTS: bool(booking.payments),
        Partition.RECEIPT_PENDING: bool(booking.pending_receipts),
        Partition.REQUEST_PENDING: bool(booking.pending_requests),
        Partition.REFUND_DUE: booking.is_refund_due,
        Partition.TICKET_NEEDED: ticket_schedule.needs_ticketing_by_staff(booking),
    }
    partitions = [Partition(booking.status), *(partition for partition, is_set in flags.items() if is_set)]
    fields = (booking.created, booking.is_demo, _build_search_text(booking))
    entries = [IndexEntry(booking.ends, booking.code, partition, *fields) for partition in partitions]
    return entries + _build_schedule_entries(booking)


def _build_schedule_entries(booking: Booking) -> list[IndexEntry]:
    order_partition = Partition.ORDER_DUE if ticket_schedule.is_order_urgent(booking) else Partition.POLL_DUE
    due_times = [
        (order_partition, ticket_schedule.get_order_check_time(booking)),
        (Partition.ITINERARY_DUE, booking.changed if ticket_schedule.is_itinerary_due(booking) else None),
        # A bucket has one entry for each code, so of two legs on one day the earlier is written last.
        *((Partition.REMINDER_DUE, each) for each in reversed(ticket_schedule.list_unreminded_departures(booking))),
    ]
    return [IndexEntry(due, booking.code, each, booking.created, booking.is_demo, "") for each, due in due_times if due]


async def update_entries(transaction: Transaction, removed: Iterable[IndexEntry], added: Iterable[IndexEntry]) -> None:
    """A corrupt value is left as it is, so that the next reader rebuilds the index."""
    changes: dict[str, list[tuple[IndexEntry, bool]]] = defaultdict(list)
    for entries, is_added in ((removed, False), (added, True)):
        for entry in entries:
            changes[entry.shard_key].append((entry, is_added))
    await transaction.prefetch_values(changes)
    for key, shard_changes in changes.items():
        if (shard := await _read_shard(transaction, key)) is None:
            continue
        if not shard:  # Otherwise its bucket is listed already, and the directory need not be read.
            await add_buckets(transaction, [entry for entry, is_added in shard_changes if is_added])
        for entry, is_added in shard_changes:
            shard.pop(entry.code, None)
            if is_added:
                shard[entry.code] = entry
        transaction.write_value(key, shard or None)


async def iterate_entries(
    transaction: Transaction,
    partitions: Iterable[Partition],
    ends_after: datetime | None = None,
    ends_by: datetime | None = None,
    is_descending: bool = False,
    terms: SearchTerms = (),
) -> AsyncGenerator[IndexEntry]:
    """Yield the entries with `ends_after < ends <= ends_by` in order of `ends`, or raise `IncompleteIndexError`."""
    async for entries in iterate_days(transaction, partitions, ends_after, ends_by, is_descending, terms):
        for entry in sorted(entries, key=lambda entry: (entry.ends, entry.code), reverse=is_descending):
            yield entry


async def iterate_days(
    transaction: Transaction,
    partitions: Iterable[Partition],
    ends_after: datetime | None = None,
    ends_by: datetime | None = None,
    is_descending: bool = False,
    terms: SearchTerms = (),
) -> AsyncGenerator[list[IndexEntry]]:
    """`iterate_entries` with each day's entries in one unsorted list."""
    directory = await read_directory(transaction)
    if directory is None or not directory.is_complete:
        raise IncompleteIndexError
    first_day = ends_after.astimezone(UTC).date() if ends_after else date.min
    last_day = ends_by.astimezone(UTC).date() if ends_by else date.max
    keys_by_day: dict[date, list[str]] = defaultdict(list)
    for partition in partitions:
        for day in directory.days.get(partition, ()):
            if first_day <= day <= last_day:
                keys_by_day[day] += _list_shard_keys(partition, day)
    encoded_terms = [[spelling.encode() for spelling in term] for term in terms]
    for day, keys in sorted(keys_by_day.items(), reverse=is_descending):
        await asyncio.sleep(0)  # SQLite's reads never yield, and a long scan must not stall other tasks.
        await transaction.prefetch_values(keys)
        entries: list[IndexEntry] = []
        for key in keys:
            content = await transaction.read_bytes(key)
            # Decoding takes most of a search's time. A truncated shard is still decoded, to detect its corruption.
            if content is None or (content.endswith(b"]}") and not _has_terms(content, encoded_terms)):
                continue
            if (shard := await _read_shard(transaction, key)) is None:
                raise IncompleteIndexError
            entries += (
                (each for each in shard.values() if _has_terms(each.search_text, terms)) if terms else shard.values()
            )
        if ends_after and day == first_day:
            entries = [entry for entry in entries if entry.ends > ends_after]
        if ends_by and day == last_day:
            entries = [entry for entry in entries if entry.ends <= ends_by]
        yield entries


async def remove_empty_buckets(
    transaction: Transaction, before: date, partitions: Iterable[Partition] = Partition
) -> None:
    if (directory := await read_directory(transaction)) is None:
        return
    for partition in partitions:
        days = directory.days.get(partition, set())
        for day in [day for day in days if day < before]:
            await transaction.prefetch_values(keys := _list_shard_keys(partition, day))
            if not any([await transaction.read_bytes(key) for key in keys]):
                days.remove(day)
                transaction.write_value(DIRECTORY_KEY, directory)


async def read_directory(transaction: Transaction) -> Directory | None:
    """Return None if it is corrupt."""
    content = await transaction.read_bytes(DIRECTORY_KEY)
    return Directory() if content is None else decode_record(DIRECTORY_FORMAT, DIRECTORY_KEY, content)


async def add_buckets(transaction: Transaction, entries: Iterable[IndexEntry]) -> None:
    directory = await read_directory(transaction)
    for entry in entries:
        if directory and entry.day not in (days := directory.days.setdefault(entry.partition, set())):
            days.add(entry.day)
            transaction.write_value(DIRECTORY_KEY, directory)


def format_search_date(day: date) -> str:
    return f"{day:%d.%m.%Y}"


def _has_terms[T: (str, bytes)](text: T, terms: Sequence[Sequence[T]]) -> bool:
    return all(any(spelling in text for spelling in term) for term in terms)


async def _read_shard(transaction: Transaction, key: str) -> dict[str, IndexEntry] | None:
    content = await transaction.read_bytes(key)
    return {} if content is None else decode_record(SHARD_FORMAT, key, content)


def _build_shard_key(partition: Partition, day: date, shard: int) -> str:
    return f"{INDEX_PREFIX}{partition}:{day}:{shard}"


def _list_shard_keys(partition: Partition, day: date) -> list[str]:
    return [_build_shard_key(partition, day, shard) for shard in range(SHARD_COUNT)]


def _build_search_text(booking: Booking) -> str:
    """Join the words that staff search by, each normalized with `normalize_code`, and the departure dates."""
    places, travellers = load_gazetteer().places, booking.travellers
    words = [booking.code, *((*" ".join(travellers.names).split(), travellers.phone) if travellers else ())]
    for leg in booking.offer.legs:
        words += [f"{segment.airline}{segment.number}" for segment in leg.segments]
        for code in (leg.origin, leg.destination):
            words += [code, places[places[code].city].name if code in places else code]
    days = (format_search_date(each.departs.date()) for leg in booking.offer.legs for each in leg.segments)
    return " ".join(dict.fromkeys((*map(normalize_code, words), *days)))
