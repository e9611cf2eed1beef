"""Bookings as the dialogue sees them. The booking service owns the records."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct, field

from flights.offers import Offer
from flights.source import Travellers
from policies.state.trip import Trip


class BookingStatus(StrEnum):
    HELD = "held"
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"
    EXPIRED = "expired"  # Never stored: a hold expires by the clock, with no worker running.


class RequestKind(StrEnum):
    """The special needs that a traveller can ask staff for."""

    ASSISTANCE = "assistance"
    PET = "pet"
    BAGGAGE = "baggage"
    MEAL = "meal"


class BookingSummary(Struct, frozen=True):
    """The fields of a booking record that replies depend on."""

    code: str
    offer: Offer
    party_size: int
    travellers: Travellers | None
    created: datetime
    expires: datetime
    ends: datetime
    status: BookingStatus
    is_live: bool
    withdrawn: bool = False  # Cancelled by the traveller, who needs no notice of it.
    cancellation_reason: str | None = None
    replaces: str | None = None
    schedule_revision: int = 0
    previous_offer: Offer | None = None
    is_moved_by_staff: bool = False
    price_expires: datetime | None = None
    is_paid: bool = False  # Only with the status `CONFIRMED`.
    is_refund_due: bool = False
    has_pending_receipt: bool = False
    request_statuses: dict[str, str] = {}  # By `RequestKind`.
    ticket_numbers: tuple[str, ...] = ()
    is_ticket_blocked: bool = False  # The supplier's order failed, and staff have to decide.

    @property
    def is_changeable(self) -> bool:
        """Whether the traveller may change or cancel it. Once money is involved, only staff may."""
        return self.status is BookingStatus.HELD and not self.has_pending_receipt


class HoldNotificationState(Struct, frozen=True, omit_defaults=True):
    """What the user was last told of a live booking."""

    status: BookingStatus
    timer_due_at: datetime = field(name="wake_at")
    schedule_revision: int = 0
    trip: Trip | None = None  # The request that it was made for, which a change starts from.
    expires: datetime | None = None
    is_paid: bool = False
