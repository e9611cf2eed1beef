import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flights.aircraft import AIRCRAFT, find_aircraft


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("боїнг 737", "737"),
        ("737", "737"),
        ("на 737-му", "737"),
        ("Б737-800", "738"),
        ("боїнгом 737 макс 8", "7M8"),
        ("73h", "738"),
        ("73Н", "738"),
        ("a320", "320"),
        ("а320", "320"),
        ("аеробус а-321 нео", "32Q"),
        ("літак а 380", "388"),
        ("ембраер 195", "E95"),
        ("e195-e2", "295"),
        ("ан-148", "A81"),
        ("атр 72", "AT7"),
        ("дрімлайнері", "789"),
        ("боїнг 787 дрімлайнер", "789"),
    ],
)
def test_a_type_is_found_as_people_write_it(text, code):
    assert find_aircraft(text) is AIRCRAFT[code]


@pytest.mark.parametrize("text", ["", "боїнг", "боїнг 320", "ан-225", "ту-148", "гелікоптер", "737" * 100])
def test_nothing_is_guessed(text):
    assert find_aircraft(text) is None


def test_every_type_is_found_by_its_own_name_and_code():
    for aircraft in AIRCRAFT.values():
        assert find_aircraft(aircraft.name) is find_aircraft(aircraft.code) is aircraft


@settings(derandomize=True, max_examples=100)
@given(st.text("аеінaben -073829\n"))
def test_letter_case_and_outer_spaces_do_not_matter(text):
    assert find_aircraft(f" {text.upper()} ") is find_aircraft(text)
