from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.gazetteer import Match, distance_km, load_gazetteer, tables

GAZETTEER = load_gazetteer()
POPULAR_FORMS = sorted(
    (form.lower(), code) for code in tables.read_popular_cities() for form in GAZETTEER.places[code].forms
)


def build_cases(**texts_by_code):
    return [(text, code) for code, texts in texts_by_code.items() for text in texts.split("; ")]


@pytest.mark.parametrize(
    ("text", "code"),
    build_cases(
        LWO="львів; зі львова; львовом; львову; во львове; львівського; м. львів; lviv; lvova; lwów",
        WAW="варшавою; варшавой; варшавы; варшавського аеропорту; varshavy; warszawy; аеропорт шопена; waw; з WAW",
        VIE="у відні; віднем; вены; веной; віденського; wien; vienna",
        PRG="празі; праге; празький; пражского; praha; prahy",
        ODS="одеського; одессы; odesy",
        IEV="києвом; киеве; kyiv; kyieva; жулян",
        KWG="кривого рогу; кривим рогом; кривой рог",
        IFO="франика; івано франківськ; іванофранківська",
        BCN="барси; барцелона; barcelona; barselony; барселона, іспанія; іспанія барселона",
        SSH="шарм; шарм ель шейх; шармом",
        REK="рейк'явік; рейк’явік; рейкʼявік; рейк`явік; рейкявік; рейкьявик",
        RMO="kiv; RMO; chișinău; кишиневе",
        KRK="krakow; kraków; krakova; баліце; краків баліце; краків (krk)",
        FRA="з франкфурта на майні",
        NYC="нью йорку; ньюйорк; new york",
        ROM="rome; римом; ryma",
        TCI="на тенеріфе; острів тенерифе",
        LTN="лондон лутон; лондона-лутон; лутон лондон; london ltn; лондон, аеропорт лутон",
        BGY="мілан бергамо; бергамо",
        WMI="варшава-модлін; модліна",
        KBP="борисполя; київ бориспіль",
        BES="брест франція",
        MLA="мальти",
        LUX="люксембургу",
    ),
)
def test_an_exact_form_matches(text, code):
    assert GAZETTEER.find_place(text) == Match((code,), 1.0)


@pytest.mark.parametrize(
    ("text", "code"),
    build_cases(
        WAW="варшва; вашрави; воршава; аршави; варсзава",
        LON="лондно; лондан; лодона",
        BCN="барселлона; борсилона; брселону",
        BUD="будапешд; будопешта; бдуапешт",
        HRK="harkova; хорькова",
        CPH="копенхаген; капенгагин",
        AMS="амстрдам; амтсердама",
        LTN="лондан лутон",
        VIE="vidnia",
        IEV="kyjiv; кієєва",
    ),
)
def test_a_typo_matches_with_a_lower_score(text, code):
    match = GAZETTEER.find_place(text)
    assert match.codes == (code,)
    assert 0.6 < match.score < 1


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("ірландії", {"DUB", "ORK", "SNN"}),
        ("на крит", {"HER", "CHQ"}),
        ("сан-хосе", {"SJC", "SJO"}),
        ("брест", {"BES", "BQT"}),
        ("goa", {"GOA", "GOI"}),
        ("паос", {"PFO", "PAS"}),
        ("дублна", {"DUB"}),  # Дубно is both rarer and further.
    ],
)
def test_an_ambiguous_name_gives_every_candidate(text, codes):
    assert set(GAZETTEER.find_place(text).codes) == codes


@pytest.mark.parametrize("filename", ["other_towns.txt", "ordinary_words.txt"])
def test_other_words_do_not_match_a_place(filename):
    words = (Path(__file__).parent / filename).read_text(encoding="utf-8").lower().split()
    assert len(words) > 300
    assert [word for word in words if GAZETTEER.find_place(word).codes] == []


@pytest.mark.parametrize("text", ["", " ", "✈️", "аеропорт", "до", "xyz", "краків рим", "рим франція", "рим" + " " * 80])
def test_what_names_no_one_place_is_unknown(text):
    assert GAZETTEER.find_place(text) == Match()


@pytest.mark.parametrize(
    ("text", "code"),
    build_cases(
        W6="візз; візейром; віззаір; wizzair; wizz air; виззэйр; w6; авіакомпанією візз ейр",
        FR="раян; раяном; райнейр; рианаір; ryanair; rayanair; райанэйром",
        LO="лот; лотом; польськими авіалініями",
        TK="турецькі авіалінії; турецькими; турецких авиалиний; turkish airlnes",
        PS="мау",
        LH="люфтганзою; люфтханзы; люфганза",
        AF="ейр франс; air france; з ейр франсом",
    ),
)
def test_an_airline_is_found(text, code):
    assert GAZETTEER.find_airline(text).codes == (code,)


@pytest.mark.parametrize("text", ["", "авіакомпанія", "лоукостер", "будь-яка", "укрзалізниця", "air"])
def test_what_names_no_airline_is_unknown(text):
    assert GAZETTEER.find_airline(text) == Match()


def test_a_country_is_found_in_any_case():
    assert GAZETTEER.find_country("до польщі").cities[0] == "WAW"
    assert GAZETTEER.find_country("італією").code == "IT"
    assert GAZETTEER.find_country("краків") is None


def test_only_exact_forms_are_known():
    assert all(map(GAZETTEER.is_known_name, ["Кракова", "кракове", "італії", "візейр"]))
    assert not any(map(GAZETTEER.is_known_name, ["зкракова", "кракв", "krk", "ним", "автра", ""]))


def test_a_shared_code_means_the_city():
    assert GAZETTEER.places["WAW"].airports == ("WAW", "WMI")
    assert (GAZETTEER.places["WAW"].name, GAZETTEER.airports["WAW"].name) == ("Варшава", "Шопена")
    assert GAZETTEER.airports["VIE"].forms == ("Відень", "Відня", "Відень", "Відні")
    assert GAZETTEER.places["TCI"].takes_na


def test_distance_is_along_the_great_circle():
    assert distance_km(GAZETTEER.airports["LHR"], GAZETTEER.airports["JFK"]) == pytest.approx(5540, abs=10)


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=90) | st.text("лондваршиіь -'wk", max_size=20))
def test_any_text_gives_known_codes_or_none(text):
    place, airline = GAZETTEER.find_place(text), GAZETTEER.find_airline(text)
    assert set(place.codes) <= GAZETTEER.places.keys() and set(airline.codes) <= GAZETTEER.airlines.keys()
    assert bool(place.codes) == (0 < place.score <= 1)


def test_swapped_letters_keep_a_popular_city_unless_they_spell_another_word():
    swaps = {
        form[:at] + form[at + 1] + form[at] + form[at + 2 :]: code
        for form, code in POPULAR_FORMS
        for at in range(len(form) - 1)
        if len(form) >= 7
    }
    unmatched = {typed[:5] for typed, code in swaps.items() if code not in GAZETTEER.find_place(typed).codes}
    assert unmatched <= {"натал", "болно", "дубіл"}


def test_of_equally_near_names_the_popular_one_comes_first():
    assert GAZETTEER.find_place("паос").codes == ("PFO", "PAS")
