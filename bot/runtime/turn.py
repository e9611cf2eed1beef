"""One event applied to one chat, the same way on every channel."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import Struct, field
from msgspec.structs import replace

from bot.messages import Effect, EffectDone, Event, EventHandler, HoldChanged, TimerEvent, TurnResult
from bot.runtime.rate_limit import RateLimit, TokenBucket
from bot.runtime.retry import retry_operation
from bot.store.base import reraise_outage
from common.versioning import VersionedFormat

TURN_TIMEOUT_SECONDS = 90.0
EFFECT_TIMEOUT_SECONDS = 300.0
EFFECT_RETRY_DELAYS = (0.5, 1.0, 2.0, 4.0)
FAILED_TIMER_RETRY_DELAY = timedelta(hours=1)

logger = logging.getLogger(__name__)


class ChatRecord(Struct, frozen=True, omit_defaults=True):
    """A chat's stored record: the dialogue state and the runtime's fields."""

    state: bytes | None = None
    timer_due_at: datetime | None = field(default=None, name="wake_at")
    token_bucket: TokenBucket = field(default=TokenBucket(), name="allowance")
    is_warned: bool = field(default=False, name="warned")  # The rate limit notice has been sent.
    address: bytes | None = None  # The reply address, encoded by the channel.
    pending: tuple[Effect, ...] = ()  # Only on direct channels. Workers give each effect a queue.
    is_handed_off: bool = field(default=False, name="with_staff")
    album_id: str | None = None  # Of the last message.

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> ChatRecord:
        """A corrupt record is replaced by a blank one, so that the chat stays usable. Its bookings are kept."""
        try:
            return EMPTY_RECORD if stored is None else CHAT_FORMAT.decode(stored)
        except ValueError as error:
            logger.error("A chat record is corrupt, so the chat starts anew", extra={"error": error})
            return EMPTY_RECORD

    def to_bytes(self) -> bytes | None:
        return None if self == EMPTY_RECORD else CHAT_FORMAT.encode(self)

    def get_retention(self, rate: RateLimit | None) -> float | None:
        """A forgotten chat keeps only its token bucket, until that has refilled. None is the store's default."""
        return (
            self.token_bucket.used / rate.per_second
            if rate and self == ChatRecord(token_bucket=self.token_bucket)
            else None
        )

    def consume_token(self, rate: RateLimit | None, sent_at: float) -> ChatRecord | None:
        """Return the record with one more token used, or None if `rate` is exceeded."""
        if rate is None:
            return self
        if self.token_bucket.get_wait_seconds(rate, sent_at):
            return None
        token_bucket = self.token_bucket.add_usage(rate, sent_at)
        return replace(self, token_bucket=token_bucket, is_warned=self.is_warned and token_bucket.used > rate.burst / 2)


CHAT_FORMAT = VersionedFormat("the chat record", ChatRecord, serialization="msgpack")
EMPTY_RECORD = ChatRecord()


async def apply_event(
    handler: EventHandler, key: str, chat: ChatRecord, event: Event, now: datetime
) -> tuple[ChatRecord, TurnResult]:
    """A failed turn leaves the state unchanged and returns a notice."""
    try:
        async with asyncio.timeout(TURN_TIMEOUT_SECONDS):
            result = await handler.process_event(key, chat.state, event, now)
    except Exception as error:
        reraise_outage(error)
        logger.exception("A turn failed", extra={"event": type(event).__name__})
        return report_failure(handler, chat, event, now)
    if result.is_forgotten:
        return ChatRecord(token_bucket=chat.token_bucket), result
    return replace(
        chat, state=result.state, timer_due_at=result.timer_due_at, is_handed_off=result.is_handed_off
    ), result


def build_notice_result(handler: EventHandler, chat: ChatRecord, notice: str) -> tuple[ChatRecord, TurnResult]:
    messages = (handler.render_notice(notice),)
    return chat, TurnResult(chat.state or b"", messages, timer_due_at=chat.timer_due_at, summary={"notice": notice})


def report_failure(
    handler: EventHandler, chat: ChatRecord, event: Event, now: datetime
) -> tuple[ChatRecord, TurnResult]:
    if not isinstance(event, TimerEvent | HoldChanged):
        return build_notice_result(handler, chat, "failed")
    # No user is waiting for a background turn, so it is rescheduled without a notice.
    retry_at = now + FAILED_TIMER_RETRY_DELAY
    return replace(chat, timer_due_at=retry_at), TurnResult(chat.state or b"", timer_due_at=retry_at)


async def run_effect(handler: EventHandler, key: str, effect: Effect, clock: Callable[[], datetime]) -> EffectDone:
    """Perform a committed write, retrying under the same key. Each attempt gets the time at which it runs."""

    async def perform_effect() -> EffectDone:
        async with asyncio.timeout(EFFECT_TIMEOUT_SECONDS):
            return await handler.perform_effect(key, effect, clock())

    def get_delay(error: Exception, attempt_number: int) -> float | None:
        reraise_outage(error)
        logger.warning("An effect failed", extra={"action": effect.action}, exc_info=error)
        return EFFECT_RETRY_DELAYS[attempt_number - 1] if attempt_number <= len(EFFECT_RETRY_DELAYS) else None

    try:
        return await retry_operation(perform_effect, get_delay)
    except Exception as error:
        reraise_outage(error)
        return EffectDone(effect.key, effect.action, None)
