from hypothesis import given, settings
from hypothesis import strategies as st
from phrase_tables import parametrize_phrases

from nlu_engine.grammars.money import parse_money
from nlu_engine.grammars.numbers import parse_number
from nlu_engine.resolvers.party import count_people, parse_age
from nlu_engine.values import Money


@parametrize_phrases("numbers")
def test_number(text, expected):
    assert str(parse_number(text)) == expected


@parametrize_phrases("money")
def test_money(text, expected):
    money = parse_money(text)
    assert (f"{money.amount.normalize():f} {money.currency}" if money else "None") == expected


@parametrize_phrases("people")
def test_people(text, expected):
    assert str(count_people(text)) == expected


@parametrize_phrases("ages")
def test_age(text, expected):
    assert str(parse_age(text)) == expected


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10**9), st.sampled_from(["", " ", "\u00a0", ".", ","]))
def test_thousands_may_be_grouped_in_any_way(amount, separator):
    assert parse_money(f"{amount:,} грн".replace(",", separator)) == Money(amount, "UAH")
