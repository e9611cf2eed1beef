"""The retry loop of the runtime and the channels."""

import logging
from collections.abc import Awaitable, Callable

from tenacity import AsyncRetrying, RetryCallState

from bot.runtime.metrics import STORE_ERRORS
from bot.store.base import StoreUnavailableError

STORE_RETRY_INTERVAL_SECONDS = 0.25

logger = logging.getLogger(__name__)

# Maps an error and the number of the attempt that raised it to the seconds until the next attempt, or None to raise.
type RetryPolicy = Callable[[Exception, int], float | None]


async def retry_operation[T](operation: Callable[[], Awaitable[T]], get_delay: RetryPolicy) -> T:
    """Call `operation` until it returns, or `get_delay` returns None. `operation` must be idempotent."""
    delay: float | None = None

    def should_retry(state: RetryCallState) -> bool:
        nonlocal delay
        error = state.outcome and state.outcome.exception()
        delay = get_delay(error, state.attempt_number) if isinstance(error, Exception) else None
        return delay is not None

    async def run_attempt() -> T:
        return await operation()

    return await AsyncRetrying(retry=should_retry, wait=lambda _: delay or 0)(run_attempt)


async def retry_until_available[T](operation: Callable[[], Awaitable[T]]) -> T:
    """Retry `operation` on `StoreUnavailableError` every `STORE_RETRY_INTERVAL_SECONDS`."""
    return await retry_operation(operation, _get_outage_delay)


def _get_outage_delay(error: Exception, attempt_number: int) -> float | None:
    if not isinstance(error, StoreUnavailableError):
        return None
    STORE_ERRORS.inc()
    if attempt_number == 1:
        logger.warning("Waiting for the store", extra={"error": error})
    return STORE_RETRY_INTERVAL_SECONDS
