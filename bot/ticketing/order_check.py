"""One check of a booking's order: read it, then pay for it or release it if that is due.

Duffel has no idempotency key. So the stage `PAYING` is committed before a payment is sent, and another is sent only
after `SETTLEMENT_TIME`, when Duffel lists none.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from bot.bookings.entries import PaymentMethod
from bot.bookings.records import Booking
from bot.bookings.repository import find_booking, save_booking
from bot.bookings.ticket_records import BLOCKED_STAGES, TicketStage
from bot.bookings.ticket_schedule import get_order_check_time, get_order_state
from bot.bookings.tickets import ORDER_ENDED_FAILURES
from bot.nlg.templates import TemplateRenderer
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from bot.ticketing.order_updates import OrderUpdate
from flights.orders import OrderSnapshot, PaymentRefusedError, PaymentUnknownError
from flights.source import SourceDown
from nlu_engine.values import Money
from policies.state.bookings import BookingStatus

if TYPE_CHECKING:
    from flights.duffel.ticketing import DuffelTicketing

CLAIM_TIME = timedelta(seconds=90)  # After it, another worker takes over from one that was killed.
SETTLEMENT_TIME = timedelta(seconds=180)  # Duffel finishes a request within 120 seconds.
RETRY_INTERVAL = timedelta(seconds=20)
DELAYED_RETRY_INTERVAL = timedelta(minutes=5)
POLL_INTERVAL = timedelta(hours=6)
NEAR_DEPARTURE_POLL_INTERVAL = timedelta(hours=1)
NEAR_DEPARTURE = timedelta(days=3)
MAX_RELEASE_WAIT = timedelta(hours=1)
MAX_ATTEMPT_COUNT = 3
# After these refusals the next read of the order shows what has happened.
STALE_ORDER_CODES = frozenset(
    {"already_paid", "already_cancelled", "past_payment_required_by_date", "price_changed"}
    | {"payment_amount_does_not_match_order_amount", "payment_currency_does_not_match_order_currency"}
)

logger = logging.getLogger(__name__)


class ClaimLostError(Exception):
    """Another worker or a staff member has changed the booking, so what this check has read may be stale."""


class OrderCheck:
    """`supplier` is None without a Duffel token. `has_test_cards` means that card payments bring no real money."""

    def __init__(
        self,
        store: Store,
        supplier: DuffelTicketing | None,
        templates: TemplateRenderer,
        clock: Callable[[], datetime],
        has_test_cards: bool,
        booking: Booking,
    ) -> None:
        self._store = store
        self._supplier = supplier
        self._templates = templates
        self._clock = clock
        self._has_test_cards = has_test_cards
        self._booking = booking  # As this check last read or wrote it.

    async def run_check(self) -> None:
        due = get_order_check_time(self._booking)
        if due is None or due > self._clock():
            return
        with suppress(ClaimLostError):
            await self._commit_update(_claim_order)
            is_reached = True
            try:
                await self._advance_order()
            except SourceDown as error:
                logger.warning("An order was not checked: %s", error, extra={"code": self._booking.code})
                is_reached = False
            await self._commit_update(lambda update: _schedule_next_check(update, is_reached))

    async def _advance_order(self) -> None:
        if self._supplier is None:
            if self._is_payment_due():
                await self._commit_update(lambda update: update.fail_purchase("no_supplier"))
            return
        if self._booking.status is BookingStatus.CANCELLED:
            await self._release_order(self._supplier)
        elif self._booking.is_live(self._clock()):
            order = await self._refresh_order(self._supplier)
            if order and self._is_payment_due() and not await self._supplier.has_payment(order.id):
                await self._buy_ticket(self._supplier, order)

    async def _refresh_order(self, supplier: DuffelTicketing) -> OrderSnapshot | None:
        order = await supplier.read_order(self._booking.code, self._booking.ticketing.checkpoints.order_id)
        # An order whose payment is pending may look lapsed: it neither awaits payment nor is paid.
        is_paying = self._booking.ticketing.stage is TicketStage.PAYING
        if not (is_paying and order and not (order.is_live or order.is_paid) and await supplier.has_payment(order.id)):
            await self._commit_update(lambda update: update.apply_order(order))
        return order

    async def _buy_ticket(self, supplier: DuffelTicketing, order: OrderSnapshot) -> None:
        order = await supplier.reprice_order(order, self._clock())
        await self._commit_update(lambda update: update.apply_order(order))
        if not self._is_payment_due():
            return
        await self._commit_update(lambda update: self._start_payment(update, order.price))
        if self._booking.ticketing.stage is not TicketStage.PAYING:
            return
        try:
            await supplier.pay_order(order)
        except PaymentRefusedError as error:
            code = error.code
            await self._commit_update(lambda update: _record_refusal(update, code))
        except PaymentUnknownError:
            await self._commit_update(_forbid_retry)
        await self._refresh_order(supplier)

    async def _start_payment(self, update: OrderUpdate, price: Money) -> None:
        update.booking = booking = update.booking.update_ticketing(quoted_price=price)
        checkpoints = booking.ticketing.checkpoints
        is_by_card = any(each.method is PaymentMethod.CARD and not each.refund for each in booking.payments)
        if (
            self._has_test_cards
            and is_by_card
            and booking.offer.source.is_real
            and not checkpoints.is_test_payment_reported
        ):
            update.booking = booking.update_checkpoints(is_test_payment_reported=True)
            await update.fail_purchase("test_payment")
        elif checkpoints.attempt_count >= MAX_ATTEMPT_COUNT:
            await update.fail_purchase("unknown_result")
        elif not _is_acceptable_price(booking, price):
            await update.report_price_change()
        else:
            update.booking = booking.update_ticketing(stage=TicketStage.PAYING).update_checkpoints(
                payment_sent=update.now,
                attempt_count=checkpoints.attempt_count + 1,
                next_check=update.now + SETTLEMENT_TIME,
            )

    async def _release_order(self, supplier: DuffelTicketing) -> None:
        if self._is_payment_in_flight():
            return
        order = await supplier.read_order(self._booking.code, self._booking.ticketing.checkpoints.order_id)
        notice = None
        if order and order.is_live:
            if order.is_paid or await supplier.has_payment(order.id):
                notice = "paid_after_cancellation"  # An airline may keep a penalty, so only a person cancels it.
            else:
                await supplier.cancel_order(order.id)
        await self._commit_update(lambda update: update.close_order(notice))

    def _is_payment_due(self) -> bool:
        is_unpaid = self._booking.ticketing.stage in (TicketStage.PENDING, TicketStage.PAYING)
        return self._booking.is_paid and is_unpaid and not self._is_payment_in_flight()

    def _is_payment_in_flight(self) -> bool:
        ticketing = self._booking.ticketing
        sent = ticketing.checkpoints.payment_sent
        return ticketing.stage is TicketStage.PAYING and sent is not None and self._clock() < sent + SETTLEMENT_TIME

    async def _commit_update(self, change: Callable[[OrderUpdate], Awaitable[None]]) -> None:
        """Raise `ClaimLostError` unless the booking's ticketing and status are as this check last saw them."""

        async def write_update(transaction: Transaction) -> Booking:
            stored = await find_booking(transaction, self._booking.code)
            if stored is None or _get_claim(stored) != _get_claim(self._booking):
                raise ClaimLostError
            update = OrderUpdate(transaction, stored, self._templates, self._clock())
            await change(update)
            return stored if update.booking == stored else await save_booking(transaction, update.booking)

        self._booking = await run_transaction(self._store, write_update)


def _get_claim(booking: Booking) -> object:
    checkpoints = booking.ticketing.checkpoints
    return get_order_state(booking), booking.ticketing.stage, checkpoints.next_check, checkpoints.payment_sent


def _is_acceptable_price(booking: Booking, price: Money) -> bool:
    limit = booking.ticketing.accepted_price or Money(booking.offer.supplier_total, booking.offer.currency)
    return price.currency == limit.currency and price.amount <= limit.amount


async def _claim_order(update: OrderUpdate) -> None:
    update.booking = update.booking.update_checkpoints(
        checked_state=get_order_state(update.booking), next_check=update.now + CLAIM_TIME
    )


async def _record_refusal(update: OrderUpdate, code: str) -> None:
    if code in STALE_ORDER_CODES and update.booking.ticketing.checkpoints.attempt_count < MAX_ATTEMPT_COUNT:
        update.booking = update.booking.update_ticketing(stage=TicketStage.PENDING)
    else:
        await update.fail_purchase(code)


async def _forbid_retry(update: OrderUpdate) -> None:
    update.booking = update.booking.update_checkpoints(attempt_count=MAX_ATTEMPT_COUNT)


async def _schedule_next_check(update: OrderUpdate, is_reached: bool) -> None:
    await update.report_delay()
    booking, now = update.booking, update.now
    if booking.status is BookingStatus.CANCELLED and now - booking.ends >= MAX_RELEASE_WAIT:
        await update.close_order(None if booking.ticketing.stage is TicketStage.CLOSED else "not_released")
    update.booking = update.booking.update_checkpoints(next_check=now + _get_check_interval(booking, is_reached, now))


def _get_check_interval(booking: Booking, is_reached: bool, now: datetime) -> timedelta:
    stage = booking.ticketing.stage
    is_buying = bool(booking.payments) and booking.changed and stage in (TicketStage.PENDING, TicketStage.PAYING)
    if stage is TicketStage.PAID and booking.ticketing.is_delayed:
        return NEAR_DEPARTURE_POLL_INTERVAL
    if is_buying or stage is TicketStage.PAID:
        return DELAYED_RETRY_INTERVAL if booking.ticketing.is_delayed else RETRY_INTERVAL
    may_be_paid_by_staff = stage in BLOCKED_STAGES and booking.ticketing.failure not in ORDER_ENDED_FAILURES
    if may_be_paid_by_staff or not is_reached:
        return DELAYED_RETRY_INTERVAL
    is_near = any(now < leg.departs < now + NEAR_DEPARTURE for leg in booking.offer.legs)
    return NEAR_DEPARTURE_POLL_INTERVAL if is_near or booking.status is BookingStatus.HELD else POLL_INTERVAL
