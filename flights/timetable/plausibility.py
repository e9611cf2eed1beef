"""Warnings about rows that are valid, but probably not intended."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache

from flights.airspace import Airspace
from flights.timetable.messages import format_message
from flights.timetable.rows import Row
from flights.timetable.zones import MINUTES_PER_DAY, compute_duration_minutes
from nlu_engine.gazetteer import distance_km, load_gazetteer

MAX_KM_PER_MINUTE, MIN_KM_PER_MINUTE = 20, 7
MARGIN_MINUTES = 180  # For taxiing, a detour or a fuel stop.
MAX_LISTED_ROW_COUNT = 5


def find_warnings(rows: Iterable[Row], airspace: Airspace, today: date) -> Iterator[str]:
    airports = load_gazetteer().airports
    get_distance = cache(lambda origin, destination: distance_km(airports[origin], airports[destination]))
    is_closed = cache(lambda code: airspace.is_closed(airports[code]))
    rows_by_warning = defaultdict(list)
    for row in rows:
        flight = row.flight
        endpoints = flight.origin, flight.destination
        minutes = compute_duration_minutes(*endpoints, flight.first, flight.departs, flight.arrives)
        minutes += flight.days_later * MINUTES_PER_DAY
        distance = get_distance(*endpoints)
        if flight.last < today:
            rows_by_warning["dates_passed"].append(row)
        if any(map(is_closed, endpoints)):
            rows_by_warning["airport_closed"].append(row)
        if not distance / MAX_KM_PER_MINUTE <= minutes <= distance / MIN_KM_PER_MINUTE + MARGIN_MINUTES:
            rows_by_warning["implausible_duration"].append(row)
    for warning, affected_rows in rows_by_warning.items():
        distinct_rows = list({(row.header, row.index): row for row in affected_rows}.values())
        locations = "; ".join(row.location for row in distinct_rows[:MAX_LISTED_ROW_COUNT])
        if (unlisted_count := len(distinct_rows) - MAX_LISTED_ROW_COUNT) > 0:
            locations = format_message("more_rows", locations=locations, count=unlisted_count)
        yield f"{locations}: {format_message(warning)}"
