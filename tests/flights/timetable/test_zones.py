from datetime import time

import pytest
from agency_sheets import SEASON, read_departures, read_error, rename_column, write_csv

# Poland skips 02:00–03:00 on Sunday 28 March 2027, and Türkiye has no summer time.
SUNDAYS = SEASON | {"Куди": "Анталія", "Дні": "нд", "Період": "20.03.2027–05.04.2027"}


def add_time_zone(row, qualifier):
    return rename_column(rename_column(row, "Виліт", f"Виліт {qualifier}"), "Приліт", f"Приліт {qualifier}")


@pytest.mark.parametrize(
    ("qualifier", "winter_times", "summer_times"),
    [
        ("(київський час)", (time(8, 15), time(15, 35)), (time(8, 15), time(14, 35))),
        ("UTC", (time(10, 15), time(17, 35)), (time(11, 15), time(17, 35))),
        ("(GMT+3)", (time(7, 15), time(14, 35)), (time(8, 15), time(14, 35))),
    ],
)
def test_times_are_converted_to_local_on_each_date(tmp_path, qualifier, winter_times, summer_times):
    departures = read_departures(write_csv(tmp_path, add_time_zone(SUNDAYS, qualifier)))
    times = {day: (flight.departs, flight.arrives) for day, flight in departures.items()}
    assert times == {"21.03": winter_times, "28.03": summer_times, "04.04": summer_times}


def test_conversion_moves_the_date(tmp_path):
    row = add_time_zone(SEASON | {"Виліт": "0:30", "Приліт": "4:50", "Примітка": "крім 08.06"}, "за Києвом")
    departures = read_departures(write_csv(tmp_path, row))
    assert list(departures) == ["31.05", "14.06", "21.06"]
    assert {(flight.departs, flight.days_later) for flight in departures.values()} == {(time(23, 30), 1)}


def test_departure_after_24_00_is_on_the_next_day(tmp_path):
    departures = read_departures(write_csv(tmp_path, SEASON | {"Виліт": "24:10", "Приліт": "5:30"}))
    assert list(departures) == ["02.06", "09.06", "16.06", "23.06"]
    assert (departures["02.06"].departs, departures["02.06"].days_later) == (time(0, 10), 0)


def test_time_zone_of_only_one_column_is_refused(tmp_path):
    assert read_error(write_csv(tmp_path, rename_column(SEASON, "Виліт", "Виліт, UTC"))).startswith("клітинка E1")


@pytest.mark.parametrize(
    ("cells", "address"),
    [
        ({"Виліт": "2:00"}, "D2"),
        ({"Виліт": "2:45", "Період": "28.03.2027"}, "D2"),
        ({"Звідки": "AYT", "Куди": "KRK", "Дні": "сб", "Виліт": "23:55", "Приліт": "2:10"}, "E2"),
    ],
)
def test_time_skipped_by_the_clock_change_is_refused(tmp_path, cells, address):
    error = read_error(write_csv(tmp_path, SUNDAYS | cells))
    assert error.startswith(f"клітинка {address}") and "28.03.2027 годинники переводять" in error


def test_dated_row_resolves_a_skipped_time(tmp_path):
    rows = SUNDAYS | {"Виліт": "2:30"}, SUNDAYS | {"Виліт": "3:00", "Період": "28.03.2027"}
    assert [flight.departs.hour for flight in read_departures(write_csv(tmp_path, *rows)).values()] == [2, 3, 2]
