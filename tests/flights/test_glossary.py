import pytest

from flights.glossary import explain_code


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Y", "Y — економклас"),
        ("у", "Y — економклас"),
        ("клас j у квитку", "J — бізнес-клас"),
        ("q", "Q — зазвичай економклас зі знижкою"),
        ("пнр", "PNR — запис про бронювання"),
        ("«ow»", "OW — квиток в один бік"),
        ("non-ref", "NONREF — тариф"),
        ("vgml", "VGML — веганське"),
    ],
)
def test_a_code_is_explained(text, start):
    assert explain_code(text).startswith(start)


@pytest.mark.parametrize("text", ["", "XYZ", "у квитку", "OW чи RT", "Y " * 100])
def test_anything_else_is_not(text):
    assert explain_code(text) is None
