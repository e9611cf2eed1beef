import re
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from bot.nlg import filters
from bot.nlg.grammar import FROM, IN, format_plural, resolve_prepositions
from bot.nlg.renderer import quote_text
from bot.nlg.samples import create_sample_values
from bot.nlg.templates import TemplateRenderer, load_templates
from common.errors import InputError
from nlu_engine.gazetteer import load_gazetteer
from policies.state.validation import ValidationCode

TEMPLATES = load_templates()
PLACES = load_gazetteer().places
BROKEN = re.compile(r"[{}\ue000\ue001]|None|  | [,.?]")


def render_all(values):
    return [resolve_prepositions(variant(values)) for variants in TEMPLATES.values() for variant in variants]


def test_every_template_renders_with_every_place():
    for place in PLACES.values():
        texts = render_all(create_sample_values(place))
        assert not [text for text in texts if BROKEN.search(text)]
        city = PLACES[place.city]
        assert all(any(form in text for text in texts) for form in city.forms)


def test_every_template_renders_with_the_numbers_1_to_125():
    ones = {1, 21, 31, 41, 51, 61, 71, 81, 91, 101, 121}
    few = {one + step for one in ones for step in (1, 2, 3)}
    for count in range(1, 126):
        texts = render_all(create_sample_values(count=count))
        assert not [text for text in texts if BROKEN.search(text)]
        assert f"{count} {'пасажир' if count in ones else 'пасажири' if count in few else 'пасажирів'}" in texts


@pytest.mark.parametrize(("count", "text"), [(1, "1 квиток"), (2, "2 квитки"), (5, "5 квитків"), (112, "112 квитків")])
def test_plurals(count, text):
    assert format_plural(count, "квиток", "квитки", "квитків") == text


@pytest.mark.parametrize(
    ("before", "filter", "code", "text"),
    [
        ("летіти ", "from", "LWO", "летіти зі Львова"),
        ("летіти ", "from", "IST", "летіти зі Стамбула"),
        ("летіти ", "from", "WAW", "летіти з Варшави"),
        ("рейс ", "from", "KRK", "рейс із Кракова"),
        ("рейс ", "from", "OSL", "рейс з Осло"),
        ("рейси ", "from", "RZE", "рейси із Жешува"),
        ("", "from", "LTN", "З Лондона (Лутон)"),
        ("пересадка ", "in", "VIE", "пересадка у Відні"),
        ("пересадка ", "in", "MUC", "пересадка в Мюнхені"),
        ("аеропорт ", "in", "PAR", "аеропорт у Парижі"),
        ("аеропорт ", "in", "ATH", "аеропорт в Афінах"),
        ("рейс ", "to", "TCI", "рейс на Тенеріфе"),
        ("рейс ", "to", "ROM", "рейс до Рима"),
    ],
)
def test_places_take_the_right_case_and_preposition(before, filter, code, text):
    assert resolve_prepositions(before + filters.FILTERS[filter](PLACES[code])) == text


def test_sums_and_years():
    templates = TemplateRenderer(TEMPLATES, date(2027, 3, 10))
    assert filters.format_money(Decimal("12345.5"), "UAH") == "12\u00a0345,50\u00a0грн"
    assert templates.render_template("field.return_date", day=date(2027, 5, 14)) == "назад 14 травня (пт)"
    assert templates.render_template("field.return_date", day=date(2028, 1, 5)) == "назад 5 січня 2028 (ср)"


def test_a_quote_stays_short_plain_text():
    assert quote_text(f"{{{{ 7*7 }}}}\n<b>{FROM}{IN}") == "{{ 7*7 }} <b>"
    assert len(quote_text("я" * 4000)) == 61


def test_loading_names_every_bad_template(tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text('a: "{{ plase|to }}"\nb: {c: "{{ place|dative }}"}\nd: ["fine", "{% if %}"]\ne:\nf: fine')
    with pytest.raises(InputError) as caught:
        load_templates([path])
    assert re.findall(r"bad.yaml, `(.*?)`", str(caught.value)) == ["a", "b.c", "d", "e"]


def test_the_shipped_templates_pass_the_check(tmp_path):
    assert load_templates(stamp_directory=tmp_path).keys() == TEMPLATES.keys()


def test_the_check_is_skipped_only_for_sources_that_have_passed(tmp_path, monkeypatch):
    path = tmp_path / "texts.yaml"
    path.write_text('a: "{{ count }}"')
    load_templates([path], tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("bot.nlg.templates.create_sample_values", dict)
        assert load_templates([path], tmp_path)["a"][0]({"count": 3}) == "3"
    path.write_text('a: "{{ cuont }}"')
    for _ in range(2):
        with pytest.raises(InputError, match="cuont"):
            load_templates([path], tmp_path)


def test_the_code_names_only_templates_that_exist():
    root = Path(filters.__file__).parents[2]
    source = "".join(
        path.read_text("utf-8") for package in ("bot", "policies") for path in (root / package).rglob("*.py")
    )
    named = set(re.findall(r'(?:add_act|create_act|render_template|_render)\(\s*"([\w.]+)"', source))
    named |= {f"button.{name}" for name in re.findall(r'create_\w*button\(\s*(?:state, )?"([\w.]+)"', source)}
    named |= {f"validation.{code}" for code in ValidationCode}
    assert len(named) > 150
    assert named - TEMPLATES.keys() - load_templates([filters.RESPONSES / "ticketing.yaml"]).keys() == set()
