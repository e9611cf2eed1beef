"""The passenger list that an airline asks for before a flight, as rows for `encode_table`."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from bot.bookings.export import get_status_name
from bot.bookings.index import Partition, format_search_date, iterate_entries
from bot.bookings.listing import BookingListing
from bot.bookings.records import Booking
from bot.bookings.repository import read_bookings, transact_with_index
from bot.store.transaction import Transaction
from common import texts
from common.errors import InputError
from flights.details import SEATED_AGE, Details, Passport, compute_age
from flights.offers import Segment
from flights.selling import FULL_FARE_AGE
from flights.spelling import normalize_code
from flights.timetable.matching import FlightReference
from flights.timetable.writing import Cell
from nlu_engine.values import ADULT_AGE
from policies.state.bookings import BookingStatus
from policies.tracking.reuse import split_names

COLUMNS = (
    *("row_number", "surname", "given_name", "type", "age", "birth_date", "gender", "accompanying_adult"),
    *("passport", "passport_expiry", "citizenship", "flight", "origin", "destination", "departs"),
    *("code", "status", "ticket", "phone", "note"),
)

type Row = dict[str, Cell]

format_text = partial(texts.format_text, "passenger_list")


async def build_passenger_list(
    listing: BookingListing, flight: FlightReference, includes_held: bool = False
) -> list[tuple[Cell, ...]]:
    """Return the header and a row for each passenger, or raise `InputError` if `flight` has no such booking."""
    designator = re.sub(r"(?<=^..)0+(?=\d)", "", flight.designator)
    statuses = (BookingStatus.CONFIRMED, BookingStatus.HELD) if includes_held else (BookingStatus.CONFIRMED,)
    rows = [
        row
        for booking in await _read_candidates(listing, designator, flight.day)
        for leg in booking.offer.legs
        for segment in leg.segments
        if booking.status in statuses
        and (normalize_code(f"{segment.airline}{segment.number}"), segment.departs.date()) == (designator, flight.day)
        for row in _build_booking_rows(booking, segment)
    ]
    if not rows:
        raise InputError(format_text("error.no_bookings" if includes_held else "error.none_confirmed", flight=flight))
    header = tuple(format_text(f"column.{name}") for name in COLUMNS)
    return [header, *((number, *map(row.get, COLUMNS[1:])) for number, row in enumerate(rows, 1))]


async def _read_candidates(listing: BookingListing, designator: str, day: date) -> list[Booking]:
    """Return the bookings that may be on the flight, oldest first."""
    earliest_arrival = datetime.combine(day, time(), UTC) - timedelta(1)
    terms = [[designator], [format_search_date(day)]]

    async def list_codes(transaction: Transaction) -> list[str]:
        return [
            entry.code
            for partition, ends_after in ((Partition.CONFIRMED, earliest_arrival), (Partition.HELD, listing.now))
            async for entry in iterate_entries(transaction, [partition], ends_after, terms=terms)
            if listing.includes_demo or not entry.is_demo
        ]

    bookings = await read_bookings(listing.store, await transact_with_index(listing.store, list_codes))
    return sorted((each.as_of(listing.now) for each in bookings), key=lambda each: (each.created, each.code))


def _build_booking_rows(booking: Booking, segment: Segment) -> Iterator[Row]:
    travellers = booking.travellers
    common: Row = {
        "flight": f"{segment.airline} {segment.number}",
        "origin": segment.origin,
        "destination": segment.destination,
        "departs": segment.departs.replace(tzinfo=None),
        "code": booking.code,
        "status": get_status_name(booking),
    }
    if travellers is None:
        yield from [common | {"note": format_text("note.erased")}] * booking.party_size
        return
    ages = [compute_age(born, segment.departs.date()) for born in travellers.details.births]
    adults = _assign_laps(travellers.names, ages, booking.party_size - booking.seats)
    for index, name in enumerate(split_names(travellers.names, travellers.surnames)):
        numbers = [each.number for each in booking.ticketing.tickets if each.passenger in ("", name.full_name)]
        yield (
            common
            | {"surname": name.surname, "given_name": name.given_name, "phone": travellers.phone}
            | {"ticket": ", ".join(numbers) or None, "accompanying_adult": adults.get(index)}
            | (_describe_age(ages[index], index in adults) if ages else _describe_party(booking))
            | _describe_details(travellers.details, index)
        )


def _assign_laps(names: Sequence[str], ages: Sequence[int], lap_count: int) -> dict[int, str]:
    """Return the adult's name for the index of each infant who has no seat. Those are the youngest passengers."""
    infants = sorted((index for index, age in enumerate(ages) if age < SEATED_AGE), key=ages.__getitem__)
    adults = sorted(range(len(ages)), key=lambda index: ages[index] < ADULT_AGE)
    return {infant: names[adult] for infant, adult in zip(infants[:lap_count], adults, strict=False)}


def _describe_age(age: int, is_on_lap: bool) -> Row:
    passenger_type = "INF" if age < SEATED_AGE else "CHD" if age < FULL_FARE_AGE else "ADT"
    has_own_seat = age < SEATED_AGE and not is_on_lap
    return {"age": age, "type": passenger_type, "note": format_text("note.own_seat") if has_own_seat else None}


def _describe_party(booking: Booking) -> Row:
    """Without birth dates, the ages that were searched for cannot be matched to the names."""
    if booking.child_ages == ():
        return {"type": "ADT"}
    notes = [format_text("note.no_birth_dates")]
    if booking.child_ages:
        notes.append(format_text("note.child_ages", ages=", ".join(map(str, sorted(booking.child_ages)))))
    if lap_count := booking.party_size - booking.seats:
        notes.append(format_text("note.lap_infants", count=lap_count))
    return {"note": " ".join(notes)}


def _describe_details(details: Details, index: int) -> Row:
    passport = details.passports[index] if details.passports else Passport()
    return {
        "birth_date": f"{details.births[index]:%d.%m.%Y}" if details.births else None,
        "gender": details.genders[index].upper() if details.genders else None,
        "passport": passport.number,
        "passport_expiry": f"{passport.expires:%d.%m.%Y}" if passport.expires else None,
        "citizenship": passport.citizenship,
    }
