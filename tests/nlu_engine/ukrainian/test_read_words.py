import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.gazetteer import load_gazetteer, tables
from nlu_engine.ukrainian import read_words
from nlu_engine.ukrainian.characters import unify_apostrophes
from nlu_engine.words import split_words


def normalize_text(text):
    return " ".join(word.text for word in read_words(text))


@pytest.mark.parametrize("mark", "'’ʼ‘`´\"*")
def test_every_apostrophe_becomes_one(mark):
    assert normalize_text(f"у п{mark}ятницю") == "у п'ятницю"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (unicodedata.normalize("NFD", "Київ, мій рейс"), "київ , мій рейс"),
        ("Варша\u0301ва", "варшава"),
        ("Вар\u200bша\u00adва ✈\ufe0f", "варшава ✈"),
        ("рейс ５ травня", "рейс 5 травня"),
        ("Kpаків i Львiв", "краків і львів"),
        ("з KRК", "з krk"),
        ("dfhшава", "варшава"),
        ("LOTом уLondon", "lot ом у london"),
        ("даааа ніііі такк", "да ні так"),
        ("Ніцццца", "ніцца"),
        ("1О липня, 3ОО євро, 5О", "10 липня , 300 євро , 50"),
        ("з Віднядо Риги", "з відня до риги"),
        ("var6ava", "варшава"),
    ],
)
def test_odd_characters_are_repaired(typed, meant):
    assert normalize_text(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("p dfhifdb lj hbvf pfdnhf", "з варшави до рима завтра"),
        ("nfr", "так"),
        ("Ys", "ні"),
        ("z [jxe d Gfhb;", "я хочу в париж"),
        ("xb ' htqc&", "чи є рейс ?"),
        (",elm kfcrf, yf g`znybw.", "будь ласка , на п'ятницю"),
        ("квиток lj hbvf на 12.05", "квиток до рима на 12.05"),
        ("bp dtys j 10^30", "из вены о 10:30"),
        ("yf g'znt nhfdyz", "на п'яте травня"),
        ("за тарифом k...", "за тарифом k . . ."),
        ("htqc LOT lj KRK", "рейс lot до krk"),
    ],
)
def test_the_wrong_layout_is_retyped(typed, meant):
    assert normalize_text(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("z Krakova do Rymu na 5 travnia", "з кракова до риму на 5 травня"),
        ("hochu", "хочу"),
        ("pyatnycia", "п'ятниця"),
        ("tak", "так"),
        ("NI", "ні"),
        ("ho4u", "хочу"),
        ("dvoie doroslyh", "двоє дорослих"),
        ("kwytok z Warszawy", "квиток з варшави"),
        ("skilky koshtuie kvytok do Lvova?", "скільки коштує квиток до львова ?"),
        ("khochu doRyma", "хочу до рима"),
        ("reis Wizz Air W6 1431 z KRK", "рейс wizz air w 6 1431 з krk"),
        ("hochu poletity do Hrabovets", "хочу полетіти до грабовец"),
    ],
)
def test_latin_letters_become_cyrillic(typed, meant):
    assert normalize_text(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("зКракова доРима", "з кракова до рима"),
        ("зваршави назавтра", "з варшави на завтра"),
        ("варшавалондон", "варшава лондон"),
        ("зваршавидорима", "з варшави до рима"),
        ("5травня", "5 травня"),
        ("доГрабовця", "до грабовця"),
        ("хочуквиток", "хочу квиток"),
    ],
)
def test_missing_spaces_are_put_back(typed, meant):
    assert normalize_text(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Задар Дортмунд Неаполь Доха назад",
        "доповідь наступність зворушений недорогий отримувач спорту відкриті четвертому",
        "хочу до Грабовця або Варшавки",
        "LOT",
        "Wizz Air",
        "KRK",
        "krk fco 12.05",
        "London",
        "Tromso",
        "що означає тариф y або QX",
        "рейс lo 281 на A320",
        "I need a flight to London",
        "ok",
        "no",
        "/start",
        "https://example.com/nfr",
    ],
)
def test_what_is_meant_as_typed_is_left_alone(text):
    assert read_words(text) == split_words(text)


def test_no_ukrainian_name_of_a_place_is_changed():
    forms = {unify_apostrophes(form) for place in load_gazetteer().places.values() for form in place.forms}
    assert [form for form in forms if normalize_text(form) != " ".join(word.text for word in split_words(form))] == []


@pytest.mark.parametrize("frame", ["{}", "хочу до {}", "hochu do {}", "[jxe lj {}"])
def test_a_latin_name_still_names_its_city(frame):
    gazetteer = load_gazetteer()
    names = [name for _, aliases in tables.read_cities() for name in aliases if name.isascii() and name.isalpha()]
    found = {name: gazetteer.find_place(read_words(frame.format(name))[-1].text) for name in names}
    assert [name for name in names if found[name].codes != gazetteer.find_place(name).codes] == []


def test_offsets_index_the_text_as_typed():
    text = "\u200bзКра\u0301кова lj Gfhb;f"
    assert [text[word.start : word.end] for word in read_words(text)] == ["з", "Кра\u0301кова", "lj", "Gfhb;f"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text() | st.text("zyiahcKRİßł зКвіїЬ'’`[];,.^-1\u0301\u0306\u200b\ufe0f✈\n"))
def test_words_of_any_text_are_in_order_and_never_empty(text):
    words = read_words(text)
    assert all(word.text and 0 <= word.start < word.end <= len(text) for word in words)
    assert all(earlier.end <= later.start for earlier, later in pairwise(words))


@pytest.mark.parametrize("unit", ["а", "iy", "рим", "a,", "\u0301", "z ", "iyiyiyiyiyiyiyiyiyiyiyiyiyiy "])
def test_a_very_long_text_is_read_to_its_end(unit):
    text = unit * 5000 + " завтра"
    assert read_words(text)[-1].end == len(text)
