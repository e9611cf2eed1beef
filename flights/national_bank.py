"""The National Bank of Ukraine's exchange-rate service."""

import asyncio
from datetime import date

import httpx

TIMEOUT_SECONDS = 20
MAX_RESPONSE_BYTES = 1_000_000


async def download_rates(url: str, day: date) -> bytes:
    """Return the JSON rate list for `day`. Raises `httpx.HTTPError`, `TimeoutError` or `ValueError`."""
    # Without `date` the service returns the next day's rates from 16:00. Its `json` flag takes no value.
    request_url = httpx.URL(url).copy_remove_param("json").copy_set_param("date", f"{day:%Y%m%d}")
    request_url = request_url.copy_with(query=request_url.query + b"&json")
    content = b""
    async with (
        asyncio.timeout(TIMEOUT_SECONDS),
        httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as client,
        client.stream("GET", request_url) as response,
    ):
        async for chunk in response.raise_for_status().aiter_bytes():
            content += chunk
            if len(content) > MAX_RESPONSE_BYTES:
                raise ValueError(f"the response is larger than {MAX_RESPONSE_BYTES} bytes")
    return content
