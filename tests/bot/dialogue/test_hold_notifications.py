import pytest
from charters import OUTBOUND_ROW, import_rows

from bot.assistant import Assistant
from bot.messages import Text
from bot.runtime.turn import ChatRecord
from bot.settings import Settings
from bot.store.base import Commit

REQUEST = "з Кишинева до Анталії 3 червня, один дорослий"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    return Assistant.from_settings(Settings(home=tmp_path_factory.mktemp("home"), exploration=0, holds_per_chat=1))


@pytest.fixture
def booking_services(assistant):
    return assistant.services.booking_services


@pytest.fixture
async def code(dialogue, booking_services, tmp_path):
    await import_rows(booking_services, tmp_path, OUTBOUND_ROW)
    assert "наш розклад" in await dialogue.reach_confirmation(REQUEST)
    assert "Заброньовано" in await dialogue.send_text("так")
    return (await booking_services.booking_service.list_bookings(dialogue.now))[0].code


async def test_one_reminder_comes_before_expiry_and_one_notice_after(dialogue, code):
    assert await dialogue.advance_time(hours=21) == ""
    assert f"бронь {code} спливає о 12:00 11 березня" in await dialogue.advance_time(hours=1)
    assert code not in await dialogue.advance_time(hours=1) + await dialogue.send_text("дякую")
    assert f"Термін броні {code} минув" in await dialogue.advance_time(hours=1)
    assert await dialogue.send_text("/holds") == "Чинних броней у вас немає."


async def test_each_change_by_staff_comes_once_with_the_next_reply(dialogue, booking_services, code):
    await booking_services.booking_service.confirm_booking(code, dialogue.now)
    assert f"Менеджер підтвердив бронь {code}" in await dialogue.send_text("дякую")
    assert await dialogue.advance_time(days=3) == ""
    assert (
        await dialogue.press_button("Скасувати")
        == f"Бронь {code} уже підтверджена, тож змінити чи скасувати її може лише менеджер."
    )
    await booking_services.booking_service.cancel_booking(code, dialogue.now)
    assert f"Менеджер скасував бронь {code}" in await dialogue.send_text("дякую")
    assert code not in await dialogue.send_text("дякую")


async def test_a_booking_outlives_the_state_of_its_chat(dialogue, booking_services, code):
    store = booking_services.lazy_store.store
    await store.commit_lease(await store.acquire_lease(f"terminal:{dialogue.chat}", 60), Commit())
    assert code in await dialogue.send_text("/holds")


async def test_another_chat_cannot_cancel_it(dialogue, code):
    await dialogue.press_button("Скасувати")
    dialogue.chat = "stranger"
    assert await dialogue.press_button("Так") == "Цієї броні вже немає."


async def test_a_hold_past_the_limit_is_explained(dialogue, code):
    await dialogue.send_text("/cancel")
    await dialogue.reach_confirmation(REQUEST)
    assert "не більше 1 непідтвердженої броні" in await dialogue.send_text("так")


async def test_forgetting_says_what_became_of_the_hold(dialogue, code):
    assert await dialogue.send_text("/forget") == f"Ваші дані стерто.\nБронь {code} скасовано."


async def test_forgetting_reaches_a_hold_that_is_still_being_made(dialogue, assistant, booking_services):
    await dialogue.reach_confirmation(REQUEST)
    chat = f"terminal:{dialogue.chat}"
    state = ChatRecord.from_bytes((await booking_services.lazy_store.store.acquire_lease(chat, 60)).state).state
    agreed = await assistant.process_event(chat, state, Text("так"), dialogue.now)
    forgotten = await assistant.process_event(chat, agreed.state, Text("/forget"), dialogue.now)
    for effect in agreed.effects + forgotten.effects:
        await assistant.perform_effect(chat, effect, dialogue.now)
    (booking,) = await booking_services.booking_service.list_bookings(dialogue.now)
    assert (booking.status, booking.travellers, booking.chat) == ("cancelled", None, None)


async def test_a_demo_choice_holds_nothing_after_an_import(dialogue, booking_services, tmp_path):
    assert "ДЕМО" in await dialogue.reach_confirmation(REQUEST)
    await import_rows(booking_services, tmp_path, OUTBOUND_ROW)
    assert "вже немає в продажу" in await dialogue.press_button("Так")
    assert "ДЕМО" not in dialogue.text
    assert await booking_services.booking_service.list_bookings(dialogue.now) == []


async def test_a_demo_watch_starts_afresh_on_real_prices(dialogue, booking_services, tmp_path):
    await dialogue.reach_confirmation(REQUEST)
    assert "ДЕМО" in await dialogue.send_text("ні", "напиши, коли подешевшає")
    await import_rows(booking_services, tmp_path, OUTBOUND_ROW.replace("189,50", "9"))
    assert await dialogue.advance_time(hours=6) == ""
    await import_rows(booking_services, tmp_path, OUTBOUND_ROW.replace("189,50", "8"))
    assert "Було 9\u00a0€" in await dialogue.advance_time(hours=6)
