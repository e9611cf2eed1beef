from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from flights.data_files import TextAmount, TextDate
from flights.rates import OTHER_CURRENCIES, load_rates

HUNDRED = Decimal(100)
SHIPPED = date(2026, 1, 2)


def load_from_text(home, text):
    (home / "rates.yaml").write_text(text, encoding="utf-8")
    return load_rates(home)


def test_the_shipped_rates_convert_every_way(tmp_path):
    rates = load_rates(tmp_path)
    assert rates.dated == SHIPPED
    assert rates.convert_amount(HUNDRED, "EUR", "UAH") == 4955
    assert rates.convert_amount(Decimal(4217), "UAH", "USD") == 100
    assert rates.convert_amount(HUNDRED, "USD", "EUR") == Decimal("85.11")
    assert all(rates.convert_amount(HUNDRED, code, "UAH") for code in OTHER_CURRENCIES)
    assert rates.convert_amount(HUNDRED, "JPY", "UAH") is None


def test_a_new_euro_rate_leaves_the_others_with_their_own_date(tmp_path):
    rates = load_from_text(tmp_path, "date: 01.05.2027\nEUR: 55,20\nPLN: 13.8")
    assert rates.convert_amount(HUNDRED, "EUR", "UAH") == 5520
    assert rates.convert_amount(HUNDRED, "PLN", "UAH") == 1380
    assert rates.convert_amount(HUNDRED, "USD", "EUR") == Decimal("85.11")
    assert rates.dated == rates.get_rate_date("PLN", "UAH") == date(2027, 5, 1)
    assert rates.get_rate_date("USD", "UAH") == SHIPPED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("EUR: 55", "missing required field `date`"),
        ("date: 2027-05-01\nUSD: 45", "missing required field `EUR`"),
        ("date: 2027-05-01\nEUR: 0", "`0` is not a positive number .* - at `EUR`"),
        ("date: 2027-05-01\nEUR: .nan", "`.nan` is not a positive number .* - at `EUR`"),
        ("date: 2027-05-01\nEUR: 5520", "a number near 49.6 - at `EUR`"),
        ("date: 2027-05-01\nEUR: 55\nHUF: 14,2", "hryvnias for one HUF, a number near 0.13.* - at `HUF`"),
        ("date: 2027-05-01\nEUR: 55\nUDS: 45", "unknown field `UDS`"),
    ],
)
def test_a_bad_file_is_refused_with_the_key_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"rates\.yaml: .*{cause}"):
        load_from_text(tmp_path, text)


@settings(derandomize=True, max_examples=50)
@given(st.dates(date(2000, 1, 1)), st.decimals("0.0001", "9999", places=4))
def test_dates_and_amounts_read_back_in_either_spelling(day, amount):
    assert TextDate(day.isoformat()).value == TextDate(f"{day.day}.{day.month:02}.{day.year}").value == day
    assert TextAmount(str(amount)).value == TextAmount(str(amount).replace(".", ",")).value == amount
