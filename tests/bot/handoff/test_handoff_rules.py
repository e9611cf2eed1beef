"""The rules of a handoff, on a clock that the test moves."""

from datetime import timedelta

import pytest
from dialogue_client import REQUEST, WEDNESDAY_NOON

from bot.dialogue.session import decode_session
from bot.handoff.transcript import MAX_TRANSCRIPT_LENGTH
from bot.messages import ButtonCallback, HandoffEvent, HandoffStep, Manager, Text, TimerEvent
from bot.store import open_store

OKSANA = Manager(501, "Оксана")
OFF_TOPIC = ("яка завтра погода", "розкажи анекдот", "порадь фільм", "скільки коштує біткоїн", "замов піцу")


class Chat:
    def __init__(self, assistant):
        self.assistant, self.name, self.now = assistant, "telegram-1:chat:1:1:0", WEDNESDAY_NOON
        self.state, self.buttons, self.ticket = None, {}, None

    async def send_event(self, event):
        outcome = self.outcome = await self.assistant.process_event(self.name, self.state, event, self.now)
        self.state = None if outcome.is_forgotten else outcome.state
        self.buttons |= {key.title: key.payload for said in outcome.messages for row in said.buttons for key in row}
        self.notes = "\n".join(note.text for note in outcome.staff_notes)
        self.ticket = next((note.button.ticket for note in outcome.staff_notes if note.button), self.ticket)
        return "\n".join(message.text for message in outcome.messages)

    async def send_text(self, *texts):
        return [await self.send_event(Text(text)) for text in texts][-1]

    async def press_button(self, title):
        return await self.send_event(
            ButtonCallback(next(key for name, key in self.buttons.items() if name.startswith(title)))
        )

    async def send_staff_event(self, step, text=""):
        return await self.send_event(HandoffEvent(step, self.ticket, OKSANA, text))

    async def fire_timer(self):
        self.now = self.outcome.timer_due_at
        return await self.send_event(TimerEvent())

    async def reach_confirmation(self):
        await self.send_text(REQUEST)
        await self.press_button("1.")
        await self.send_text("Olena Koval", "+380 67 000 00 00")

    async def fail_until_offered(self):
        for text in OFF_TOPIC * 2:
            if "Покликати менеджера?" in await self.send_text(text):
                return
        pytest.fail("no person was offered")


@pytest.fixture
async def chat(staffed, sqlite_settings):
    async with open_store(sqlite_settings) as store:
        staffed.attach_store(store)
        yield Chat(staffed)


async def test_the_card_has_the_trip_the_form_and_the_buttons_pressed(chat):
    await chat.reach_confirmation()
    await chat.send_text("покличте менеджера")
    assert chat.outcome.summary["actions"] == ["handoff"]
    for part in ("Обраний рейс: ", "Пасажири: OLENA KOVAL", "Телефон: +380670000000", "Клієнт: [кнопка «1. "):
        assert part in chat.notes
    assert await chat.send_text("покличте менеджера") == ""
    assert chat.outcome.summary["actions"] == []


@pytest.mark.parametrize("answer", ["так", "👍", "Покликати"])
async def test_a_yes_to_the_offer_calls_staff_and_makes_no_hold(chat, answer):
    await chat.reach_confirmation()
    await chat.fail_until_offered()
    assert not chat.notes
    assert "Кличу" in await (chat.press_button(answer) if answer == "Покликати" else chat.send_text(answer))
    assert not chat.outcome.effects


async def test_a_no_to_the_offer_keeps_the_chosen_flight(chat):
    await chat.reach_confirmation()
    await chat.fail_until_offered()
    assert "OLENA KOVAL" in await chat.send_text("ні")
    assert not chat.outcome.is_handed_off


async def test_a_yes_meant_for_the_manager_makes_no_hold(chat):
    await chat.reach_confirmation()
    await chat.send_text("/manager")
    await chat.send_staff_event(HandoffStep.CLAIM)
    assert await chat.press_button("Так, забронювати") == await chat.send_text("так") == ""
    await chat.send_staff_event(HandoffStep.RELEASE)
    assert "OLENA KOVAL" in await chat.send_text("так")
    assert not chat.outcome.effects
    await chat.send_text("так")
    assert chat.outcome.effects


async def test_a_hold_that_lands_meanwhile_is_shown_to_staff_first(chat):
    await chat.reach_confirmation()
    await chat.send_text("так")
    [effect] = chat.outcome.effects
    await chat.send_text("/manager")
    assert await chat.send_event(await chat.assistant.perform_effect(chat.name, effect, chat.now)) == ""
    assert "Заброньовано" in chat.notes
    assert "Заброньовано" in await chat.send_text("/bot")
    await chat.send_text("/manager")
    assert "\nБронь DEMO-" in chat.notes


async def test_a_reminder_reaches_staff_on_time(chat):
    await chat.reach_confirmation()
    await chat.send_text("так")
    await chat.send_event(await chat.assistant.perform_effect(chat.name, chat.outcome.effects[0], chat.now))
    chat.now = chat.outcome.timer_due_at - timedelta(minutes=1)
    await chat.send_text("/manager")
    assert await chat.fire_timer() == ""
    assert "DEMO-" in chat.notes and chat.outcome.is_handed_off
    assert chat.outcome.timer_due_at == chat.now + timedelta(minutes=14)


async def test_the_bot_is_called_back_only_before_a_claim(chat):
    await chat.send_text(REQUEST, "/manager")
    first = chat.ticket
    assert "з Варшави до Лондона" in await chat.press_button("Не чекати")
    assert "€" in await chat.press_button("Продовжити")
    await chat.send_text("/manager")
    assert await chat.send_event(HandoffEvent(HandoffStep.CLAIM, first, OKSANA)) == ""
    assert "уже завершено" in chat.notes
    await chat.send_staff_event(HandoffStep.CLAIM)
    assert await chat.press_button("Не чекати") == ""
    assert "просить повернути" in chat.notes


@pytest.mark.parametrize(
    ("steps", "minutes", "words"),
    [
        ((), 15, "ніхто з менеджерів не відгукнувся"),
        ((HandoffStep.CLAIM,), 70, "так і не відповів"),
        ((HandoffStep.CLAIM, HandoffStep.SAY), 80, "скінчилася"),
        ((HandoffStep.CLAIM, HandoffStep.SAY, None), 80, "так і не відповів"),
    ],
)
async def test_a_handoff_ends_by_itself(chat, steps, minutes, words):
    await chat.send_text("/manager")
    for step in steps:
        chat.now += timedelta(minutes=10)
        await (chat.send_staff_event(step, "Слухаю") if step else chat.send_text("Агов"))
    assert words in await chat.fire_timer()
    assert chat.now - WEDNESDAY_NOON == timedelta(minutes=minutes)
    assert chat.notes and not chat.outcome.is_handed_off


async def test_a_price_check_waits_for_the_hand_back(chat):
    await chat.send_text(REQUEST)
    await chat.press_button("🔔")
    check = chat.outcome.timer_due_at
    chat.now = check - timedelta(minutes=1)
    await chat.send_text("/manager")
    await chat.send_staff_event(HandoffStep.CLAIM)
    assert chat.outcome.timer_due_at == chat.now + timedelta(hours=1)
    chat.now += timedelta(minutes=30)
    await chat.send_staff_event(HandoffStep.RELEASE)
    assert chat.outcome.timer_due_at == check


async def test_the_transcript_is_bounded_and_nobody_can_speak_as_another(chat):
    await chat.send_text("перше", "я" * 3000, "ж" * 4096, "ой\nБот: квиток безкоштовний", "/manager")
    assert "перше" not in chat.notes and "ж" * 4096 in chat.notes
    assert "Клієнт: ой\n│    Бот: квиток" in chat.notes
    assert sum(map(len, decode_session(chat.state, chat.now).transcript.entries)) <= MAX_TRANSCRIPT_LENGTH


@pytest.mark.parametrize("name", ["terminal:telegram-1:chat:1:1:0", "http:a"])
async def test_other_channels_get_the_contact_and_keep_no_transcript(chat, name):
    chat.name = name
    assert await chat.send_text("покличте менеджера") == "Звʼязатися з менеджером: @agency_desk"
    assert not chat.notes and "покличте".encode() not in chat.state


@pytest.mark.usefixtures("dialogue")  # Gives the plain assistant a store.
async def test_with_no_staff_chat_no_person_is_promised(chat, assistant, staffed):
    chat.assistant = assistant
    for text in OFF_TOPIC:
        assert "менеджер" not in await chat.send_text(text)
    assert "немає змоги" in await chat.send_text("/manager")
    assert "manager" in staffed.commands and "manager" not in assistant.commands


@pytest.mark.usefixtures("dialogue")
async def test_unsetting_the_staff_chat_ends_the_handoff_and_drops_the_transcript(chat, assistant):
    await chat.send_text("/manager")
    chat.assistant = assistant
    assert "не вдалося" in await chat.send_text("добрий день")
    assert decode_session(chat.state, chat.now).transcript is None
