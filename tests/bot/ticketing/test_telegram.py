"""Ticketing in the running service, between a loopback Bot API and the Duffel stand-in."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from dialogue_client import REQUEST
from icalendar import Calendar
from serving import run_service
from staff_chat import OKSANA, STAFF_CHAT, StaffChatClient, wait_for_message

from bot.agency import update_agency_settings
from bot.assistant import Assistant
from bot.bookings.container import create_booking_services
from bot.dialogue.services import load_services
from bot.settings import Settings
from bot.store import open_store
from flights.demo import DemoSource
from flights.offers import Hold

TRAVELLER = 7
NAME, PHONE = "Olena Koval", "+380670000000"


class ReleasedSource:
    """Has only the three methods that release 0.1.0 documented."""

    def __init__(self):
        self.searched_total = self.held_total = None

    async def search(self, query, now):
        offers = (await DemoSource().search(query, now))[:1]
        self.searched_total = offers[0].total
        return offers

    async def hold(self, offer, query, travellers, key, now):
        self.held_total = offer.total
        return Hold("OWN-1", offer, now + timedelta(hours=1))

    async def cancel(self, code, key):
        pass


@pytest.fixture(autouse=True)
def shorten_intervals(monkeypatch):
    monkeypatch.setattr("bot.ticketing.worker.QUEUE_INTERVAL_SECONDS", 0.1)
    monkeypatch.setattr("bot.bookings.staff_notes.POLL_INTERVAL_SECONDS", 0.1)


async def hold_and_mark_paid(api, room, form, before_payment=lambda: None):
    for text in (REQUEST.replace("завтра", "через 20 днів"), "перший", *form, "так"):
        api.send_text(TRAVELLER, text)
    note = await room.wait_for_message("Нова бронь")
    before_payment()
    room.press_button(OKSANA, note, "Оплату отримано")


async def test_staff_accept_a_new_price_and_the_traveller_gets_the_ticket_and_a_later_change(
    api, duffel, sqlite_settings, monkeypatch
):
    monkeypatch.setattr("bot.ticketing.worker.POLL_INTERVAL_SECONDS", 0.1)
    monkeypatch.setattr("bot.ticketing.worker.POLL_SPACING_SECONDS", 0.1)
    monkeypatch.setattr("bot.ticketing.order_check.POLL_INTERVAL", timedelta(seconds=0.2))
    duffel.now, room = datetime.now(UTC), StaffChatClient(api)
    changes = api.settings | duffel.settings | {"staff_chat": STAFF_CHAT, "policy": "rules"}
    async with run_service(
        sqlite_settings, Assistant.from_settings(Settings(home=sqlite_settings.home, **changes)), **changes
    ):
        form = NAME, "14.05.1990", "жіноча", "olena@example.com", PHONE
        await hold_and_mark_paid(api, room, form, lambda: duffel.orders[0].update(total_amount="120.00"))
        await wait_for_message(api, TRAVELLER, "квиток ще не куплено")
        api.send_text(TRAVELLER, "/holds")
        await wait_for_message(api, TRAVELLER, "Чинного квитка за цією бронню немає")
        room.press_button(OKSANA, await room.wait_for_message("тепер 120.00 EUR"), "новою ціною")
        await wait_for_message(api, TRAVELLER, "🎫 1250000000001")
        file = await wait_for_message(api, TRAVELLER, "календаря")
        assert file["file_name"] == "PNR0001.ics" and len(Calendar.from_ical(file["content"]).events) == 1
        duffel.delay_flight(hours=2)
        assert "11:00" in (await wait_for_message(api, TRAVELLER, "Рейс за бронню PNR0001 змінено"))["text"]
        await room.wait_for_message("авіакомпанія змінила рейс")
    assert [payment["amount"] for payment in duffel.payments] == ["120.00"]


async def test_a_users_own_source_gets_its_price_and_staff_reply_with_the_ticket(api, sqlite_settings):
    source, room = ReleasedSource(), StaffChatClient(api)
    changes = api.settings | {"staff_chat": STAFF_CHAT, "policy": "rules"}
    settings = Settings(home=sqlite_settings.home, **changes)
    services = create_booking_services(settings, source=source)
    async with open_store(settings) as store:
        await update_agency_settings(store, {"markup_percent": 100})
    async with run_service(settings, Assistant(load_services(settings, services)), **changes):
        await hold_and_mark_paid(api, room, (NAME, PHONE))
        note = await room.wait_for_message("Квитка ще немає")
        assert source.held_total == source.searched_total and f"{source.held_total * Decimal(2):.2f}" in note["text"]
        room.reply_to_note(OKSANA, note, "Квиток надішлю за 5 хвилин")
        await wait_for_message(api, TRAVELLER, "Квиток надішлю за 5 хвилин")
        room.reply_to_note(OKSANA, note, **api.build_document(b"%PDF ticket", "ticket.pdf"))
        assert (await wait_for_message(api, TRAVELLER, "Ваш квиток"))["content"] == b"%PDF ticket"
        room.reply_to_note(OKSANA, note, "Квиток: 566-1234567890")
        await wait_for_message(api, TRAVELLER, "🎫 566-1234567890")
