"""Staff moving a booking to other flights of the timetable. The code, the status and the agreed price stay."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from bot.bookings.export import describe_leg
from bot.bookings.notices import format_text
from bot.bookings.records import Booking, CancellationReason
from bot.bookings.timetable import StoredTimetable
from bot.store.transaction import Transaction
from common.errors import InputError
from flights.offers import Leg, Provenance
from flights.selling import DAYS_ON_SALE
from flights.source import OfferGone
from flights.timetable.matching import FlightReference, find_referenced_departure
from flights.timetable.schedule import Departure, Schedule
from flights.timetable.source import combine_baggage
from nlu_engine.gazetteer import load_gazetteer
from policies.state.bookings import BookingStatus

MAX_ALTERNATIVE_COUNT = 60


def is_movable(booking: Booking, now: datetime) -> bool:
    """A booking that was cancelled with its flight can be moved too, unless it was a hold that has since expired."""
    return booking.offer.source is Provenance.TIMETABLE and (
        booking.was_confirmed or _reinstate_booking(booking).is_live(now)
    )


async def list_alternatives(
    timetable: StoredTimetable, booking: Booking, leg: Leg, now: datetime
) -> list[tuple[Leg, int]]:
    """Return the flights nearest in time to `leg` that have room for `booking`, each with its free seat count."""
    if (schedule := await timetable.get_schedule()) is None:
        return []
    days = now.date() - timedelta(1), now.date() + timedelta(DAYS_ON_SALE)
    departures = [
        departure
        for route in _list_routes(schedule, leg)
        for departure in schedule.iterate_departures(*route, *days)
        if departure.flight.cabin is booking.offer.cabin and departure.build_leg().departs > now
    ]
    taken = await timetable.count_allocated_seats([departure.name for departure in departures], now, booking.code)
    options = [(each.build_leg(), each.flight.seats - count) for each, count in zip(departures, taken, strict=True)]
    options = [option for option in options if option[1] >= booking.seats]
    options.sort(key=lambda option: abs(option[0].departs - leg.departs))
    return sorted(options[:MAX_ALTERNATIVE_COUNT], key=lambda option: option[0].departs)


async def build_moved_booking(
    transaction: Transaction,
    timetable: StoredTimetable,
    booking: Booking,
    references: Sequence[FlightReference],
    now: datetime,
) -> Booking:
    """Replace the leg that shares an origin or destination city with each of `references`, or raise `InputError`."""
    await timetable.pin_edition(transaction)
    schedule, offer = await timetable.get_schedule(), booking.offer
    if schedule is None or not is_movable(booking, now):
        raise InputError(format_text("move.not_movable", code=booking.code))
    departures = dict(_find_target(schedule, booking, reference, now) for reference in references)
    if len(departures) < len(references):
        raise InputError(format_text("move.same_leg"))
    if booking.status is BookingStatus.CANCELLED and departures:  # Its other leg has lost its seats too.
        for leg in (leg for leg in offer.legs if leg not in departures and leg.departs > now):
            if (departure := schedule.find_departure(leg, offer.cabin)) is None:
                raise InputError(format_text("move.other_leg_dropped", flight=describe_leg(leg)))
            departures[leg] = departure
    new_legs = {leg: departure.build_leg() for leg, departure in departures.items()}
    is_unchanged = all(old.is_same_flight(new) for old, new in new_legs.items())
    if not references or (is_unchanged and booking.status is not BookingStatus.CANCELLED):
        return booking
    legs = tuple(new_legs.get(leg, leg) for leg in offer.legs)
    if len(legs) > 1 and legs[1].departs <= legs[0].arrives:
        raise InputError(format_text("conflict.leg_order"))
    bag_counts = [
        departures[leg].flight.checked_bags if leg in departures else offer.checked_bags for leg in offer.legs
    ]
    checked_bags, baggage = combine_baggage(bag_counts, legs)
    offer = replace(offer, legs=legs, checked_bags=checked_bags, baggage=baggage)
    moved = _reinstate_booking(booking).revise_offer(offer, is_moved_by_staff=True)
    if not moved.is_live(now):
        raise InputError(format_text("move.too_soon", flight=describe_leg(legs[0])))
    for leg in new_legs.values():
        try:
            await timetable.check_capacity(transaction, moved, [leg], now)
        except OfferGone:
            raise InputError(format_text("move.no_seats", flight=describe_leg(leg), seats=booking.seats)) from None
    return moved


def _reinstate_booking(booking: Booking) -> Booking:
    if booking.cancellation_reason is not CancellationReason.FLIGHT_DROPPED:
        return booking
    status, changed = (
        (BookingStatus.CONFIRMED, booking.changed) if booking.was_confirmed else (BookingStatus.HELD, None)
    )
    return replace(booking, status=status, changed=changed, cancellation_reason=None, was_confirmed=False)


def _find_target(
    schedule: Schedule, booking: Booking, reference: FlightReference, now: datetime
) -> tuple[Leg, Departure]:
    for leg in booking.offer.legs:
        if departure := find_referenced_departure(
            schedule, reference, _list_routes(schedule, leg), booking.offer.cabin
        ):
            if departure.build_leg().departs <= now:
                raise InputError(format_text("move.departed", reference=reference))
            return leg, departure
    raise InputError(format_text("move.unknown_flight", reference=reference, code=booking.code))


def _list_routes(schedule: Schedule, leg: Leg) -> list[tuple[str, str]]:
    """Return the routes that share `leg`'s origin city or its destination city, with its own route first."""
    airports = load_gazetteer().airports
    routes = [
        (origin, destination)
        for origin, destination in schedule.airport_pairs
        if airports[origin].city == airports[leg.origin].city
        or airports[destination].city == airports[leg.destination].city
    ]
    return sorted(routes, key=lambda route: route != (leg.origin, leg.destination))
