"""Paged queries over the booking index, for the admin console."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from msgspec import Struct

from bot.bookings.index import (
    STATUS_PARTITIONS,
    IndexEntry,
    Partition,
    SearchTerms,
    format_search_date,
    iterate_days,
    iterate_entries,
)
from bot.bookings.records import Booking
from bot.bookings.repository import read_bookings, transact_with_index
from bot.store.base import Store
from bot.store.transaction import Transaction
from flights.spelling import normalize_code
from nlu_engine.resolvers.passport import romanize_name

PAGE_SIZE = 50
PHONE_PATTERN = re.compile(r"[\d\s()+-]+")
DATE_PATTERN = re.compile(r"(\d\d?)\.(\d\d?)(?:\.(\d{4}))?")
MONEY_PARTITIONS = (Partition.RECEIPT_PENDING, Partition.REFUND_DUE)
TASK_PARTITIONS = (Partition.NEEDS_ATTENTION, *MONEY_PARTITIONS, Partition.REQUEST_PENDING)


class BookingFilter(StrEnum):
    LIVE = "live"  # Tasks, holds by expiry, bookings with no ticket, and other confirmed ones by arrival.
    TASKS = "tasks"  # Those that wait for a decision by staff.
    NEW = "new"  # Holds, the latest first.
    RECEIPTS = "receipts"
    PAID = "paid"
    ALL = "all"  # As `LIVE`, and then the rest from the latest.


class BookingPage(Struct, frozen=True):
    bookings: list[Booking]
    has_more: bool


def parse_search(text: str) -> SearchTerms:
    """Return each word's spellings. A phone number is one word, and a Cyrillic name is also romanized."""
    terms: list[tuple[str, ...]] = []
    for word in [text] if PHONE_PATTERN.fullmatch(text) else text.split():
        if day := DATE_PATTERN.fullmatch(word):
            terms.append((f" {day[1]:0>2}.{day[2]:0>2}.{day[3] or ''}",))
        elif romanized := normalize_code(romanize_name(word)):
            terms.append(tuple(filter(None, (normalize_code(word), romanized))))
    return terms


class BookingListing(Struct, frozen=True):
    store: Store
    now: datetime
    includes_demo: bool

    async def read_page(self, page: int, booking_filter: BookingFilter, terms: SearchTerms = ()) -> BookingPage:
        start, end = page * PAGE_SIZE, (page + 1) * PAGE_SIZE

        async def list_codes(transaction: Transaction) -> list[str]:
            codes: dict[str, None] = {}
            async with aclosing(self._iterate_filtered(transaction, booking_filter, terms)) as entries:
                async for entry in entries:
                    if self._is_visible(entry):
                        codes[entry.code] = None
                    if len(codes) > end:
                        break
            return list(codes)

        codes = await transact_with_index(self.store, list_codes)
        bookings = await read_bookings(self.store, codes[start:end])
        return BookingPage([booking.as_of(self.now) for booking in bookings], has_more=len(codes) > end)

    async def count_pending(self) -> tuple[int, int]:
        """Count the unconfirmed holds and other bookings that wait for staff, and the money matters among them."""
        held, tasks = await self._list_entries([Partition.HELD], self.now), await self._list_entries(TASK_PARTITIONS)
        tasks += await self._list_entries([Partition.TICKET_NEEDED], self.now)
        money_count = sum(entry.partition in MONEY_PARTITIONS for entry in tasks)
        return len({entry.code for entry in (*held, *tasks)}), money_count

    async def count_created_by_day(self, first_day: date) -> Counter[date]:
        """Days are in the time zone of `now`."""
        start = datetime.combine(first_day, time(), self.now.tzinfo)
        entries = await self._list_entries(STATUS_PARTITIONS, start)
        days = [first_day + timedelta(offset) for offset in range((self.now.date() - first_day).days + 1)]
        # Comparing timestamps is several times faster than converting each time to the zone.
        boundaries = [datetime.combine(day, time(), start.tzinfo).timestamp() for day in days]
        counts = Counter(bisect_right(boundaries, entry.created.timestamp()) for entry in entries)
        return Counter({day: counts[position] for position, day in enumerate(days, 1)})

    async def list_departing(self, day: date) -> list[Booking]:
        """Return the confirmed bookings and live holds that have a departure on `day`, by its airport's clock."""
        terms = [(f" {format_search_date(day)}",)]
        earliest = datetime.combine(day, time(), self.now.tzinfo) - timedelta(days=1)
        entries = await self._list_entries([Partition.CONFIRMED], earliest, terms)
        entries += await self._list_entries([Partition.HELD], self.now, terms)
        return await read_bookings(self.store, dict.fromkeys(entry.code for entry in entries))

    async def _list_entries(
        self, partitions: Sequence[Partition], after: datetime | None = None, terms: SearchTerms = ()
    ) -> list[IndexEntry]:
        async def read_entries(transaction: Transaction) -> list[IndexEntry]:
            days = iterate_days(transaction, partitions, after, terms=terms)
            return [entry async for entries in days for entry in entries if self._is_visible(entry)]

        return await transact_with_index(self.store, read_entries)

    async def _iterate_filtered(
        self, transaction: Transaction, booking_filter: BookingFilter, terms: SearchTerms
    ) -> AsyncGenerator[IndexEntry]:
        def query_index(
            *partitions: Partition, after: datetime | None = None, is_descending: bool = False
        ) -> AsyncGenerator[IndexEntry]:
            return iterate_entries(transaction, partitions, after, is_descending=is_descending, terms=terms)

        tasks, held = query_index(*TASK_PARTITIONS), query_index(Partition.HELD, after=self.now)
        if booking_filter is BookingFilter.NEW:
            for entry in sorted([each async for each in held], key=lambda each: each.created, reverse=True):
                yield entry
            return
        unticketed = query_index(Partition.TICKET_NEEDED, after=self.now)
        live = [tasks, held, unticketed, query_index(Partition.CONFIRMED, after=self.now)]
        queries = {
            BookingFilter.LIVE: live,
            BookingFilter.TASKS: [tasks, unticketed],
            BookingFilter.RECEIPTS: [query_index(Partition.RECEIPT_PENDING)],
            BookingFilter.PAID: [query_index(Partition.HAS_PAYMENTS, is_descending=True)],
            BookingFilter.ALL: [*live, query_index(*STATUS_PARTITIONS, is_descending=True)],
        }
        for query in queries[booking_filter]:
            async for entry in query:
                yield entry

    def _is_visible(self, entry: IndexEntry) -> bool:
        return self.includes_demo or not entry.is_demo
