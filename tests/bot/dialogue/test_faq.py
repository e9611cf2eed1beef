import dataclasses

import pytest
from dialogue_client import REQUEST, WEDNESDAY_NOON

from bot.dialogue.orchestrator import process_event
from bot.messages import ButtonCallback, Text
from nlu_engine.faq.entries import Entry

BRANCHES = Entry(examples=["Чи є у вас філія у Львові?", "У яких містах ваші відділення?"], answer="Лише в Києві.")
HOURS = Entry(examples=["Коли ви працюєте?", "Який у вас графік?"], answer="З 9:00 до 18:00.")
MANAGER = Entry(examples=["Як поговорити з менеджером?"], answer="Телефонуйте нам.")
RETURNS = Entry(examples=["Як повернути квиток?", "Як скасувати бронювання?"], keywords="квит", answer="За тарифом.")
VISAS = [
    Entry(examples=[f"Чи потрібна віза {destination}?"], answer=f"Віза {destination}: так.")
    for destination in ("до Китаю", "до Індії", "до Канади", "до Японії")
]
VAGUE_QUESTION = "чи треба віза?"


@pytest.fixture(autouse=True)
def agency_entries(assistant, dialogue):
    """`dialogue` keeps the store open."""
    assistant.services.faq.set_staff_entries([BRANCHES, HOURS, MANAGER, RETURNS, *VISAS])
    yield
    assistant.services.faq.set_staff_entries(())


async def play_events(services, *events, chat="traveller"):
    """The result of the last event. A function in `events` makes its event from the results so far."""
    results = []
    for event in events:
        state = results[-1].state if results else None
        event = event(results) if callable(event) else Text(event)
        results.append(await process_event(services, chat, state, event, WEDNESDAY_NOON))
    return results[-1]


def list_buttons(result):
    return [button for message in result.messages for row in message.buttons for button in row]


def press_first_button(result_index):
    return lambda results: ButtonCallback(list_buttons(results[result_index])[0].payload)


@pytest.mark.parametrize(
    ("text", "entry"),
    [("маєте філію у Львові?", BRANCHES), ("до котрої години ви працюєте", HOURS), ("хочу здати квиток", RETURNS)],
)
async def test_a_question_is_answered_whatever_its_act_and_starts_no_trip(dialogue, text, entry):
    assert entry.answer in await dialogue.send_text(text)
    assert dialogue.trip == {}


@pytest.mark.parametrize("text", ["хочу квиток", "квиток зі Львова до Рима", "привіт", REQUEST])
async def test_a_trip_request_gets_no_answer(dialogue, assistant, text):
    reply = await dialogue.send_text(text)
    assert not [entry for entry in assistant.services.faq.list_entries() if entry.answer in reply]


async def test_a_question_at_the_final_confirmation_keeps_the_prompt(dialogue):
    await dialogue.reach_confirmation()
    assert HOURS.answer in await dialogue.send_text("а який у вас графік роботи?")
    assert dialogue.asks == "hold"


async def test_a_booking_is_cancelled_though_an_entry_is_about_cancelling(dialogue):
    await dialogue.reach_confirmation()
    assert RETURNS.answer not in await dialogue.send_text("так", "скасуйте бронювання")
    assert dialogue.asks == "cancellation"


async def test_a_vague_question_gets_three_buttons_and_the_trip_resumes(dialogue):
    await dialogue.send_text("з Кракова до Рима", VAGUE_QUESTION)
    suggested = [entry for entry in VISAS if entry.title in [button.title for button in dialogue.buttons]]
    assert (sum(":faq:" in button.payload for button in dialogue.buttons), dialogue.asks) == (3, "date")
    assert suggested[0].answer in await dialogue.press_button(suggested[0].title)
    assert dialogue.asks == "date"


async def test_a_pressed_suggestion_is_proposed_once_for_the_last_message(assistant):
    async def get_proposal(*events):
        result = await play_events(assistant.services, VAGUE_QUESTION, *events, press_first_button(0))
        assert result.messages[0].text.startswith("Віза до")
        return result.summary["trace"].proposal

    proposal = await get_proposal()
    assert proposal.prediction.text == VAGUE_QUESTION
    assert proposal.entry_key in {entry.key for entry in VISAS}
    assert await get_proposal(press_first_button(0)) is None
    assert await get_proposal("а віза потрібна?") is None


async def test_a_question_in_the_passenger_form_is_not_proposed(assistant):
    events = (REQUEST, "перший", VAGUE_QUESTION, press_first_button(-1))
    result = await play_events(assistant.services, *events)
    assert result.messages[0].text.startswith("Віза до")
    assert result.summary["trace"].proposal is None


async def test_the_button_of_a_removed_entry_says_so(dialogue, assistant):
    await dialogue.send_text(VAGUE_QUESTION)
    assistant.services.faq.set_staff_entries(())
    assert "вже немає" in await dialogue.press_button("Чи потрібна віза до")


async def test_with_a_staff_chat_a_manager_is_offered_and_a_plain_call_reaches_one(assistant):
    settings = assistant.services.settings.model_copy(update={"staff_chat": -100})
    services = dataclasses.replace(assistant.services, settings=settings)
    result = await play_events(services, VAGUE_QUESTION, chat="telegram-1:1")
    assert list_buttons(result)[3].title == "Покликати менеджера"
    assert (await play_events(services, "покличте менеджера", chat="telegram-1:1")).is_handed_off
