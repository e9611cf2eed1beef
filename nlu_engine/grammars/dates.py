"""Date phrases: parsed without context, then resolved against today and the trip. The rules are in docs/dates.md."""

from datetime import date, timedelta

from msgspec import Struct
from msgspec.structs import replace

from nlu_engine.grammars.date_calendar import add_length, get_month_range, locate_point
from nlu_engine.grammars.date_grammar import parse_points
from nlu_engine.grammars.date_point import DAYS_IN_MONTH, WEEKEND, Length, Point
from nlu_engine.grammars.numbers import find_first_number, scan_tokens
from nlu_engine.grammars.vocabulary import Vocabulary
from nlu_engine.values import DateRange, DateRejection

_SHIFT_WORDS = Vocabulary("numbers", "units", "shifts")
_CORRECTION_WORDS = Vocabulary("corrections")
_DAY = timedelta(1)
_WEEK = timedelta(7)


class DatePhrase(Struct, frozen=True, omit_defaults=True):
    start: Point
    end: Point | None = None
    has_alternatives: bool = False  # «20 чи 15 травня»: the ends may come in any order.
    slack: int = 0  # Days on each side, for «плюс-мінус».
    middle: tuple[Point, ...] = ()  # The alternatives between `start` and `end`.

    @classmethod
    def from_date(cls, day: date) -> DatePhrase:
        return cls(Point(year=day.year, month=day.month, day=day.day))

    @property
    def stay(self) -> int | None:
        """Days away, when the phrase is a length. A month counts as 30 here; `resolve_return` uses the calendar's."""
        length = self._get_length()
        return length.in_days if length else None

    @property
    def is_bare_month(self) -> bool:
        return self.start.month is not None and self == DatePhrase(Point(month=self.start.month))

    def with_month_of(self, other: DatePhrase) -> DatePhrase:
        """Inherit the month or year that only the later date `other` has: «з 10 по 15 липня»."""
        end = self.end and self.end.inherit_period_from_later(other.start)
        return replace(self, start=self.start.inherit_period_from_later(end or other.start), end=end)

    def with_month_after(self, earlier: DatePhrase) -> DatePhrase:
        """Take the month of an `earlier` date, or the next month when the day is smaller: «28 травня, потім 2-го»."""
        return replace(self, start=self.start.inherit_period_from_earlier(earlier.end or earlier.start))

    def resolve_alternatives(self, today: date, current: DateRange | None = None) -> tuple[DateRange, ...]:
        """The valid alternatives of «20, 22 чи 24 травня», in text order. Empty for one date or a range."""
        if not self.has_alternatives or not self.end:
            return ()
        points = [self.start, *self.middle, self.end]
        for index in range(1, len(points)):
            points[index] = points[index].inherit_period_from_earlier(points[index - 1])
        results = (DatePhrase(point, slack=self.slack).resolve_departure(today, current) for point in points)
        return tuple(dict.fromkeys(days for days in results if isinstance(days, DateRange)))

    def resolve_departure(self, today: date, current: DateRange | None = None) -> DateRange | DateRejection:
        """The days to leave on. `current` is the trip's date so far, which a bare day or weekday stays near."""
        try:
            days = self._resolve_range(today, _get_search_start(self.start, today, current))
            days = DateRange(days.first - timedelta(self.slack), days.last + timedelta(self.slack))
        except ValueError, OverflowError:
            return DateRejection.IMPOSSIBLE
        return DateRange(max(days.first, today), days.last) if days.last >= today else DateRejection.PAST

    def resolve_return(self, today: date, departure: date | None = None) -> date | DateRejection:
        """The first such day from the departure on; the last of a range. A day before the departure is PAST."""
        departure_day = max(departure or today, today)
        try:
            if length := self._get_length():
                return add_length(departure_day, length)
            days = self._resolve_range(today, _get_earliest_day(self.start, departure_day))
            if days.last <= departure_day and (self.start.relative or 0) > 0:
                days = self._resolve_range(departure_day, departure_day)  # «наступної неділі», as seen from the trip.
        except ValueError, OverflowError:
            return DateRejection.IMPOSSIBLE
        if days.last < departure_day:
            return DateRejection.PAST
        is_open_ended = self.start.bound in ("after", "since") and not self.end
        return max(days.first, departure_day) if is_open_ended else days.last

    def _get_length(self) -> Length | None:
        point = self.end or self.start
        if not point.length or point != Point(length=point.length, bound=point.bound):
            return None
        return point.length if point.length.in_days >= 0 else None

    def _resolve_range(self, today: date, earliest: date) -> DateRange:
        start = locate_point(self.start, today, earliest)
        if not self.end:
            return start
        end = locate_point(self.end, today, max(start.first, earliest))
        days = DateRange(min(start.first, end.first), end.last if end.last >= start.first else start.last)
        earliest_end = locate_point(self.end, today, earliest)
        if earliest_end.last < start.first:
            if self.has_alternatives and start.last - earliest_end.first < days.last - days.first:
                return DateRange(earliest_end.first, start.last)
            if self.start.month and self.end.month and earliest_end.last - today < days.last - days.first:
                return DateRange(today, earliest_end.last)  # The range is under way.
        return days


def parse_date(text: str) -> DatePhrase | None:
    """Read the words of one date or range, skipping any others."""
    points, has_alternatives, slack = parse_points(text)
    if not points:
        return None
    start, end = points[0], points[-1]
    if len(points) == 1:
        return DatePhrase(start, slack=slack)
    start, *middle = (_inherit_period(point, end, is_alternative=has_alternatives) for point in points[:-1])
    end = replace(end, bound=None) if end.bound == "until" else end
    return DatePhrase(start, end, has_alternatives, slack, tuple(middle) if has_alternatives else ())


def _inherit_period(point: Point, end: Point, *, is_alternative: bool) -> Point:
    """«20 чи 15 травня» is all in May, though «30 чи 1 червня» is not."""
    is_same_month = is_alternative and (point.day or 0) - (end.day or 0) < DAYS_IN_MONTH // 2
    return point.inherit_period_from_later(replace(end, day=None) if is_same_month else end)


def is_partial_correction(message: str) -> bool:
    """«*липня», «те саме число, але серпень»: what the message does not name stays."""
    is_marked = message.strip("*") != message
    return is_marked or any(token.kind in ("same_day", "slip") for token in scan_tokens(_CORRECTION_WORDS, message))


def parse_shift(text: str) -> int | None:
    """Signed days: «на день пізніше» is 1, «тиждень раніше» is -7, and a bare «пізніше» is 1."""
    tokens = scan_tokens(_SHIFT_WORDS, text)
    first = {token.kind: token for token in reversed(tokens)}
    # «назад» is also the way back, so it only counts when nothing clearer is said.
    direction = first.get("direction") or first.get("hint")
    if direction is None:
        return None
    unit = first["unit"].name if "unit" in first else "day"
    return int(direction.number) * Length.from_count(find_first_number(tokens) or 1, unit).in_days


def _is_bare_weekday(point: Point) -> bool:
    return point.weekdays is not None and point == Point(weekdays=point.weekdays, bound=point.bound)


def _get_earliest_day(point: Point, day: date) -> date:
    """A weekday named on that weekday is next week's, and so is a weekend named on Sunday."""
    return day + _DAY if _is_bare_weekday(point) and point.weekdays and point.weekdays[1] == day.weekday() else day


def _get_search_start(point: Point, today: date, current: DateRange | None) -> date:
    """The first day from which to search for `point`."""
    earliest = _get_earliest_day(point, today)
    if current is None or point.bound == "until" or point.relative is not None or point.length:
        return earliest
    is_weekday = _is_bare_weekday(point)
    if not is_weekday and (point.year or (point.has_period and point.unit != "month")):
        return earliest
    range_start = max(current.first, earliest)
    if current.first != current.last and locate_point(point, today, range_start).first <= current.last:
        return range_start
    if is_weekday:
        days_back = 2 if point.weekdays == WEEKEND else 3  # Wednesday is nearer the weekend that follows.
        return current.first - days_back * _DAY if current.first - today > _WEEK else earliest
    month = get_month_range(range_start)
    if point.day and month.last.day < point.day:
        raise ValueError("the trip's month has no such day")
    return max(month.first, earliest)
