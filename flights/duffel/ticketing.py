"""Reading, repricing and paying for a hold order."""

from contextlib import suppress
from datetime import datetime

from flights.duffel import wire
from flights.duffel.client import DuffelClient, IndeterminateResultError, RequestRejectedError
from flights.duffel.orders import POLL_INTERVALS_SECONDS, OrderService, is_live_order
from flights.duffel.parsing import PARSE_ERRORS, parse_segment
from flights.offers import Leg
from flights.orders import OrderSnapshot, PaymentRefusedError, PaymentUnknownError, Ticket
from flights.source import SourceDown
from nlu_engine.values import Money

TICKET_TYPE = "electronic_ticket"
INACTIVE_PAYMENT_STATUSES = ("failed", "cancelled")


class DuffelTicketing:
    """Any method may raise `SourceDown`."""

    def __init__(self, client: DuffelClient) -> None:
        self._client = client
        self._orders = OrderService(client, POLL_INTERVALS_SECONDS)

    async def read_order(self, reference: str, order_id: str | None) -> OrderSnapshot | None:
        """Without `order_id`, look up the live order with the booking `reference`. Return None if there is none."""
        if order_id is None:
            if (order := await self._orders.get_live_order(reference)) is None:
                return None
            order_id = order.id
        return _build_snapshot(await self._client.get_order(order_id))

    async def reprice_order(self, order: OrderSnapshot, now: datetime) -> OrderSnapshot:
        """Ask the airline for its current price, unless the price of `order` is still guaranteed."""
        if order.price_expires and now < order.price_expires:
            return order
        with suppress(RequestRejectedError):  # A payment states its amount, so a stale price is refused there.
            await self._client.price_order(order.id)
            return _build_snapshot(await self._client.get_order(order.id))
        return order

    async def has_payment(self, order_id: str) -> bool:
        """Whether a payment has succeeded or is still pending."""
        return any(each.status not in INACTIVE_PAYMENT_STATUSES for each in await self._client.list_payments(order_id))

    async def pay_order(self, order: OrderSnapshot) -> None:
        """Pay `order.price` from the balance. Only `PaymentRefusedError` means that no money has moved."""
        payment = {"type": "balance", "amount": order.price.amount, "currency": order.price.currency}
        try:
            status = (await self._client.create_payment({"order_id": order.id, "payment": payment})).status
        except RequestRejectedError as error:
            raise PaymentRefusedError(str(error.code or error.status)) from None
        except IndeterminateResultError as error:
            if error.status is None:
                raise
            raise PaymentUnknownError(str(error)) from None
        if status in INACTIVE_PAYMENT_STATUSES:
            raise PaymentRefusedError(f"payment_{status}")

    async def cancel_order(self, order_id: str) -> None:
        await self._client.cancel_order(order_id)


def _build_snapshot(order: wire.OrderDetails) -> OrderSnapshot:
    if not order.total_amount.is_finite():
        raise SourceDown(f"total_amount must be finite, got {order.total_amount}")
    names = {each.id: f"{each.given_name} {each.family_name}".upper() for each in order.passengers}
    tickets = (
        Ticket(document.unique_identifier, ", ".join(filter(None, map(names.get, document.passenger_ids or ()))))
        for document in order.documents or ()
        if document.type == TICKET_TYPE
    )
    return OrderSnapshot(
        id=order.id,
        price=Money(order.total_amount, order.total_currency),
        price_expires=order.payment_status.price_guarantee_expires_at,
        is_live=is_live_order(order),
        is_paid=order.payment_status.paid_at is not None,
        legs=_parse_legs(order),
        tickets=tuple(tickets),
        open_change_ids=tuple(each.id for each in order.airline_initiated_changes or () if not each.action_taken),
    )


def _parse_legs(order: wire.OrderDetails) -> tuple[Leg, ...]:
    try:
        return tuple(Leg(tuple(map(parse_segment, part.segments))) for part in order.slices if part.segments)
    except PARSE_ERRORS:
        return ()
