"""A supplier's order after its hold: its current state, and the outcomes of paying for it."""

from datetime import datetime

from msgspec import Struct

from flights.offers import Leg
from flights.source import SourceDown
from nlu_engine.values import Money


class Ticket(Struct, frozen=True, omit_defaults=True):
    number: str
    passenger: str = ""  # Empty when unknown.


class OrderSnapshot(Struct, frozen=True):
    id: str
    price: Money
    price_expires: datetime | None
    is_live: bool  # Neither cancelled nor lapsed.
    is_paid: bool
    legs: tuple[Leg, ...]  # Fewer than were booked if the airline removed one, or if they cannot be parsed.
    tickets: tuple[Ticket, ...]
    open_change_ids: tuple[str, ...]  # The airline's changes that nobody has accepted or declined.


class PaymentRefusedError(Exception):
    """The supplier refused the payment with the error `code`."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class PaymentUnknownError(SourceDown):
    """The payment may still complete, and the supplier forbids repeating a request after this response."""
