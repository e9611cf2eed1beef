"""The real bot on a flight source whose prices and outages a test controls."""

from decimal import Decimal

from msgspec.structs import replace

from bot.assistant import Assistant
from bot.bookings.container import create_booking_services
from bot.dialogue.services import load_services
from flights.demo import DemoSource
from flights.offers import Hold
from flights.source import OfferGone, PriceChanged, SourceDown


class ControllableSource(DemoSource):
    def __init__(self):
        super().__init__()
        self.price = Decimal(100)
        self.is_down = self.is_sold_out = False
        self.keys = []

    async def search(self, query, now):
        if self.is_down:
            raise SourceDown
        return [replace(offer, total=self.price) for offer in await super().search(query, now)]

    async def hold(self, offer, query, travellers, key, now):
        if self.is_down:
            raise SourceDown
        if self.is_sold_out:
            raise OfferGone
        if offer.total != self.price:
            raise PriceChanged(replace(offer, total=self.price))
        self.keys.append(key)
        return Hold(f"DEMO-{len(self.keys)}", offer, offer.legs[0].departs)


def create_assistant(source, settings):
    return Assistant(load_services(settings, create_booking_services(settings, source=source)))
