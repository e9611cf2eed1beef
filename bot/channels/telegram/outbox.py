"""The job that sends an outbox's oldest item, within Telegram's limits. An item is sent at least once."""

import asyncio
import logging
import time
from contextlib import nullcontext
from typing import Any

from telegram import (
    Bot,
    InputFile,
    LabeledPrice,
    LinkPreviewOptions,
    ReplyKeyboardMarkup,
    ReplyKeyboardRemove,
    ReplyParameters,
)
from telegram.error import BadRequest, ChatMigrated, Forbidden, RetryAfter, TelegramError

from bot.channels.telegram.client import compute_backoff
from bot.channels.telegram.currencies import convert_to_minor_units
from bot.channels.telegram.keyboards import Markup, build_keyboard
from bot.channels.telegram.outgoing import OUTBOX_FORMAT, Address, CallbackAnswer, Reply
from bot.messages import Message
from bot.runtime.inbox import BotBlocked, InboxItem
from bot.runtime.lease import LEASE_SECONDS, LeaseLostError
from bot.runtime.metrics import SENDS
from bot.runtime.worker import RetryLater
from bot.store.base import Commit, Lease, Store

BURST = 3
MAX_CONCURRENT_SENDS = 32
GROUP_SLOWDOWN = 3  # 20 a minute, where a private chat takes 60.
HAS_CONTACT_KEYBOARD = b"keyboard"  # The state of an outbox whose chat shows a contact button.
INVOICE_START_PARAMETER = "pay"  # Without one, a forwarded copy of the invoice can be paid too.
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)

logger = logging.getLogger(__name__)


class Outbox:
    def __init__(
        self, store: Store, bot: Bot, chat_rate: float, global_rate: float, payment_token: str | None = None
    ) -> None:
        self._payment_token = payment_token
        self._store = store
        self._bot = bot
        self._chat_rate = chat_rate
        self._global_rate = global_rate
        # Sends wait here, before their lease is checked, and never in the transport's pool of 100.
        self._connections = asyncio.Semaphore(MAX_CONCURRENT_SENDS)
        # Notifications reserve one slot at a time, so a reply never waits behind more than one for each worker.
        self._background_lock = asyncio.Lock()

    async def send_item(self, lease: Lease) -> Commit | RetryLater:
        item = OUTBOX_FORMAT.decode(lease.item or b"")
        if item.expires < time.time():
            SENDS.labels("expired").inc()
            return Commit()
        try:
            if isinstance(item, Reply):
                return await self._send_reply(lease, item)
            async with self._connections:
                await self._bot.answer_callback_query(item.query_id, item.text)
            return Commit()
        except (BadRequest, Forbidden) as error:
            SENDS.labels("refused").inc()
            if isinstance(item, CallbackAnswer):
                return Commit()  # Telegram rejects a late answer, which is harmless.
            logger.warning("Telegram refused a message", extra={"error": error})
            queue_messages = [item.if_refused] if item.if_refused else []
            if item.chat and isinstance(error, Forbidden):
                queue_messages.append(InboxItem(BotBlocked()).build_queue_message(item.chat))
            return Commit(queue_messages=queue_messages)
        except TelegramError as error:
            SENDS.labels("throttled" if isinstance(error, RetryAfter) else "failed").inc()
            logger.warning("A send will be tried again", extra={"error": error})
            return RetryLater(compute_backoff(error, lease.attempt_count))

    async def _send_reply(self, lease: Lease, reply: Reply) -> Commit | RetryLater:
        # The first attempt reserves a slot of the chat's rate limit, and later attempts use that slot.
        if lease.attempt_count == 1:
            chat_id = reply.address.chat_id
            interval = (GROUP_SLOWDOWN if chat_id < 0 else 1) / self._chat_rate
            if delay := await self._store.reserve_slot(f"sends:{self._bot.id}:{chat_id}", interval, BURST):
                return RetryLater(delay)
        async with self._background_lock if lease.is_background else nullcontext():
            await asyncio.sleep(await self._store.reserve_slot(f"sends:{self._bot.id}", 1 / self._global_rate))
        has_keyboard = lease.state == HAS_CONTACT_KEYBOARD
        async with self._connections:
            # A stalled worker must not send after another worker has acquired the lease.
            if not await self._store.extend_lease(lease, LEASE_SECONDS):
                raise LeaseLostError
            is_invoice = reply.message.invoice is not None  # Its only keyboard is Telegram's Pay button.
            markup = None if is_invoice else build_keyboard(reply.message, reply.address.chat_id > 0, has_keyboard)
            try:
                await self._send_message(reply.address, reply.message, markup)
            except ChatMigrated as migration:
                await self._send_message(Address(migration.new_chat_id), reply.message, markup)
        SENDS.labels("sent").inc()
        is_removed = isinstance(markup, ReplyKeyboardRemove)
        has_keyboard = isinstance(markup, ReplyKeyboardMarkup) or (has_keyboard and not is_removed)
        return Commit(HAS_CONTACT_KEYBOARD if has_keyboard else None)

    async def _send_message(self, address: Address, message: Message, markup: Markup) -> None:
        quoted = ReplyParameters(address.reply_to, allow_sending_without_reply=True) if address.reply_to else None
        options: dict[str, Any] = {
            "message_thread_id": address.topic,
            "reply_parameters": quoted,
            "reply_markup": markup,
        }
        if invoice := message.invoice:
            price = LabeledPrice(invoice.title, convert_to_minor_units(invoice.amount, invoice.currency))
            await self._bot.send_invoice(
                address.chat_id,
                invoice.title,
                message.text,
                message.booking_code or "",
                invoice.currency,
                [price],
                self._payment_token,
                INVOICE_START_PARAMETER,
                **options,
            )
        elif file := message.attachment:
            send_file = self._bot.send_photo if file.kind == "photo" else self._bot.send_document
            source = file.file_id or InputFile(file.content or b"", file.file_name)
            await send_file(address.chat_id, source, message.text or None, **options)
        else:
            await self._bot.send_message(address.chat_id, message.text, link_preview_options=NO_PREVIEW, **options)
