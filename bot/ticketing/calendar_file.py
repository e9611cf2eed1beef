"""A booking's flights as an iCalendar file."""

from datetime import UTC, datetime

from bot.bookings.records import Booking
from bot.nlg.templates import TemplateRenderer
from flights.offers import Leg


def encode_calendar(booking: Booking, templates: TemplateRenderer, now: datetime) -> bytes:
    """Times are in UTC, which every calendar converts. A later file has the same UIDs, so it updates the events."""
    from icalendar import Calendar, Event  # Few turns need it, so the bot starts without it.

    calendar = Calendar({"version": "2.0", "prodid": "-//Leleka//Itinerary//UK"})
    for leg_index, leg in enumerate(booking.offer.legs):
        for segment_index, segment in enumerate(leg.segments):
            values = {"leg": Leg((segment,)), "code": booking.code}
            properties = {
                "uid": f"{booking.code}-{booking.created.timestamp():.0f}-{leg_index}-{segment_index}@leleka",
                "sequence": booking.schedule_revision,
                "dtstamp": now.astimezone(UTC),
                "dtstart": segment.departs.astimezone(UTC),
                "dtend": segment.arrives.astimezone(UTC),
                "summary": templates.render_template("itinerary.event", **values),
                "location": templates.render_template("itinerary.event_location", **values),
                "description": templates.render_template("itinerary.event_description", **values),
            }
            event = Event()
            for name, value in properties.items():
                event.add(name, value)
            calendar.add_component(event)
    content: bytes = calendar.to_ical()
    return content
