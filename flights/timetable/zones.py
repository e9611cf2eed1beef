"""Time zone arithmetic for imported flights: durations, conversion to local time, and times that do not exist."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from flights.clocks import get_zone
from flights.timetable.datetimes import iterate_days
from flights.timetable.messages import CellError
from flights.timetable.schedule import Flight
from nlu_engine.gazetteer import load_gazetteer

MINUTES_PER_DAY = 24 * 60
MAX_CONVERTED_DAY_COUNT = 1100
ONE_DAY = timedelta(1)


def compute_duration_minutes(origin: str, destination: str, day: date, departs: time, arrives: time) -> int:
    """Return the flight's duration, assuming that both local times fall on `day`."""
    clock_difference = (arrives.hour - departs.hour) * 60 + arrives.minute - departs.minute
    return clock_difference - _get_utc_offset_minutes(destination, day) + _get_utc_offset_minutes(origin, day)


def convert_to_local_time(
    flight: Flight, time_zones: tuple[str | None, str | None], departure_offset: int, arrival_offset: int | None
) -> list[Flight]:
    """Convert a flight whose times are in `time_zones` (None is local), and the offsets' days after its dates.

    The period is split wherever the local times change, because the zones may start summer time on different days.
    """
    if (flight.last - flight.first).days > MAX_CONVERTED_DAY_COUNT:
        raise CellError("period_too_long", "last", limit=MAX_CONVERTED_DAY_COUNT)
    origin_zone, destination_zone = _get_zone(flight.origin), _get_zone(flight.destination)
    departure_zone = get_zone(time_zones[0]) if time_zones[0] else origin_zone
    arrival_zone = get_zone(time_zones[1]) if time_zones[1] else destination_zone

    def convert_day(day: date) -> tuple[int, time, time, int]:
        departure = datetime.combine(day + timedelta(departure_offset), flight.departs, departure_zone)
        arrival = datetime.combine(day + timedelta(-1 if arrival_offset is None else arrival_offset), flight.arrives)
        arrival = arrival.replace(tzinfo=arrival_zone)
        while arrival_offset is None and arrival.timestamp() <= departure.timestamp():
            arrival += ONE_DAY
        _check_time_exists(departure, "departs")
        _check_time_exists(arrival, "arrives")
        departure, arrival = departure.astimezone(origin_zone), arrival.astimezone(destination_zone)
        return (departure.date() - day).days, departure.time(), arrival.time(), (arrival.date() - departure.date()).days

    flights = []
    operating_days = filter(flight.flies_on, iterate_days(flight.first, flight.last))
    for (shift, departs, arrives, days_later), group in groupby(operating_days, convert_day):
        days = [day + timedelta(shift) for day in group]
        weekdays = sum({1 << day.weekday() for day in days})
        times = {"departs": departs, "arrives": arrives, "days_later": days_later}
        flights.append(replace(flight, weekdays=weekdays, first=days[0], last=days[-1], **times))
    return flights


def check_local_times(flight: Flight) -> None:
    """Raise `CellError` if `flight` lands before it departs, or has a time that a change to summer time skips."""
    minutes = compute_duration_minutes(flight.origin, flight.destination, flight.first, flight.departs, flight.arrives)
    if minutes + flight.days_later * MINUTES_PER_DAY <= 0:
        raise CellError("arrival_before_departure", "arrives")
    for field, airport, local_time, offset in (
        ("departs", flight.origin, flight.departs, 0),
        ("arrives", flight.destination, flight.arrives, flight.days_later),
    ):
        for day in _list_gap_days(airport, flight.first, flight.last, offset):
            if flight.flies_on(day - timedelta(offset)):
                _check_time_exists(datetime.combine(day, local_time, _get_zone(airport)), field)


def _check_time_exists(moment: datetime, field: str) -> None:
    if moment.astimezone(UTC).astimezone(moment.tzinfo).time() != moment.time():
        raise CellError("skipped_time", field, day=moment, time=moment)


@lru_cache(maxsize=100_000)
def _list_gap_days(airport: str, first: date, last: date, offset: int) -> list[date]:
    """Return the days near a forward clock change at `airport`, in the period shifted by `offset` days."""
    first, last, zone = first + timedelta(offset), last + timedelta(offset), _get_zone(airport)
    years = range(first.year, last.year + 1)
    return [day for year in years for day in _list_gap_days_of_year(zone, year) if first <= day <= last]


@cache
def _list_gap_days_of_year(zone: ZoneInfo, year: int) -> list[date]:
    days = iterate_days(date(year - 1, 12, 31), date(year + 1, 1, 1))
    noons = [datetime.combine(day, time(12), zone) for day in days]
    return [
        noon.date()
        for before, after in pairwise(noons)
        if after.timestamp() - before.timestamp() < ONE_DAY.total_seconds()
        for noon in (before, after)
    ]


@lru_cache(maxsize=100_000)
def _get_utc_offset_minutes(airport: str, day: date) -> int:
    return (datetime.combine(day, time(12), _get_zone(airport)).utcoffset() or timedelta()) // timedelta(minutes=1)


def _get_zone(airport: str) -> ZoneInfo:
    return get_zone(load_gazetteer().airports[airport].timezone)
