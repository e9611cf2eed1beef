"""The itinerary and the reminders. Each is enqueued in the transaction that records it as sent."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.bookings.records import Booking
from bot.bookings.repository import send_to_traveller
from bot.bookings.ticket_records import TicketStage
from bot.bookings.ticket_schedule import has_tracked_order, is_itinerary_due, list_unreminded_departures
from bot.messages import Attachment, Message
from bot.nlg.templates import TemplateRenderer
from bot.store.transaction import Transaction
from bot.ticketing.calendar_file import encode_calendar
from flights.offers import Leg


def send_itinerary(
    transaction: Transaction, booking: Booking, templates: TemplateRenderer, lead_time: timedelta, now: datetime
) -> Booking:
    """An itinerary that is sent within `lead_time` of a departure also counts as its reminder."""
    if not is_itinerary_due(booking):
        return booking
    sent_revision = booking.ticketing.checkpoints.sent_schedule_revision
    if booking.is_live(now):
        title = "first" if sent_revision is None else "updated"
        messages = [Message(_render_itinerary(booking, booking.offer.legs, title, templates))]
        if sent_revision != booking.schedule_revision:
            file = Attachment(content=encode_calendar(booking, templates, now), file_name=f"{booking.code}.ics")
            messages.append(Message(templates.render_template("itinerary.calendar"), attachment=file))
        send_to_traveller(transaction, booking, *messages)
    return _mark_reminded(booking, now + lead_time).update_checkpoints(
        sent_schedule_revision=booking.schedule_revision, sent_numbers=booking.ticket_numbers
    )


def send_reminder(
    transaction: Transaction, booking: Booking, templates: TemplateRenderer, lead_time: timedelta, now: datetime
) -> Booking:
    departures = [departs for departs in list_unreminded_departures(booking) if now < departs <= now + lead_time]
    if not departures or is_itinerary_due(booking):
        return booking
    legs = [leg for leg in booking.offer.legs if leg.departs in departures]
    text = _render_itinerary(booking, legs, "reminder", templates)
    send_to_traveller(transaction, booking, Message(f"{text}\n{templates.render_template('itinerary.check_in')}"))
    return _mark_reminded(booking, now + lead_time)


def _mark_reminded(booking: Booking, until: datetime) -> Booking:
    departures = tuple(leg.departs for leg in booking.offer.legs if leg.departs <= until)
    earlier = booking.ticketing.checkpoints.reminded_departures
    return booking.update_checkpoints(reminded_departures=tuple(dict.fromkeys((*earlier, *departures))))


def _render_itinerary(booking: Booking, legs: Sequence[Leg], title: str, templates: TemplateRenderer) -> str:
    def render_part(name: str, **values: object) -> str:
        return templates.render_template(f"itinerary.{name}", **{"code": booking.code} | values)

    paragraphs = [render_part(f"title.{title}")]
    for leg in legs:
        for segment in leg.segments:
            operator = segment.operator if segment.operator and segment.operator.code != segment.airline else None
            text = operator.name if operator else ""
            paragraphs.append(render_part("segment", leg=Leg((segment,)), airline=segment.airline, text=text))
        if baggage := leg.baggage or booking.offer.baggage:
            paragraphs[-1] += "\n" + render_part("baggage", text=baggage)
    lines = [render_part("local_time")]
    if booking.travellers:
        lines.append(render_part("passengers", items=booking.travellers.names))
    lines += [render_part("ticket", code=ticket.number, text=ticket.passenger) for ticket in booking.ticketing.tickets]
    if has_tracked_order(booking):
        lines.append(render_part("reference"))
    if booking.ticketing.stage in (TicketStage.PENDING, TicketStage.PAID):
        lines.append(render_part("awaiting_staff" if booking.is_local else "awaiting_airline"))
    if not booking.offer.source.is_real:
        lines.append(render_part("demo"))
    return "\n\n".join((*paragraphs, "\n".join(lines)))
