import re

import pytest
from gold_frames import resolve_values
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.resolvers.name_forms import load_word_list
from nlu_engine.resolvers.names import parse_names
from nlu_engine.resolvers.passport import romanize_name


def format_names(names):
    return ", ".join(f"{name.given_name}/{name.surname}" for name in names)


def resolve_labelled_names(text):
    """In `text`, <…> is a given name, {…} a surname and |…| a patronymic."""
    for pattern, label in ((r"<(.+?)>", "given_name"), (r"\{(.+?)}", "surname"), (r"\|(.+?)\|", "patronymic")):
        text = re.sub(pattern, rf"[\1]({label})", text)
    return format_names(resolve_values(text))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Юлія Згурська", "YULIIA ZGHURSKA"),
        ("Ярослав Щербань-Їжак", "YAROSLAV SHCHERBAN-YIZHAK"),
        ("Мар’яна Ґалаґан", "MARIANA GALAGAN"),
        ("andrii o'neil", "ANDRII ONEIL"),
        ("Łucja Müller", "LUCJA MULLER"),
    ],
)
def test_passport_romanization(name, expected):
    assert romanize_name(name) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("на <Івана> {Коваля}", "IVAN/KOVAL"),
        ("для <Олени> {Гончарук}", "OLENA/HONCHARUK"),
        ("на <Петра> {Гнатенка}", "PETRO/HNATENKO"),
        ("для <Андрія> |Ілліча| {Полтавця}", "ANDRII/POLTAVETS"),
        ("на <Олександра> {Дубового}", "OLEKSANDR/DUBOVYI"),
        ("на <Олександру> {Дубову}", "OLEKSANDRA/DUBOVA"),
        ("для <Миколи> {Гмирі}", "MYKOLA/HMYRIA"),
        ("<Ользі> {Сороці}", "OLHA/SOROKA"),
        ("з <Тарасом> {Вернигорою}", "TARAS/VERNYHORA"),
        ("без {Дмитренка}", "/DMYTRENKO"),
    ],
)
def test_oblique_cases_become_nominative(text, expected):
    assert resolve_labelled_names(text) == expected


@pytest.mark.parametrize(
    "name", ["Ольга Сорока", "Микола Сова", "Петро Лозовий", "Олександра Іванова", "Северина Гмиря", "Ivana Kovalia"]
)
def test_a_nominative_is_unchanged(name):
    given_name, surname = name.split()
    assert resolve_labelled_names(f"<{given_name}> {{{surname}}}") == romanize_name(f"{given_name}/{surname}")


def test_every_listed_given_name_is_unchanged_beside_any_listed_surname():
    surnames = list(load_word_list("surnames"))
    for index, given_name in enumerate([*load_word_list("male"), *load_word_list("female")]):
        name = f"{given_name} {surnames[index % len(surnames)]}".title()
        assert [found.full_name for found in parse_names(name)] == [romanize_name(name)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<Марія> та <Петро> {Коваль}", "MARIIA/KOVAL, PETRO/KOVAL"),
        ("{Ковалі} <Марія> і <Петро>", "MARIIA/KOVAL, PETRO/KOVAL"),
        ("<Віра> й <Олег> {Іванови}", "VIRA/IVANOVA, OLEH/IVANOV"),
        ("<Олег> і <Віра> {Заславська}", "OLEH/ZASLAVSKYI, VIRA/ZASLAVSKA"),
        ("<Олег> {Яворський} і <Віра>, прізвище те саме", "OLEH/YAVORSKYI, VIRA/YAVORSKA"),
        ("<Олег> {Яворський} і <Віра>", "OLEH/YAVORSKYI, VIRA/"),
        ("<Олег> {Дацко} {Гмиря} <Віра>", "OLEH/DATSKO, VIRA/HMYRIA"),
        ("<Анна-Марія> {ван дер Меєр}", "ANNA-MARIIA/VAN DER MEIER"),
        ("імʼя <Олег>, прізвище {Дацко}", "OLEH/DATSKO"),
        ("{Дацко} <Коля>, тобто <Микола>", "MYKOLA/DATSKO"),
        ("прізвище {Дацко Мюллер}", "/DATSKO MIULLER"),
        ("{Дацко} <О>.", "/DATSKO"),
    ],
)
def test_words_are_grouped_into_people(text, expected):
    assert resolve_labelled_names(text) == expected


@pytest.mark.parametrize(
    "text",
    ["{Олег} <Дацко>", "<Олег> <Дацко>", "{Олег Дацко}", "<Олег> Дацко", "Олег {Дацко}", "{Дацко} <Олег> Іванович"],
)
def test_label_errors_are_repaired(text):
    assert resolve_labelled_names(text) == "OLEH/DATSKO"


def test_a_capitalized_ordinary_word_is_not_added_to_a_name():
    assert resolve_labelled_names("Краще <Олег>") == "OLEH/"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Мене звати Олег Дацко", "OLEH/DATSKO"),
        ("Дацко Олег Іванович", "OLEH/DATSKO"),
        ("віра та олег дацко", "VIRA/DATSKO, OLEH/DATSKO"),
        ("Софія Гмиря 03.04.1991\nOleh Datsko", "SOFIIA/HMYRIA, OLEH/DATSKO"),
        ("Софія", "SOFIIA/"),
        ("Одну секунду", ""),
        ("Ті Самі Дані", ""),
        ("Пізніше напишу", ""),
        ("знову дорого", ""),
        ("а Олег летить?", ""),
    ],
)
def test_names_are_parsed_without_labels(text, expected):
    assert format_names(parse_names(text)) == expected


NAME_WORDS = st.sampled_from(
    ["Олег", "Віри", "Ковалі", "та", ",", "де", "О", "Іванівна", "тобто", "на", "Ay", "-", "’"]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(NAME_WORDS | st.text(max_size=5), max_size=6).map(" ".join))
def test_any_text_gives_only_non_empty_names(text):
    assert all(name.full_name for name in parse_names(text))
