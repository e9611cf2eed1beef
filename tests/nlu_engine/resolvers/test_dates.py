from datetime import date, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from phrase_tables import parametrize_phrases

from nlu_engine.grammars.dates import DatePhrase, parse_date, parse_shift
from nlu_engine.grammars.holidays import get_holiday_range
from nlu_engine.values import DateRange, DateRejection

TODAY = date(2027, 3, 10)
MONTHS = "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня"


def format_value(value):
    if isinstance(value, DateRange):
        return "-".join(dict.fromkeys([format_value(value.first), format_value(value.last)]))
    if isinstance(value, date):
        return f"{value:%d.%m}" if value.year == 2027 else f"{value:%d.%m.%y}"
    return str(value)


@parametrize_phrases("departures")
def test_departure(text, expected):
    phrase = parse_date(text)
    assert format_value(phrase and phrase.resolve_departure(TODAY, None)) == expected


@parametrize_phrases("returns")
def test_return(text, expected):
    assert format_value(parse_date(text).resolve_return(TODAY, date(2027, 5, 14))) == expected


@parametrize_phrases("shifts")
def test_shift(text, expected):
    assert str(parse_shift(text)) == expected


@pytest.mark.parametrize(
    ("current", "text", "expected"),
    [
        ("20 червня", "15-го", "15.06"),
        ("20 червня", "з 10 по 15", "10.06-15.06"),
        ("20 червня", "31-го", "impossible"),
        ("20 червня", "на початку місяця", "01.06-10.06"),
        ("20 червня", "15 квітня", "15.04"),
        ("20 червня", "завтра", "11.03"),
        ("20 червня", "через тиждень", "17.03"),
        ("16 червня", "у пʼятницю", "18.06"),
        ("16 червня", "у понеділок", "14.06"),
        ("16 червня", "у середу", "16.06"),
        ("16 червня", "на вихідних", "19.06-20.06"),
        ("16 червня", "цієї пʼятниці", "12.03"),
        ("16 червня", "найближчої пʼятниці", "12.03"),
        ("16 червня", "наступної пʼятниці", "19.03"),
        ("у червні", "у суботу", "05.06"),
        ("у червні", "15-го", "15.06"),
        ("з 28 травня по 10 червня", "5-го", "05.06"),
        ("наступного тижня", "у пʼятницю", "19.03"),
        ("15 березня", "у пʼятницю", "12.03"),
        ("15 березня", "5-го", "05.04"),
    ],
)
def test_a_correction_stays_near_the_trip(current, text, expected):
    assert (
        format_value(parse_date(text).resolve_departure(TODAY, parse_date(current).resolve_departure(TODAY, None)))
        == expected
    )


@pytest.mark.parametrize(
    ("today", "text", "expected"),
    [
        (date(2027, 12, 30), "2 січня", "02.01.28"),
        (date(2027, 12, 30), "наступного тижня", "03.01.28-09.01.28"),
        (date(2027, 12, 30), "наступного місяця", "01.01.28-31.01.28"),
        (date(2027, 12, 26), "після різдва", "26.12-01.01.28"),
        (date(2027, 1, 2), "на новорічні свята", "02.01-07.01"),
        (date(2027, 1, 2), "взимку", "02.01-28.02"),
        (date(2027, 1, 2), "29 лютого", "impossible"),
        (date(2027, 1, 31), "через місяць", "28.02"),
        (date(2027, 4, 5), "31-го", "31.05"),
        (date(2027, 3, 13), "на вихідних", "13.03-14.03"),
        (date(2027, 3, 13), "цієї пʼятниці", "19.03"),
        (date(2027, 3, 14), "на вихідних", "20.03-21.03"),
        (date(2027, 3, 14), "цих вихідних", "14.03"),
        (date(2027, 3, 14), "наступного понеділка", "15.03"),
        (date(2027, 5, 3), "на великдень", "16.04.28"),
    ],
)
def test_week_month_and_year_boundaries(today, text, expected):
    assert format_value(parse_date(text).resolve_departure(today, None)) == expected


@pytest.mark.parametrize(
    ("there", "back", "expected"),
    [
        ("з 10 по", "по 15 липня", "10.07"),
        ("з 28 по", "по 3 серпня", "28.07"),
        ("з 28 по", "по 3.01.2028", "28.12"),
        ("з 20 по", "по 25 наступного місяця", "20.04"),
        ("10 - 12", "назад 20 липня", "10.07-12.07"),
        ("10 травня", "назад 15 липня", "10.05"),
        ("завтра", "назад 15 липня", "11.03"),
        ("у пʼятницю", "назад 15 липня", "12.03"),
        ("20-го", "на тиждень", "20.03"),
    ],
)
def test_the_departure_inherits_only_missing_fields(there, back, expected):
    assert format_value(parse_date(there).with_month_of(parse_date(back)).resolve_departure(TODAY, None)) == expected


@pytest.mark.parametrize(
    ("text", "days"),
    [("тиждень", 7), ("10 днів", 10), ("наступного дня", 1), ("того ж дня", 0), ("завтра", None), ("20 травня", None)],
)
def test_only_a_length_is_a_stay(text, days):
    assert parse_date(text).stay == days


def test_a_phrase_round_trips_through_json():
    phrase = parse_date("у суботу після великодня чи через 2 місяці ± 2 дні")
    assert msgspec.json.decode(msgspec.json.encode(phrase), type=DatePhrase) == phrase


@pytest.mark.parametrize(
    ("orthodox", "western"),
    [
        ("2024-05-05", "2024-03-31"),
        ("2025-04-20", "2025-04-20"),
        ("2026-04-12", "2026-04-05"),
        ("2029-04-08", "2029-04-01"),
    ],
)
def test_easter(orthodox, western):
    year = int(orthodox[:4])
    assert [str(get_holiday_range("easter", year, rite).first) for rite in (None, "western")] == [orthodox, western]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dates(date(2026, 1, 1), date(2060, 1, 1)), st.integers(0, 360))
def test_any_day_of_the_coming_year_is_read_back(today, ahead):
    day = today + timedelta(ahead)
    texts = [
        f"{day:%d.%m}",
        f"{day:%d/%m/%y}",
        f"{day}",
        f"{day.day} {MONTHS.split()[day.month - 1]}",
        f"через {ahead} днів",
    ]
    for phrase in [DatePhrase.from_date(day), *map(parse_date, texts)]:
        assert phrase.resolve_departure(today, None) == DateRange(day, day)
        assert phrase.resolve_return(today, None) == day


def test_a_chosen_day_that_has_gone_is_past():
    assert DatePhrase.from_date(TODAY - timedelta(1)).resolve_departure(TODAY, None) is DateRejection.PAST
