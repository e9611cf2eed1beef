"""The payment status of a hold whose source can be paid outside the bot."""

from datetime import datetime
from typing import Protocol, runtime_checkable

from msgspec import Struct

from flights.source import FlightSource


class PaymentStatus(Struct, frozen=True):
    """With no field set, the hold has lapsed or was cancelled at the source."""

    paid_at: datetime | None = None
    due_at: datetime | None = None  # Set while the hold awaits payment.


@runtime_checkable
class PaymentStatusProvider(Protocol):
    """An optional extension of `FlightSource`."""

    async def get_payment_status(self, code: str) -> PaymentStatus | None:
        """Return None if the source does not track the payment of the hold `code`. May raise `SourceDown`."""


async def get_source_payment_status(source: FlightSource, code: str) -> PaymentStatus | None:
    return await source.get_payment_status(code) if isinstance(source, PaymentStatusProvider) else None
