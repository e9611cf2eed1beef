"""Telegram's webhook. The 200 that confirms an update goes out only once the update is stored."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aiohttp import web

from bot.channels.http.app import is_same_secret, json_response, read_json

PATH = "/webhooks/telegram"

UpdateSink = Callable[[Sequence[Any]], Awaitable[None]]


def build_webhook_route(ingest_updates: UpdateSink, secret: str) -> web.RouteDef:
    async def receive_update(request: web.Request) -> web.Response:
        if not is_same_secret(request.headers.get("X-Telegram-Bot-Api-Secret-Token", ""), secret):
            raise web.HTTPForbidden(text="Wrong webhook secret.")
        await ingest_updates([await read_json(request, dict[str, Any])])
        return json_response({})

    return web.post(PATH, receive_update)
