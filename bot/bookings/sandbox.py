"""A wrapper that prevents a sandbox from writing to a live flight source."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import blake2b

from flights.offers import Hold, Offer, Query
from flights.selling import compute_hold_expiry
from flights.source import FlightSource, Travellers

CODE_PREFIX = "TEST-"


class SandboxSource:
    """Searches reach `source`. Holds and cancellations are simulated."""

    def __init__(self, source: FlightSource, hold_duration: timedelta) -> None:
        self._source = source
        self._hold_duration = hold_duration

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        return await self._source.search(query, now)

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        code = CODE_PREFIX + blake2b(key.encode(), digest_size=3).hexdigest().upper()
        return Hold(code, offer, compute_hold_expiry(offer, now, self._hold_duration))

    async def cancel(self, code: str, key: str) -> None:
        """The live source has no order to cancel."""
