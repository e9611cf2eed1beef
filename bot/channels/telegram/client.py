"""The Bot API client and its backoff policy."""

import random
import re
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from telegram import Bot
from telegram.error import BadRequest, Conflict, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.warnings import PTBUserWarning

from bot.channels.telegram.transport import Transport
from bot.runtime.retry import retry_operation
from common.errors import InputError

ALLOWED_UPDATES = ["message", "edited_message", "callback_query", "my_chat_member", "pre_checkout_query"]
MAX_STARTUP_ATTEMPTS = 4
MAX_SHARED_ATTEMPTS = 60
MAX_BACKOFF_SECONDS = 30.0


@asynccontextmanager
async def open_bot(token: str, api_url: str) -> AsyncIterator[Bot]:
    if not re.fullmatch(r"[\w:.-]+", token, re.ASCII):
        raise InputError("TELEGRAM_BOT_TOKEN is not like 123456:ABC-def. Copy it again from @BotFather.")
    # Two uses that the library warns of are deliberate: raw updates, and `retry_after` in either of its types.
    warnings.filterwarnings("ignore", ".*(do_api_request|retry_after)", PTBUserWarning)
    root = api_url.rstrip("/")
    request = Transport(root)
    bot = Bot(token, f"{root}/bot", f"{root}/file/bot", request=request, get_updates_request=request)
    try:
        await call_at_startup("getMe", bot.initialize)
        yield bot
    finally:
        await request.shutdown()


async def call_at_startup(method: str, call: Callable[[], Awaitable[object]], is_shared: bool = False) -> None:
    """Make a call that start-up needs. Errors are reworded, because the library's own can hold the token.

    `is_shared` marks a call that Telegram allows once a second for the whole bot, which other workers also make.
    """

    def get_delay(error: Exception, attempt_number: int) -> float | None:
        if is_shared and isinstance(error, Conflict | RetryAfter) and attempt_number < MAX_SHARED_ATTEMPTS:
            return compute_backoff(error, min(attempt_number, 3)) * random.uniform(1, 3)
        is_transient = isinstance(error, NetworkError | RetryAfter) and not isinstance(error, BadRequest)
        return (
            compute_backoff(error, attempt_number) if is_transient and attempt_number < MAX_STARTUP_ATTEMPTS else None
        )

    try:
        await retry_operation(call, get_delay)
    except InvalidToken:
        raise InputError(f"Telegram rejected {method}. Check TELEGRAM_BOT_TOKEN and TELEGRAM_API_URL.") from None
    except BadRequest as error:
        raise InputError(f"Telegram refused {method}: {error}") from None
    except TelegramError as error:
        cause = f"Telegram did not answer {method} ({type(error).__name__})."
        raise InputError(f"{cause} Check the network and TELEGRAM_API_URL.") from None


def is_token_rejected(bot: Bot) -> bool:
    """Whether `bot`, created by `open_bot`, has received a 401 since its last successful call."""
    return isinstance(bot.request, Transport) and bot.request.is_token_rejected


def compute_backoff(error: Exception, attempt_count: int) -> float:
    """Return the `retry_after` of a 429, or else an exponential backoff for `attempt_count`."""
    if isinstance(error, RetryAfter):
        wait = error.retry_after
        return wait.total_seconds() if isinstance(wait, timedelta) else wait
    return min(MAX_BACKOFF_SECONDS, 0.125 * 2.0 ** min(attempt_count, 8))
