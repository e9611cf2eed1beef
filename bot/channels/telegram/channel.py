"""Wires the Telegram channel together."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial

from telegram import Bot
from telegram.error import TelegramError

from bot.bookings.container import create_booking_services
from bot.bookings.staff_notes import relay_notices
from bot.channels.telegram import booking_jobs
from bot.channels.telegram.booking_runner import BookingJobRunner
from bot.channels.telegram.checkout import Checkout
from bot.channels.telegram.client import ALLOWED_UPDATES, call_at_startup, is_token_rejected
from bot.channels.telegram.ingestion import UpdateIngestor
from bot.channels.telegram.outbox import Outbox
from bot.channels.telegram.outgoing import build_outbox_messages
from bot.channels.telegram.polling import poll_with_lease
from bot.channels.telegram.staff import StaffChat
from bot.channels.telegram.transport import TOKEN_REJECTED
from bot.channels.telegram.typing_status import TypingStatus
from bot.messages import EventHandler
from bot.runtime.inbox import Inbox
from bot.runtime.rate_limit import RateLimit
from bot.runtime.scheduler import FairScheduler
from bot.runtime.worker import Job, Worker
from bot.settings import Settings
from bot.store.base import Store

logger = logging.getLogger(__name__)


class TelegramChannel:
    def __init__(
        self, settings: Settings, store: Store, bot: Bot, handler: EventHandler, clock: Callable[[], datetime]
    ) -> None:
        self._store = store
        self._bot = bot
        self._clock = clock
        self._namespace = f"telegram-{bot.id}"  # Several bots can share a store.
        staff = StaffChat(settings.staff_chat, self._namespace, bot.bot, handler)
        self._build_staff_posts = partial(
            staff.build_outbox_messages, "", is_background=True
        )  # A booking notice names no chat.
        inbox = Inbox(
            handler,
            clock,
            build_outbox_messages,
            RateLimit.per_minute(settings.user_messages_per_minute),
            staff.build_outbox_messages,
        )
        payment_token = settings.telegram_payment_token.get_secret_value() if settings.telegram_payment_token else None
        outbox = Outbox(store, bot, settings.chat_sends_per_second, settings.sends_per_second, payment_token)
        booking_services = create_booking_services(settings, store)
        self.checkout = Checkout(bot, booking_services.booking_service, clock)
        turn = TypingStatus(bot, FairScheduler(inbox.run_turn).run_job).run_job
        jobs: dict[str, Job] = {
            "chat": turn,
            "effects": inbox.run_effect_job,
            "outbox": outbox.send_item,
            booking_jobs.QUEUE_KIND: BookingJobRunner(booking_services, staff, clock).run_job,
        }
        self.worker = Worker(store, self._namespace, jobs)
        self.ingestor = UpdateIngestor(
            store, bot, self._namespace, staff, self.checkout, handler, self.worker.notify_worker
        )

    async def poll_updates(self) -> None:
        await poll_with_lease(self._store, self._bot, self._namespace, self.ingestor)

    async def relay_staff_notices(self) -> None:
        await relay_notices(self._store, self._build_staff_posts, self._clock)

    async def set_webhook(self, url: str, secret: str) -> None:
        await call_at_startup(
            "setWebhook",
            partial(self._bot.set_webhook, url, allowed_updates=ALLOWED_UPDATES, secret_token=secret),
            is_shared=True,
        )

    async def delete_webhook(self) -> None:
        await call_at_startup("deleteWebhook", self._bot.delete_webhook, is_shared=True)

    async def probe_token(self) -> None:
        """An idle worker with a webhook makes no other call that would reveal a revoked token."""
        with suppress(TelegramError):
            await self._bot.get_me()

    def get_readiness_error(self) -> str | None:
        return TOKEN_REJECTED if is_token_rejected(self._bot) else None

    async def set_commands(self, commands: Mapping[str, str]) -> None:
        try:
            await self._bot.set_my_commands([(name.lstrip("/"), description) for name, description in commands.items()])
        except TelegramError as error:
            logger.warning("The command menu was not updated", extra={"error": error})
