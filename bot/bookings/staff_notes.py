"""Relaying notices to the staff chat, each with its booking's present details and buttons."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial

from bot.bookings.export import describe_leg, get_status_name
from bot.bookings.notices import NOTICES_KEY, Notice, format_text, quote_lines, read_notices
from bot.bookings.records import Booking
from bot.bookings.repository import is_reachable, read_bookings
from bot.bookings.ticket_schedule import needs_ticketing_by_staff
from bot.messages import Button, StaffNote
from bot.runtime.retry import retry_until_available
from bot.store.base import QueueMessage, Store
from bot.store.transaction import Transaction, run_transaction
from policies.state.bookings import BookingStatus

POLL_INTERVAL_SECONDS = 1.0
PAYLOAD_PATTERN = re.compile(r"booking:(?P<action>[a-z_]{1,16}):(?P<code>[\w-]{1,24}):(?P<subject>\w{0,12})", re.A)
WRITE_ACTION = "write"


async def relay_notices(
    store: Store, build_posts: Callable[[Sequence[StaffNote]], list[QueueMessage]], clock: Callable[[], datetime]
) -> None:
    """Move each notice to the staff chat's outbox exactly once, until cancelled."""

    async def move_notices(transaction: Transaction) -> None:
        if notices := await read_notices(transaction):
            codes = {notice.code for notice in notices if notice.code}
            bookings: dict[str | None, Booking] = {each.code: each for each in await read_bookings(store, codes)}
            transaction.messages += build_posts(
                [build_note(each, bookings.get(each.code), clock()) for each in notices]
            )
            transaction.write_value(NOTICES_KEY, None)

    while True:
        await retry_until_available(partial(run_transaction, store, move_notices))
        await asyncio.sleep(POLL_INTERVAL_SECONDS)


def build_note(notice: Notice, booking: Booking | None, now: datetime) -> StaffNote:
    if booking is None:
        return StaffNote(notice.text, attachment=notice.attachment)
    booking = booking.as_of(now)
    receipt = next((each for each in booking.receipts if each.id == notice.subject), None)
    request_lines = [quote_lines(each.text) for each in booking.requests if each.id == notice.subject]
    text = "\n".join((notice.text, *request_lines, "", *_describe_booking(booking, now)))
    buttons = build_buttons(booking, now, notice.actions, notice.subject)
    return StaffNote(text, attachment=receipt.file if receipt else notice.attachment, booking_buttons=buttons)


def build_buttons(
    booking: Booking, now: datetime, actions: Sequence[str] = (), subject: str | None = None
) -> tuple[tuple[Button, ...], ...]:
    """By default `actions` are those that fit `booking`, and `subject` is its `deadline_id`."""
    names = [*(actions or _list_actions(booking, now)), *[WRITE_ACTION] * is_reachable(booking)]
    buttons = [
        Button(format_text(f"button.{name}"), f"booking:{name}:{booking.code}:{subject or booking.deadline_id}")
        for name in dict.fromkeys(names)
    ]
    return tuple(tuple(buttons[index : index + 2]) for index in range(0, len(buttons), 2))


def describe_status(booking: Booking, now: datetime) -> str:
    if booking.status is BookingStatus.HELD:
        return format_text("card.held", deadline=booking.expires.astimezone(now.tzinfo))
    return get_status_name(booking)


def _list_actions(booking: Booking, now: datetime) -> list[str]:
    is_held = booking.status is BookingStatus.HELD
    is_available = {
        "confirm": is_held,
        "extend": is_held and booking.is_local,
        "paid": not booking.is_paid,
        "cancel": True,
    }
    return [name for name in is_available if is_available[name] and booking.is_live(now)]


def _describe_booking(booking: Booking, now: datetime) -> Iterator[str]:
    """Birth dates and passports are left out: a Telegram group keeps its history."""
    offer = booking.offer
    if not offer.source.is_real:
        yield format_text("card.demo")
    yield from map(describe_leg, offer.legs)
    if travellers := booking.travellers:
        yield format_text("card.travellers", names=", ".join(travellers.names), phone=travellers.phone)
    yield format_text("card.total", total=offer.total, currency=offer.currency, status=describe_status(booking, now))
    for request in booking.requests:
        yield format_text(f"card.request_{request.status}", kind=format_text(f"request.{request.kind}"))
    if booking.is_local and needs_ticketing_by_staff(booking):
        yield format_text("card.ticket_hint")
    yield format_text("card.reply_hint" if is_reachable(booking) else "notice.unreachable")
