"""What staff teach reaches a running worker with no restart, and is tried on the queue first."""

import pytest
from admin_site import open_site

from bot.admin.audit import find_audit_records
from bot.registry.overrides import Alias, NluOverrides, normalize_alias, normalize_answer
from common.errors import InputError
from nlu_engine.faq.entries import Entry

TO_RESORT = "з Кракова до Зеленогайки завтра"
QUESTION = "Де знаходиться ваш офіс?"
ANSWER = "Чекаємо вас на другому поверсі."
ALIAS = {"name": "зеленогайка", "place": "VAR", "forms": []}
ENTRY = {"examples": [QUESTION], "answer": ANSWER}


async def save_change(site, kind, status=200, text="", **change):
    return await site.post_json(f"lessons/{kind}", status, changes=[change], text=text)


async def test_an_alias_fixes_its_queued_messages_until_it_is_removed(store_settings):
    async with open_site(store_settings) as site:
        await site.send_as_chat("before", TO_RESORT, "з Рима до Синьогайки")
        typed = {"name": " Зеленогайка ", "place": "варна"}
        preview = await site.post_json("lessons/alias/preview", new=typed)
        assert (preview["forms"]["locative"], preview["answered"]) == ("зеленогайці", [TO_RESORT])
        assert (await site.get_json("lessons"))["aliases"] == []

        saved = await save_change(site, "alias", new=typed, text=TO_RESORT)
        assert saved["trial"]["is_passed"] and "до Варни" in saved["trial"]["reply"]
        assert list(await site.get_review_reasons()) == ["з Рима до Синьогайки"]
        assert (await site.get_json("lessons"))["aliases"] == [{"value": ALIAS, "place": "Варна (VAR)"}]
        await site.send_as_chat("taught", "з Кракова в Зеленогайку завтра")
        assert site.dialogue.trip["destination"] == "VAR"

        await save_change(site, "alias", old=ALIAS)
        await site.send_as_chat("after", TO_RESORT)
        assert "destination" not in site.dialogue.trip


async def test_an_alias_or_an_answer_changes_only_by_an_edit_of_its_displayed_state(site):
    for kind, value, changes in (("alias", ALIAS, {"place": "BOJ"}), ("answer", ENTRY, {"answer": "На першому."})):
        await save_change(site, kind, new=value)
        assert "«Знання»" in (await save_change(site, kind, 400, new=value | changes))["error"]
        await save_change(site, kind, old=value, new=value | changes)
        await save_change(site, kind, 409, old=value)
        await site.post_json(f"lessons/{kind}", 409, changes=[{"old": value | changes}, {"old": value}])
    overrides = await site.get_json("lessons")
    assert (overrides["aliases"][0]["place"], overrides["answers"][0]["value"]["answer"]) == (
        "Бургас (BOJ)",
        "На першому.",
    )
    assert [record.text for record in await find_audit_records(site.store, "змінено", 10)] == [
        "Змінено відповідь «На першому.»",
        "Змінено назву «зеленогайка»: Бургас (BOJ)",
    ]


async def test_an_answer_clears_its_queued_questions_and_they_do_not_come_back(site):
    question, entry = "Чи продаєте ви подарункові сертифікати?", {"keywords": "сертифікат", "answer": ANSWER}
    await site.send_as_chat("a", question)
    await site.send_as_chat("b", TO_RESORT)
    assert (await site.post_json("lessons/answer/preview", new=entry))["answered"] == [question]
    saved = await save_change(site, "answer", new=entry, text=question)
    assert saved["trial"]["is_passed"] and saved["fixed_texts"] == [question]
    assert ANSWER in await site.send_as_chat("c", question)
    assert (await site.send_sandbox_event(question))["frame"]["answer"] == ANSWER
    assert list(await site.get_review_reasons()) == [TO_RESORT]


async def test_an_override_that_does_not_fix_its_message_says_so_and_leaves_it_queued(site):
    await site.dialogue.send_text(TO_RESORT)
    for kind, value in (("alias", ALIAS | {"name": "синьогайка"}), ("answer", ENTRY)):
        trial = (await save_change(site, kind, new=value, text=TO_RESORT))["trial"]
        assert not trial["is_passed"] and "Не знаю міста" in trial["reply"]
    assert list(await site.get_review_reasons()) == [TO_RESORT]


async def test_a_preview_lists_the_questions_that_an_entry_takes_from_another(site):
    question = "Чи є знижка для дітей?"  # An example of a shipped entry.
    greedy = {"keywords": "подарунк, сертифікат, знижка", "answer": ANSWER}
    preview = await site.post_json("lessons/answer/preview", new=greedy, text=question)
    assert (question in preview["captured"]) == (ANSWER in preview["trial"]["reply"]) is True


@pytest.mark.parametrize(
    ("alias", "place", "cause"),
    [
        ("Зеленогайка", "Кукуєво", "не знає"),
        ("Зеленогайка", "Туреччина", "Уточніть кодом"),
        ("Рим", "Варна", "уже знає"),
        ("Варн", "Бургас", "«варна» бот уже знає"),
        ("завтра", "Варна", "вважав би містом"),
        ("«Зеленогайка»", "Варна", "без лапок"),
        ("", "Варна", "без лапок"),
    ],
)
def test_a_name_that_would_do_harm_is_refused(alias, place, cause):
    with pytest.raises(InputError, match=cause):
        normalize_alias(Alias(alias, place))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"keywords": " , ?"}, "хоча б один"),
        ({"keywords": "я, офіс"}, "Ключові слова"),
        ({"examples": ["?"]}, "Прикладів"),
        ({"examples": [f"запитання {index}" for index in range(31)]}, "Прикладів"),
        ({"keywords": "офіс", "answer": " "}, "Відповідь має бути"),
    ],
)
def test_an_answer_that_would_match_anything_or_nothing_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        normalize_answer(Entry(**{"answer": ANSWER} | fields))


@pytest.fixture
def resort_aliases(assistant, monkeypatch):
    overrides = NluOverrides()
    names = ("Кранево", "Поморіє", "Лозенець", "Льорет-де-Мар", "Святий Влас", "Срібні Піски", "Пляж", "Марина")
    for alias in (*(Alias(name, "VAR") for name in names), Alias("Білі Скелі", "VAR", ("Білих Скель",))):
        overrides = overrides.replace_alias(None, normalize_alias(alias))
    recognizer = assistant.services.predictor.recognizer
    monkeypatch.setattr(recognizer, "replace_aliases", overrides.build_alias_matcher().replace_aliases)


async def test_an_alias_is_read_in_any_case_but_only_as_a_place(dialogue, resort_aliases):
    forms = ("Кранева", "Поморія", "Лозенця", "Льорет де Мар", "Святого Власа", "Срібних Пісків", "Білих Скель")
    expected = {f"з Кракова до {form}": "VAR" for form in forms} | {
        "хочу в Кранево": "VAR",
        "ну от так, " * 20 + "потрібен квиток з Кракова до Кранева": "VAR",
        "з Кракова до Рима, хочу на пляж": "ROM",
        "з Кракова до Рима, летить Марина": "ROM",
        "лечу до Марини в Лондон": "LON",
        "чи далеко пляж від аеропорту?": None,
        "Марина казала, що у вас дешево": None,
    }
    actual = {}
    for index, text in enumerate(expected):
        dialogue.chat = str(index)
        await dialogue.send_text(text)
        actual[text] = dialogue.trip.get("destination")
    assert actual == expected
    await dialogue.send_text("/cancel", "з Кракова", "Святий Влас")
    assert dialogue.trip["destination"] == "VAR"
    assert "MARYNA" in await dialogue.send_text("краків рим 20 березня один", "1", "Марина Коваль", "0671234567")
