from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.resolvers.contacts import find_email, find_phone, parse_birth_date, parse_gender

MONTHS = (
    "січня", "лютого", "березня", "квітня", "травня", "червня",
    "липня", "серпня", "вересня", "жовтня", "листопада", "грудня",
)  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("067 000 00 00", "+380670000000"),
        ("мій номер (067) 000-00-00", "+380670000000"),
        ("380670000000", "+380670000000"),
        ("80670000000", "+380670000000"),
        ("670000000", "+380670000000"),
        ("О67 000 00 00", "+380670000000"),
        ("нуль шістдесят сім сто двадцять сорок один нуль два", "+380671204102"),
        ("03.04.1991 0670000000", "+380670000000"),
        ("0670000000 0500000000", "+380670000000"),
        ("0048 500 000 000", "+48500000000"),
        ("48500000000", "+48500000000"),
        ("+4740000000", "+4740000000"),
        ("+44 (0)7700 900000", "+447700900000"),
        ("510 000 000", None),
        ("647-555-0100", None),
        ("+380 67 000 00", None),
        ("14.05.2027", None),
        ("з 14.05.2027 - 20.05.2027", None),
        ("670 000 000 грн", None),
        ("W6 1403", None),
        ("1" * 30, None),
    ],
)
def test_phones(text, expected):
    assert find_phone(text) == expected


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1900, 1, 1), date(2030, 1, 1)))
def test_a_birth_date_is_parsed_in_any_usual_format(day):
    in_words = f"Народилася {day.day}-го {MONTHS[day.month - 1]} {day.year} року"
    texts = (f"{day:%d.%m.%Y}р.", f"{day.day}/{day.month}/{day.year}", f"{day:%d %m %Y}", day.isoformat(), in_words)
    assert set(map(parse_birth_date, texts)) == {day}


@pytest.mark.parametrize("text", ["14.05", "14.05.90", "31.02.1990", "05/14/1990", "14.05.19900", "1" * 4000])
def test_an_ambiguous_or_invalid_birth_date_is_rejected(text):
    assert parse_birth_date(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("моя пошта olena.k+trip@mail.example.com.", "olena.k+trip@mail.example.com"),
        ("olena@example", None),
        ("olena..k@example.com", None),
        ("олена@example.com", None),
        ("a@b@example.com", None),
    ],
)
def test_emails(text, expected):
    assert find_email(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ж", "f"),
        ("стать: чоловіча", "m"),
        ("авжеж жіноча", "f"),
        ("чоловік не летить", None),
        ("чоловік передзвонить", None),
        ("жіноча і чоловіча", None),
        ("стать", None),
    ],
)
def test_genders(text, expected):
    assert parse_gender(text) == expected
