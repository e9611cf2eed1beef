"""Messages on which the shipped model is unsure or wrong, and that the dialogue state settles."""

import pytest

REQUEST = "з Кракова до Рима 14 квітня, один дорослий"


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([REQUEST, "900 PLN"], {"max_price": 900, "currency": "PLN"}),
        ([REQUEST, "бюджет 4100 CZK"], {"max_price": 4100, "currency": "CZK"}),
        ([REQUEST, "іншою авіакомпанією"], {"avoided_airlines": ["FR"]}),
        (["з Кракова до Рима 14 квітня", "а назад?", "22 квітня"], {"date": "2027-04-14", "return_date": "2027-04-22"}),
        (["як добратися з Праги до Мадрида?"], {"origin": "PRG", "destination": "MAD"}),
    ],
)
async def test_the_trip_gets_the_values_that_were_meant(dialogue, messages, expected):
    await dialogue.send_text(*messages)
    assert {field: dialogue.trip.get(field) for field in expected} == expected
