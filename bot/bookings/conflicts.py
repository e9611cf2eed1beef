"""Live bookings that the timetable cannot honour, and that only staff can resolve."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from bot.bookings.export import describe_leg
from bot.bookings.notices import format_text
from bot.bookings.records import Booking
from flights.offers import Provenance
from flights.timetable.schedule import Schedule, build_departure_name


def count_taken_seats(bookings: Iterable[Booking], now: datetime) -> Counter[str]:
    """Count the seats of the live `bookings` by departure name."""
    taken: Counter[str] = Counter()
    for booking in (booking for booking in bookings if booking.is_live(now)):
        taken.update({build_departure_name(leg, booking.offer.cabin): booking.seats for leg in booking.offer.legs})
    return taken


def describe_conflicts(booking: Booking, schedule: Schedule, taken: Mapping[str, int], now: datetime) -> Iterator[str]:
    """A new price is no conflict, since a booking keeps the agreed one."""
    legs = booking.offer.legs
    if booking.offer.source is not Provenance.TIMETABLE or not booking.is_live(now):
        return
    for leg in (leg for leg in legs if leg.departs > now):
        departure = schedule.find_departure(leg, booking.offer.cabin)
        if departure is None or not leg.is_same_flight(departure.build_leg()):  # Release 0.1.0 did not update bookings.
            yield format_text("conflict.outdated", flight=describe_leg(leg))
        elif (count := taken[departure.name]) > departure.flight.seats:
            yield format_text("conflict.oversold", flight=describe_leg(leg), taken=count, seats=departure.flight.seats)
    if len(legs) > 1 and legs[1].departs <= legs[0].arrives:
        yield format_text("conflict.leg_order")
