"""Parsers of the cells that hold dates, periods, times or weekdays. Each raises `CellError`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from typing import NamedTuple

from flights.timetable.messages import CellError
from flights.timetable.words import VOCABULARY, fold_text

YEARS = range(2000, 2100)
EXCEL_EPOCH = date(1899, 12, 30)
MAX_HOUR = 29  # Timetables write the small hours of the next day as 24:20 or 25:10.

type DateRange = tuple[date, date]  # Inclusive.

_MIDNIGHT = r"(?:[ t]0?0:00(?::00)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-./]?(\d\d|(?<=\D)\d)[-./]?(\d\d|(?<=\D)\d){_MIDNIGHT}")
_YEAR_LAST = re.compile(
    rf"(\d\d?|[^\W\d]+)([-./ ]) ?(\d\d?|[^\W\d]+)[-./, ]+(\d{{4}}|\d\d)(?: ?р\.?| року|\.)?{_MIDNIGHT}"
)
_WITHOUT_YEAR = re.compile(r"(\d\d?)(?:\.(\d\d)| ([^\W\d]+))\.?")
_RANGE_SEPARATOR = re.compile(r" ?- ?| (?:по|до|to) | ?(?:\.\.+|…) ?")
_LIST_SEPARATOR = re.compile(rf" ?[,;] ?| (?:{'|'.join(VOCABULARY.conjunctions)}) ")
_TIME = re.compile(
    r"(?:(?P<day>.{6,}\d)[ t,]+(?=\d\d?:))?(?P<hour>\d\d?)[:.-]?(?P<minute>\d\d)(?::00)?"
    r" ?(?:(?P<meridiem>[ap])\.?m\.?)? ?(?:\(?\+ ?(?P<offset>[0-2])\)?)?"
)
_MONTHS = {name: number for number, names in enumerate(VOCABULARY.months, 1) for name in names}
_WEEKDAY_DIGITS = (
    {name: str(number) for number, names in enumerate(VOCABULARY.weekdays, 1) for name in names}
    | VOCABULARY.day_sets
    | dict.fromkeys(VOCABULARY.conjunctions, ",")
)


class TimeCell(NamedTuple):
    time: time
    day_offset: int | None = None  # From «+1» or «24:20».
    day: date | None = None  # From «14.05.2027 6:40».


def iterate_days(first: date, last: date) -> Iterator[date]:
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def find_season_year(titles: Iterable[str]) -> int | None:
    """Return the one year that `titles` name, as in «Літо 2027». A winter season spans two years, so it has none."""
    text = fold_text(" ".join(titles))
    years = set(re.findall(r"(?<![\d./-])20\d\d(?![.-]?\d)", text))
    return int(years.pop()) if len(years) == 1 and not re.search(r"зим|winter|20\d\d ?[/-] ?\d", text) else None


def parse_date(text: str, default_year: int | None = None) -> date:
    text = text.casefold()
    if re.fullmatch(r"[3-7]\d{4}", text):  # A date cell that has lost its format.
        return EXCEL_EPOCH + timedelta(int(text))
    year, month, day = _split_date(text, default_year)
    if year not in YEARS:
        raise CellError("year_out_of_range", first=YEARS[0], last=YEARS[-1])
    try:
        return date(year, month, day)
    except ValueError:
        raise CellError("nonexistent_date") from None


def _split_date(text: str, default_year: int | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.fullmatch(text):
        day, separator, month, year_digits = match.groups()
        year = int(year_digits) + (YEARS[0] if len(year_digits) == 2 else 0)
        if day[:3] in _MONTHS:
            day, month = month, day
        if day.isdecimal() and month[:3] in _MONTHS:
            return year, _MONTHS[month[:3]], int(day)
        if day.isdecimal() and month.isdecimal():
            # With slashes, Excel puts the month first in some countries.
            if separator == "/" and int(day) != int(month) and max(int(day), int(month)) <= 12:
                raise CellError("ambiguous_date")
            is_month_first = separator == "/" and int(month) > 12
            return (year, int(day), int(month)) if is_month_first else (year, int(month), int(day))
    if (match := _WITHOUT_YEAR.fullmatch(text)) and (match[2] or match[3][:3] in _MONTHS):
        if default_year is None:
            raise CellError("missing_year")
        return default_year, int(match[2] or _MONTHS[match[3][:3]]), int(match[1])
    raise CellError("invalid_date")


def parse_date_ranges(text: str, default_year: int | None = None) -> list[DateRange]:
    """Parse a date, a period, or a list of them. An omitted month or year is that of the next date in `text`."""
    text = fold_text(text)
    with suppress(CellError):
        return [_parse_date_range(text, default_year)]  # A comma may be part of one date: «May 14, 2027».
    ranges: list[DateRange] = []
    for item in reversed(_LIST_SEPARATOR.split(text)):
        ranges.append(_parse_date_range(item, default_year, ranges[-1][0] if ranges else None))
    return sorted(set(ranges))


def _parse_date_range(text: str, default_year: int | None, next_date: date | None = None) -> DateRange:
    text = re.sub("^(?:з|із|від|с|from) ", "", text)
    # «01.05-14» also has the form of one date, so a text with both dots and a dash is a period.
    separators = list(_RANGE_SEPARATOR.finditer(text))
    if not separators or ("." not in text and text.count("-") == len(separators) == 2):
        day = _parse_date_before(text, default_year, next_date)
        return day, day
    error = CellError("invalid_period")
    for separator in separators:
        try:
            last = _parse_date_before(text[separator.end() :], default_year, next_date)
            first = _parse_date_before(text[: separator.start()], default_year, last)
        except CellError as end_error:
            error = end_error if len(separators) == 1 else error
        else:
            if last < first:
                raise CellError("reversed_period")
            return first, last
    raise error


def _parse_date_before(text: str, default_year: int | None, next_date: date | None) -> date:
    if next_date is None:
        return parse_date(text, default_year)
    if re.fullmatch(r"\d\d?", text):
        return parse_date(f"{text}.{next_date:%m.%Y}")
    day = parse_date(text, next_date.year)
    # Only a short step back crosses the new year: «20.12–10.01.2027», but not «14.06–01.05.2027».
    return parse_date(text, next_date.year - 1) if day.month - next_date.month > 5 else day


def parse_time(text: str) -> TimeCell:
    match = _TIME.fullmatch(text.casefold())
    # 0.25 is also how Excel shows 6:00 in a cell that has lost its format.
    if match is None or text.startswith("0.") or int(match["minute"]) > 59:
        raise CellError("invalid_time")
    hour, day_offset = int(match["hour"]), int(match["offset"]) if match["offset"] else None
    if hour > (12 if match["meridiem"] else 23 if match["offset"] or ":" not in text else MAX_HOUR):
        raise CellError("invalid_time")
    if match["meridiem"]:
        hour = hour % 12 + 12 * (match["meridiem"] == "p")
    elif hour >= 24:
        hour, day_offset = hour - 24, 1
    return TimeCell(time(hour, int(match["minute"])), day_offset, parse_date(match["day"]) if match["day"] else None)


def parse_weekdays(text: str) -> int:
    """Return a bit mask with Monday lowest, from «пн, чт», «пт–нд», «щодня» or digits such as 1.3.5.."""
    digits = re.sub(r"[^\W\d_]+\.?", lambda word: _WEEKDAY_DIGITS.get(word[0].rstrip("."), "?"), fold_text(text))
    digits = re.sub(" ?- ?", "-", digits)
    span_pattern = r"([1-7])(?:-([1-7]))?"
    # «1-3-5» could be a list or a range, so a remaining dash is an error.
    if not (spans := re.findall(span_pattern, digits)) or re.sub(rf"{span_pattern}|[ ,;./_]", "", digits):
        raise CellError("invalid_weekdays")
    mask = 0
    for first, last in spans:
        for offset in range((int(last or first) - int(first)) % 7 + 1):
            mask |= 1 << (int(first) - 1 + offset) % 7
    return mask
