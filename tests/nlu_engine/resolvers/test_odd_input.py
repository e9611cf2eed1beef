"""No grammar raises, whatever the words and their order."""

import re
from datetime import date
from importlib.resources import files

import pytest
from grammars import run_all_parsers
from hypothesis import given, settings
from hypothesis import strategies as st
from phrase_tables import TABLES

WORDS = sorted({word for table in TABLES.iterdir() for word in table.read_text(encoding="utf-8").split()})
WORD_SEQUENCES = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    WORD_SEQUENCES | st.text("0123456789 .,:/-", max_size=14) | st.text(),
    st.dates(date(2026, 1, 1), date(2040, 1, 1)),
    st.integers(0, 400),
)
def test_any_words_give_a_valid_value_or_none(text, today, ahead):
    run_all_parsers(text, today, ahead)


@pytest.mark.parametrize("piece", ["9", "1.", "1,", "1 ", "1-", "тисяч ", "я", "до ", "² ٣ ", "день ", "\x00"])
def test_long_repeats_are_read(piece):
    run_all_parsers(piece * 1000)


@pytest.mark.parametrize(
    "text",
    [
        "31.12.9999",
        "після 31.12.9999",
        "01.01.0001",
        "на травневі у 20-х числах",
        "великдень 99999",
        "9" * 30 + " млрд років",
    ],
)
def test_the_ends_of_the_calendar(text):
    run_all_parsers(text)


def test_the_word_lists_nest_no_alternatives():
    for words in (files("nlu_engine.grammars") / "words").iterdir():
        assert not re.findall(r"\([^)]*[(~]", words.read_text(encoding="utf-8")), words.name
