"""Listing the chat's bookings, and telling the traveller unprompted what has become of them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from types import MappingProxyType

from flights.offers import Provenance
from nlu_engine.frame import Act
from policies.acts import ButtonAct, OfferCard, create_act, create_button
from policies.callbacks import CallbackData
from policies.events import BookingsChanged, CancellationCompleted, DialogueInput, HoldCompleted, TravellersUpdated
from policies.flows.base import Flow
from policies.queries import ReadBookings, Steps
from policies.state.bookings import BookingStatus, BookingSummary, HoldNotificationState
from policies.turn import REPROMPT, Turn

KYIV = "Europe/Kyiv"
REMINDER_LEAD_TIME = timedelta(hours=2)
CANCEL, PAY = "cancel", "pay"


class BookingStatusFlow(Flow):
    name = "booking_status"
    trigger_acts = frozenset({Act.LIST_HOLDS})
    commands = MappingProxyType({"holds": Act.LIST_HOLDS})

    def start_turn(self, turn: Turn, dialogue_input: DialogueInput) -> Steps | None:
        is_change = isinstance(
            dialogue_input, BookingsChanged | HoldCompleted | CancellationCompleted | TravellersUpdated
        )
        # Most turns have no booking to read.
        return _sync_bookings(turn) if turn.state.bookings or turn.context.is_new_session or is_change else None

    def handle_frame(self, turn: Turn) -> None:
        list_bookings(turn, turn.bookings)
        turn.frame, turn.is_complete = REPROMPT, not turn.state.missing_slots and turn.state.selected_offer is None


def end_side_question(turn: Turn) -> None:
    """Repeat the open prompt of the search or the form, if there is one."""
    turn.frame, turn.digression = REPROMPT, None
    turn.is_complete = turn.state.pending_action is None or not (turn.state.missing_slots or turn.state.selected_offer)
    turn.update_state(repeat_count=0)


def list_bookings(turn: Turn, bookings: Sequence[BookingSummary]) -> None:
    if not bookings:
        turn.add_act("holds.none")
    for booking in bookings:
        show_booking(turn, f"holds.item.{_get_status_key(booking)}", booking)


def show_booking(turn: Turn, title: str, booking: BookingSummary, extra_buttons: Sequence[ButtonAct] = ()) -> None:
    contact, is_held = turn.context.contact, booking.status is BookingStatus.HELD
    is_payable = booking.is_live and not booking.has_pending_receipt and turn.context.payment.is_offered(booking)
    add_deadline_act(turn, title, booking.expires, code=booking.code)
    turn.add_text(OfferCard(booking.offer, booking.party_size))
    if booking.is_live and booking.travellers:
        turn.add_act("holds.passengers", items=booking.travellers.names)
    if booking.is_live and (booking.is_ticket_blocked or booking.ticket_numbers):
        turn.add_act("holds.no_ticket" if booking.is_ticket_blocked else "holds.tickets", items=booking.ticket_numbers)
    if is_held and booking.price_expires and booking.price_expires < booking.expires:
        add_deadline_act(turn, "holds.price_expires", booking.price_expires)
    for kind in booking.request_statuses if booking.is_live else ():
        describe_request(turn, booking, kind)
    describe_unsettled_money(turn, booking)
    if not booking.offer.source.is_real:
        turn.add_act("holds.demo")
    elif is_payable:
        turn.add_act("holds.needs_payment" if is_held else "holds.unpaid")
    elif booking.is_changeable:
        turn.add_act("holds.needs_confirming")
        turn.add_act("holds.staff_will_call", text=booking.travellers and booking.travellers.phone)
    if contact and booking.offer.source is not Provenance.DEMO:
        turn.add_act("contact", text=contact)
    cancel = create_button("cancel", CallbackData(CANCEL, booking.code), code=booking.code)
    pay = create_button("pay", CallbackData(PAY, booking.code))
    turn.end_message([cancel] * booking.is_changeable + [pay] * is_payable, extra_buttons)


def add_deadline_act(turn: Turn, name: str, deadline: datetime, **values: object) -> None:
    """The template gets `deadline` in the agency's zone as `moment`, and the zone's name as `text`."""
    zone = turn.context.now.tzinfo
    zone_name = create_act("holds.kyiv_time") if str(zone) == KYIV else str(zone)
    turn.add_act(name, moment=deadline.astimezone(zone), text=zone_name, **values)


def describe_request(turn: Turn, booking: BookingSummary, kind: str) -> None:
    turn.add_act(f"request.status.{booking.request_statuses[kind]}", text=create_act(f"request.kind.{kind}"))


def describe_unsettled_money(turn: Turn, booking: BookingSummary) -> None:
    if booking.has_pending_receipt:
        turn.add_act("holds.receipt_pending", code=booking.code)
    if booking.is_refund_due:
        turn.add_act("holds.refund_due", code=booking.code)


def refer_to_staff(turn: Turn, booking: BookingSummary) -> None:
    """Explain why only staff can change or cancel `booking`."""
    reason = "paid" if booking.is_paid else "receipt" if booking.status is BookingStatus.HELD else None
    turn.add_act(
        f"holds.locked.{reason}" if reason else "holds.staff_only", code=booking.code, text=turn.context.contact
    )
    if turn.context.has_staff_chat:
        turn.add_act("holds.call_staff")


def _get_status_key(booking: BookingSummary) -> str:
    return "paid" if booking.is_paid else booking.status


def _sync_bookings(turn: Turn) -> Steps:
    """Set `turn.bookings`, and announce whatever changed since the last turn."""
    bookings: list[BookingSummary] = yield ReadBookings()
    now, notified = turn.context.now, turn.state.bookings
    for booking in bookings:
        _announce_changes(turn, booking, notified.get(booking.code))
    turn.bookings = [booking for booking in bookings if booking.is_live]
    notifications = {
        booking.code: HoldNotificationState(
            booking.status,
            _get_next_timer_time(booking, now),
            booking.schedule_revision,
            notified[booking.code].trip if booking.code in notified else None,
            booking.expires,
            booking.is_paid,
        )
        for booking in turn.bookings
    }
    turn.update_state(bookings=notifications)


def _announce_changes(turn: Turn, booking: BookingSummary, last: HoldNotificationState | None) -> None:
    is_revived = last is None and booking.is_moved_by_staff and not turn.context.is_new_session
    is_rescheduled = is_revived or (last is not None and last.schedule_revision != booking.schedule_revision)
    if is_rescheduled and booking.is_live and booking.previous_offer:
        change = "moved" if booking.is_moved_by_staff else "retimed"
        turn.add_act(f"holds.news.{change}", code=booking.code, legs=booking.previous_offer.legs)
        show_booking(turn, "holds.news.new_schedule", booking)
    # With no `last`, a timely payment has reinstated a hold whose expiry was announced.
    is_newly_paid = booking.is_paid and (not last.is_paid if last else not (turn.context.is_new_session or is_revived))
    is_extended = last is not None and last.expires is not None and last.expires < booking.expires
    if is_newly_paid and booking.is_live:
        show_booking(turn, "holds.news.paid", booking)
    elif last and last.status is not booking.status and not booking.withdrawn:
        show_booking(turn, f"holds.news.{booking.cancellation_reason or booking.status}", booking)
    elif is_extended and booking.status is BookingStatus.HELD:
        show_booking(turn, "holds.news.extended", booking)
    elif last and booking.status is BookingStatus.HELD and last.timer_due_at <= turn.context.now < booking.expires:
        show_booking(turn, "holds.news.reminder", booking)


def _get_next_timer_time(booking: BookingSummary, now: datetime) -> datetime:
    """The reminder, then the end. Waiting for a distant flight also keeps the chat's address from expiring."""
    reminder = booking.expires - min(REMINDER_LEAD_TIME, (booking.expires - booking.created) / 2)
    return reminder if booking.status is BookingStatus.HELD and now < reminder else booking.ends
