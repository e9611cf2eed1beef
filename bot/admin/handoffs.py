"""The list of open handoffs. A chat's state is readable only under its lease, so workers publish a copy."""

import logging
from datetime import datetime

from msgspec import Struct

from bot.dialogue.session import decode_session
from bot.messages import Effect, EffectDone, Event, EventHandler, HandoffEvent, Manager, Message, TurnResult
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common.versioning import VersionedFormat

HANDOFFS_KEY = "desk:handoffs"
TRANSCRIPT_PREFIX = "desk:handoff-transcript:"  # Followed by the chat id.

logger = logging.getLogger(__name__)


class OpenHandoff(Struct, frozen=True):
    ticket: str
    opened: datetime
    ends: datetime
    manager: Manager | None
    is_answered: bool  # The manager wrote last.
    booking_codes: tuple[str, ...]


class OpenHandoffs(Struct):
    by_chat: dict[str, OpenHandoff] = {}


class HandoffTranscript(Struct, frozen=True):
    entries: tuple[str, ...] = ()


HANDOFFS_FORMAT = VersionedFormat("the open handoffs", OpenHandoffs)
TRANSCRIPT_FORMAT = VersionedFormat("the handoff's transcript", HandoffTranscript)


class HandoffMiddleware:
    """An `EventHandler` that publishes a handoff before its turn commits. A repeated turn overwrites the copy."""

    def __init__(self, handler: EventHandler, store: Store) -> None:
        self._handler = handler
        self._store = store

    async def process_event(self, chat: str, state: bytes | None, event: Event, now: datetime) -> TurnResult:
        result = await self._handler.process_event(chat, state, event, now)
        may_have_closed = result.staff_notes or result.is_forgotten or isinstance(event, HandoffEvent)
        if result.is_handed_off or may_have_closed:
            open_state = result.state if result.is_handed_off else None
            try:
                await run_transaction(self._store, lambda each: _write_handoff(each, chat, open_state, now))
            except ValueError:
                logger.exception("The console's copy of a handoff was not updated")
        return result

    async def perform_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        return await self._handler.perform_effect(chat, effect, now)

    def render_notice(self, name: str) -> Message:
        return self._handler.render_notice(name)


async def list_open_handoffs(store: Store, now: datetime) -> dict[str, OpenHandoff]:
    """Return the handoffs by chat, and delete the copies of those that ended with no turn."""

    async def read_handoffs(transaction: Transaction) -> dict[str, OpenHandoff]:
        handoffs = await transaction.read_value(HANDOFFS_KEY, HANDOFFS_FORMAT) or OpenHandoffs()
        for chat, handoff in handoffs.by_chat.items():
            if handoff.ends <= now:
                await _write_handoff(transaction, chat, None, now)
        return {chat: handoff for chat, handoff in handoffs.by_chat.items() if handoff.ends > now}

    return await run_transaction(store, read_handoffs)


async def read_transcript(store: Store, chat: str) -> tuple[str, ...]:
    return TRANSCRIPT_FORMAT.decode(await store.get_value(TRANSCRIPT_PREFIX + chat) or b"{}").entries


async def _write_handoff(transaction: Transaction, chat: str, state: bytes | None, now: datetime) -> None:
    """Copy the handoff in `state`, or delete the chat's copy if there is none."""
    await transaction.prefetch_values([HANDOFFS_KEY, TRANSCRIPT_PREFIX + chat])
    handoffs = await transaction.read_value(HANDOFFS_KEY, HANDOFFS_FORMAT) or OpenHandoffs()
    previous, session, transcript = handoffs.by_chat.pop(chat, None), decode_session(state, now), None
    if handoff := session.handoff:
        opened = previous.opened if previous and previous.ticket == handoff.ticket else now
        handoffs.by_chat[chat] = OpenHandoff(
            handoff.ticket, opened, handoff.ends, handoff.manager, handoff.answered, tuple(session.dialogue.bookings)
        )
        transcript = HandoffTranscript(session.transcript.entries if session.transcript else ())
    if handoff or previous:
        transaction.write_value(HANDOFFS_KEY, handoffs if handoffs.by_chat else None)
        transaction.write_value(TRANSCRIPT_PREFIX + chat, transcript)
