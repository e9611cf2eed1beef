"""An agency with one traveller, whose ticketing jobs a test runs by hand on the Duffel stand-in's clock."""

import asyncio
from datetime import date, timedelta

from bot.bookings.container import create_booking_services
from bot.bookings.notices import read_notices
from bot.runtime.inbox import INBOX_FORMAT, OutgoingMessages
from bot.settings import Settings
from bot.store.base import QueueRow
from bot.store.transaction import Transaction
from bot.ticketing.worker import TicketingWorker
from flights.details import Details, Gender
from flights.offers import Query
from flights.source import Travellers

CHAT = "telegram-1:chat:7:7:0"
QUERY = Query(("KRK",), ("LHR",), date(2027, 6, 14), date(2027, 6, 14))
IHOR = Travellers(("IHOR KOVAL",), "+380670000000", Details((date(1990, 5, 14),), (Gender.MALE,), "i@example.com"))


class TicketingAgency:
    def __init__(self, duffel, store, home):
        self.duffel, self.store = duffel, store
        self.services = create_booking_services(Settings(home=home, **duffel.settings), store)
        self.worker = self.create_worker()
        self.code = None
        self._message_count = self._notice_count = 0

    def create_worker(self, timeouts=None, **options):
        return TicketingWorker(self.store, self.duffel.create_ticketing(timeouts), lambda: self.duffel.now, **options)

    async def hold_offer(self, query=QUERY):
        offer, *_ = await self.services.search_service.source.search(query, self.duffel.now)
        booking = await self.services.booking_service.create_hold(CHAT, offer, query, IHOR, "key", self.duffel.now)
        self.code = booking.code

    async def pay_booking(self, query=QUERY):
        await self.hold_offer(query)
        await self.services.booking_service.payments.mark_paid(self.code, self.duffel.now)
        await self.take_notices()

    async def get_booking(self):
        return await self.services.booking_service.get_booking(self.code, self.duffel.now)

    async def run_jobs(self, worker=None, **delay):
        """Advance the clock by `delay`, run every job once, and return the ticket's stage."""
        self.duffel.now += timedelta(**delay)
        worker = worker or self.worker
        await asyncio.gather(*await worker.start_urgent_checks())
        for job in (worker.poll_orders, worker.send_itineraries, worker.send_reminders, worker.remove_empty_buckets):
            await job()
        return (await self.get_booking()).ticketing.stage

    async def take_messages(self):
        """Return what has been enqueued for the traveller since the last call."""
        rows = [row async for row in self.store.dump_rows() if isinstance(row, QueueRow) and row.name == CHAT]
        events = [INBOX_FORMAT.decode(item).event for row in rows for item in row.items]
        messages = [each for event in events if isinstance(event, OutgoingMessages) for each in event.messages]
        start, self._message_count = self._message_count, len(messages)
        return messages[start:]

    async def take_notices(self):
        notices = await read_notices(Transaction(self.store))
        start, self._notice_count = self._notice_count, len(notices)
        return notices[start:]
