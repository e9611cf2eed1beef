"""The imported timetable and its taken seats, in the store, where every worker sees them."""

import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from hashlib import blake2b

from msgspec import Raw, Struct

from bot.bookings.records import Booking, decode_record
from bot.store.link import LazyStore
from bot.store.transaction import Transaction
from common.versioning import VersionedFormat
from flights.offers import Leg, Provenance
from flights.source import OfferGone
from flights.timetable.schedule import Schedule, build_departure_name
from policies.state.bookings import BookingStatus

TIMETABLE_KEY = "timetable:flights"
EDITION_KEY = "timetable:edition"  # A hash, so that each search can cheaply check whether the timetable has changed.
SEATS_PREFIX = "seats:"  # By departure: the allocation of each booking code.


class SeatAllocation(Struct, frozen=True, array_like=True):
    seats: int
    expires: datetime | None  # None once confirmed.

    def is_active(self, now: datetime) -> bool:
        return self.expires is None or self.expires > now


type Allocations = dict[str, SeatAllocation]

SEATS_FORMAT = VersionedFormat("the seat allocations", dict[str, SeatAllocation])


class StoredTimetable:
    """With `real_clock`, `now` is a simulated time, which frees no seat that is still taken at the real time."""

    def __init__(self, lazy_store: LazyStore, real_clock: Callable[[], datetime] | None = None) -> None:
        self._real_clock = real_clock
        self._lazy_store = lazy_store
        self._edition: bytes | None = None
        self._schedule: Schedule | None = None

    async def get_schedule(self) -> Schedule | None:
        store = await self._lazy_store.get_store()
        if await store.get_value(EDITION_KEY) != self._edition:
            edition, encoded_schedule = await store.get_values([EDITION_KEY, TIMETABLE_KEY])
            self._schedule, self._edition = Schedule(encoded_schedule) if encoded_schedule else None, edition
        return self._schedule

    async def count_allocated_seats(
        self, departures: Sequence[str], now: datetime, except_code: str | None = None
    ) -> list[int]:
        now = self._limit_time(now)
        keys = [SEATS_PREFIX + name for name in departures]
        records = zip(keys, await (await self._lazy_store.get_store()).get_values(keys), strict=True)
        return [_count_seats(_decode_allocations(key, content), now, except_code) for key, content in records]

    async def pin_edition(self, transaction: Transaction) -> None:
        """Make `transaction` retry if an import commits before it."""
        await transaction.read_bytes(EDITION_KEY)

    async def check_capacity(
        self, transaction: Transaction, booking: Booking, legs: Iterable[Leg], now: datetime
    ) -> None:
        """Raise `OfferGone` unless each of `legs` has room for `booking`."""
        if booking.offer.source is not Provenance.TIMETABLE:
            return
        schedule, now = await self.get_schedule(), self._limit_time(now)
        for leg in legs:
            if not (departure := schedule and schedule.find_departure(leg, booking.offer.cabin)):
                raise OfferGone
            allocations = await _read_allocations(transaction, key := SEATS_PREFIX + departure.name)
            if _count_seats(allocations, now, booking.code) + booking.seats > departure.flight.seats:
                raise OfferGone
            # Expired allocations are removed, so that a machine with a slow clock cannot confirm a resold seat.
            active = {code: each for code, each in (allocations or {}).items() if each.is_active(now)}
            transaction.write_value(key, active or None)

    async def is_on_schedule(self, booking: Booking) -> bool:
        """An import does not update expired holds, so their flights may have been retimed."""
        if booking.offer.source is not Provenance.TIMETABLE:
            return True
        schedule, offer = await self.get_schedule(), booking.offer
        departures = {leg: schedule and schedule.find_departure(leg, offer.cabin) for leg in offer.legs}
        return all(each and leg.is_same_flight(each.build_leg()) for leg, each in departures.items())

    def _limit_time(self, now: datetime) -> datetime:
        return min(now, self._real_clock()) if self._real_clock else now


async def write_timetable(transaction: Transaction, encoded_schedule: bytes) -> None:
    await transaction.prefetch_values([EDITION_KEY, TIMETABLE_KEY])
    transaction.write_value(EDITION_KEY, blake2b(encoded_schedule, digest_size=16).hexdigest())
    transaction.write_value(TIMETABLE_KEY, Raw(encoded_schedule))


async def has_seats(transaction: Transaction, booking: Booking) -> bool:
    """Return False if the booking expired and its seats were resold."""
    return all([booking.code in (await _read_allocations(transaction, key) or ()) for key in _get_allocations(booking)])


async def update_seats(transaction: Transaction, previous: Booking | None, booking: Booking | None) -> None:
    """Replace the allocations of `previous` with those of `booking`, without checking capacity."""
    old_allocations, new_allocations = _get_allocations(previous), _get_allocations(booking)
    if (subject := booking or previous) is None or old_allocations == new_allocations:
        return
    for key in old_allocations | new_allocations:
        if (allocations := await _read_allocations(transaction, key)) is not None:
            allocations.pop(subject.code, None)
            if key in new_allocations:
                allocations[subject.code] = new_allocations[key]
            transaction.write_value(key, allocations or None)


def _get_allocations(booking: Booking | None) -> dict[str, SeatAllocation]:
    """Return the booking's allocation under each store key. Other sources count their own seats."""
    if booking is None or booking.status is BookingStatus.CANCELLED or booking.offer.source is not Provenance.TIMETABLE:
        return {}
    allocation = SeatAllocation(booking.seats, None if booking.status is BookingStatus.CONFIRMED else booking.expires)
    return {SEATS_PREFIX + build_departure_name(leg, booking.offer.cabin): allocation for leg in booking.offer.legs}


async def _read_allocations(transaction: Transaction, key: str) -> Allocations | None:
    return _decode_allocations(key, await transaction.read_bytes(key))


def _decode_allocations(key: str, content: bytes | None) -> Allocations | None:
    return {} if content is None else decode_record(SEATS_FORMAT, key, content)


def _count_seats(allocations: Allocations | None, now: datetime, except_code: str | None) -> int:
    """A departure whose record is corrupt counts as sold out."""
    if allocations is None:
        return sys.maxsize
    return sum(each.seats for code, each in allocations.items() if code != except_code and each.is_active(now))
