"""«Typing…» for a user whose turn takes long, as a live search does."""

import asyncio
from contextlib import suppress

import msgspec
from telegram import Bot
from telegram.constants import ChatAction
from telegram.error import TelegramError

from bot.channels.telegram.outgoing import Address
from bot.runtime.inbox import INBOX_FORMAT
from bot.runtime.worker import Job, RetryLater
from bot.store.base import Commit, Lease

INITIAL_DELAY_SECONDS = 1.0
REPEAT_INTERVAL_SECONDS = 4.5  # Telegram shows it for 5.
MAX_CONCURRENT_CALLS = 8  # When every turn is slow, the cause is load, and more calls would add to it.


class TypingStatus:
    def __init__(self, bot: Bot, job: Job) -> None:
        self._bot = bot
        self._job = job
        self._sending: set[asyncio.Task[None]] = set()

    async def run_job(self, lease: Lease) -> Commit | RetryLater:
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def refresh_status() -> None:
            nonlocal timer
            timer = loop.call_later(REPEAT_INTERVAL_SECONDS, refresh_status)
            if lease.item and len(self._sending) < MAX_CONCURRENT_CALLS:
                task = loop.create_task(self._send_status(lease.item))
                self._sending.add(task)
                task.add_done_callback(self._sending.discard)

        timer = loop.call_later(INITIAL_DELAY_SECONDS, refresh_status)
        try:
            return await self._job(lease)
        finally:
            timer.cancel()

    async def _send_status(self, item: bytes) -> None:
        if address := INBOX_FORMAT.decode(item).address:
            recipient = msgspec.msgpack.decode(address, type=Address)
            with suppress(TelegramError):
                await self._bot.send_chat_action(recipient.chat_id, ChatAction.TYPING, recipient.topic)
