"""Puts updates into their chats' inboxes. Polling and the webhook confirm an update only after this."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from telegram import Bot, CallbackQuery, ChatMember, Message, SuccessfulPayment, Update

from bot.bookings.entries import RefundReason
from bot.bookings.payments import build_refund_message
from bot.channels.telegram.checkout import Checkout
from bot.channels.telegram.events import parse_attachment, parse_message
from bot.channels.telegram.outgoing import Address, Reply, build_callback_answer, build_outbox_message
from bot.channels.telegram.ownership import untag_payload
from bot.channels.telegram.staff import StaffChat
from bot.messages import ButtonCallback, EventHandler, Text, UserEvent
from bot.runtime.inbox import BotBlocked, InboxItem, MessageEdited
from bot.runtime.metrics import UPDATES
from bot.store.base import DAY, IdempotentBatch, QueueMessage, Store, StoreUnavailableError

CHAT_ID = Text("/chatid")

logger = logging.getLogger(__name__)


class UpdateIngestor:
    def __init__(
        self,
        store: Store,
        bot: Bot,
        namespace: str,
        staff: StaffChat,
        checkout: Checkout,
        handler: EventHandler,
        on_stored: Callable[[], None],
    ) -> None:
        self._store = store
        self._bot = bot
        self._namespace = namespace
        self._staff = staff
        self._checkout = checkout
        self._handler = handler
        self._on_stored = on_stored

    async def ingest_updates(self, updates: Sequence[Any]) -> None:
        """Store a batch of raw updates. Raises only `StoreUnavailableError`, and is idempotent."""
        batches: list[IdempotentBatch] = []
        for update in updates:
            try:
                found = await self._parse_update(Update.de_json(update, self._bot))
            except StoreUnavailableError:
                raise
            except Exception as error:  # Unconfirmed, it would block all later updates.
                UPDATES.labels("malformed").inc()
                logger.warning("Skipped an update that cannot be read", extra={"error": type(error).__name__})
            else:
                UPDATES.labels("accepted" if found else "ignored").inc()
                batches += found
        if batches:
            await self._store.enqueue_batches(batches)
            self._on_stored()

    async def _parse_update(self, update: Update) -> list[IdempotentBatch]:
        update_id = f"{self._namespace}:{update.update_id}"
        if update.pre_checkout_query:
            self._checkout.start_answer(update.pre_checkout_query)
            return [IdempotentBatch(update_id)]
        if update.message and update.message.successful_payment:
            return [await self._record_payment(update.message, update.message.successful_payment)]
        if update.callback_query:
            return [IdempotentBatch(update_id, await self._parse_callback(update.callback_query))]
        if (change := update.my_chat_member) and change.new_chat_member.status == ChatMember.BANNED:
            chat = await self._get_chat_queue(change.chat.id, change.from_user.id, None)
            return [IdempotentBatch(update_id, (InboxItem(BotBlocked()).build_queue_message(chat),))]
        if message := update.message or update.edited_message:
            await self._record_migration(message)
            return await self._parse_message(update_id, message, edited=update.message is None)
        return []

    async def _record_payment(self, message: Message, charge: SuccessfulPayment) -> IdempotentBatch:
        """A booking notifies its own traveller. The batch answers a payer who has none."""
        payment = await self._checkout.record_payment(charge, message.date)
        batch_id = self._compute_fingerprint(payment.id)
        if not (payment.refund and payment.refund.reason is RefundReason.UNKNOWN_BOOKING):
            return IdempotentBatch(batch_id)
        notice = build_refund_message(charge.invoice_payload, payment, payment.refund.reason)
        reply = Reply(None, Address(message.chat.id, _get_topic(message)), notice, time.time() + DAY)
        return IdempotentBatch(batch_id, (build_outbox_message(self._namespace, reply),))

    async def _parse_callback(self, query: CallbackQuery) -> tuple[QueueMessage, ...]:
        answer = build_callback_answer(self._namespace, query.id)
        if query.message is None or query.data is None:
            return (answer,)
        if await self._is_staff(query.message.chat.id):
            return answer, *self._staff.parse_callback(query)
        payload = query.data if query.message.chat.id > 0 else untag_payload(query.data, query.from_user.id)
        if payload is None:
            return (
                build_callback_answer(self._namespace, query.id, self._handler.render_notice("foreign_button").text),
            )
        topic = _get_topic(query.message) if isinstance(query.message, Message) else None
        chat = await self._get_chat_queue(query.message.chat.id, query.from_user.id, topic)
        address = msgspec.msgpack.encode(Address(query.message.chat.id, topic))
        return answer, InboxItem(ButtonCallback(payload), address, time.time()).build_queue_message(chat)

    async def _parse_message(self, update_id: str, message: Message, edited: bool) -> list[IdempotentBatch]:
        event = parse_message(message, self._bot.bot)
        if edited and event and not isinstance(event, Text):
            return []
        reply_to = None if message.chat.type == "private" else message.message_id
        address = Address(message.chat.id, _get_topic(message), reply_to)
        if event == CHAT_ID:
            queue_messages = tuple(self._staff.build_chat_id_reply(address))
        elif await self._is_staff(message.chat.id):
            queue_messages = tuple(self._staff.parse_message(message, address, edited))
        else:
            queue_messages = (await self._build_inbox_message(message, event, address, edited),) if event else ()
        if not queue_messages:
            return []
        if (text := message.text or message.caption) is not None:
            # Telegram also reports edits that leave the text unchanged. Those are deduplicated.
            text_fingerprint = self._compute_fingerprint(message.chat.id, message.message_id, text)
            return (
                [IdempotentBatch(text_fingerprint, queue_messages)]
                if edited
                else [IdempotentBatch(update_id, queue_messages), IdempotentBatch(text_fingerprint)]
            )
        album = None if parse_attachment(message) else message.media_group_id  # All its videos share one reply.
        return [
            IdempotentBatch(self._compute_fingerprint(message.chat.id, album) if album else update_id, queue_messages)
        ]

    async def _build_inbox_message(
        self, message: Message, event: UserEvent, address: Address, edited: bool
    ) -> QueueMessage:
        sender = message.sender_chat or message.from_user or message.chat
        chat = await self._get_chat_queue(message.chat.id, sender.id, address.topic)
        # The rate limit uses Telegram's timestamps, so that a backlog after downtime does not exceed it.
        sent_at = (message.edit_date or message.date).timestamp()
        queued_event = MessageEdited(event.text) if edited and isinstance(event, Text) else event
        item = InboxItem(queued_event, msgspec.msgpack.encode(address), sent_at, message.media_group_id)
        return item.build_queue_message(chat)

    def _compute_fingerprint(self, *parts: object) -> str:
        """Keyed by the token, since it outlives /forget by a day."""
        key = hashlib.sha256(self._bot.token.encode()).digest()
        return hashlib.blake2b(repr(parts).encode(), key=key, digest_size=12).hexdigest()

    async def _record_migration(self, message: Message) -> None:
        old, new = message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id
        if old != new:
            await self._store.set_value(f"{self._namespace}:was:{new}", str(old).encode())

    async def _get_chat_queue(self, chat_id: int, user_id: int, topic: int | None) -> str:
        """Each member of a group has a trip in each topic."""
        return f"{self._namespace}:chat:{await self._get_original_id(chat_id)}:{user_id}:{topic or 0}"

    async def _is_staff(self, chat_id: int) -> bool:
        return self._staff.id is not None and self._staff.id in (chat_id, await self._get_original_id(chat_id))

    async def _get_original_id(self, chat_id: int) -> int:
        """A group that became a supergroup keeps its first id."""
        original_id = await self._store.get_value(f"{self._namespace}:was:{chat_id}") if chat_id < 0 else None
        return int(original_id) if original_id else chat_id


def _get_topic(message: Message) -> int | None:
    """Plain reply chains have a thread id too, and sending to it fails."""
    return message.message_thread_id if message.is_topic_message else None
