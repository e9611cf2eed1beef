"""The jobs that serve a chat whose replies are sent later: its turns, its timers and its effects."""

from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from bot.messages import (
    Effect,
    EffectDone,
    Event,
    EventHandler,
    HandoffEvent,
    HandoffStep,
    HoldChanged,
    Message,
    StaffNote,
    Text,
    TimerEvent,
    TurnResult,
    UnsupportedMedia,
)
from bot.runtime.rate_limit import RateLimit
from bot.runtime.turn import ChatRecord, apply_event, build_notice_result, report_failure, run_effect
from bot.runtime.worker import MAX_ATTEMPTS
from bot.store.base import Commit, Lease, QueueMessage
from common.versioning import VersionedFormat

MIN_TIMER_DELAY_SECONDS = 0.1
EMPTY_RESULT = TurnResult(b"")


class MessageEdited(Struct, frozen=True, tag="edited"):
    """The user changed a message that was already processed."""

    text: str = ""


class BotBlocked(Struct, frozen=True, tag="blocked"):
    """Replies no longer reach the user."""


class OutgoingMessages(Struct, frozen=True, tag="outgoing"):
    """Messages that are sent to the chat's address as they are, without a turn of the dialogue."""

    messages: tuple[Message, ...]


class InboxItem(Struct, frozen=True):
    event: Event | MessageEdited | BotBlocked | OutgoingMessages
    address: bytes | None = None  # Set for user events only.
    sent_at: float = 0.0
    album_id: str | None = None

    def build_queue_message(self, chat: str) -> QueueMessage:
        return QueueMessage(chat, INBOX_FORMAT.encode(self), self.is_background)

    @property
    def is_background(self) -> bool:
        """Whether the turn's messages are notifications, which nobody is waiting for."""
        return isinstance(self.event, TimerEvent | HoldChanged | OutgoingMessages)


INBOX_FORMAT = VersionedFormat("the inbox item", InboxItem, serialization="msgpack")
EFFECT_FORMAT = VersionedFormat("the pending effect", Effect, serialization="msgpack")


def has_inbox(chat: str) -> bool:
    """Whether a worker serves the chat's queue. A direct channel's queue has no consumer."""
    return chat.startswith("telegram-")


def get_user_id(chat: str) -> str:
    """Return an id that one user's chats share. A Telegram chat is `namespace:chat:CHAT:USER:TOPIC`."""
    return chat.split(":")[-2] if has_inbox(chat) else chat


# Builds outbox messages from a chat's queue name, its address, the messages, and whether they are background ones.
OutboxEncoder = Callable[[str, bytes, Sequence[Message], bool], list[QueueMessage]]
StaffOutboxEncoder = Callable[[str, Sequence[StaffNote], bool], list[QueueMessage]]


class Inbox:
    """A chat's queue is `namespace:chat:…`. Its effects use `namespace:effects:…`, so they block no turn."""

    def __init__(
        self,
        handler: EventHandler,
        clock: Callable[[], datetime],
        encode_messages: OutboxEncoder,
        rate: RateLimit | None,
        encode_notes: StaffOutboxEncoder | None = None,
    ) -> None:
        self._handler = handler
        self._clock = clock
        self._encode_messages = encode_messages
        self._rate = rate
        self._encode_notes = encode_notes

    async def run_turn(self, lease: Lease) -> Commit:
        chat, now = ChatRecord.from_bytes(lease.state), self._clock()
        item = InboxItem(TimerEvent()) if lease.item is None else INBOX_FORMAT.decode(lease.item)
        address = item.address or chat.address
        chat, result = await self._apply_item(lease, replace(chat, address=address), item, now)

        effects = lease.queue.replace(":chat:", ":effects:", 1)
        queue_messages = [QueueMessage(effects, EFFECT_FORMAT.encode(effect)) for effect in result.effects]
        if address:
            queue_messages += self._encode_messages(lease.queue, address, result.messages, item.is_background)
        if result.staff_notes and self._encode_notes:
            queue_messages += self._encode_notes(lease.queue, result.staff_notes, item.is_background)
        timer_delay = (
            max(MIN_TIMER_DELAY_SECONDS, (chat.timer_due_at - now).total_seconds()) if chat.timer_due_at else None
        )
        return Commit(
            chat.to_bytes(),
            queue_messages,
            result.log,
            result.is_forgotten,
            timer_delay,
            chat.get_retention(self._rate),
            is_durable=bool(result.effects),
        )

    async def _apply_item(
        self, lease: Lease, chat: ChatRecord, item: InboxItem, now: datetime
    ) -> tuple[ChatRecord, TurnResult]:
        event = item.event
        if isinstance(event, BotBlocked):
            result = EMPTY_RESULT
            if chat.is_handed_off:
                unreachable = HandoffEvent(HandoffStep.TRAVELLER_UNREACHABLE)
                chat, result = await apply_event(self._handler, lease.queue, chat, unreachable, now)
            return replace(chat, timer_due_at=None), result
        if isinstance(event, OutgoingMessages):
            return chat, TurnResult(b"", event.messages)
        # With no address the chat was forgotten or has expired, and a late event must not recreate it.
        if chat.address is None:
            if isinstance(event, HandoffEvent):  # The manager is still notified of the failure.
                return chat, (await apply_event(self._handler, lease.queue, chat, event, now))[1]
            return chat, EMPTY_RESULT
        if isinstance(event, TimerEvent) and (chat.timer_due_at is None or chat.timer_due_at > now):
            return chat, EMPTY_RESULT  # The store's clock runs ahead of this machine's.
        if item.address:
            if (admitted := chat.consume_token(self._rate, item.sent_at)) is None:
                is_warned = replace(chat, is_warned=True)
                return (
                    (chat, EMPTY_RESULT)
                    if chat.is_warned
                    else build_notice_result(self._handler, is_warned, "too_fast")
                )
            if item.album_id and item.album_id == chat.album_id and isinstance(event, UnsupportedMedia):
                event = replace(event, continues_album=True)
            chat = replace(admitted, album_id=item.album_id)
        if isinstance(event, MessageEdited):
            if not chat.is_handed_off:
                return build_notice_result(self._handler, chat, "edited")
            event = Text(event.text, "edited")
        if lease.attempt_count > MAX_ATTEMPTS:
            return report_failure(self._handler, chat, event, now)
        return await apply_event(self._handler, lease.queue, chat, event, now)

    async def run_effect_job(self, lease: Lease) -> Commit:
        """One commit dequeues the effect and enqueues its result, so the chat receives that exactly once."""
        effect = EFFECT_FORMAT.decode(lease.item or b"")
        chat = lease.queue.replace(":effects:", ":chat:", 1)
        if lease.attempt_count > MAX_ATTEMPTS:
            done = EffectDone(effect.key, effect.action, None)
        else:
            done = await run_effect(self._handler, chat, effect, self._clock)
        return Commit(queue_messages=[InboxItem(done).build_queue_message(chat)])
