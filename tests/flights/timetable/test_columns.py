from datetime import time
from decimal import Decimal

import pytest
from agency_sheets import (
    ALL_DAYS,
    OTHER_SEASON,
    SEASON,
    get_suggested_argument,
    read_departures,
    read_error,
    rename_column,
    write_csv,
)
from charters import write_sheet

from common.errors import InputError
from flights.timetable.options import ImportOptions
from flights.timetable.reading import read_timetable

ROUTE_ROW = {title: cell for title, cell in SEASON.items() if title not in ("Звідки", "Куди")}


@pytest.mark.parametrize(
    ("title", "synonym"),
    [
        *(
            ("Ціна, EUR", synonym)
            for synonym in (
                "Дорослий (12+), €",
                "Ціна продажу в один бік, євро",
                "Вартість квитка з податками [EUR]",
                "Adult fare OW, EUR",
                "price_eur",
                "Цiна*, €",
            )
        ),
        ("Місць", "Блок місць, шт."),
        ("Місць", "Вільних місць"),
        ("Виліт", "Час вильоту (за місцевим часом)"),
        ("Період", "Дати польотів"),
        ("Дні", "Дні вильоту"),
        ("Рейс", "Рейс (чартер)"),
    ],
)
def test_heading_synonym_gives_the_same_flights(tmp_path, title, synonym):
    expected = read_departures(write_csv(tmp_path, SEASON))
    assert read_departures(write_csv(tmp_path, rename_column(SEASON, title, synonym))) == expected


@pytest.mark.parametrize(
    ("title", "qualified_title"),
    [
        *(
            ("Ціна, EUR", f"Ціна {qualifier}, EUR")
            for qualifier in ("(нетто)", "в обидва боки", "RT", "без зборів", "за двох", "від", "тис.", "для агентів")
        ),
        ("Місць", "Місць (на сезон)"),
        ("Виліт", "Виліт (за Варшавою)"),
    ],
)
def test_unknown_qualifier_is_refused_until_the_column_is_mapped(tmp_path, title, qualified_title):
    expected = read_departures(write_csv(tmp_path, SEASON))
    path = write_csv(tmp_path, rename_column(SEASON, title, qualified_title))
    error = read_error(path)
    assert f"1 «{qualified_title}»" in error
    assert read_departures(path, column_mappings=[get_suggested_argument(error, "--column")]) == expected


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("Паливний збір", "20"),
        ("Знижка", "є"),
        ("Дитина (2-16)", "200"),
        ("Дитина нетто", "200"),
        ("Ціна туди й назад", "550"),
        ("Бронь групи", "5"),
        ("Стоп-продаж", "+"),
        ("Активний", "ні"),
        ("Інше", "15.06 немає"),
        ("Трансфер", "скасовано"),
        ("Харчування", "доплата 10 €"),
        ("", "12"),
    ],
)
def test_unknown_column_that_may_affect_the_sale_is_refused_until_ignored(tmp_path, title, cell):
    path = write_csv(tmp_path, SEASON | {title: cell}, OTHER_SEASON | {title: cell})
    error = read_error(path)
    assert error.startswith("клітинка J2")
    assert len(read_departures(path, ignored_names=[get_suggested_argument(error, "--ignore")])) == 5


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("№ з/п", "17"),
        ("Менеджер", "Ірина, 050 000 00 00"),
        ("Час у польоті", "4:20"),
        ("Дата оновлення", "05.01.2027"),
        ("Комісія, %", "8"),
        ("Собівартість, EUR", "240"),
        ("Виліт, UTC", "7:15"),
        ("Напрямок", "Єгипет"),
        ("Готель", "Корал"),
        ("Доплата", ""),
    ],
)
def test_column_that_cannot_affect_the_sale_is_left_out(tmp_path, title, cell):
    expected = read_departures(write_csv(tmp_path, SEASON))
    assert read_departures(write_csv(tmp_path, SEASON | {title: cell})) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Дитина (2–11 років)": "250", "Інфант до 2 р., €": "25"}, {"child_price": 250, "infant_price": 25}),
        ({"CHD": "−15%", "INF": "безкоштовно"}, {"child_price": Decimal(255), "infant_price": 0}),
        ({"Продано": "6"}, {"seats": 14}),
        ({"Продано місць": "6", "Залишок": "14"}, {"seats": 14}),
        ({"Вільно": "3"}, {"seats": 3}),
        ({"Місць": "під запит"}, {"seats": 0}),
        ({"Багаж": "23+8 кг"}, {"checked_bags": 1, "baggage": "23+8 кг"}),
        ({"Багаж": "2×23 кг + ручна поклажа 8 кг"}, {"checked_bags": 2}),
        ({"Багаж": "лише ручна поклажа"}, {"checked_bags": 0, "baggage": "лише ручна поклажа"}),
        ({"Багаж, кг": "8"}, {"checked_bags": 0, "baggage": "8 кг"}),
        ({"Виліт": "21:00", "Приліт": "26:20"}, {"arrives": time(2, 20), "days_later": 1}),
    ],
)
def test_optional_columns(tmp_path, cells, expected):
    flight = read_departures(write_csv(tmp_path, SEASON | cells))["01.06"]
    assert {field: getattr(flight, field) for field in expected} == expected


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"Дитина, $": "250"}, "J2 «Дитина, $»: ціна в USD, а рядок — у EUR"),
        ({"Дитина": "75%"}, "знижкою або часткою"),
        ({"Дитина": "#ССЫЛКА!"}, "помилка у формулі"),
        ({"Продано": "21"}, "продано 21, а місць лише 20"),
        ({"Продано": "5", "Вільно": "10"}, "виходить 15"),
        ({"Багаж": "20 кг за 30 €"}, "не є нормою багажу"),
        ({"Дата": "08.06.2027"}, "не збігається"),
        ({"Період": "28.06–01.05.2027"}, "закінчується раніше"),
    ],
)
def test_conflicting_cells_are_refused(tmp_path, cells, cause):
    assert cause in read_error(write_csv(tmp_path, SEASON | cells))


@pytest.mark.parametrize("route", ["Краків — Шарм-ель-Шейх", "Краків-Шарм-ель-Шейх", "KRK-SSH", "KRK → SSH", "KRK/SSH"])
def test_route_column(tmp_path, route):
    flight = read_departures(write_csv(tmp_path, ROUTE_ROW | {"Маршрут": route}))["01.06"]
    assert (flight.origin, flight.destination) == ("KRK", "SSH")


@pytest.mark.parametrize("route", ["KRK-SSH-KRK", "Краків – Хургада – Краків", "Краків-Хургада-Краків", "Краків"])
def test_route_with_other_than_two_airports_is_refused(tmp_path, route):
    assert "не є маршрутом в один бік" in read_error(write_csv(tmp_path, ROUTE_ROW | {"Маршрут": route}))


@pytest.mark.parametrize(
    "period",
    [
        "01.06-28.06.27",
        "з 01.06.2027 по 28.06.2027",
        "1–28 червня 2027",
        "2027-06-01 - 2027-06-28",
        "01.06, 08.06, 15.06 та 22.06.2027",
        "1, 8, 15, 22 червня 2027",
        "01.06–10.06, 12.06–28.06.2027",
    ],
)
def test_period_formats(tmp_path, period):
    assert list(read_departures(write_csv(tmp_path, SEASON | {"Період": period}))) == ALL_DAYS


def test_period_across_the_new_year(tmp_path):
    assert list(read_departures(write_csv(tmp_path, SEASON | {"Період": "25.12–06.01.2028"}))) == ["28.12", "04.01"]


def test_omitted_year_comes_only_from_a_title_with_one_season(tmp_path):
    row = SEASON | {"Період": "01.06–28.06"}
    assert list(read_departures(write_csv(tmp_path, row, above=["Літо 2027", "Оновлено 20.12.2026"]))) == ALL_DAYS
    assert "не має року" in read_error(write_csv(tmp_path, row, above=["Сезон 2026/27"]))


def test_departure_and_arrival_with_their_own_dates(tmp_path):
    row = SEASON | {"Дні": "", "Період": "", "Виліт": "08.06.2027 22:15", "Приліт": "09.06.2027 03:35"}
    flight = read_departures(write_csv(tmp_path, row))["08.06"]
    assert (flight.departs, flight.arrives, flight.days_later) == (time(22, 15), time(3, 35), 1)


def test_two_row_header(tmp_path):
    header = (
        "Рейс;Маршрут;;Час;;Дні;Період;;Ціна, EUR;;Місця;\n;Звідки;Куди;Виліт;Приліт;;з;по;Дорослий;Дитина;Блок;Продано"
    )
    path = write_sheet(tmp_path, "7W 411;KRK;HRG;9:15;14:35;вт;01.06.2027;28.06.2027;300;250;20;2", header=header)
    flight = read_departures(path)["22.06"]
    assert (flight.price, flight.child_price, flight.currency, flight.seats) == (300, 250, "EUR", 18)


def test_second_table_has_its_own_columns(tmp_path):
    second_table = [
        "",
        "Рейс;Звідки;Куди;Виліт;Приліт;Дні;Період;Місць;Ціна, $",
        "7W 413;KRK;HRG;9:15;14:35;;04.06.2027;40;310",
    ]
    flight = read_departures(write_csv(tmp_path, SEASON, below=second_table))["04.06"]
    assert (flight.price, flight.currency, flight.seats) == (310, "USD", 40)


def test_invalid_or_unused_mapping_is_refused(tmp_path):
    with pytest.raises(InputError, match="Стовпці Лелеки"):
        ImportOptions(["Тариф=Щось"])
    result = read_timetable(write_csv(tmp_path, SEASON), ImportOptions(["Тариф=Ціна"]))
    assert result.errors == ["--column: стовпця «тариф» у файлі немає"]
