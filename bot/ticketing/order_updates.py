"""How a supplier's order changes its booking, and what the traveller and staff are told. It makes no network call."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from bot.bookings.export import describe_leg
from bot.bookings.notices import notify_staff
from bot.bookings.records import Booking
from bot.bookings.repository import notify_traveller, send_to_traveller
from bot.bookings.ticket_records import BLOCKED_STAGES, MISSING_LEG, SUPPLIER_PAID_STAGES, TicketStage
from bot.bookings.tickets import ORDER_ENDED_FAILURES, describe_ticketing, get_quote_id, list_ticket_actions
from bot.messages import Message
from bot.nlg.templates import TemplateRenderer
from bot.store.transaction import Transaction
from flights.offers import Leg
from flights.orders import OrderSnapshot
from policies.state.bookings import BookingStatus

MAX_SILENT_WAIT = timedelta(minutes=10)


class OrderUpdate:
    """Changes `booking` within one transaction."""

    def __init__(self, transaction: Transaction, booking: Booking, templates: TemplateRenderer, now: datetime) -> None:
        self.booking = booking
        self.now = now
        self._transaction = transaction
        self._templates = templates

    async def apply_order(self, order: OrderSnapshot | None) -> None:
        """`order` is None if no live order has the booking's reference."""
        is_confirmed = self.booking.status is BookingStatus.CONFIRMED
        if order is None or not order.is_live:
            if is_confirmed:  # A hold ends at its deadline, where `PaymentReconciler` checks it.
                was_paid = self.booking.ticketing.stage in SUPPLIER_PAID_STAGES or (order and order.is_paid)
                await self.fail_purchase("order_cancelled" if was_paid else "order_lapsed")
            return
        self.booking = self.booking.update_checkpoints(order_id=order.id)
        has_changed = await self._apply_schedule(order)
        if is_confirmed and order.is_paid:
            await self._apply_tickets(order)
        elif has_changed and self.booking.is_paid and self.booking.ticketing.stage is TicketStage.PENDING:
            await self.fail_purchase("schedule_changed")  # The traveller paid for other flights.

    async def fail_purchase(self, failure: str) -> None:
        if self.booking.ticketing.failure not in (failure, *ORDER_ENDED_FAILURES):
            self.booking = self.booking.update_ticketing(stage=TicketStage.FAILED, failure=failure)
            await self._report_block(failure if failure in ORDER_ENDED_FAILURES else "failed")

    async def report_price_change(self) -> None:
        self.booking = self.booking.update_ticketing(stage=TicketStage.PRICE_CHANGED)
        await self._report_block("price_changed")

    async def report_delay(self) -> None:
        """Report once that the wait for the supplier has exceeded `MAX_SILENT_WAIT`."""
        booking, ticketing = self.booking, self.booking.ticketing
        lacks_tickets = ticketing.stage is TicketStage.PAID
        is_buying = booking.is_paid and ticketing.stage in (TicketStage.PENDING, TicketStage.PAYING)
        since = ticketing.checkpoints.waiting_since or booking.changed or self.now
        if (lacks_tickets or is_buying) and not ticketing.is_delayed and self.now - since >= MAX_SILENT_WAIT:
            self.booking = booking.update_ticketing(is_delayed=True)
            await self.notify_staff("no_tickets" if lacks_tickets else "delayed")
            if is_buying:
                self._notify_traveller("delayed")

    async def close_order(self, notice: str | None = None) -> None:
        self.booking = self.booking.update_ticketing(stage=TicketStage.CLOSED, is_delayed=False)
        if notice:
            await self.notify_staff(notice)

    async def notify_staff(self, name: str, **values: object) -> None:
        booking = self.booking
        values |= {"code": booking.code, "text": describe_ticketing(booking)}
        text = self._templates.render_template(f"staff.{name}", **values)
        actions = list_ticket_actions(booking)
        await notify_staff(
            self._transaction, text, self.now, booking.code, get_quote_id(booking) if actions else None, actions
        )

    async def _report_block(self, traveller_text: str) -> None:
        self.booking = self.booking.update_ticketing(is_delayed=False).record_action("ticket_blocked", None, self.now)
        await self.notify_staff("blocked")
        self._notify_traveller(traveller_text)

    async def _apply_tickets(self, order: OrderSnapshot) -> None:
        before, offer = self.booking.ticketing, self.booking.offer
        tickets = order.tickets or before.tickets
        stage = TicketStage.ISSUED if tickets or before.file_count else TicketStage.PAID
        if (stage, tickets) == (before.stage, before.tickets):
            return
        self.booking = (
            self.booking.update_ticketing(stage=stage, tickets=tickets, failure=None, is_delayed=False)
            .update_checkpoints(waiting_since=self.now)
            .record_action("ticket_issued" if tickets else "supplier_paid", None, self.now)
        )
        if tickets or before.stage in BLOCKED_STAGES:
            await self.notify_staff("issued")
        is_cheaper = order.price.currency == offer.currency and order.price.amount < offer.supplier_total
        if is_cheaper and before.stage not in SUPPLIER_PAID_STAGES:
            await self.notify_staff("cheaper", amount=order.price.amount, currency=offer.currency)

    async def _apply_schedule(self, order: OrderSnapshot) -> bool:
        """Return whether the airline has changed the flights since the last check."""
        booking, old_legs = self.booking, self.booking.offer.legs
        is_complete, reported = len(order.legs) == len(old_legs), booking.ticketing.checkpoints.reported_changes
        changes = order.open_change_ids if is_complete else (*order.open_change_ids, MISSING_LEG)
        if is_complete and not all(map(Leg.is_same_flight, old_legs, order.legs, strict=True)):
            legs = tuple(replace(old, segments=new.segments) for old, new in zip(old_legs, order.legs, strict=True))
            self.booking = booking.revise_offer(replace(booking.offer, legs=legs), is_moved_by_staff=False)
            notify_traveller(self._transaction, booking)
            await self.notify_staff("retimed", trip=_describe_legs(old_legs), route=_describe_legs(legs))
        elif not set(changes) <= set(reported):
            self.booking = replace(booking, needs_attention=True)
            self._notify_traveller("changed")
            await self.notify_staff("changed")
        if has_changed := self.booking is not booking:
            self.booking = self.booking.record_action("airline_change", None, self.now)
        self.booking = self.booking.update_checkpoints(reported_changes=changes)
        return has_changed

    def _notify_traveller(self, name: str) -> None:
        text = self._templates.render_template(f"traveller.{name}", code=self.booking.code)
        send_to_traveller(self._transaction, self.booking, Message(text))


def _describe_legs(legs: Sequence[Leg]) -> str:
    return "; ".join(map(describe_leg, legs))
