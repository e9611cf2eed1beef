"""The console's API for the sandbox chat. The browser keeps a chat's state, so it survives a server restart."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.context import ConsoleContext
from bot.admin.sandbox import run_sandbox_turn
from bot.channels.http.app import json_response, read_json
from bot.dialogue.session import decode_session
from bot.messages import ButtonCallback, Text
from common.texts import format_text


class SandboxTurnRequest(Struct, frozen=True):
    chat: Annotated[str, Meta(max_length=64)]
    event: Text | ButtonCallback
    state: bytes | None = None  # From the previous response.


class SandboxApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return [web.post("/api/trial", self._run_turn)]

    async def _run_turn(self, request: web.Request) -> web.Response:
        turn, now = await read_json(request, SandboxTurnRequest), self._context.clock()
        try:
            decode_session(turn.state, now)
        except ValueError:
            raise web.HTTPConflict(text=format_text("admin", "sandbox.invalid_state")) from None
        assistant = self._context.assistant
        assistant.attach_store(self._context.store)  # Skips the reload interval, so the turn sees the latest changes.
        return json_response(await run_sandbox_turn(assistant, turn.chat, turn.state, turn.event, now))
