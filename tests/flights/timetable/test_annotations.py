import pytest
from agency_sheets import (
    ALL_DAYS,
    OTHER_SEASON,
    SEASON,
    get_suggested_argument,
    read_departures,
    read_error,
    write_csv,
)

from common.errors import InputError
from flights.timetable.reading import read_timetable

ONE_DAY = SEASON | {"Дні": "", "Період": "08.06.2027"}


@pytest.mark.parametrize(
    "cells",
    [{"Статус": "Скасовано"}, {"Коментар": "рейс відмінено!"}, {"": "CNL"}, {"Ціна, EUR": "ВІДМІНА", "Місць": ""}],
)
def test_cancelled_row_is_not_sold(tmp_path, cells):
    assert list(read_departures(write_csv(tmp_path, SEASON, OTHER_SEASON | cells))) == ALL_DAYS


def test_timetable_with_only_cancelled_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match="усі рейси скасовано"):
        read_timetable(write_csv(tmp_path, SEASON | {"Статус": "скасовано"}))


def test_stop_sale_keeps_the_flight_without_seats(tmp_path):
    departures = read_departures(
        write_csv(tmp_path, SEASON | {"Статус": "у продажу"}, ONE_DAY | {"Статус": "STOP SALE"})
    )
    assert [flight.seats for flight in departures.values()] == [20, 0, 20, 20]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Примітка": "крім 08.06"}, ["01.06", "15.06", "22.06"]),
        ({"Примітка": "Окрім 1 і 22 червня."}, ["08.06", "15.06"]),
        ({"Примітка": "не літає 05.06–16.06.2027"}, ["01.06", "22.06"]),
        ({"Винятки": "08.06, 15.06"}, ["01.06", "22.06"]),
        ({"Період": "25.12.2027–12.01.2028", "Примітка": "крім 28.12, 04.01"}, ["11.01"]),
        ({"Період": "25.12.2027–12.01.2028", "Примітка": "крім 04.01"}, ["28.12", "11.01"]),
    ],
)
def test_excluded_dates_are_not_sold(tmp_path, cells, expected):
    assert list(read_departures(write_csv(tmp_path, SEASON | cells))) == expected


def test_excluded_date_without_a_flight_is_refused(tmp_path):
    error = read_error(write_csv(tmp_path, SEASON | {"Примітка": "крім 08.06, 16.06"}))
    assert error.startswith("клітинка J2 «Примітка»") and "не має рейсу" in error


def test_dated_row_overrides_its_season(tmp_path):
    departures = read_departures(write_csv(tmp_path, ONE_DAY | {"Ціна, EUR": 199}, SEASON))
    assert [flight.price for flight in departures.values()] == [300, 199, 300, 300]


def test_cancelled_date_is_removed_from_its_season(tmp_path):
    cancelled = {"Рейс": "7W 411", "Період": "08.06.2027", "Статус": "скасовано"}
    assert list(read_departures(write_csv(tmp_path, SEASON, cancelled))) == ["01.06", "15.06", "22.06"]


def test_cancelled_row_is_replaced_only_by_one_with_another_time(tmp_path):
    cancelled = ONE_DAY | {"Статус": "скасовано"}
    assert list(read_departures(write_csv(tmp_path, cancelled, ONE_DAY | {"Виліт": "10:00"}))) == ["08.06"]
    assert "рядок 3 продає його на 08.06.2027" in read_error(write_csv(tmp_path, cancelled, ONE_DAY))


@pytest.mark.parametrize(
    "note",
    [
        "у червні дорожче",
        "+15 € паливний",
        "15.06 виліт о 11:00",
        "через тиждень",
        "рейсу не буде",
        "лише для груп",
        "під питанням",
        "борт повний",
        "скасовано 15.06",
        "крім свят",
        "?",
        "дуже довга примітка про те, що цей рейс авіакомпанія, ймовірно, перенесе",
    ],
)
def test_note_that_may_affect_the_sale_is_refused_until_ignored(tmp_path, note):
    path = write_csv(tmp_path, SEASON | {"Примітка": note})
    error = read_error(path)
    assert error.startswith(f"клітинка J2 «Примітка»: «{note}»")
    assert list(read_departures(path, ignored_names=[get_suggested_argument(error, "--ignore")])) == ALL_DAYS


@pytest.mark.parametrize("note", ["гарячий тур", "харчування включено", "термінал 2", "питати Ірину, +380500000000"])
def test_other_note_is_listed_and_left_out(tmp_path, note):
    result = read_timetable(write_csv(tmp_path, SEASON | {"Примітка": note}))
    assert (result.errors, result.notes) == ([], [f"клітинка J2 «Примітка»: «{note}» не імпортовано"])


def test_unknown_status_is_refused(tmp_path):
    assert "невідомий статус «думаємо»" in read_error(write_csv(tmp_path, SEASON | {"Статус": "думаємо"}))


@pytest.mark.parametrize(
    ("position", "line"),
    [
        ("above", "Усі ціни нетто"),
        ("above", "Ціни вказано туди і назад"),
        ("above", "Час київський"),
        ("above", "Ціни в доларах"),
        ("above", "7W 411 15.06 летить із Катовіце"),
        ("below", "* у свята інакше"),
        ("below", "Дітям знижка 20%"),
        ("below", "Паливний збір;25"),
        ("below", "З 15.06 новий тариф"),
        ("below", "Скасовані рейси:"),
        ("below", "Червоним позначено рейси партнера"),
        ("below", ";;;;;;;350;10"),
    ],
)
def test_title_or_footnote_that_may_affect_the_sale_is_refused_until_ignored(tmp_path, position, line):
    path = write_csv(tmp_path, SEASON, **{position: [line]})
    name = get_suggested_argument(read_error(path), "--ignore")
    assert list(read_departures(path, ignored_names=[name])) == ALL_DAYS


def test_other_titles_and_footnotes_are_left_out(tmp_path):
    above = [
        "Чартерна програма 01.06–28.06.2027",
        "Ціни в євро, в один бік, з податками. Час місцевий",
        "Станом на 05.01.2027",
    ]
    below = ["Високий сезон (01.07–31.08)", "Липень 2027", "Усього;;;;;;;;20", "Менеджер: 050 000 00 00"]
    assert list(read_departures(write_csv(tmp_path, SEASON, above=above, below=below))) == ALL_DAYS
