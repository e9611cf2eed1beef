import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu_engine.knowledge.concepts import extract_phrase_keys
from nlu_engine.knowledge.stems import build_term_key


@pytest.mark.parametrize(
    "forms",
    [
        "read a letter|Reading letters",
        "city|cities|city's",
        "run|running|runs",
        "bake|baked|baking",
        "glass|glasses",
        "книга|у книзі|книгами|книг|кни\u0301гу",
        "річка|річці|річкою",
        "квиток|квитка|квитків",
        "стіл|стола|на столі",
        "піч|печі",
        "кіт|коти|котом",
        "вогонь|вогнем",
        "учитель|учителя|учителеві",
        "злітна смуга|злітній смузі|злітною смугою",
        "читати|читає|читають|читала",
        "м'яч|мʼяча|М’ячем",
    ],
)
def test_the_forms_of_a_term_meet(forms):
    assert len({build_term_key(form) for form in forms.split("|")}) == 1


@pytest.mark.parametrize("pair", ["sing|sin", "bed|be", "car|cat", "риба|рибалка", "кіт|кит", "ліс|лис"])
def test_other_words_stay_apart(pair):
    assert len({build_term_key(word) for word in pair.split("|")}) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=40))
def test_any_text_gives_phrases_that_are_parts_of_its_key(text):
    assert all(f" {phrase} " in f" {build_term_key(text)} " for phrase in extract_phrase_keys(text))
