"""Optimistic concurrency for the console's rows: a request names the state that its sender saw."""

from hashlib import blake2b

import msgspec

from common.texts import format_text


def compute_etag(row: object) -> str | None:
    """Return None for a `row` that does not exist."""
    return None if row is None else blake2b(msgspec.json.encode(row), digest_size=8).hexdigest()


def check_etag(row: object, expected_etag: str | None) -> None:
    if compute_etag(row) != expected_etag:
        from aiohttp import web  # `leleka chat` imports this module, and starts faster without aiohttp.

        raise web.HTTPConflict(text=format_text("admin", "stale_row"))
