"""The ticketing part of a booking record."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from flights.orders import Ticket
from nlu_engine.values import Money


class TicketStage(StrEnum):
    PENDING = "pending"
    PAYING = "paying"  # A payment may have reached the supplier, and its result is not known yet.
    PRICE_CHANGED = "price_changed"
    FAILED = "failed"
    PAID = "paid"  # The supplier has been paid, and has reported no ticket number.
    ISSUED = "issued"
    ATTACHED = "attached"  # Staff supplied the ticket, so the bot tracks no order.
    CLOSED = "closed"  # The booking is cancelled, and its order needs nothing more from the bot.


BLOCKED_STAGES = (TicketStage.PRICE_CHANGED, TicketStage.FAILED)  # Staff have to decide.
SUPPLIER_PAID_STAGES = (TicketStage.PAID, TicketStage.ISSUED)
MISSING_LEG = "missing_leg"  # In `Checkpoints.reported_changes`: the order lacks a leg of the booking.


class Checkpoints(Struct, frozen=True, omit_defaults=True):
    """The background job's progress. It is no part of `Booking.etag`."""

    order_id: str | None = None
    checked_state: str | None = None  # `get_order_state` at the last check. Any other state is checked at once.
    next_check: datetime | None = None
    waiting_since: datetime | None = None  # When the wait for the supplier's payment or tickets began.
    payment_sent: datetime | None = None
    attempt_count: int = 0  # Payment requests since the traveller paid, or since staff last retried.
    is_test_payment_reported: bool = False  # A retry after that report is the staff's consent.
    reported_changes: tuple[str, ...] = ()
    sent_schedule_revision: int | None = None  # Of the last itinerary, as are `sent_numbers`.
    sent_numbers: tuple[str, ...] = ()
    reminded_departures: tuple[datetime, ...] = ()


class Ticketing(Struct, frozen=True, omit_defaults=True):
    stage: TicketStage = TicketStage.PENDING
    tickets: tuple[Ticket, ...] = ()
    file_count: int = 0  # Ticket files that staff have sent. Their content is not kept.
    quoted_price: Money | None = None  # The supplier's price when it was last read.
    accepted_price: Money | None = None  # What staff agreed to pay instead of `Offer.supplier_total`.
    failure: str | None = None  # In the stage `FAILED`: the supplier's error code, or one of the bot's own.
    is_delayed: bool = False  # The wait for the supplier has been reported to staff.
    checkpoints: Checkpoints = Checkpoints()
