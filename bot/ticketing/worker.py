"""Finding the bookings whose ticketing is due. Any number of processes may run it on one store."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING

from bot.agency import read_agency_settings
from bot.bookings.index import SCHEDULE_PARTITIONS, Partition, iterate_entries, remove_empty_buckets
from bot.bookings.records import Booking
from bot.bookings.repository import find_booking, read_bookings, save_booking, transact_with_index
from bot.nlg.filters import RESPONSES
from bot.nlg.templates import TemplateRenderer, Templates, load_templates
from bot.settings import Settings
from bot.store.base import Store, StoreUnavailableError
from bot.store.transaction import Transaction, run_transaction
from bot.ticketing.itineraries import send_itinerary, send_reminder
from bot.ticketing.order_check import OrderCheck

if TYPE_CHECKING:
    from flights.duffel.ticketing import DuffelTicketing

QUEUE_INTERVAL_SECONDS = 2.0
POLL_INTERVAL_SECONDS = 30.0
CLEANUP_INTERVAL_SECONDS = 3600.0
MAX_CONCURRENT_CHECK_COUNT = 8
POLL_RATE_LIMIT = "order-polls"
POLL_SPACING_SECONDS = 3.0  # Across all processes, which leaves most of Duffel's rate limit to travellers.
POLL_BURST = 10

type Job = Callable[[], Awaitable[object]]
type Sender = Callable[[Transaction, Booking, TemplateRenderer, timedelta, datetime], Booking]

logger = logging.getLogger(__name__)


class TicketingWorker:
    def __init__(
        self,
        store: Store,
        supplier: DuffelTicketing | None,
        clock: Callable[[], datetime],
        has_test_cards: bool = False,
    ) -> None:
        self._store = store
        self._supplier = supplier
        self._clock = clock
        self._has_test_cards = has_test_cards
        self._checks: dict[str, asyncio.Task[None]] = {}

    @property
    def jobs(self) -> list[tuple[Job, float]]:
        """Each job, with the seconds between its runs."""
        return [
            (self.start_urgent_checks, QUEUE_INTERVAL_SECONDS),
            (self.send_itineraries, QUEUE_INTERVAL_SECONDS),
            (self.poll_orders, POLL_INTERVAL_SECONDS),
            (self.send_reminders, POLL_INTERVAL_SECONDS),
            (self.remove_empty_buckets, CLEANUP_INTERVAL_SECONDS),
        ]

    async def start_urgent_checks(self) -> list[asyncio.Task[None]]:
        """The checks run as tasks, so that one slow payment delays no other."""
        self._checks = {code: task for code, task in self._checks.items() if not task.done()}
        codes = [code for code in await self._list_due(Partition.ORDER_DUE, self._clock()) if code not in self._checks]
        for code in codes[: MAX_CONCURRENT_CHECK_COUNT - len(self._checks)]:
            self._checks[code] = asyncio.create_task(_log_failure(code, self._check_order(code)))
        return list(self._checks.values())

    async def cancel_checks(self) -> None:
        """An interrupted check resumes as it does after a kill."""
        while running := [task for task in self._checks.values() if task.cancel()]:
            await asyncio.wait(running, timeout=1)

    async def poll_orders(self) -> None:
        for code in await self._list_due(Partition.POLL_DUE, self._clock()):
            await asyncio.sleep(await self._store.reserve_slot(POLL_RATE_LIMIT, POLL_SPACING_SECONDS, POLL_BURST))
            await _log_failure(code, self._check_order(code))

    async def send_itineraries(self) -> None:
        for code in await self._list_due(Partition.ITINERARY_DUE, self._clock()):
            await _log_failure(code, self._send_messages(code, send_itinerary))

    async def send_reminders(self) -> None:
        now = self._clock()
        for code in await self._list_due(Partition.REMINDER_DUE, now + await self._read_lead_time(), after=now):
            await _log_failure(code, self._send_messages(code, send_reminder))

    async def remove_empty_buckets(self) -> None:
        """Every run of a job reads all the past buckets of its partition."""
        today = self._clock().astimezone(UTC).date()
        await run_transaction(self._store, partial(remove_empty_buckets, before=today, partitions=SCHEDULE_PARTITIONS))

    @cached_property
    def _templates(self) -> Templates:
        return load_templates([RESPONSES / "ticketing.yaml"])

    async def _list_due(self, partition: Partition, until: datetime, after: datetime | None = None) -> list[str]:
        async def list_codes(transaction: Transaction) -> list[str]:
            return [entry.code async for entry in iterate_entries(transaction, [partition], after, until)]

        return await transact_with_index(self._store, list_codes)

    async def _check_order(self, code: str) -> None:
        for booking in await read_bookings(self._store, [code]):
            templates = TemplateRenderer(self._templates, self._clock().date())
            check = OrderCheck(self._store, self._supplier, templates, self._clock, self._has_test_cards, booking)
            await check.run_check()

    async def _send_messages(self, code: str, send: Sender) -> None:
        now, lead_time = self._clock(), await self._read_lead_time()

        async def write_messages(transaction: Transaction) -> None:
            if booking := await find_booking(transaction, code):
                updated = send(transaction, booking, TemplateRenderer(self._templates, now.date()), lead_time, now)
                if updated != booking:
                    await save_booking(transaction, updated)

        await run_transaction(self._store, write_messages)

    async def _read_lead_time(self) -> timedelta:
        return timedelta(hours=(await read_agency_settings(self._store)).reminder_hours)


def create_ticketing_worker(settings: Settings, store: Store, clock: Callable[[], datetime]) -> TicketingWorker:
    supplier = None
    if token := settings.duffel_access_token:
        from flights.duffel import DuffelClient, DuffelTicketing  # A bot with no token starts without it.

        supplier = DuffelTicketing(DuffelClient(token.get_secret_value(), str(settings.duffel_api_url)))
    payment_token = settings.telegram_payment_token
    has_test_cards = payment_token is not None and ":LIVE:" not in payment_token.get_secret_value()
    return TicketingWorker(store, supplier, clock, has_test_cards)


async def _log_failure(code: str, work: Awaitable[None]) -> None:
    """One booking's failure does not stop the others. It stays due, so it is retried."""
    try:
        await work
    except StoreUnavailableError as error:
        logger.warning("Ticketing waits for the store", extra={"code": code, "error": error})
    except Exception:
        logger.exception("Ticketing failed", extra={"code": code})
