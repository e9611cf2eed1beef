"""What the traveller is told about an agency's flights, and when a booking's flight or data changes."""

import pytest
from charters import INBOUND_ROW, OUTBOUND_ROW, import_rows

from bot.assistant import Assistant
from bot.messages import SharedContact
from bot.settings import Settings

REQUEST = "з Кишинева до Анталії 3 червня, один дорослий"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    return Assistant.from_settings(Settings(home=tmp_path_factory.mktemp("home"), exploration=0))


@pytest.fixture
async def services(assistant, dialogue, tmp_path):
    await import_rows(assistant.services.booking_services, tmp_path, OUTBOUND_ROW)
    return assistant.services.booking_services


@pytest.fixture
async def confirmed_code(dialogue, services):
    await dialogue.reach_confirmation(REQUEST)
    await dialogue.press_button("Так")
    (booking,) = await services.booking_service.list_bookings(dialogue.now)
    await services.booking_service.confirm_booking(booking.code, dialogue.now)
    await dialogue.send_text("/holds")
    return booking.code


async def test_a_retimed_flight_is_announced_once_with_both_times(dialogue, services, confirmed_code, tmp_path):
    await import_rows(services, tmp_path, OUTBOUND_ROW.replace("6:40;9:50", "14:15;17:25"), now=dialogue.now)
    notice = await dialogue.send_text("/help")
    assert notice.index(confirmed_code) < notice.index("06:40") < notice.index("14:15")
    listing = await dialogue.send_text("/holds")
    assert "14:15" in listing
    assert "06:40" not in listing


async def test_a_dropped_flight_is_announced_as_a_cancellation(dialogue, services, confirmed_code, tmp_path):
    await import_rows(services, tmp_path, INBOUND_ROW, now=dialogue.now)
    assert f"Рейс за бронню {confirmed_code} скасовано" in await dialogue.send_text("/help")
    assert await dialogue.send_text("/holds") == "Чинних броней у вас немає."


async def test_forget_asks_first_and_keeps_a_confirmed_bookings_passengers(dialogue, services, confirmed_code):
    assert confirmed_code in await dialogue.send_text("/forget")
    assert await dialogue.press_button("Ні") == "Гаразд, нічого не стираю."
    assert confirmed_code in await dialogue.send_text("/holds")
    await dialogue.send_text("/forget")
    assert "Ваші дані стерто" in await dialogue.press_button("Так")
    (booking,) = await services.booking_service.list_bookings(dialogue.now)
    assert (booking.status, booking.travellers.names) == ("confirmed", ("OLENA KOVAL",))


async def test_a_card_has_the_flight_number_and_no_estimate_from_a_stale_rate(dialogue, services):
    card = await dialogue.send_text(REQUEST)
    assert "PQ 7101" in card.replace("\u00a0", " ")
    assert "грн" not in card


async def test_a_shared_contact_answers_the_phone_prompt(dialogue, services):
    await dialogue.send_text(REQUEST)
    await dialogue.press_button("1.")
    await dialogue.send_text("Olena Koval")
    assert "+4741234567" in await dialogue.send_event(SharedContact("4741234567"))
    assert dialogue.asks == "hold"


async def test_suggested_places_are_only_those_on_sale(dialogue, services):
    await dialogue.send_text("/start")
    assert [button.title for button in dialogue.buttons] == ["Кишинів"]
    await dialogue.press_button("Кишинів")
    assert [button.title for button in dialogue.buttons] == ["Анталія"]
