"""When a booking next needs the ticketing job. The index stores these times, so they depend only on the record."""

from datetime import datetime, timedelta

from bot.bookings.records import Booking
from bot.bookings.ticket_records import BLOCKED_STAGES, MISSING_LEG, SUPPLIER_PAID_STAGES, TicketStage
from policies.state.bookings import BookingStatus

HOLD_CHECK_DELAY = timedelta(hours=1)


def has_tracked_order(booking: Booking) -> bool:
    return not booking.is_local and booking.ticketing.stage not in (TicketStage.ATTACHED, TicketStage.CLOSED)


def get_order_state(booking: Booking) -> str:
    return f"{booking.status}:{booking.is_paid}"


def get_order_check_time(booking: Booking) -> datetime | None:
    if not has_tracked_order(booking):
        return None
    ticketing, checkpoints = booking.ticketing, booking.ticketing.checkpoints
    due = checkpoints.next_check or booking.created + HOLD_CHECK_DELAY
    if booking.changed and checkpoints.checked_state != get_order_state(booking):
        due = booking.changed
    if booking.status is BookingStatus.CANCELLED:  # Cancelling an unpaid hold has released its order already.
        return due if booking.payments or ticketing.stage is not TicketStage.PENDING else None
    return due if due < booking.ends else None


def is_order_urgent(booking: Booking) -> bool:
    """Whether a traveller's money waits for the check. Other checks only poll for changes."""
    stage = booking.ticketing.stage
    is_in_progress = stage is not TicketStage.ISSUED and stage not in BLOCKED_STAGES
    return bool(booking.payments) and (is_in_progress or booking.status is BookingStatus.CANCELLED)


def is_fulfilled(booking: Booking) -> bool:
    """Whether the booking is confirmed, and no supplier still awaits payment for it."""
    is_supplied = not has_tracked_order(booking) or booking.ticketing.stage in SUPPLIER_PAID_STAGES
    return booking.status is BookingStatus.CONFIRMED and is_supplied


def is_itinerary_due(booking: Booking) -> bool:
    """A booking that release 0.1.0 confirmed has no history, and gets an itinerary only once it changes."""
    checkpoints = booking.ticketing.checkpoints
    sent = (checkpoints.sent_schedule_revision, checkpoints.sent_numbers)
    is_outdated = sent != (booking.schedule_revision, booking.ticket_numbers)
    return is_fulfilled(booking) and is_outdated and bool(booking.history or booking.schedule_revision)


def list_unreminded_departures(booking: Booking) -> list[datetime]:
    checkpoints = booking.ticketing.checkpoints
    if not is_fulfilled(booking) or MISSING_LEG in checkpoints.reported_changes:
        return []
    return [leg.departs for leg in booking.offer.legs if leg.departs not in checkpoints.reminded_departures]


def needs_ticketing_by_staff(booking: Booking) -> bool:
    ticketing = booking.ticketing
    lacks_ticket = booking.is_local and booking.is_paid and ticketing.stage is TicketStage.PENDING
    is_stalled = ticketing.stage in BLOCKED_STAGES or ticketing.is_delayed
    return booking.status is BookingStatus.CONFIRMED and (lacks_ticket or is_stalled)
