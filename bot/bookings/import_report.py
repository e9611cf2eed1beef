"""What the command line and the admin console report about a timetable import."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Self

from msgspec import Struct

from bot.bookings.conflicts import count_taken_seats, describe_conflicts
from bot.bookings.notices import format_text
from bot.bookings.records import Booking
from bot.bookings.schedule_changes import ImportPlan, describe_change
from bot.bookings.search import FlightSearchService
from flights.timetable.messages import format_message
from flights.timetable.plausibility import find_warnings
from flights.timetable.report import TimetableImport
from flights.timetable.rows import Row
from flights.timetable.schedule import Schedule
from flights.timetable.source import find_stale_currency_pair


class ImportSummary(Struct, frozen=True):
    row_count: int
    route_count: int
    first_day: date
    last_day: date

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> Self:
        return cls(
            len({(row.header, row.index) for row in rows}),
            len({(row.flight.origin, row.flight.destination) for row in rows}),
            min(row.flight.first for row in rows),
            max(row.flight.last for row in rows),
        )


def iterate_warnings(reading: TimetableImport, search_service: FlightSearchService, today: date) -> Iterator[str]:
    if stale := find_stale_currency_pair([row.flight for row in reading.rows], search_service.rates, today):
        yield format_text("import.stale_rate", first=stale[0], second=stale[1])
    for note in (*find_warnings(reading.rows, search_service.airspace, today), *reading.notes):
        yield format_message("note", text=note)


def iterate_affected_bookings(
    plan: ImportPlan, schedule: Schedule, now: datetime
) -> Iterator[tuple[Booking, list[str]]]:
    """Yield each booking that `plan` changes, and then each that `schedule` cannot honour, with the explanation."""
    for change in plan.changes:
        yield change.before, list(describe_change(change))
    taken = count_taken_seats(plan.bookings, now)
    for booking in plan.bookings:
        if conflicts := list(describe_conflicts(booking, schedule, taken, now)):
            yield booking, conflicts
