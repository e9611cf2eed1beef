"""Importing a timetable. The bookings, their seats and the notices change in the same transaction as the flights."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from bot.bookings.export import describe_leg
from bot.bookings.index import Partition, iterate_entries
from bot.bookings.notices import format_text, notify_staff
from bot.bookings.records import BOOKING_PREFIX, Booking, CancellationReason
from bot.bookings.repository import (
    find_booking,
    is_reachable,
    notify_traveller,
    save_booking,
    scan_bookings,
    transact_with_index,
)
from bot.bookings.timetable import TIMETABLE_KEY, write_timetable
from bot.store.base import Store
from bot.store.transaction import Transaction
from common.errors import InputError
from flights.offers import Leg, Provenance
from flights.timetable.matching import (
    MAX_SHIFT,
    FlightMatch,
    FlightReference,
    find_referenced_departure,
    match_flight,
)
from flights.timetable.schedule import Schedule
from nlu_engine.values import Cabin
from policies.state.bookings import BookingStatus

NO_SUCCESSOR = "none"
MAX_LISTED_FLIGHTS = 50

type MatchOverrides = Mapping[FlightReference, FlightReference | None]


class BookingChange(Struct, frozen=True):
    before: Booking
    after: Booking
    legs: tuple[tuple[Leg, Leg | None], ...]  # Each changed leg with its successor, or with None if it was dropped.


class ImportPlan(Struct, frozen=True):
    changes: list[BookingChange]
    bookings: list[Booking]  # Every booking that the import concerns, changed or not, in its new state.


class AmbiguousFlight(Struct, frozen=True):
    leg: Leg
    candidates: list[Leg]  # The departures of the new timetable that may continue `leg`.
    codes: list[str]  # Of the bookings on `leg`.


class AmbiguousMatchError(InputError):
    def __init__(self, flights: list[AmbiguousFlight]) -> None:
        super().__init__(format_text("import.ambiguous", flights="\n".join(map(_describe_ambiguity, flights))))
        self.flights = flights


def parse_overrides(options: Iterable[str]) -> MatchOverrides:
    """Parse `--match` values such as `PQ7101/03.06.2027=PQ7101/04.06.2027` and `PQ7101/03.06.2027=none`."""
    pairs = (option.partition("=") for option in options)
    return {
        FlightReference.from_text(old): None if new == NO_SUCCESSOR else FlightReference.from_text(new)
        for old, _, new in pairs
    }


async def preview_import(store: Store, encoded_schedule: bytes, now: datetime, overrides: MatchOverrides) -> ImportPlan:
    """Return what `import_schedule` would do, and write nothing."""
    old = _load_schedule(await store.get_value(TIMETABLE_KEY))
    return _plan_import(await scan_bookings(store), old, Schedule(encoded_schedule), now, overrides)


async def import_schedule(
    store: Store,
    encoded_schedule: bytes,
    now: datetime,
    overrides: MatchOverrides,
    is_approved: Callable[[ImportPlan], bool] = lambda _: True,
) -> ImportPlan:
    """Store `encoded_schedule` if the plan `is_approved`. `AmbiguousMatchError` changes nothing."""
    new = Schedule(encoded_schedule)

    async def write_import(transaction: Transaction) -> ImportPlan:
        # Reading the index makes this transaction retry if a hold commits before it.
        entries = iterate_entries(transaction, (Partition.HELD, Partition.CONFIRMED), ends_after=now - MAX_SHIFT)
        codes = [entry.code async for entry in entries]
        await transaction.prefetch_values(BOOKING_PREFIX + code for code in codes)
        bookings = filter(None, [await find_booking(transaction, code) for code in codes])
        plan = _plan_import(bookings, _load_schedule(await transaction.read_bytes(TIMETABLE_KEY)), new, now, overrides)
        if not is_approved(plan):
            return plan
        await write_timetable(transaction, encoded_schedule)
        for change in plan.changes:
            notify_traveller(transaction, await save_booking(transaction, change.after))
        if plan.changes:
            lines = (" ".join(describe_change(change)) for change in plan.changes)
            await notify_staff(transaction, "\n".join((format_text("notice.import"), *lines)), now)
        return plan

    return await transact_with_index(store, write_import)


def describe_change(change: BookingChange) -> Iterator[str]:
    """Yield the sentences that tell staff of `change`."""
    before, after = change.before, change.after
    for old, new in change.legs:
        if new:
            yield format_text("notice.retimed", code=before.code, old=describe_leg(old), new=describe_leg(new))
        else:
            name = "notice.dropped_confirmed" if before.status is BookingStatus.CONFIRMED else "notice.dropped"
            yield format_text(name, code=before.code, old=describe_leg(old))
    if not is_reachable(before):
        yield format_text("notice.unreachable")
    if before.is_erasure_pending and before.travellers and after.status is BookingStatus.CANCELLED:
        names = ", ".join(before.travellers.names)
        yield format_text("notice.erased_contact", names=names, phone=before.travellers.phone)


def _load_schedule(encoded_schedule: bytes | None) -> Schedule | None:
    try:
        return Schedule(encoded_schedule) if encoded_schedule else None
    except ValueError:  # An import is how a corrupt timetable is repaired.
        return None


def _plan_import(
    bookings: Iterable[Booking], old: Schedule | None, new: Schedule, now: datetime, overrides: MatchOverrides
) -> ImportPlan:
    @cache
    def match_leg(leg: Leg, cabin: Cabin) -> FlightMatch:
        if (reference := FlightReference.from_leg(leg)) in overrides:
            return _resolve_override(overrides[reference], leg, cabin, new)
        match = match_flight(leg, cabin, old, new)
        if leg.departs > now:
            return match
        # Sheets omit past flights, so only a later departure matters. It may be a delay or another flight.
        delayed = [each for each in match.candidates if each.build_leg().departs > now and match.is_certain]
        return FlightMatch(delayed, is_certain=not delayed or now < leg.arrives)

    plan, ambiguous, booked_flights = ImportPlan([], []), defaultdict(list), set()
    for booking in bookings:
        if not _is_affected(booking, now):
            continue
        successors: dict[Leg, Leg | None] = {}
        for leg in (leg for leg in booking.offer.legs if leg.departs > now - MAX_SHIFT):
            booked_flights.add(FlightReference.from_leg(leg))
            candidates, is_certain = match_leg(leg, booking.offer.cabin)
            if not is_certain:
                ambiguous[leg, booking.offer.cabin].append(booking.code)
            elif candidates:
                # The traveller keeps the baggage allowance that came with the agreed price.
                successors[leg] = replace(candidates[0].build_leg(), baggage=leg.baggage)
            elif leg.departs > now:
                successors[leg] = None
        if change := _build_change(booking, successors, now):
            plan.changes.append(change)
        plan.bookings.append(change.after if change else booking)
    if unused := overrides.keys() - booked_flights:
        raise InputError(format_text("import.unknown_source", reference=min(unused)))
    if ambiguous:
        flights = [
            AmbiguousFlight(leg, [each.build_leg() for each in match_leg(leg, cabin).candidates], codes)
            for (leg, cabin), codes in ambiguous.items()
        ]
        raise AmbiguousMatchError(flights[:MAX_LISTED_FLIGHTS])
    return plan


def _is_affected(booking: Booking, now: datetime) -> bool:
    """A confirmed booking still follows a flight that is reported late after its scheduled arrival."""
    grace_start = now - MAX_SHIFT if booking.status is BookingStatus.CONFIRMED else now
    return booking.offer.source is Provenance.TIMETABLE and booking.is_live(grace_start)


def _resolve_override(target: FlightReference | None, leg: Leg, cabin: Cabin, schedule: Schedule) -> FlightMatch:
    if target is None:
        return FlightMatch([], is_certain=True)
    if departure := find_referenced_departure(schedule, target, [(leg.origin, leg.destination)], cabin):
        return FlightMatch([departure], is_certain=True)
    raise InputError(format_text("import.unknown_target", reference=target, route=f"{leg.origin}-{leg.destination}"))


def _build_change(booking: Booking, successors: Mapping[Leg, Leg | None], now: datetime) -> BookingChange | None:
    if dropped := tuple((leg, None) for leg, successor in successors.items() if successor is None):
        cancelled = replace(
            booking,
            status=BookingStatus.CANCELLED,
            changed=now,
            cancellation_reason=CancellationReason.FLIGHT_DROPPED,
            was_confirmed=booking.status is BookingStatus.CONFIRMED,
            needs_attention=True,
        )
        return BookingChange(booking, cancelled, dropped)
    changed = {leg: new for leg, new in successors.items() if new and not leg.is_same_flight(new)}
    if not changed:
        return None
    offer = replace(booking.offer, legs=tuple(changed.get(leg, leg) for leg in booking.offer.legs))
    return BookingChange(booking, booking.revise_offer(offer, is_moved_by_staff=False), tuple(changed.items()))


def _describe_ambiguity(flight: AmbiguousFlight) -> str:
    old = FlightReference.from_leg(flight.leg)
    lines = [format_text("import.ambiguous_flight", old=describe_leg(flight.leg), codes=", ".join(flight.codes))]
    for candidate in flight.candidates:
        new = FlightReference.from_leg(candidate)
        lines.append(format_text("import.candidate", old=old, new=new, description=describe_leg(candidate)))
    return "\n".join((*lines, format_text("import.no_successor", old=old, new=NO_SUCCESSOR)))
