"""Creating, listing and changing bookings. Each change, with its seats and its notices, is one transaction."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from bot.bookings.correspondence import CorrespondenceService, announce_request
from bot.bookings.entries import ReviewStatus
from bot.bookings.moves import build_moved_booking
from bot.bookings.notices import format_text, notify_staff
from bot.bookings.payments import PaymentService
from bot.bookings.reconciliation import PaymentReconciler
from bot.bookings.records import BOOKING_PREFIX, CHAT_BOOKINGS_PREFIX, LOCAL_SOURCES, Booking, CancellationReason
from bot.bookings.repository import (
    BookingStateError,
    change_booking,
    find_booking,
    notify_traveller,
    read_booking,
    read_bookings,
    read_chat_codes,
    read_unchanged,
    save_booking,
    scan_bookings,
)
from bot.bookings.retention import anonymize_booking
from bot.bookings.timetable import StoredTimetable, has_seats
from bot.settings import Settings
from bot.store.link import LazyStore
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from flights.offers import Offer, Query
from flights.payments import get_source_payment_status
from flights.selling import compute_hold_expiry, compute_seating
from flights.source import FlightSource, OfferGone, SourceDown, Travellers
from flights.timetable.matching import FlightReference
from policies.state.bookings import BookingStatus

logger = logging.getLogger(__name__)


class HoldLimitError(Exception):
    """The chat already has `holds_per_chat` unconfirmed holds."""


class BookingConfirmedError(Exception):
    """The hold to replace has been confirmed, so only staff can change it."""


class UnpaidOrderError(InputError):
    """The source would let the order lapse, whatever the booking's status."""


class BookingService:
    """Returned bookings have their status at `now`. An impossible change raises `InputError`.

    A method with an `etag` parameter raises `StaleBookingError` if it is given and differs from `Booking.etag`.
    `actor` is the staff member's name, for `Booking.history`.
    """

    def __init__(
        self,
        lazy_store: LazyStore,
        source: FlightSource,
        timetable: StoredTimetable,
        is_demo: Callable[[], Awaitable[bool]],
        settings: Settings,
    ) -> None:
        self._lazy_store = lazy_store
        self._source = source
        self._timetable = timetable
        self.is_demo = is_demo
        self._holds_per_chat = settings.holds_per_chat
        self._hold_duration = timedelta(hours=settings.hold_hours)
        self._has_staff_chat = settings.staff_chat is not None
        self.payments = PaymentService(lazy_store, timetable)
        self.correspondence = CorrespondenceService(lazy_store, self._has_staff_chat)
        self.reconciler = PaymentReconciler(lazy_store, source)

    async def list_bookings(self, now: datetime) -> list[Booking]:
        """Read every booking, newest first. Demo ones are omitted once there are real flights."""
        bookings = await self._select_visible(
            await scan_bookings(await self._lazy_store.get_store()), now, is_read_only=True
        )
        return sorted(bookings, key=lambda booking: (booking.created, booking.code), reverse=True)

    async def list_chat_bookings(self, chat: str, now: datetime) -> list[Booking]:
        """Oldest first. It takes two store reads, unless a hold at a live source has just reached its deadline."""
        return await self._select_visible(await self._read_chat_bookings(chat), now)

    async def get_booking(self, code: str, now: datetime) -> Booking:
        return await self._run_transaction(partial(read_booking, code=code, now=now))

    async def create_hold(
        self,
        chat: str,
        offer: Offer,
        query: Query,
        travellers: Travellers,
        key: str,
        now: datetime,
        replaces: str | None = None,
    ) -> Booking:
        """Create one booking for each `key`, and cancel the chat's hold `replaces` in the same transaction.

        Raises `HoldLimitError`, `BookingConfirmedError` and whatever `FlightSource.hold` does; nothing changes then.
        """

        async def write_hold(transaction: Transaction) -> Booking:
            codes = await read_chat_codes(transaction, chat)
            if key in codes:
                return await read_booking(transaction, codes[key], now)
            replaced = None
            if replaces and replaces in codes.values():
                replaced = await _read_replaceable(transaction, replaces, now)
            others = [other for other in await self.list_chat_bookings(chat, now) if other.is_live(now)]
            if replaced is None and (duplicate := _find_duplicate_order(others, offer, travellers)):
                return duplicate
            hold_count = sum(other.status is BookingStatus.HELD for other in others)
            if replaced is None and hold_count >= self._holds_per_chat:
                raise HoldLimitError
            await self._timetable.pin_edition(transaction)
            # After a crash between this and the commit, the same key returns the same hold.
            hold = await self._source.hold(offer, query, travellers, key, now)
            existing = await find_booking(transaction, hold.code)
            if await transaction.read_bytes(BOOKING_PREFIX + hold.code):
                if not (existing and existing.chat == chat and existing.is_live(now)):
                    raise OfferGone  # The code is another chat's, or this user's from before /forget.
                # A live source does not book the same people on one offer twice.
                if replaced is None or replaced.code == existing.code:
                    return existing
            party_size, seats = len(travellers.names), compute_seating(query).seats
            booking = existing or Booking(
                hold.code,
                hold.offer,
                party_size,
                seats,
                travellers,
                chat,
                now,
                hold.expires,
                price_expires=hold.price_expires,
                child_ages=query.child_ages,
            )
            if replaced:
                # Another flight may not take the same pet or bag, so staff answer each request again.
                requests = tuple(replace(each, status=ReviewStatus.PENDING, answer="") for each in replaced.requests)
                booking = replace(booking, replaces=replaced.code, requests=requests)
                cancelled = replaced.mark_cancelled(now, by_traveller=True)
                await save_booking(transaction, replace(cancelled, cancellation_reason=CancellationReason.REPLACED))
            await self._timetable.check_capacity(transaction, booking, booking.offer.legs, now)
            transaction.write_value(CHAT_BOOKINGS_PREFIX + chat, codes | {key: hold.code})
            if self._has_staff_chat:
                await _announce_hold(transaction, booking, now)
            return await save_booking(transaction, booking)

        booking = await self._run_transaction(write_hold)
        if booking.replaces:  # After the commit, so that a failed move never loses the old order.
            try:
                await self._source.cancel(booking.replaces, f"cancel-{booking.replaces}")
            except SourceDown:
                logger.warning("The source did not cancel a replaced hold", extra={"code": booking.replaces})
                text = format_text("notice.not_released", code=booking.replaces, replacement=booking.code)
                await self._run_transaction(partial(notify_staff, text=text, now=now))
        return booking

    async def update_travellers(self, code: str, travellers: Travellers, now: datetime) -> Booking:
        """Correct the names or phone of an unconfirmed hold. Any other booking, or party size, changes nothing."""

        async def write_travellers(transaction: Transaction) -> Booking:
            booking = await read_booking(transaction, code, now)
            is_editable = booking.status is BookingStatus.HELD and booking.is_local
            if is_editable and booking.travellers and len(travellers.names) == booking.party_size:
                if self._has_staff_chat and travellers != booking.travellers:
                    await notify_staff(transaction, format_text("notice.corrected", code=code), now, code)
                return await save_booking(transaction, replace(booking, travellers=travellers))
            return booking

        return await self._run_transaction(write_travellers)

    async def confirm_booking(
        self, code: str, now: datetime, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        """For staff. The booking no longer expires, and the traveller is notified. May raise `SourceDown`."""

        async def apply_change(transaction: Transaction, booking: Booking) -> Booking:
            if booking.status is BookingStatus.CONFIRMED:
                return booking
            payment = await get_source_payment_status(self._source, code) if booking.may_be_paid_at_source else None
            is_paid = bool(payment and payment.paid_at)
            if payment and not is_paid and booking.status is BookingStatus.HELD:
                raise UnpaidOrderError(f"{code} is not paid for. Pay in Duffel's dashboard, then confirm it.")
            if not is_paid and (booking.status is not BookingStatus.HELD or not await has_seats(transaction, booking)):
                ending = "was cancelled" if booking.status is BookingStatus.CANCELLED else "has expired"
                raise InputError(f"{booking.code} {ending} and its seats went back on sale. It takes a new hold.")
            notify_traveller(transaction, booking)
            return replace(booking, status=BookingStatus.CONFIRMED, changed=now)

        return await change_booking(self._lazy_store, code, "confirm", apply_change, now, etag, actor)

    async def extend_hold(self, code: str, now: datetime, etag: str | None = None, actor: str | None = None) -> Booking:
        """For staff. Add `hold_duration` to the deadline, and notify the traveller. Raises `BookingStateError`."""

        async def apply_change(transaction: Transaction, booking: Booking) -> Booking:
            if booking.status is not BookingStatus.HELD or not await has_seats(transaction, booking):
                raise BookingStateError(format_text("refusal.not_held", code=code))
            if not booking.is_local:
                raise BookingStateError(format_text("refusal.airline_deadline", code=code))
            if (expires := compute_hold_expiry(booking.offer, booking.expires, self._hold_duration)) <= booking.expires:
                raise BookingStateError(format_text("refusal.near_departure", code=code))
            notify_traveller(transaction, booking)
            return replace(booking, expires=expires)

        return await change_booking(self._lazy_store, code, "extend", apply_change, now, etag, actor)

    async def cancel_booking(
        self, code: str, now: datetime, by_traveller: bool = False, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        """Only staff cancel a confirmed booking, and the traveller is notified when they do. May raise `SourceDown`."""
        is_released = False  # Once the source has cancelled its order, a retry must record that.

        async def write_cancellation(transaction: Transaction) -> Booking:
            nonlocal is_released
            booking = await read_unchanged(transaction, code, now, None if is_released else etag)
            if booking.status is BookingStatus.HELD:
                # A confirmed order at a live source may be paid for, so only a person cancels it there.
                await self._source.cancel(booking.code, f"cancel-{booking.code}")
                is_released = not booking.is_local
            elif booking.status is not BookingStatus.CONFIRMED or (by_traveller and not is_released):
                return booking
            if not by_traveller:
                notify_traveller(transaction, booking)
            elif self._has_staff_chat:
                await notify_staff(transaction, format_text("notice.withdrawn", code=code), now)
            cancelled = booking.mark_cancelled(now, by_traveller)
            return await save_booking(transaction, cancelled.record_action("cancel", actor, now))

        return await self._run_transaction(write_cancellation)

    async def move_booking(
        self,
        code: str,
        flights: Sequence[FlightReference],
        now: datetime,
        etag: str | None = None,
        actor: str | None = None,
    ) -> Booking:
        """For staff. Put the booking on `flights`, one for each leg that changes, and notify the traveller."""

        async def apply_change(transaction: Transaction, booking: Booking) -> Booking:
            moved = await build_moved_booking(transaction, self._timetable, booking, flights, now)
            if moved != booking:
                notify_traveller(transaction, moved)
            return moved

        return await change_booking(self._lazy_store, code, "move", apply_change, now, etag, actor)

    async def acknowledge_change(
        self, code: str, now: datetime, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        """For staff. Clear `Booking.needs_attention`."""

        async def apply_change(_: Transaction, booking: Booking) -> Booking:
            return replace(booking, needs_attention=False)

        return await change_booking(self._lazy_store, code, "acknowledge", apply_change, now, etag, actor)

    async def forget_chat(self, chat: str, now: datetime) -> list[Booking]:
        """Cancel the chat's unconfirmed holds and anonymize all its bookings. Return those live or unsettled."""
        live = []
        for booking in await self._read_chat_bookings(chat):
            if booking.may_be_paid_at_source:
                booking = await self.reconciler.reconcile_booking(booking, now, saves_result=True)
            if booking.is_live(now):
                try:
                    await self.cancel_booking(booking.code, now, by_traveller=True)
                except SourceDown:
                    logger.warning("A forgotten user's hold is left to expire", extra={"code": booking.code})
            anonymized = await self._run_transaction(partial(anonymize_booking, code=booking.code, now=now))
            if anonymized and (booking.is_live(now) or booking.has_unsettled_money):
                live.append(anonymized)
        return live

    async def _run_transaction[T](self, operation: Callable[[Transaction], Awaitable[T]]) -> T:
        return await run_transaction(await self._lazy_store.get_store(), operation)

    async def _read_chat_bookings(self, chat: str) -> list[Booking]:
        store = await self._lazy_store.get_store()
        codes = await read_chat_codes(Transaction(store), chat)
        return await read_bookings(store, dict.fromkeys(codes.values()))

    async def _select_visible(
        self, bookings: list[Booking], now: datetime, is_read_only: bool = False
    ) -> list[Booking]:
        bookings = [await self.reconciler.resolve_expiry(each, now, saves_result=not is_read_only) for each in bookings]
        includes_demo = any(booking.is_demo for booking in bookings) and await self.is_demo()
        return [booking.as_of(now) for booking in bookings if includes_demo or not booking.is_demo]


async def _announce_hold(transaction: Transaction, booking: Booking, now: datetime) -> None:
    name = "notice.replaced" if booking.replaces else "notice.held"
    await notify_staff(transaction, format_text(name, code=booking.code, replaced=booking.replaces), now, booking.code)
    for request in booking.requests:
        await announce_request(transaction, booking.code, request, now)


def _find_duplicate_order(bookings: Sequence[Booking], offer: Offer, travellers: Travellers) -> Booking | None:
    """Each search of a live source has new offer ids, so the source cannot tell that these people are booked."""

    def get_identity(offer: Offer, travellers: Travellers) -> object:
        return offer.source, offer.cabin, [leg.segments for leg in offer.legs], replace(travellers, surnames=())

    if offer.source in LOCAL_SOURCES:
        return None
    identity = get_identity(offer, travellers)
    return next(
        (each for each in bookings if each.travellers and get_identity(each.offer, each.travellers) == identity), None
    )


async def _read_replaceable(transaction: Transaction, code: str, now: datetime) -> Booking | None:
    """Return None if the hold has already ended, so that there is nothing to replace."""
    booking = await read_booking(transaction, code, now)
    if booking.status is BookingStatus.CONFIRMED:
        raise BookingConfirmedError(code)
    return booking if booking.status is BookingStatus.HELD else None
