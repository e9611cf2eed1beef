"""What the console's handlers share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import msgspec
from aiohttp import web

from bot.admin.audit import append_audit_record
from bot.admin.auth import get_actor
from bot.admin.jobs import JobRunner
from bot.assistant import Assistant
from bot.bookings.container import BookingServices
from bot.settings import Settings
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction


@dataclass(frozen=True)
class ConsoleContext:
    """`clock` gives the time in the agency's zone."""

    store: Store
    assistant: Assistant
    clock: Callable[[], datetime]
    jobs: JobRunner

    @property
    def settings(self) -> Settings:
        return self.assistant.services.settings

    @property
    def booking_services(self) -> BookingServices:
        return self.assistant.services.booking_services

    async def record_change(self, request: web.Request, text: str, transaction: Transaction | None = None) -> None:
        """Add `text` to the audit trail under the sender of `request`, atomically with `transaction` if it is given."""

        async def append_record(transaction: Transaction) -> None:
            await append_audit_record(transaction, get_actor(request), text, self.clock())

        await (append_record(transaction) if transaction else run_transaction(self.store, append_record))


def read_query[T](request: web.Request, query_type: type[T]) -> T:
    try:
        return msgspec.convert(dict(request.query), query_type, strict=False)
    except msgspec.ValidationError as error:
        raise web.HTTPBadRequest(text=f"Invalid query string: {error}") from None
