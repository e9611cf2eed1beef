"""Finds a point's days in the calendar. A day that does not exist raises ValueError or OverflowError."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from nlu_engine.grammars.date_point import WHOLE_WEEK, Length, Point
from nlu_engine.grammars.holidays import get_holiday_range
from nlu_engine.values import DateRange

_WEEK = timedelta(7)
_DAY = timedelta(1)
_WEEK_PARTS = {"start": (0, 2), "middle": (1, 3), "end": (4, 6), "first_half": (0, 2), "second_half": (3, 6)}
_MONTH_PARTS = {
    "start": (1, 10),
    "middle": (11, 20),
    "end": (21, 31),
    "first_half": (1, 15),
    "second_half": (16, 31),
    "twenties": (20, 29),
}


def locate_point(point: Point, today: date, earliest: date) -> DateRange:
    """The point's first occurrence that does not end before `earliest`; its only one, if it does not recur."""
    days = None
    for period in _iterate_periods(point, today, earliest):
        try:
            days = _apply_bound(point, _apply_offset(point, _select_days(point, period, earliest)), earliest)
        except ValueError:
            # «31-го» moves to a month that has 31 days, but «31 червня» is invalid.
            if point.has_period and period.last >= earliest:
                raise
        if days and days.last >= earliest:
            break
    if days is None:
        raise ValueError("no period has such a day")
    return days


def add_length(day: date, length: Length) -> date:
    """A month from 31 January is the last of February."""
    month = get_month_range(day, length.months)
    return month.first.replace(day=min(day.day, month.last.day)) + timedelta(length.days)


def get_month_range(day: date, offset: int = 0) -> DateRange:
    year, month = divmod(day.year * 12 + day.month - 1 + offset, 12)
    return _build_month_range(year, month + 1, 1)


def _build_month_range(year: int, month: int, count: int) -> DateRange:
    first = date(year, month, 1)
    years, last_month = divmod(month + count - 2, 12)
    return DateRange(first, date(year + years, last_month + 1, monthrange(year + years, last_month + 1)[1]))


def _get_week_range(day: date, offset: int = 0) -> DateRange:
    monday = day + timedelta(7 * offset - day.weekday())
    return DateRange(monday, monday + _WEEK - _DAY)


def _iterate_periods(point: Point, today: date, earliest: date) -> Iterator[DateRange]:
    """The periods that the point may lie in, earliest first."""
    if point.month is not None or point.season or point.quarter or point.holiday:
        yield from _iterate_yearly_periods(point, today, earliest)
    elif point.from_today is not None:
        day = today + timedelta(point.from_today)
        yield DateRange(day, day)
    elif point.year is not None:
        yield _build_month_range(point.year, 1, 12)
    elif point.unit == "year":
        yield from (
            _build_month_range(today.year + offset, 1, 12)
            for offset in ((point.relative,) if point.relative else (0, 1))
        )
    elif point.length and point.day is not None:
        yield get_month_range(add_length(today, point.length))
    elif point.unit == "month" and point.relative is not None:
        yield get_month_range(today, point.relative)
    elif point.unit == "month" or point.day is not None or point.nth or (point.part and not point.unit):
        yield from (get_month_range(earliest, offset) for offset in range(3))
    elif point.length:
        day = add_length(today, point.length)
        yield _get_week_range(day) if point.weekdays else DateRange(day, day)
    elif point.relative or (point.unit and point.relative == 0):
        yield _get_week_range(today, point.relative)
    else:
        yield from (_get_week_range(earliest, offset) for offset in range(2))


def _iterate_yearly_periods(point: Point, today: date, earliest: date) -> Iterator[DateRange]:
    year = today.year + point.relative if point.unit == "year" and point.relative is not None else point.year
    if year is not None:
        yield _get_period_in_year(point, year)
        return
    periods = [_get_period_in_year(point, earliest.year + offset) for offset in (-1, 0, 1)]
    if point.relative and not point.weekdays and not point.unit:
        # «наступного літа» is never the one under way.
        if point.relative < 0:
            yield max(
                (period for period in periods if period.last < today),
                key=lambda period: period.last,
                default=periods[0],
            )
            return
        periods = [period for period in periods if period.first > today]
    yield from periods


def _get_period_in_year(point: Point, year: int) -> DateRange:
    if point.holiday and not (point.month and point.day):
        return get_holiday_range(point.holiday, year, point.rite)
    if point.month is not None:
        return _build_month_range(year, point.month, 1)
    return _build_month_range(year, point.season or 3 * (point.quarter or 1) - 2, 3)


def _select_days(point: Point, period: DateRange, earliest: date) -> DateRange:
    """The days that the point names within the period."""
    size = (period.last - period.first).days + 1
    if point.day is not None and size >= 28:
        day = period.first.replace(day=point.day)
        return DateRange(day, day)
    if point.part and size >= 7:
        period = _select_part(period, point.part, size)
    if not point.weekdays or point.bound in ("next", "previous"):
        return period
    if point.holiday:  # «на великодні вихідні»
        return _find_next_weekdays(_get_week_range(period.first).first, point.weekdays) if size == 1 else period
    if size < 7:
        return period
    if point.nth:
        return _select_nth_weekdays(period, point.weekdays, point.nth)
    first = _find_next_weekdays(period.first, point.weekdays)
    later = _find_next_weekdays(
        max(period.first, earliest - timedelta(point.weekdays[1] - point.weekdays[0])), point.weekdays
    )
    return later if later.first <= period.last else first


def _select_part(period: DateRange, part: str, size: int) -> DateRange:
    if part == "last_day":
        return DateRange(period.last, period.last)
    if size <= 31:
        first, last = _MONTH_PARTS[part] if size > 7 else (day + 1 for day in _WEEK_PARTS.get(part, WHOLE_WEEK))
        return DateRange(period.first + timedelta(min(first, size) - 1), period.first + timedelta(min(last, size) - 1))
    months = round(size / 30.4)
    if part.endswith("half"):
        middle = add_length(period.first, Length(months // 2, 15 * (months % 2)))
        return DateRange(period.first, middle - _DAY) if part == "first_half" else DateRange(middle, period.last)
    return get_month_range(period.first, {"start": 0, "middle": months // 2}.get(part, months - 1))


def _find_next_weekdays(day: date, weekdays: tuple[int, int]) -> DateRange:
    first = day + timedelta((weekdays[0] - day.weekday()) % 7)
    return DateRange(first, first + timedelta(weekdays[1] - weekdays[0]))


def _select_nth_weekdays(period: DateRange, weekdays: tuple[int, int], nth: int) -> DateRange:
    start = period.last - _WEEK + _DAY if nth < 0 else period.first + _WEEK * (nth - 1)
    # A month's first week is its first seven days, whichever weekday it starts on.
    days = (
        DateRange(start, min(start + _WEEK - _DAY, period.last))
        if weekdays == WHOLE_WEEK
        else _find_next_weekdays(start, weekdays)
    )
    if days.first > period.last:
        raise ValueError(f"the period has no week number {nth}")
    return days


def _apply_offset(point: Point, days: DateRange) -> DateRange:
    if not point.offset:
        return days
    day = add_length(days.first if point.offset.in_days < 0 else days.last, point.offset)
    return DateRange(day, day)


def _apply_bound(point: Point, days: DateRange, earliest: date) -> DateRange:
    """A range that is open at one end runs for a week; «до» reaches back to the earliest day."""
    match point.bound:
        case "until":
            return DateRange(min(earliest, days.last), days.last)
        case "after":
            return DateRange(days.last + _DAY, days.last + _WEEK)
        case "since":
            return DateRange(days.first, max(days.last, days.first + _WEEK - _DAY))
        case "before":
            return DateRange(days.first - _WEEK, days.first - _DAY)
        case "eve":
            return DateRange(days.first - _DAY, days.first - _DAY)
        case "next" if point.weekdays:
            return _find_next_weekdays(days.last + _DAY + _WEEK * (max(point.nth or 1, 1) - 1), point.weekdays)
        case "previous" if point.weekdays:
            return _find_next_weekdays(days.first - _WEEK, point.weekdays)
    return days
