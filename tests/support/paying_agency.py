"""An agency that takes payments: the whole service on a loopback Bot API, with a staff chat and a timetable."""

from contextlib import asynccontextmanager
from datetime import date, datetime, timedelta
from unittest.mock import patch

from charters import import_rows
from serving import run_service
from staff_chat import STAFF_CHAT, StaffChatClient, wait_for_message

from bot.assistant import Assistant
from bot.bookings.container import create_booking_services
from bot.settings import Settings
from bot.store import open_store

PAYMENT_TOKEN = "284685063:TEST:loopback"
CARD = {"TELEGRAM_PAYMENT_TOKEN": PAYMENT_TOKEN}
TRANSFER = {"payment_details": "ТОВ «Обрій», IBAN UA00 0000 0000 1234"}
FLIGHT_DAY = date.today() + timedelta(days=30)
HEADER = "Рейс;Звідки;Куди;Дата;Виліт;Приліт;Ціна;Валюта;Місць"
ROW = f"PQ 7101;KRK;FCO;{FLIGHT_DAY:%d.%m.%Y};14:00;16:00;4189,50;UAH;9"
BOOKING_TEXTS = (f"з Кракова до Рима {FLIGHT_DAY:%d.%m.%Y}, один дорослий", "перший", "Olena Koval", "+380670000000")


class PayingAgency:
    def __init__(self, api, services):
        self.api = api
        self.room = StaffChatClient(api)
        self.services = services
        self.bookings = services.booking_service

    async def make_hold(self, chat_id, *first_texts):
        """Return the new hold's code."""
        for text in (*first_texts, *BOOKING_TEXTS, "так"):
            self.api.send_text(chat_id, text)
        return (await self.wait_for_reply(chat_id, "Код: "))["text"].split("Код: ")[1].split(".")[0]

    async def wait_for_reply(self, chat_id, words):
        return await wait_for_message(self.api, chat_id, words)

    async def wait_for_invoice(self, chat_id):
        return await self.wait_for_reply(chat_id, "14:00. 1 пасажир")

    async def get_booking(self, code):
        return await self.bookings.get_booking(code, datetime.now().astimezone())


@asynccontextmanager
async def open_agency(api, store_settings, directory, assistant, **changes):
    """The served assistant shares the model and the templates of `assistant`, which are slow to load."""
    changes = api.settings | {"staff_chat": STAFF_CHAT} | changes
    settings = Settings(home=store_settings.home, **changes)
    async with open_store(store_settings) as store:
        services = create_booking_services(settings, store)
        await import_rows(services, directory, ROW, header=HEADER, now=datetime.now().astimezone())
        with (
            patch("bot.registry.nlu_reloader.load_bot_model", return_value=assistant.services.predictor.recognizer),
            patch("bot.dialogue.services.load_templates", return_value=assistant.services.templates),
        ):
            served = Assistant.from_settings(settings)
        async with run_service(store_settings, served, **changes):
            yield PayingAgency(api, services)
