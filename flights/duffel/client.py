"""Duffel's HTTP API. Exceptions contain the status and the error code, never the token or the server's free text."""

import asyncio
import re
import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx
import msgspec
from msgspec import Struct

from common.errors import InputError
from flights.duffel import wire
from flights.source import SourceBusy, SourceDown

PAGE_SIZE = 200  # Duffel's maximum.
RETRYABLE_STATUSES = (503, 504)
# These come with a 5xx status, but report that the airline failed the request, so nothing is still in progress.
AIRLINE_FAILURE_CODES = ("airline_unknown", "airline_internal")


class Timeouts(Struct, frozen=True):
    """In seconds. A turn may search three times in a row within its 90 seconds."""

    supplier: float = 15  # Duffel omits the airlines that take longer.
    request: float = 20
    search: float = 25  # An offer request and all of its pages.
    order: float = 130  # Duffel may take 120.


class RequestRejectedError(SourceDown):
    """Duffel or the airline rejected the request."""

    def __init__(self, status: int, error: wire.ApiError) -> None:
        super().__init__(f"Duffel answered {status} {error.code or ''}".strip())
        self.status = status
        self.code = error.code
        self.type = error.type


class RateLimitError(SourceBusy):
    def __init__(self, resets_at: datetime | None) -> None:
        super().__init__("Duffel answered 429: too many requests")
        self.resets_at = resets_at


class IndeterminateResultError(SourceDown):
    """The request may have taken effect, or may still do so. A write must not be repeated after this."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # None if no response arrived.


class DuffelClient:
    def __init__(self, token: str, url: str, timeouts: Timeouts | None = None) -> None:
        # httpx would quote an invalid header in its exception.
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError(
                "DUFFEL_ACCESS_TOKEN contains whitespace or non-ASCII characters. "
                "Copy it again from Duffel's dashboard."
            )
        self.is_test = token.startswith("duffel_test_")
        self.timeouts = timeouts or Timeouts()
        self._token = token
        self._url = url.rstrip("/")

    async def create_offer_request(self, body: Mapping[str, object]) -> str:
        """Run a search and return its id. Inline offers are disabled, because there can be 10,000 of them."""
        query = {"return_offers": False, "supplier_timeout": round(self.timeouts.supplier * 1000)}
        return (await self._send_request("offer_requests", wire.Response[wire.Resource], query, body)).data.id

    async def list_offers(self, request_id: str, **filters: str | int) -> wire.Response[list[msgspec.Raw]]:
        """Return one page, cheapest first. Offers stay encoded, so that an invalid one does not lose the rest."""
        query = {"offer_request_id": request_id, "sort": "total_amount", "limit": PAGE_SIZE, **filters}
        return await self._send_request("offers", wire.Response[list[msgspec.Raw]], query)

    async def get_offer(self, offer_id: str) -> wire.Offer:
        return (await self._send_request(f"offers/{offer_id}", wire.Response[wire.Offer])).data

    async def create_order(self, body: Mapping[str, object]) -> wire.Order:
        return (await self._send_request("orders", wire.Response[wire.Order], None, body, self.timeouts.order)).data

    async def list_orders(self, **filters: str) -> list[wire.Order]:
        orders: list[wire.Order] = []
        while True:
            page = await self._send_request("orders", wire.Response[list[wire.Order]], filters | {"limit": PAGE_SIZE})
            orders += page.data
            if not page.next_cursor:
                return orders
            filters["after"] = page.next_cursor

    async def get_order(self, order_id: str) -> wire.OrderDetails:
        return (await self._send_request(f"orders/{order_id}", wire.Response[wire.OrderDetails])).data

    async def price_order(self, order_id: str) -> None:
        await self._send_request(f"orders/{order_id}/actions/price", wire.Response[wire.Resource], body={})

    async def create_payment(self, body: Mapping[str, object]) -> wire.Payment:
        return (await self._send_request("payments", wire.Response[wire.Payment], None, body, self.timeouts.order)).data

    async def list_payments(self, order_id: str) -> list[wire.Payment]:
        query = {"order_id": order_id, "limit": PAGE_SIZE}
        return (await self._send_request("payments", wire.Response[list[wire.Payment]], query)).data

    async def cancel_order(self, order_id: str) -> None:
        response_type = wire.Response[wire.Resource]
        quote = await self._send_request("order_cancellations", response_type, body={"order_id": order_id})
        await self._send_request(f"order_cancellations/{quote.data.id}/actions/confirm", response_type, body={})

    async def check_token(self) -> None:
        """Send a read that does not count as a search."""
        await self._send_request("orders", wire.Response[list[msgspec.Raw]], {"limit": 1})

    async def _send_request[T](
        self,
        path: str,
        response_type: type[T],
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, object] | None = None,
        timeout_seconds: float | None = None,
    ) -> T:
        method, content = ("GET", None) if body is None else ("POST", msgspec.json.encode({"data": body}))
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Duffel-Version": "v2",
            **dict.fromkeys(("Accept", "Content-Type"), "application/json"),
        }
        try:
            # Requests are few and take seconds, so a connection for each costs little and leaves nothing to close.
            async with (
                asyncio.timeout(timeout_seconds or self.timeouts.request),
                httpx.AsyncClient(verify=_get_ssl_context(), timeout=None) as http,
            ):
                url = f"{self._url}/air/{path}"
                response = await http.request(method, url, params=query, content=content, headers=headers)
        except httpx.ConnectError:
            raise SourceDown("Duffel cannot be reached") from None
        except (httpx.HTTPError, TimeoutError) as error:
            raise IndeterminateResultError(f"Duffel did not answer ({type(error).__name__})") from None
        _check_status(response)
        try:
            return msgspec.json.decode(response.content, type=response_type)
        except ValueError:
            message = f"Duffel's response to {method} /air/{path} cannot be decoded"
            raise IndeterminateResultError(message, response.status_code) from None


@cache
def _get_ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in (200, 201):  # 202 means that the request is still in progress.
        return
    if status == 429:
        raise RateLimitError(_parse_http_date(response.headers.get("ratelimit-reset", "")))
    if status in RETRYABLE_STATUSES:
        raise SourceDown(f"Duffel answered {status}")
    try:
        error = msgspec.json.decode(response.content, type=wire.ErrorResponse).errors[0]
    except ValueError:
        error = wire.ApiError()
    if response.is_client_error or error.code in AIRLINE_FAILURE_CODES:
        raise RequestRejectedError(status, error)
    raise IndeterminateResultError(f"Duffel answered {status}", status)


def _parse_http_date(text: str) -> datetime | None:
    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC)
    except ValueError:
        return None
