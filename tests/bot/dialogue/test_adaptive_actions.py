"""Each adaptive action through the real bot, with a policy that prefers it."""

import pytest
from dialogue_client import REQUEST

from policies.actions import Action
from policies.selection.learned import LearnedPolicy
from policies.selection.policy import Decision


@pytest.fixture
def prefer_actions(monkeypatch):
    def install_policy(*preferred):
        def select_action(policy, state, allowed, rng):
            return Decision(next((action for action in preferred if action in allowed), allowed[0]))

        monkeypatch.setattr(LearnedPolicy, "select_action", select_action)

    return install_policy


async def test_an_assumed_adult_is_stated_and_the_party_is_asked_before_the_names(dialogue, prefer_actions):
    prefer_actions(Action.ASSUME_ADULT)
    assert "для одного дорослого" in await dialogue.send_text("з Варшави до Лондона завтра")
    assert (dialogue.asks, dialogue.trip.get("passengers")) == ("offer", None)
    await dialogue.press_button("1.")
    assert dialogue.asks == "passengers"
    await dialogue.send_text("нас двоє")
    assert (dialogue.asks, dialogue.trip["passengers"]) == ("name", 2)


async def test_assumed_dates_are_stated_until_the_user_names_a_day(dialogue, prefer_actions):
    prefer_actions(Action.ASSUME_DATES)
    text = await dialogue.send_text("з Варшави до Лондона")
    assert "Найдешевші дні" in text and "Дати ви не називали" in text
    assert "Дати ви не називали" not in await dialogue.send_text("на 20 березня")
    assert (dialogue.asks, dialogue.trip["date"], dialogue.trip.get("date_to")) == ("offer", "2027-03-20", None)


async def test_an_open_question_names_every_missing_field_and_asks_for_the_first(dialogue, prefer_actions):
    prefer_actions(Action.REQUEST_OPEN)
    text = await dialogue.send_text("хочу до Лондона")
    assert all(words in text for words in ("звідки", "дату", "пасажирів")) and "куди" not in text
    assert (dialogue.asks, dialogue.buttons) == ("origin", [])
    await dialogue.send_text("з Варшави завтра, нас двоє")
    assert dialogue.asks == "offer"


async def test_an_echo_is_omitted_for_one_reply(dialogue, prefer_actions):
    prefer_actions(Action.OMIT_ECHO)
    assert "березня" not in await dialogue.send_text("потрібен квиток на 20 березня")
    prefer_actions()
    assert "21 березня" in await dialogue.send_text("ні, на 21 березня")


async def test_a_confident_trip_can_be_reviewed_once(dialogue, prefer_actions):
    prefer_actions(Action.REVIEW_TRIP, Action.CONFIRM_TRIP)
    await dialogue.send_text(REQUEST)
    assert (dialogue.actions, dialogue.asks) == (["review_trip"], "confirmation")
    await dialogue.press_button("Так")
    assert dialogue.asks == "offer"


@pytest.mark.parametrize(("title", "expected_destination"), [("Так", "BER"), ("Лондон", "LON")])
async def test_either_of_the_top_two_values_can_be_pressed(dialogue, prefer_actions, title, expected_destination):
    prefer_actions()
    await dialogue.send_text(REQUEST)
    prefer_actions(Action.OFFER_TOP_TWO)
    text = await dialogue.send_text("а тепер до Берлніа")
    assert "Берліна" in text and "Лондона" in text and dialogue.asks == "confirmation"
    await dialogue.press_button(title)
    assert (dialogue.asks, dialogue.trip["destination"]) == ("offer", expected_destination)


async def test_a_near_miss_of_a_place_is_suggested_and_not_assumed(dialogue, prefer_actions):
    prefer_actions()
    assert "Можливо, з Брно?" in await dialogue.send_text("з брна до Лондона завтра")
    assert (dialogue.asks, dialogue.trip.get("origin"), dialogue.buttons[0].title) == ("origin", None, "Брно")
    await dialogue.send_text("так")
    assert dialogue.trip["origin"] == "BRQ"


@pytest.mark.parametrize(("answer", "expected_prompt"), [("так", "name"), ("ні", "offer"), ("ще варіанти", "offer")])
async def test_a_recommendation_is_accepted_or_gives_way_to_the_list(dialogue, prefer_actions, answer, expected_prompt):
    prefer_actions(Action.RECOMMEND_OFFER)
    assert "Раджу" in await dialogue.send_text(REQUEST)
    assert (dialogue.asks, len(dialogue.buttons)) == ("offer", 2)
    text = await dialogue.send_text(answer)
    assert (dialogue.asks, "\n1. " in text) == (expected_prompt, expected_prompt == "offer")


@pytest.mark.parametrize("message", ["дорого", "я подумаю"])
@pytest.mark.parametrize(
    ("action", "changed_field"), [(Action.SUGGEST_DAY, "date"), (Action.SUGGEST_AIRPORT, "origin")]
)
async def test_a_cheaper_suggestion_changes_the_trip_when_pressed(
    dialogue, prefer_actions, message, action, changed_field
):
    prefer_actions(action)
    await dialogue.send_text("з Відня до Лондона 15 березня, один дорослий")
    trip = dialogue.trip
    assert "дешевш" in await dialogue.send_text(message)
    assert (dialogue.actions, dialogue.asks, dialogue.trip) == ([action], "offer", trip)
    await dialogue.press_button(dialogue.buttons[0].title)
    assert [field for field in trip if dialogue.trip[field] != trip[field]] == [changed_field]


async def test_a_manager_is_suggested_only_where_there_is_one(dialogue, assistant, prefer_actions, monkeypatch):
    prefer_actions(Action.SUGGEST_MANAGER, Action.SUGGEST_WATCH)
    assert "стежити за ціною" in await dialogue.send_text(REQUEST, "дорого")
    assert dialogue.actions == ["suggest_watch"]
    monkeypatch.setitem(vars(assistant.services.settings), "contact", "@agency")
    assert "менеджер: @agency" in await dialogue.send_text("дорого")
