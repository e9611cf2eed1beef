from datetime import date

import pytest

from common.errors import InputError
from flights.airspace import load_airspace, load_shipped_airspace
from flights.gateways import Gateway
from nlu_engine.gazetteer import distance_km, load_gazetteer

PLACES = load_gazetteer().places


def load_from_text(home, text):
    (home / "airspace.yaml").write_text(text, encoding="utf-8")
    return load_airspace(home)


def test_ukraine_is_closed_and_russia_and_belarus_get_nothing(tmp_path):
    airspace = load_airspace(tmp_path)
    assert [airspace.is_closed(PLACES[code]) for code in ("LWO", "KBP", "SVO", "MSQ", "WAW")] == [True] * 4 + [False]
    assert [airspace.list_gateways(PLACES[code]) for code in ("SVO", "MSQ", "WAW")] == [()] * 3


def test_lviv_flies_from_poland():
    expected = (Gateway("RZE", 170), Gateway("LUZ", 210), Gateway("KRK", 330), Gateway("WAW", 380))
    assert load_shipped_airspace().list_gateways(PLACES["LWO"]) == expected


@pytest.mark.parametrize(
    ("city", "expected"),
    [("IEV", {"RMO", "WAW"}), ("ODS", {"RMO", "IAS"}), ("CWC", {"SCV"}), ("UDJ", {"KSC", "BUD"}), ("UCK", {"LUZ"})],
)
def test_a_city_gets_the_airports_that_its_people_use(city, expected):
    assert expected <= {gateway.code for gateway in load_shipped_airspace().list_gateways(PLACES[city])}


def test_every_ukrainian_place_has_four_believable_gateways():
    for place in (place for place in PLACES.values() if place.country == "UA"):
        gateways = load_shipped_airspace().list_gateways(place)
        distances = [gateway.road_km for gateway in gateways]
        assert len(gateways) == 4
        assert distances == sorted(distances)
        assert {gateway.code for gateway in gateways} & {"WAW", "KRK", "BUD", "BUH"}
        for gateway in gateways:
            assert gateway.road_km % 10 == 0
            assert 0.95 < gateway.road_km / distance_km(place, PLACES[gateway.code]) < 2.2, (place.name, gateway)


@pytest.mark.parametrize("codes", ["[LWO, KBP]", "lwo, kbp", "\n  - LWO\n  - KBP"])
def test_the_operator_reopens_airports(tmp_path, codes):
    airspace = load_from_text(tmp_path, f"checked: 01.05.2027\nreopened: {codes}")
    assert airspace.checked == date(2027, 5, 1)
    assert [airspace.is_closed(PLACES[code]) for code in ("LWO", "IEV", "ODS", "SVO")] == [False, False, True, True]


def test_opening_ukraine_does_not_open_russia(tmp_path):
    airspace = load_from_text(tmp_path, "checked: 2027-05-01\nclosed: []")
    assert [airspace.is_closed(PLACES[code]) for code in ("ODS", "SVO")] == [False, True]


def test_a_closed_neighbour_is_no_gateway(tmp_path):
    airspace = load_from_text(tmp_path, "checked: 2027-05-01\nclosed: [UA, MD, NO]")
    assert airspace.list_gateways(PLACES["ODS"])[0] == Gateway("IAS", 350)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reopened: [LWO]", "missing required field `checked`"),
        ("checked: 31.06.2027", "`31.06.2027` is not a date .* - at `checked`"),
        ("checked: 05/01/2027", "`05/01/2027` is not a date .* - at `checked`"),
        ("checked: 2027-05-01\nreopened: [Львів]", "`ЛЬВІВ` is not a known airport code like LWO - at `reopened`"),
        ("checked: 2027-05-01\nclosed: [UKR]", "`UKR` is not a known country code like UA - at `closed`"),
        ("checked: 2027-05-01\nclosed:", "got `null` - at `closed`"),
        ("checked: 2027-05-01\nreopen: [LWO]", "unknown field `reopen`"),
        ("checked: 2027-05-01\nversion: 2", "at `version`"),
    ],
)
def test_a_bad_file_is_refused_with_the_key_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"airspace\.yaml: .*{cause}"):
        load_from_text(tmp_path, text)
