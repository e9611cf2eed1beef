import re
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from nlu_engine.gazetteer import distance_km, load_gazetteer, tables

GAZETTEER = load_gazetteer()
CITIES = list(tables.read_cities())
AIRPORTS = list(tables.read_airports(GAZETTEER.places))
COUNTRIES = list(tables.read_countries())
AIRLINES = list(tables.read_airlines())
UKRAINIAN_NAME = re.compile("[А-ЩЮЯЄІЇҐ][А-ЩЮЯЄІЇҐа-щьюяєіїґ’ -]+")


def test_the_gazetteer_has_the_documented_size():
    assert sum(city.country != "UA" and bool(city.airports) for city, _ in CITIES) >= 650
    assert sum(city.country == "UA" and not city.airports for city, _ in CITIES) >= 45
    assert len(COUNTRIES) >= 100
    assert len(AIRLINES) >= 110


def test_codes_are_unique_and_well_formed():
    for rows, shape in [
        (CITIES, "(UA-)?[A-Z]{3}"),
        (AIRPORTS, "[A-Z]{3}"),
        (COUNTRIES, "[A-Z]{2}"),
        (AIRLINES, "[A-Z0-9]{2}"),
    ]:
        counts = Counter(record.code for record, _ in rows)
        assert [code for code in counts if counts[code] > 1 or not re.fullmatch(shape, code)] == []
    assert sum(len(city.airports) for city, _ in CITIES) == len(GAZETTEER.airports)
    assert not tables.read_other_codes().keys() & GAZETTEER.places.keys()


def test_case_forms_are_ukrainian_and_agree_with_each_other():
    for record, _ in CITIES + AIRPORTS + COUNTRIES:
        assert all(UKRAINIAN_NAME.fullmatch(form) and form[0] == record.name[0] for form in record.forms), record
        if record.name == record.locative:
            assert len(set(record.forms)) == 1, record
        else:
            assert record.genitive[-1] in "аяиіїуюов" or record.locative[-2:] in ("ах", "ях") or " " in record.name
            assert record.locative[-1] in "іїух" or " " in record.name, record
            assert record.accusative == record.name or record.accusative[-1] in "ую", record


def test_every_zone_exists_and_suits_the_longitude():
    for place in [*GAZETTEER.places.values(), *GAZETTEER.airports.values()]:
        hours = ZoneInfo(place.timezone).utcoffset(datetime(2027, 1, 15)).total_seconds() / 3600
        assert abs(hours - place.lon / 15) < 3, place
        assert -90 < place.lat < 90


def test_every_airport_lies_near_the_city_that_lists_it():
    for code, airport in GAZETTEER.airports.items():
        city = GAZETTEER.places[airport.city]
        assert airport.is_airport and not city.is_airport
        assert airport.code == code and airport.airports == (code,) and code in city.airports
        assert distance_km(airport, city) < 160, airport


def test_a_countrys_cities_lie_in_it():
    for country, _ in COUNTRIES:
        assert {GAZETTEER.places[code].country for code in country.cities} == {country.code}


def test_every_form_and_alias_finds_its_record():
    for place, aliases in CITIES + AIRPORTS:
        for text in (*place.forms, *aliases, place.code):
            match = GAZETTEER.find_place(text.lower())
            assert place.code in match.codes and match.score == 1, text
    for country, aliases in COUNTRIES:
        for text in (*country.forms, *aliases):
            assert GAZETTEER.find_country(text.lower()) == country, text
    for airline, aliases in AIRLINES:
        for text in (airline.name, *aliases, airline.code):
            assert GAZETTEER.find_airline(text.lower()).codes == (airline.code,), text


def test_a_popular_city_is_never_ambiguous():
    for code in tables.read_popular_cities():
        for form in GAZETTEER.places[code].forms:
            assert GAZETTEER.find_place(form).codes == (code,), form
