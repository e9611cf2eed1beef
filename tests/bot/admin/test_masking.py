import pytest

from bot.admin.masking import mask_names
from nlu_engine.prediction import NluPrediction, Span
from nlu_engine.ukrainian import read_words


def build_prediction(text, *spans):
    return NluPrediction(text, read_words(text), (("none", 1.0),), (("question", 1.0),), spans)


@pytest.mark.parametrize("change_case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "template",
    [
        "у {Марини} {Гнатенко} астма, чи можна інгалятор?",
        "чи дадуть {Петрові} {Савчуку} візок?",
        "лечу з {Оксаною} {Іванівною} {Шевцовою}",
        "квиток для {Софії} {Бондар} до Рима",
        "у {Смирнова} алергія",
        "це місце для {Ковальчука}",
        "{Дарʼя} {Жмурко}-{Лисенко} не летить",
        "а {Тарасу} {Пупсу} треба віза?",
        "chy mozhna {Oleni} {Hnatenko} z kotom",
        "{Олена} {Берег} не летить",
        "у {Сергея} {Кузнецова} собака",
    ],
)
def test_names_are_masked_in_any_grammatical_and_letter_case(template, change_case):
    parts = change_case(template).replace("}", "{").split("{")
    expected = "".join("***" if index % 2 else part for index, part in enumerate(parts))
    assert mask_names(build_prediction("".join(parts))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "з Кракова до Кранева завтра",
        "хочу в Срібні Піски",
        "Софія Варшава на двох",
        "Зеленогайка",
        "чи є подарункові сертифікати?",
        "Святий Влас",
        "Краків - Коста Дорада",
        "Лазурний Берег",
        "коли люди летять з котом",
        "скільки ліків можна взяти? Інгалятор теж",
        "ЧИ МОЖНА ІНГАЛЯТОР",
    ],
)
def test_places_and_ordinary_words_are_not_masked(text):
    assert mask_names(build_prediction(text)) == text


def test_capitalized_unknown_words_are_masked():
    assert mask_names(build_prediction("у Гульнари Алимбек астма")) == "у *** *** астма"


def test_the_models_personal_spans_are_masked():
    text = "нгуєн не відповідає на 12 34 5"
    spans = Span(0, 5, "surname", "нгуєн"), Span(23, 30, "phone", "12 34 5")
    assert mask_names(build_prediction(text, *spans)) == "*** не відповідає на ***"
