"""The days of the holidays that people travel for, as kept in Ukraine."""

from datetime import date, timedelta

from nlu_engine.values import DateRange

# Month, day and length in days. Each school sets its own breaks, so those are a little wider than the usual week.
_FIXED = {
    "new_year": (1, 1, 1),
    "epiphany": (1, 6, 1),
    "old_new_year": (1, 14, 1),
    "valentine": (2, 14, 1),
    "womens_day": (3, 8, 1),
    "spring_break": (3, 23, 9),
    "labour_day": (5, 1, 1),
    "may_holidays": (5, 1, 9),
    "kupala": (6, 24, 1),
    "constitution": (6, 28, 1),
    "saviour": (8, 6, 1),
    "independence": (8, 24, 1),
    "knowledge_day": (9, 1, 1),
    "defenders": (10, 1, 1),
    "autumn_break": (10, 25, 9),
    "halloween": (10, 31, 1),
    "nicholas": (12, 6, 1),
    "christmas_eve": (12, 24, 1),
    "christmas": (12, 25, 1),
    "new_year_holidays": (12, 25, 14),
    "new_years_eve": (12, 31, 1),
}
_DAYS_FROM_EASTER = {"palm_sunday": -7, "easter": 0, "trinity": 49}


def get_holiday_range(name: str, year: int, rite: str | None) -> DateRange:
    """`rite` is "western" for the Catholic Easter and "julian" for fixed feasts in the old style."""
    if name in _DAYS_FROM_EASTER:
        easter = _compute_western_easter(year) if rite == "western" else _compute_orthodox_easter(year)
        day = easter + timedelta(_DAYS_FROM_EASTER[name])
        return DateRange(day, day)
    month, day_number, length = _FIXED[name]
    first = date(year, month, day_number) + timedelta(_compute_julian_offset(year) if rite == "julian" else 0)
    return DateRange(first, first + timedelta(length - 1))


def _compute_julian_offset(year: int) -> int:
    return year // 100 - year // 400 - 2


def _compute_orthodox_easter(year: int) -> date:
    """Gauss's rule for the Julian calendar."""
    moon = (19 * (year % 19) + 15) % 30
    sunday = (2 * (year % 4) + 4 * (year % 7) + 6 * moon + 6) % 7
    return date(year, 3, 22) + timedelta(moon + sunday + _compute_julian_offset(year))


def _compute_western_easter(year: int) -> date:
    """The anonymous Gregorian computus."""
    century, rest = divmod(year, 100)
    moon = (19 * (year % 19) + century - century // 4 - (8 * century + 13) // 25 + 15) % 30
    sunday = (32 + 2 * (century % 4) + 2 * (rest // 4) - moon - rest % 4) % 7
    late = (year % 19 + 11 * moon + 22 * sunday) // 451
    return date(year, 3, 22) + timedelta(moon + sunday - 7 * late)
