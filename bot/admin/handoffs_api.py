"""The console's API for handoffs. It enqueues the same events as the staff chat does."""

from typing import Annotated
from zlib import crc32

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.auth import get_actor
from bot.admin.context import ConsoleContext
from bot.admin.handoffs import list_open_handoffs, read_transcript
from bot.admin.staff import Actor
from bot.channels.http.app import json_response, read_json
from bot.messages import HandoffEvent, HandoffStep, Manager
from bot.runtime.inbox import InboxItem
from bot.store.transaction import Transaction, run_transaction
from common.texts import format_text

MAX_LISTED_COUNT = 50
MAX_MESSAGE_LENGTH = 3500


class StepRequest(Struct, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_MESSAGE_LENGTH)] = ""


class HandoffsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/handoffs", self._list_handoffs),
            web.post("/api/handoffs/{ticket}/{step:claim|say|release}", self._enqueue_step),
        ]

    async def _list_handoffs(self, request: web.Request) -> web.Response:
        """The sender's own handoffs come first, and then those that have waited longest for a manager."""
        own_id = _create_manager(get_actor(request)).id
        handoffs = await list_open_handoffs(self._context.store, self._context.clock())
        is_own = {chat: bool(each.manager and each.manager.id == own_id) for chat, each in handoffs.items()}
        chats = sorted(
            handoffs, key=lambda chat: (not is_own[chat], bool(handoffs[chat].manager), handoffs[chat].opened)
        )
        rows = [
            {
                "handoff": handoffs[chat],
                "is_own": is_own[chat],
                "transcript": await read_transcript(self._context.store, chat),
            }
            for chat in chats[:MAX_LISTED_COUNT]
        ]
        return json_response({"rows": rows, "has_staff_chat": self._context.settings.staff_chat is not None})

    async def _enqueue_step(self, request: web.Request) -> web.Response:
        text, manager = (await read_json(request, StepRequest)).text.strip(), _create_manager(get_actor(request))
        ticket, step = request.match_info["ticket"], HandoffStep(request.match_info["step"])
        if step is HandoffStep.SAY and not text:
            raise web.HTTPBadRequest(text=format_text("admin", "empty_message"))
        handoffs = await list_open_handoffs(self._context.store, self._context.clock())
        if (chat := next((chat for chat, each in handoffs.items() if each.ticket == ticket), None)) is None:
            raise web.HTTPConflict(text=format_text("admin", "handoff.closed"))
        if (owner := handoffs[chat].manager) and owner.id != manager.id:
            raise web.HTTPConflict(text=format_text("admin", "handoff.taken", name=owner.name))

        async def write_step(transaction: Transaction) -> None:
            event = HandoffEvent(step, ticket, manager, text)
            transaction.messages.append(InboxItem(event).build_queue_message(chat))
            audit_text = format_text("admin", f"audit.handoff_{step}", ticket=ticket)
            await self._context.record_change(request, audit_text, transaction)

        await run_transaction(self._context.store, write_step)
        return json_response({})


def _create_manager(actor: Actor) -> Manager:
    """Telegram's user ids are positive, so a negative one cannot collide with a member of the staff chat."""
    return Manager(-1 - crc32(actor.login.encode()), actor.public_name)
