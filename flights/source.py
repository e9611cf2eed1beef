"""The interface for searching, holding and cancelling offers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from flights.details import Details
from flights.offers import Hold, Offer, Query


class Travellers(Struct, frozen=True, omit_defaults=True):
    """Defaults are omitted so that a new field does not change the hash that identifies a Duffel order."""

    names: tuple[str, ...]  # Each is "GIVEN SURNAME".
    phone: str
    details: Details = Details()
    surnames: tuple[str, ...] = ()  # Parallel to `names`, or empty when unknown.


class SourceDown(Exception):
    """The source is unavailable. The call may be retried."""


class SourceBusy(SourceDown):
    """The source's rate limit or Leleka's search budget is exhausted."""


class DetailsRefused(Exception):
    """Nothing was held, because the airline does not accept the phone number or some other detail."""

    def __init__(self, is_phone: bool) -> None:
        super().__init__(is_phone)
        self.is_phone = is_phone


class OfferGone(Exception):
    """The offer is no longer on sale."""


class PriceChanged(Exception):
    """Nothing was held, because the flights now cost something else, or are sold as a new offer."""

    def __init__(self, offer: Offer) -> None:
        super().__init__(offer)
        self.offer = offer  # At the new price.


class FlightSource(Protocol):
    """`now` carries a UTC offset. Any call may raise `SourceDown`."""

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        """The offers, cheapest first. Finding none is not an error. A partial search returns an `OfferSample`."""

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        """Hold an offer that `query` found, or raise `PriceChanged` or `OfferGone`. Idempotent by `key`."""

    async def cancel(self, code: str, key: str) -> None:
        """Release a hold. One that is already cancelled or has lapsed is not an error."""
