"""The base class of the built-in actions: one typed request in the `request` slot, one typed result in `result`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import msgspec
from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

from bot.bookings.container import BookingServices, create_booking_services
from bot.bookings.search import FlightSearchService
from bot.runtime.inbox import get_user_id
from bot.settings import load_settings
from flights.requester import REQUESTER_ID

REQUEST_SLOT, RESULT_SLOT = "request", "result"


class BuiltInAction(Action, ABC):  # type: ignore[misc]
    NAME: ClassVar[str]
    REQUEST_TYPE: ClassVar[type[msgspec.Struct]]

    def __init__(self, services: BookingServices | None = None) -> None:
        self._services = services

    @property
    def services(self) -> BookingServices:
        # An action server creates its actions with no arguments, and pickles them for its workers.
        self._services = self._services or create_booking_services(load_settings())
        return self._services

    @property
    def search_service(self) -> FlightSearchService:
        return self.services.search_service

    def name(self) -> str:
        return self.NAME

    async def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> list[dict[str, Any]]:
        self.services.rate_reloader.reload_if_modified()
        with REQUESTER_ID.set(get_user_id(tracker.sender_id)):
            result = await self.handle_request(msgspec.convert(tracker.get_slot(REQUEST_SLOT), self.REQUEST_TYPE))
        return [SlotSet(RESULT_SLOT, msgspec.to_builtins(result))]

    @abstractmethod
    async def handle_request(self, request: Any) -> msgspec.Struct: ...
