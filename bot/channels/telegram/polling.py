"""Long polling by whichever process holds the poller's lease."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from telegram import Bot
from telegram.error import Conflict, TelegramError

from bot.channels.telegram.client import ALLOWED_UPDATES, compute_backoff, is_token_rejected
from bot.channels.telegram.ingestion import UpdateIngestor
from bot.channels.telegram.transport import TOKEN_REJECTED
from bot.runtime.lease import LEASE_SECONDS, LeaseLostError, LeaseRenewer
from bot.runtime.metrics import POLLING
from bot.runtime.retry import retry_operation, retry_until_available
from bot.store.base import Commit, Store, StoreUnavailableError
from common.errors import InputError

POLL_TIMEOUT_SECONDS = 25
STANDBY_INTERVAL_SECONDS = 0.5
EMPTY_POLL_INTERVAL_SECONDS = 0.05  # For servers that answer at once instead of waiting.

logger = logging.getLogger(__name__)


async def poll_with_lease(store: Store, bot: Bot, namespace: str, ingestor: UpdateIngestor) -> None:
    while True:
        if lease := await retry_until_available(partial(store.acquire_lease, f"{namespace}:poller", LEASE_SECONDS)):
            logger.info("Polling Telegram")
            try:
                with suppress(LeaseLostError), POLLING.track_inprogress(), LeaseRenewer(store, lease):
                    await _poll_updates(bot, ingestor)
            finally:
                with suppress(StoreUnavailableError):
                    await store.commit_lease(lease, Commit())  # The next poller need not wait for the lease to run out.
        await asyncio.sleep(STANDBY_INTERVAL_SECONDS)


async def _poll_updates(bot: Bot, ingestor: UpdateIngestor) -> None:
    def get_delay(error: Exception, attempt_number: int) -> float | None:
        if isinstance(error, Conflict) and "webhook" in error.message.lower():
            raise InputError(
                "This bot has a webhook, so it may be running elsewhere. "
                "To take it over by polling, run `leleka serve --delete-webhook`."
            ) from None
        if not isinstance(error, TelegramError):
            return None
        logger.warning("Polling failed", extra={"error": TOKEN_REJECTED if is_token_rejected(bot) else error})
        return compute_backoff(error, attempt_number)

    offset = None
    while True:
        # Raw, because `Bot.get_updates` fails the whole batch on one update that it cannot decode.
        arguments = {"offset": offset, "timeout": POLL_TIMEOUT_SECONDS, "allowed_updates": ALLOWED_UPDATES}
        get_updates = partial(bot.do_api_request, "getUpdates", arguments, read_timeout=POLL_TIMEOUT_SECONDS + 10)
        updates = await retry_operation(get_updates, get_delay)
        await retry_until_available(partial(ingestor.ingest_updates, updates))
        # Only the next offset confirms these. None is kept past an empty batch: ids restart after a quiet week.
        offset = max((update["update_id"] + 1 for update in updates), default=None)
        if not updates:
            await asyncio.sleep(EMPTY_POLL_INTERVAL_SECONDS)
