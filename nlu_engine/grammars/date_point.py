"""What the words say about one day or period, before any calendar is consulted."""

from decimal import Decimal
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

WEEKEND = (5, 6)
WHOLE_WEEK = (0, 6)
DAYS_IN_MONTH = 30  # For half a month, and for a length whose first day is not known.


class Length(Struct, frozen=True):
    months: int = 0
    days: int = 0

    @classmethod
    def from_count(cls, count: Decimal | int, unit: str) -> Length:
        """Half a day is rounded up: «півтора тижня» is 11 days."""
        if unit in ("day", "week"):
            return cls(days=ceil(count * (7 if unit == "week" else 1)))
        months = count * (12 if unit == "year" else 1)
        return cls(int(months), int((months - int(months)) * DAYS_IN_MONTH))

    @property
    def in_days(self) -> int:
        return self.months * DAYS_IN_MONTH + self.days


class Point(Struct, frozen=True, omit_defaults=True):
    """One end of a date phrase. Names come from `words/dates.txt`."""

    # The period that it lies in.
    year: int | None = None
    month: int | None = None
    season: int | None = None  # Its first month.
    quarter: int | None = None
    holiday: str | None = None
    rite: str | None = None
    unit: str | None = None  # «наступного тижня» is the week with `relative` 1.
    relative: int | None = None
    from_today: int | None = None  # «завтра» is 1.

    # The days that it picks in that period.
    day: int | None = None
    part: str | None = None
    weekdays: tuple[int, int] | None = None  # First and last, from Monday as 0: a weekend is (5, 6).
    nth: int | None = None  # Which of the period's `weekdays`; -1 is the last.

    # How far from there it lies or reaches.
    length: Length | None = None  # From today, or from the departure: «через тиждень».
    offset: Length | None = None  # From the days above: «за тиждень до Різдва».
    bound: str | None = None

    @property
    def has_period(self) -> bool:
        return (
            bool(self.month or self.season or self.quarter or self.holiday or self.unit) or self.from_today is not None
        )

    def inherit_period_from_later(self, later: Point) -> Point:
        """Take the month, week or year that was said once for both ends: «з 28 по 3 серпня» starts in July."""
        if self.month and not self.year and later.month and later.year:
            return replace(self, year=later.year - (self.month > later.month))
        if self.has_period or self.length or self.relative is not None:
            return self
        if self.weekdays and not self.day and not self.nth:
            return replace(self, unit="week", relative=later.relative) if later.unit == "week" else self
        back = int(bool(self.day and later.day and self.day > later.day))
        if later.month:
            years, month = divmod(later.month - 1 - back, 12)
            year = later.year and later.year + years
            return replace(self, month=month + 1, year=year, unit=later.unit, relative=later.relative)
        if later.unit == "month" and later.relative is not None:
            return replace(self, unit="month", relative=later.relative - back)
        return self

    def inherit_period_from_earlier(self, earlier: Point) -> Point:
        """Give a bare day the month of `earlier`, or the next month when the day is smaller."""
        if not self.day or self.has_period or self.length or not earlier.month:
            return self
        years, month = divmod(earlier.month - 1 + (self.day < (earlier.day or 0)), 12)
        return replace(self, month=month + 1, year=earlier.year and earlier.year + years)
