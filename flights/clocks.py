"""Local times from Unix time. The demo timetable runs on UTC, so its connections hold when clocks change."""

from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_FORTNIGHT = 14 * DAY
_EPOCH = date(1970, 1, 1)


def date_to_epoch_day(day: date) -> int:
    return (day - _EPOCH).days


def epoch_day_to_date(number: int) -> date:
    return _EPOCH + timedelta(number)


@cache
def get_standard_offset(zone: str) -> int:
    """Seconds ahead of UTC, without summer time."""
    return min(_get_utc_offset(zone, int(datetime(2027, month, 15, tzinfo=UTC).timestamp())) for month in (1, 7))


def timestamp_to_local_time(timestamp: int, zone: str) -> datetime:
    """With a fixed offset, because Python subtracts two times of one ZoneInfo by the wall clock."""
    return datetime.fromtimestamp(
        timestamp,
        _get_constant_timezone(zone, timestamp // _FORTNIGHT) or _get_fixed_timezone(_get_utc_offset(zone, timestamp)),
    )


@lru_cache(maxsize=8192)
def _get_constant_timezone(zone: str, fortnight: int) -> timezone | None:
    """The offset, if it lasts the whole fortnight."""
    first, last = _get_utc_offset(zone, fortnight * _FORTNIGHT), _get_utc_offset(zone, (fortnight + 1) * _FORTNIGHT)
    return _get_fixed_timezone(first) if first == last else None


def _get_utc_offset(zone: str, timestamp: int) -> int:
    return int((datetime.fromtimestamp(timestamp, get_zone(zone)).utcoffset() or timedelta()).total_seconds())


@cache
def _get_fixed_timezone(offset: int) -> timezone:
    return timezone(timedelta(seconds=offset))


# ZoneInfo keeps only its last eight zones alive, and reads the others from disk again.
get_zone = cache(ZoneInfo)
