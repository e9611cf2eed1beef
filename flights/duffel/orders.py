"""Creating, finding and cancelling hold orders. Duffel has no idempotency key, so ours is stored in the metadata."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from flights.duffel import wire
from flights.duffel.client import DuffelClient, IndeterminateResultError, RequestRejectedError
from flights.duffel.passengers import build_passengers
from flights.source import SourceDown, Travellers

KEY_FIELD, FINGERPRINT_FIELD = "leleka_key", "leleka_party"
POLL_INTERVALS_SECONDS = (1.0, 4.0, 10.0, 15.0, 30.0, 30.0, 35.0)  # Their sum exceeds the longest order.
MAX_FAILURE_COUNT = 1000
ALREADY_ATTEMPTED, ALREADY_BOOKED = "order_creation_already_attempted", "offer_request_already_booked"


class OrderService:
    def __init__(self, client: DuffelClient, poll_intervals: Sequence[float]) -> None:
        self._client = client
        self._poll_intervals = poll_intervals
        self._failed_keys: deque[str] = deque(maxlen=MAX_FAILURE_COUNT)  # Duffel forbids retrying their orders.
        self._rejected_offer_ids: deque[str] = deque(maxlen=MAX_FAILURE_COUNT)  # Their last attempt has finished.

    async def find_order(self, offer_id: str, travellers: Travellers, key: str) -> wire.Order | None:
        return _match_order(await self._client.list_orders(offer_id=offer_id), offer_id, travellers, key)

    async def create_order(self, offer: wire.Offer, travellers: Travellers, key: str) -> wire.Order:
        """Create at most one order for `key`. After an indeterminate result, poll for the order instead of retrying."""
        if key in self._failed_keys:
            raise SourceDown("an earlier attempt with this key created no order, and must not be repeated")
        body = {
            "type": "hold",
            "selected_offers": [offer.id],
            "passengers": build_passengers(offer, travellers),
            "metadata": {KEY_FIELD: key, FINGERPRINT_FIELD: _compute_fingerprint(offer.id, travellers)},
        }
        if was_rejected := offer.id in self._rejected_offer_ids:
            self._rejected_offer_ids.remove(offer.id)
        try:
            return await self._client.create_order(body)
        except IndeterminateResultError:
            self._failed_keys.append(key)
            if order := await self._poll_order(offer.id, travellers, key):
                return order
            raise
        except RequestRejectedError as error:
            order = None
            if error.status >= 500:
                self._failed_keys.append(key)
            # The earlier attempt may be ours, from before a crash.
            if error.code == ALREADY_ATTEMPTED and not was_rejected:
                order = await self._poll_order(offer.id, travellers, key)
            elif error.code in (ALREADY_ATTEMPTED, ALREADY_BOOKED) or error.status >= 500:
                order = await self.find_order(offer.id, travellers, key)
            if order:
                return order
            self._rejected_offer_ids.append(offer.id)
            raise

    async def get_live_order(self, reference: str) -> wire.Order | None:
        """Airlines reuse references and the account may have other clients, so only this bot's orders match."""
        orders = [
            order
            for order in await self._client.list_orders(booking_reference=reference)
            if order.booking_reference == reference and KEY_FIELD in (order.metadata or ()) and is_live_order(order)
        ]
        if len(orders) > 1:
            raise SourceDown(f"{reference} matches {len(orders)} orders: check them in Duffel's dashboard")
        return orders[0] if orders else None

    async def cancel_order(self, reference: str) -> None:
        if order := await self.get_live_order(reference):
            if order.payment_status.paid_at:
                raise SourceDown(f"{reference} is paid for: cancel it in Duffel's dashboard")
            await self._client.cancel_order(order.id)

    async def _poll_order(self, offer_id: str, travellers: Travellers, key: str) -> wire.Order | None:
        """An offer has at most one order, so any order of `offer_id` ends the polling."""
        for interval in self._poll_intervals:
            await asyncio.sleep(interval)
            if orders := await self._client.list_orders(offer_id=offer_id):
                return _match_order(orders, offer_id, travellers, key)
        return None


def _compute_fingerprint(offer_id: str, travellers: Travellers) -> str:
    """Identify an order across keys: a second confirmation after a failure has a new key.

    Existing orders store this hash, so its input is fixed. `surnames` only repeats a part of `names`.
    """
    return hashlib.sha256(msgspec.json.encode((offer_id, replace(travellers, surnames=())))).hexdigest()


def _match_order(orders: list[wire.Order], offer_id: str, travellers: Travellers, key: str) -> wire.Order | None:
    fingerprint = _compute_fingerprint(offer_id, travellers)
    for order in orders:
        metadata = order.metadata or {}
        if metadata.get(KEY_FIELD) == key or (metadata.get(FINGERPRINT_FIELD) == fingerprint and is_live_order(order)):
            return order
    return None


def is_live_order(order: wire.Order) -> bool:
    """`awaiting_payment` is false for both paid and lapsed orders."""
    status = order.payment_status
    return order.cancelled_at is None and (status.awaiting_payment or status.paid_at is not None)
