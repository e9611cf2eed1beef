"""The stored booking record."""

import logging
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.bookings.entries import AuditEntry, Payment, Receipt, ReviewStatus, SpecialRequest
from bot.bookings.ticket_records import BLOCKED_STAGES, Checkpoints, Ticketing
from common.versioning import UnsupportedVersionError, VersionedFormat
from flights.offers import Offer, Provenance
from flights.selling import HOLD_ENDS_BEFORE_DEPARTURE
from flights.source import Travellers
from policies.state.bookings import BookingStatus

BOOKING_PREFIX = "booking:"  # Followed by the booking code.
CHAT_BOOKINGS_PREFIX = "bookings-of:"  # Followed by the chat id. Maps idempotency keys to booking codes.
MAX_HISTORY_LENGTH = 100
LOCAL_SOURCES = (Provenance.TIMETABLE, Provenance.DEMO)  # No airline has a copy of their bookings.

logger = logging.getLogger(__name__)


class CancellationReason(StrEnum):
    """Why a booking was cancelled when neither the traveller nor staff cancelled it directly."""

    FLIGHT_DROPPED = "flight_dropped"
    REPLACED = "replaced"


class Booking(Struct, frozen=True):
    code: str
    offer: Offer
    party_size: int
    seats: int  # Lap infants take none.
    travellers: Travellers | None  # None, like `chat`, after /forget, unless `is_erasure_pending`.
    chat: str | None
    created: datetime
    expires: datetime
    status: BookingStatus = BookingStatus.HELD
    changed: datetime | None = None  # When it was confirmed or cancelled.
    withdrawn: bool = False  # Cancelled by the traveller, who needs no notice of it.
    version: Literal[1] = 1
    cancellation_reason: CancellationReason | None = None
    replaces: str | None = None  # The code of the hold that this one replaced.
    schedule_revision: int = 0  # Incremented whenever an import or a staff member changes the flights in `offer`.
    previous_offer: Offer | None = None  # `offer` before the latest such change.
    is_moved_by_staff: bool = False  # Whether a staff member, rather than an import, made that change.
    needs_attention: bool = False  # An import changed or dropped its flight, and no staff member has acknowledged it.
    was_confirmed: bool = False  # It was confirmed when its flight was dropped.
    is_erasure_pending: bool = False  # After /forget: `travellers` is erased once it lands or is cancelled.
    price_expires: datetime | None = None  # When the source's price guarantee ends, if it gives one.
    is_lapsed_at_source: bool = False  # The source has reported that its order ended unpaid.
    payment_check_due: datetime | None = None  # Never stored. Set past `expires` while the source is unreachable.
    payments: tuple[Payment, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    requests: tuple[SpecialRequest, ...] = ()
    history: tuple[AuditEntry, ...] = ()
    ticketing: Ticketing = Ticketing()
    child_ages: tuple[int, ...] | None = None  # As searched for. None in records of release 0.1.0, and after /forget.

    @property
    def is_paid(self) -> bool:
        """A paid booking has the status `CONFIRMED`. Cancelling it turns its payment into a refund task."""
        return any(payment.refund is None for payment in self.payments)

    @property
    def is_refund_due(self) -> bool:
        return any(payment.is_refund_due for payment in self.payments)

    @property
    def pending_receipts(self) -> list[Receipt]:
        return [receipt for receipt in self.receipts if receipt.status is ReviewStatus.PENDING]

    @property
    def pending_requests(self) -> list[SpecialRequest]:
        is_open = self.status is not BookingStatus.CANCELLED
        return [request for request in self.requests if is_open and request.status is ReviewStatus.PENDING]

    @property
    def has_pending_receipt(self) -> bool:
        return bool(self.pending_receipts)

    @property
    def request_statuses(self) -> dict[str, str]:
        """The status of the latest request of each kind."""
        return {request.kind: request.status for request in self.requests}

    @property
    def deadline_id(self) -> str:
        """Ties an extension to the deadline that staff saw, so that a repeated press extends nothing."""
        return compute_entry_id(self.expires.timestamp())

    @property
    def has_unsettled_money(self) -> bool:
        """Whether staff owe a refund or a review. Until then the booking is neither deleted nor erased."""
        return self.is_refund_due or self.has_pending_receipt

    @property
    def ticket_numbers(self) -> tuple[str, ...]:
        return tuple(ticket.number for ticket in self.ticketing.tickets)

    @property
    def is_ticket_blocked(self) -> bool:
        return self.ticketing.stage in BLOCKED_STAGES

    @property
    def is_local(self) -> bool:
        return self.offer.source in LOCAL_SOURCES

    @property
    def may_be_paid_at_source(self) -> bool:
        is_duffel = self.offer.source in (Provenance.DUFFEL, Provenance.DUFFEL_TEST)
        return is_duffel and self.status in (BookingStatus.HELD, BookingStatus.EXPIRED) and not self.is_lapsed_at_source

    @property
    def is_demo(self) -> bool:
        return self.offer.source is Provenance.DEMO

    @property
    def ends(self) -> datetime:
        """When the booking stops being live: its arrival, cancellation or expiry."""
        if self.status is BookingStatus.CONFIRMED:
            return self.offer.legs[-1].arrives
        return self.changed or self.payment_check_due or self.expires

    def as_of(self, now: datetime) -> Booking:
        booking = self.erase_travellers() if self.is_erasure_due(now) else self
        is_expired = self.status is BookingStatus.HELD and self.ends <= now
        return replace(booking, status=BookingStatus.EXPIRED) if is_expired else booking

    def is_erasure_due(self, now: datetime) -> bool:
        return self.is_erasure_pending and not self.is_live(now) and not self.has_unsettled_money

    def is_live(self, now: datetime) -> bool:
        return self.status in (BookingStatus.HELD, BookingStatus.CONFIRMED) and now < self.ends

    def erase_travellers(self) -> Booking:
        """Payments stay. They name no person."""
        receipts = tuple(replace(receipt, file=None) for receipt in self.receipts)
        booking = self.update_ticketing(tickets=()).update_checkpoints(sent_numbers=())
        return replace(
            booking, travellers=None, child_ages=None, is_erasure_pending=False, receipts=receipts, requests=()
        )

    def mark_cancelled(self, now: datetime, by_traveller: bool = False) -> Booking:
        return replace(self, status=BookingStatus.CANCELLED, changed=now, withdrawn=by_traveller, needs_attention=False)

    def update_ticketing(self, **changes: Any) -> Booking:
        return replace(self, ticketing=replace(self.ticketing, **changes))

    def update_checkpoints(self, **changes: Any) -> Booking:
        return self.update_ticketing(checkpoints=replace(self.ticketing.checkpoints, **changes))

    def record_action(self, action: str, actor: str | None, now: datetime) -> Booking:
        return replace(self, history=(*self.history, AuditEntry(now, action, actor))[-MAX_HISTORY_LENGTH:])

    def revise_offer(self, offer: Offer, is_moved_by_staff: bool) -> Booking:
        """Return the booking on `offer`'s flights. An earlier departure can shorten a hold; nothing extends it."""
        return replace(
            self,
            offer=offer,
            previous_offer=self.offer,
            schedule_revision=self.schedule_revision + 1,
            is_moved_by_staff=is_moved_by_staff,
            needs_attention=not is_moved_by_staff,
            expires=min(self.expires, offer.legs[0].departs - HOLD_ENDS_BEFORE_DEPARTURE).astimezone(UTC),
        )

    @property
    def etag(self) -> str:
        """Changes with any field but the checkpoints, so that a request can name the state that its sender saw."""
        return blake2b(msgspec.json.encode(self.update_ticketing(checkpoints=Checkpoints())), digest_size=8).hexdigest()


BOOKING_FORMAT = VersionedFormat("the booking", Booking)
CHAT_BOOKINGS_FORMAT = VersionedFormat("the chat's booking index", dict[str, str])


def compute_entry_id(*parts: object) -> str:
    """Return an id that is short enough for a button's payload."""
    return blake2b(repr(parts).encode(), digest_size=5).hexdigest()


def decode_record[T](stored_format: VersionedFormat[T], key: str, content: bytes | None) -> T | None:
    """Return None for a missing record, and for an undecodable one, which is logged and left in the store."""
    try:
        return None if content is None else stored_format.decode(content)
    except (ValueError, UnsupportedVersionError) as error:
        # The error's text may quote personal data, and a chat's key contains its id.
        label = CHAT_BOOKINGS_PREFIX if key.startswith(CHAT_BOOKINGS_PREFIX) else key
        logger.warning("Skipped the record %s, which cannot be decoded (%s)", label, type(error).__name__)
        return None
