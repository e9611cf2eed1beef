"""Bookings as a spreadsheet's rows. `flights.timetable.writing.encode_table` makes the file."""

from collections.abc import Iterable
from datetime import datetime, tzinfo

from bot.bookings.records import Booking
from flights.offers import Leg
from flights.timetable.writing import Cell
from policies.state.bookings import BookingStatus

HEADER = (
    *("Код", "Стан", "Пасажири", "Телефон", "Місць", "Рейс", "Звідки", "Куди", "Виліт", "Рейс назад", "Виліт назад"),
    *("Сума", "Валюта", "Створено", "Діє до", "Джерело", "Чат"),
)
STATUS_NAMES = {
    BookingStatus.HELD: "заброньовано",
    BookingStatus.CONFIRMED: "підтверджено",
    BookingStatus.CANCELLED: "скасовано",
    BookingStatus.EXPIRED: "спливла",
}
PAID_STATUS_NAME = "оплачено"


def build_export_rows(bookings: Iterable[Booking], zone: tzinfo) -> list[tuple[Cell, ...]]:
    """With the header. Departures are in their airport's time, and the other times in `zone`."""
    return [HEADER, *(_build_row(booking, zone) for booking in bookings)]


def get_status_name(booking: Booking) -> str:
    return PAID_STATUS_NAME if booking.is_paid else STATUS_NAMES[booking.status]


def format_flight_numbers(leg: Leg) -> str:
    return " + ".join(f"{segment.airline} {segment.number}" for segment in leg.segments)


def describe_leg(leg: Leg) -> str:
    times = f"{leg.departs:%d.%m.%Y %H:%M}–{leg.arrives:%H:%M}"
    return f"{format_flight_numbers(leg)} {leg.origin}-{leg.destination} {times}"


def _build_row(booking: Booking, zone: tzinfo) -> tuple[Cell, ...]:
    offer, travellers = booking.offer, booking.travellers
    outbound, *inbound = offer.legs
    expires = (
        _strip_timezone(booking.expires.astimezone(zone))
        if booking.status in (BookingStatus.HELD, BookingStatus.EXPIRED)
        else None
    )
    return (
        *(booking.code, get_status_name(booking)),
        *((", ".join(travellers.names), travellers.phone) if travellers else (None, None)),
        *(
            booking.seats,
            format_flight_numbers(outbound),
            outbound.origin,
            outbound.destination,
            _strip_timezone(outbound.departs),
        ),
        *((format_flight_numbers(inbound[0]), _strip_timezone(inbound[0].departs)) if inbound else (None, None)),
        *(offer.total, offer.currency, _strip_timezone(booking.created.astimezone(zone)), expires),
        *(offer.source.value, booking.chat),
    )


def _strip_timezone(moment: datetime) -> datetime:
    """Spreadsheet cells have no time zone."""
    return moment.replace(tzinfo=None, microsecond=0)
