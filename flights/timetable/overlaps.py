"""Rows that describe the same departure: overrides, cancellations and duplicates."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from msgspec.structs import replace

from flights.timetable.datetimes import iterate_days
from flights.timetable.messages import format_message
from flights.timetable.rows import Cancellation, Row
from flights.timetable.schedule import Flight

ONE_DAY = timedelta(1)


def apply_cancellations(rows: list[Row], cancellations: list[Cancellation]) -> tuple[list[Row], list[str]]:
    """Exclude each cancellation's days from the longer period around it. Return the rows and the ambiguous cases."""
    cancellations_by_number = defaultdict(list)
    for cancellation in cancellations:
        cancellations_by_number[cancellation.flight_number].append(cancellation)
    updated_rows, errors = [], []
    for row in rows:
        flight = row.flight
        for cancellation in cancellations_by_number.get((flight.airline, flight.number), ()):
            if not (days := _list_cancelled_days(cancellation, flight)):
                continue
            is_within_period = flight.first <= cancellation.first and cancellation.last <= flight.last
            leaves_days = any(
                flight.flies_on(day) and day not in days for day in iterate_days(flight.first, flight.last)
            )
            is_exception = is_within_period and leaves_days
            if is_exception and not cancellation.is_struck:
                row = replace(row, excluded_days=row.excluded_days | days)
            elif days <= row.excluded_days:
                continue
            # Otherwise the row replaces the cancelled one. A struck-through exception may be only a withdrawn price.
            elif is_exception or not (cancellation.is_struck or cancellation.departs not in (None, flight.departs)):
                number, day = f"{flight.airline} {flight.number}", min(days - row.excluded_days)
                problem = format_message("ambiguous_cancellation", flight=number, other=row.location, day=day)
                errors.append(f"{cancellation.location}: {problem}")
        updated_rows.append(row)
    return updated_rows, errors


def split_periods(rows: list[Row]) -> Iterator[Row]:
    """Remove from each period its excluded days, and the days for which a one-day row overrides it."""
    override_days = defaultdict(list)
    for row in rows:
        if row.flight.first == row.flight.last:
            override_days[_get_flight_key(row.flight)].append(row.flight.first)
    for days in override_days.values():
        days.sort()
    for row in rows:
        flight, removed_days = row.flight, row.excluded_days
        if flight.first != flight.last and (days := override_days.get(_get_flight_key(flight), [])):
            removed_days = removed_days.union(days[bisect_left(days, flight.first) : bisect_right(days, flight.last)])
        if removed_days:
            yield from (replace(row, flight=part) for part in _remove_days(flight, removed_days))
        else:
            yield row


def find_duplicates(rows: list[Row]) -> Iterator[str]:
    """Seats are counted by flight and day, so two rows must not give the same departure."""
    groups = defaultdict(list)
    for row in rows:
        groups[_get_flight_key(row.flight)].append(row)
    for group in groups.values():
        latest_by_weekday: dict[int, Row] = {}
        for row in sorted(group, key=lambda row: row.flight.first) if len(group) > 1 else ():
            flight, problem = row.flight, None
            for day in _iterate_first_week(flight):
                other = latest_by_weekday.setdefault(day.weekday(), row)
                if other is not row and day <= other.flight.last and not problem:
                    number = f"{flight.airline} {flight.number}"
                    problem = format_message("duplicate_departure", flight=number, day=day, other=other.location)
                if flight.last > other.flight.last:
                    latest_by_weekday[day.weekday()] = row
            if problem:
                yield f"{row.header.describe_field(row.index, 'flight')}: {problem}"


def _get_flight_key(flight: Flight) -> tuple[object, ...]:
    return flight.airline, flight.number, flight.origin, flight.destination, flight.cabin


def _iterate_first_week(flight: Flight) -> Iterator[date]:
    return filter(flight.flies_on, iterate_days(flight.first, min(flight.last, flight.first + 6 * ONE_DAY)))


def _remove_days(flight: Flight, days: Iterable[date]) -> Iterator[Flight]:
    first = flight.first
    for day in (*sorted(filter(flight.flies_on, days)), flight.last + ONE_DAY):
        if any(_iterate_first_week(part := replace(flight, first=first, last=day - ONE_DAY))):
            yield part
        first = day + ONE_DAY


def _list_cancelled_days(cancellation: Cancellation, flight: Flight) -> frozenset[date]:
    if (
        cancellation.origin not in (None, flight.origin)
        or cancellation.destination not in (None, flight.destination)
        or cancellation.cabin not in (None, flight.cabin)
    ):
        return frozenset()
    shared_days = iterate_days(max(cancellation.first, flight.first), min(cancellation.last, flight.last))
    return frozenset(day for day in shared_days if flight.flies_on(day) and cancellation.weekdays >> day.weekday() & 1)
