import pytest
from dialogue_client import REQUEST, WEDNESDAY_NOON, open_dialogue

from bot.assistant import Assistant
from bot.messages import ButtonCallback, Text, UnsupportedMedia
from bot.settings import Settings
from common.errors import InputError

ROUTE = {"origin": "KRK", "destination": "ROM"}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("які авіакомпанії літають з Варшави до Лондона", "Wizz Air"),
        ("о котрій вилітають рейси з Варшави до Лондона завтра", "чт, 11.03: "),
        ("які номери рейсів з Варшави до Лондона", ", LO "),
        ("які типи літаків літають з Варшави до Лондона", "Boeing 737"),
        ("скільки місць в боїнгу 737", "Boeing 737"),
        ("яка відстань від Варшави до Лондона", " км по прямій"),
        ("скільки рейсів з Варшави до Лондона завтра", "11 березня (чт): "),
        ("які аеропорти є в Лондоні", "Хітроу (LHR)"),
        ("в якому місті аеропорт BGY", "в Мілані"),
        ("що означає код KTW", "аеропорт у Катовицях"),
        ("яка авіакомпанія має код W6", "Wizz Air"),
        ("що означає код тарифу Y", "Y — "),
        ("як доїхати з аеропорту Відня до центру", "даних немає"),
        ("чи годують на рейсі з Варшави до Лондона", "даних немає"),
        ("чи можна летіти з котом?", "Тварин беруть"),
        ("покличте менеджера", "немає змоги"),
    ],
)
async def test_a_question_is_answered_and_the_trip_resumes(dialogue, question, answer):
    assert answer in await dialogue.send_text("з Кракова до Рима", question)
    assert (dialogue.trip, dialogue.asks) == (ROUTE, "date")


async def test_a_question_about_a_route_starts_an_empty_trip(dialogue):
    assert "демо-розклад" in await dialogue.send_text("які авіакомпанії літають з Кракова до Рима")
    assert dialogue.trip == ROUTE


@pytest.mark.parametrize(
    ("event", "answer"),
    [
        (Text(""), "немає слів"),
        (Text("🙂🙂"), "немає слів"),
        (Text(("Учора ми довго гуляли парком і говорили про книжки. " * 90)[:4096]), "не розумію"),
        (Text("я" * 4097), "задовге"),
        (Text("/nope"), "Такої команди немає"),
        (UnsupportedMedia("sticker"), "стікер"),
        (ButtonCallback("nonsense"), "застаріла"),
    ],
    ids=["empty", "emoji", "longest", "too long", "command", "sticker", "payload"],
)
async def test_an_odd_message_gets_a_clear_answer_with_the_trip_intact(dialogue, event, answer):
    await dialogue.send_text("з Кракова до Рима")
    assert answer in await dialogue.send_event(event)
    assert (dialogue.trip, dialogue.asks) == (ROUTE, "date")


async def test_nothing_is_asked_three_times_running(dialogue):
    asked = []
    for text in ("з Кракова до Рима, один дорослий", *["🙂"] * 7):
        await dialogue.send_text(text)
        asked.append(dialogue.actions[-1])
    assert all(len({*asked[start : start + 3]}) > 1 for start in range(len(asked) - 2))
    await dialogue.send_text("12")
    assert dialogue.trip["date"] == "2027-03-12"


async def test_the_operators_faq_comes_first_and_is_read_again_when_it_changes(sqlite_settings):
    sqlite_settings.home.mkdir()
    faq = sqlite_settings.home / "faq.yaml"
    async with open_dialogue(Assistant.from_settings(sqlite_settings), sqlite_settings) as dialogue:
        faq.write_text("questions:\n  - keywords: Багаж, валіз\n    answer: <b>20 кг</b> & ручна\n", "utf-8")
        assert (await dialogue.send_text("скільки багажу можна взяти?")).startswith("<b>20 кг</b> & ручна")
        faq.write_text("questions: [", "utf-8")
        assert "20 кг" in await dialogue.send_text("скільки багажу можна взяти?")
    with pytest.raises(InputError, match=r"faq.yaml, line"):
        Assistant.from_settings(sqlite_settings)


async def test_a_person_is_promised_only_when_a_contact_is_set(tmp_path):
    settings = Settings(home=tmp_path, contact="@agency_desk")
    async with open_dialogue(Assistant.from_settings(settings), settings) as dialogue:
        assert "@agency_desk" in await dialogue.send_text("покличте менеджера")


async def test_forget_erases_the_trip_and_the_holds(dialogue):
    await dialogue.reach_confirmation()
    await dialogue.send_text("так", "/forget")
    assert "немає" in await dialogue.send_text("/holds")
    assert dialogue.trip == {}


@pytest.mark.usefixtures("dialogue")
async def test_a_chat_of_another_format_is_refused_by_both_versions(assistant):
    state = (await assistant.process_event("a", None, Text(REQUEST), WEDNESDAY_NOON)).state
    with pytest.raises(InputError, match=r"format version 9.*up to"):
        await assistant.process_event("a", state.replace(b'"version":2', b'"version":9'), Text("так"), WEDNESDAY_NOON)


@pytest.mark.usefixtures("dialogue")
async def test_a_corrupt_state_starts_the_chat_anew(assistant):
    state = (await assistant.process_event("a", None, Text(REQUEST), WEDNESDAY_NOON)).state
    result = await assistant.process_event("a", state[:-20], Text(REQUEST), WEDNESDAY_NOON)
    assert result.summary["asks"] == "offer"
