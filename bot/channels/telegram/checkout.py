"""Telegram Payments. Neither a pre-checkout query nor a payment enters a chat's queue, or meets its rate limit."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime
from functools import partial

from telegram import Bot, PreCheckoutQuery, SuccessfulPayment
from telegram.error import BadRequest, TelegramError

from bot.bookings.entries import Payment, PaymentMethod, RefundReason
from bot.bookings.notices import format_text
from bot.bookings.payments import find_refund_reason
from bot.bookings.service import BookingService
from bot.channels.telegram.client import compute_backoff
from bot.channels.telegram.currencies import convert_from_minor_units
from bot.runtime.retry import retry_operation
from bot.store.base import StoreUnavailableError
from common.errors import InputError

ANSWER_TIMEOUT_SECONDS = 10.0  # Telegram then cancels the payment.
LOOKUP_TIMEOUT_SECONDS = 5.0
ATTEMPT_TIMEOUT_SECONDS = 3.0

logger = logging.getLogger(__name__)


class Checkout:
    def __init__(self, bot: Bot, bookings: BookingService, clock: Callable[[], datetime]) -> None:
        self._bot = bot
        self._bookings = bookings
        self._clock = clock
        self._answering: set[asyncio.Task[None]] = set()

    def start_answer(self, query: PreCheckoutQuery) -> None:
        """Answer in a task, since every job slot may be taken. If a crash loses the task, nobody is charged."""
        task = asyncio.create_task(self._answer_query(query))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def drain_answers(self) -> None:
        await asyncio.gather(*self._answering)

    async def record_payment(self, charge: SuccessfulPayment, paid_at: datetime) -> Payment:
        amount = convert_from_minor_units(charge.total_amount, charge.currency)
        charge_id, provider_id = charge.telegram_payment_charge_id, charge.provider_payment_charge_id
        payment = Payment(charge_id, PaymentMethod.CARD, amount, charge.currency, paid_at, provider_id)
        try:
            return await self._bookings.payments.record_payment(charge.invoice_payload, payment, self._clock())
        except StoreUnavailableError:
            raise
        except Exception:
            logger.exception("A payment was not recorded", extra={"code": charge.invoice_payload, "payment": payment})
            raise

    async def _answer_query(self, query: PreCheckoutQuery) -> None:
        def get_delay(error: Exception, attempt_number: int) -> float | None:
            is_transient = isinstance(error, TelegramError | TimeoutError) and not isinstance(error, BadRequest)
            return compute_backoff(error, attempt_number) if is_transient else None

        async def send_answer(refusal: str | None) -> None:
            async with asyncio.timeout(ATTEMPT_TIMEOUT_SECONDS):
                await self._bot.answer_pre_checkout_query(query.id, refusal is None, refusal)

        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_SECONDS):
                await retry_operation(partial(send_answer, await self._find_refusal(query)), get_delay)
        except (TelegramError, TimeoutError) as error:
            logger.warning("A pre-checkout query was not answered in time", extra={"error": repr(error)})

    async def _find_refusal(self, query: PreCheckoutQuery) -> str | None:
        """Return what the traveller reads, or None if the payment may proceed."""
        now, amount = self._clock(), convert_from_minor_units(query.total_amount, query.currency)
        try:
            async with asyncio.timeout(LOOKUP_TIMEOUT_SECONDS):
                booking = await self._bookings.get_booking(query.invoice_payload, now)
            reason = find_refund_reason(booking, amount, query.currency, now)
        except InputError:
            reason = RefundReason.UNKNOWN_BOOKING
        except StoreUnavailableError, TimeoutError:
            return format_text("traveller.checkout_unavailable")
        return reason and format_text("traveller.checkout_refused", reason=format_text(f"reason.{reason}"))
