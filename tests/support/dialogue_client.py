"""A test client that sends events to the real assistant."""

from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from bot.channels.terminal.json_lines import build_reply
from bot.messages import ButtonCallback, Text
from bot.runtime.direct import DirectChannel
from bot.store import open_store

WEDNESDAY_NOON = datetime.fromisoformat("2027-03-10T12:00:00+02:00")
REQUEST = "з Варшави до Лондона завтра, один дорослий"


class DialogueClient:
    def __init__(self, store, assistant):
        self.now = WEDNESDAY_NOON
        self.chat = "traveller"
        self.buttons = []
        self._channel = DirectChannel(store, assistant, lambda: self.now)

    async def send_event(self, event):
        return self._record_reply(await self._channel.send_event(self.chat, event))

    async def send_text(self, *texts):
        """Send `texts` in order, and return the text of the last reply."""
        for text in texts:
            await self.send_event(Text(text))
        return self.text

    async def press_button(self, title):
        return await self.send_event(ButtonCallback(self.get_payload(title)))

    def get_payload(self, title):
        return next(button.payload for button in self.buttons if button.title.startswith(title))

    async def advance_time(self, **delay):
        """Advance the clock by `delay`, and return the text of the timer turns that became due."""
        self.now += timedelta(**delay)
        results = await self._channel.process_overdue(self.chat)
        return self._record_reply(results) if results else ""

    async def reach_confirmation(self, request=REQUEST):
        await self.send_text(request)
        await self.press_button("1.")
        return await self.send_text("Olena Koval", "+380 67 000 00 00")

    def _record_reply(self, results):
        reply = build_reply(results)
        self.prediction = getattr(results[0].summary.get("trace"), "prediction", None)
        self.trip, self.asks, self.actions = reply["trip"], reply["asks"], reply["actions"]
        self.buttons = [button for message in reply["messages"] for button in message["buttons"]] or self.buttons
        self.text = "\n".join(message["text"] for message in reply["messages"])
        return self.text


@asynccontextmanager
async def open_dialogue(assistant, settings):
    async with open_store(settings) as store:
        lazy_store = assistant.services.booking_services.lazy_store
        previous_store, lazy_store.store = lazy_store.store, store
        try:
            yield DialogueClient(store, assistant)
        finally:
            lazy_store.store = previous_store  # Many tests share one assistant.
