"""What staff do about a booking's ticket. The job in `bot.ticketing` then pays the supplier and sends the itinerary."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import PureWindowsPath

from msgspec.structs import replace

from bot.bookings.records import Booking, compute_entry_id
from bot.bookings.repository import BookingStateError, change_booking, is_reachable, notify_traveller, send_to_traveller
from bot.bookings.ticket_records import BLOCKED_STAGES, SUPPLIER_PAID_STAGES, TicketStage
from bot.bookings.ticket_schedule import is_fulfilled
from bot.messages import Attachment, Message
from bot.store.link import LazyStore
from bot.store.transaction import Transaction
from common import texts
from flights.orders import Ticket
from flights.spelling import normalize_code
from policies.state.bookings import BookingStatus

MAX_FILE_BYTES = 10 * 1024 * 1024  # The file passes through the store's queues.
MAX_NUMBER_COUNT = 36
MAX_NUMBERS_LENGTH = 1000
NUMBER_PATTERN = re.compile(r"(?=.*[0-9])[A-Z0-9][A-Z0-9/-]{3,23}|[A-Z]{6}")
SPACED_AIRLINE_PREFIX = re.compile(r"(?<![\w-])([0-9]{3}) (?=[0-9]{10}\b)")
TICKET_REPLY = re.compile(r"квит(?:ок|ки)[\s:№]*(?P<numbers>[^\s\d]{0,8}\d.*)?", re.IGNORECASE | re.DOTALL)
ORDER_ENDED_FAILURES = ("order_lapsed", "order_cancelled")

format_text = partial(texts.format_text, "tickets")


class TicketService:
    """`etag` and `actor` are as in `BookingService`. An impossible change raises `BookingStateError`."""

    def __init__(self, lazy_store: LazyStore) -> None:
        self._lazy_store = lazy_store

    async def attach_ticket(
        self,
        code: str,
        now: datetime,
        numbers: str = "",
        file: Attachment | None = None,
        etag: str | None = None,
        actor: str | None = None,
    ) -> Booking:
        """`numbers`, as typed, replace the earlier ones. `file` is sent to the traveller and not kept."""
        tickets = _parse_numbers(numbers)
        if not (tickets or file):
            raise BookingStateError(format_text("refusal.empty"))
        file = file and _validate_file(file)

        async def write_ticket(transaction: Transaction, booking: Booking) -> Booking:
            ticketing = booking.ticketing
            is_bought_elsewhere = bool(tickets) and ticketing.stage in BLOCKED_STAGES
            if booking.status is not BookingStatus.CONFIRMED or not booking.is_live(now):
                raise BookingStateError(format_text("refusal.not_confirmed", code=code))
            if not (accepts_ticket(booking, now) or is_bought_elsewhere):
                raise BookingStateError(format_text("refusal.order_unpaid", code=code))
            if file:
                if not is_reachable(booking):
                    raise BookingStateError(format_text("refusal.unreachable", code=code))
                send_to_traveller(
                    transaction, booking, Message(format_text("file_caption", code=code), attachment=file)
                )
            ticketing = replace(
                ticketing,
                stage=TicketStage.ISSUED if ticketing.stage in SUPPLIER_PAID_STAGES else TicketStage.ATTACHED,
                tickets=tickets or ticketing.tickets,
                file_count=ticketing.file_count + bool(file),
                failure=None,
                is_delayed=False,
            )
            return replace(booking, ticketing=ticketing)

        return await change_booking(self._lazy_store, code, "attach_ticket", write_ticket, now, etag, actor)

    async def accept_price(
        self, code: str, now: datetime, quote_id: str | None = None, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        """The agency pays the supplier's new price. `quote_id` rejects a price other than the one that staff saw."""

        def accept_quote(booking: Booking) -> Booking:
            if quote_id not in (None, get_quote_id(booking)):
                raise BookingStateError(format_text("refusal.stale_price", code=code))
            return booking.update_ticketing(accepted_price=booking.ticketing.quoted_price)

        return await self._resume_payment(code, "accept_price", accept_quote, now, etag, actor)

    async def retry_payment(
        self, code: str, now: datetime, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        return await self._resume_payment(code, "retry_payment", lambda booking: booking, now, etag, actor)

    async def refund_booking(
        self, code: str, now: datetime, etag: str | None = None, actor: str | None = None
    ) -> Booking:
        """Cancel a booking whose ticket could not be bought, which opens its refund task."""

        async def write_cancellation(transaction: Transaction, booking: Booking) -> Booking:
            _require_action(booking, "refund_booking")
            notify_traveller(transaction, booking)
            send_to_traveller(transaction, booking, Message(format_text("refund_promise", code=code)))
            return booking.mark_cancelled(now)

        return await change_booking(self._lazy_store, code, "refund_booking", write_cancellation, now, etag, actor)

    async def _resume_payment(
        self,
        code: str,
        action: str,
        change: Callable[[Booking], Booking],
        now: datetime,
        etag: str | None,
        actor: str | None,
    ) -> Booking:
        async def reset_stage(_: Transaction, booking: Booking) -> Booking:
            _require_action(booking, action)
            booking = change(booking).update_ticketing(stage=TicketStage.PENDING, failure=None)
            return booking.update_checkpoints(next_check=now, waiting_since=now, attempt_count=0)

        return await change_booking(self._lazy_store, code, action, reset_stage, now, etag, actor)


def accepts_ticket(booking: Booking, now: datetime) -> bool:
    """Whether staff can attach a file. Numbers are also accepted while the purchase is blocked."""
    return is_fulfilled(booking) and booking.is_live(now)


def parse_ticket_reply(booking: Booking, text: str, file: Attachment | None, now: datetime) -> str | None:
    """Return the numbers if a reply in the staff chat attaches a ticket, or None if it is an ordinary message."""
    if match := TICKET_REPLY.fullmatch(text.strip()):
        return match["numbers"] or ("" if file else None)
    is_expected = accepts_ticket(booking, now) and booking.ticketing.stage is TicketStage.PENDING
    return "" if is_expected and file and file.kind == "document" and not text else None


def list_ticket_actions(booking: Booking) -> tuple[str, ...]:
    """Return the names of the `TicketService` methods that can unblock `booking`."""
    ticketing = booking.ticketing
    if not booking.is_paid or ticketing.stage not in BLOCKED_STAGES:
        return ()
    if ticketing.stage is TicketStage.PRICE_CHANGED:
        return "accept_price", "refund_booking"
    return ("refund_booking",) if ticketing.failure in ORDER_ENDED_FAILURES else ("retry_payment", "refund_booking")


def get_quote_id(booking: Booking) -> str:
    return compute_entry_id(booking.ticketing.quoted_price)


def describe_ticketing(booking: Booking) -> str:
    """Return one Ukrainian line for staff, or an empty string if no ticket is expected."""
    ticketing = booking.ticketing
    if booking.status is not BookingStatus.CONFIRMED:
        return ""
    quote, offer = ticketing.quoted_price, booking.offer
    return format_text(
        "stage.awaiting_staff"
        if booking.is_local and ticketing.stage is TicketStage.PENDING
        else f"stage.{ticketing.stage}",
        numbers=", ".join(booking.ticket_numbers) or format_text("file_only"),
        failure=_describe_failure(ticketing.failure or ""),
        old=f"{offer.supplier_total:.2f} {offer.currency}",
        new=quote and f"{quote.amount:.2f} {quote.currency}",
        total=f"{offer.total:.2f} {offer.currency}",
    )


def _describe_failure(code: str) -> str:
    try:
        return format_text(f"failure.{code}")
    except KeyError:
        return format_text("failure.other", code=code)


def _require_action(booking: Booking, action: str) -> None:
    if action not in list_ticket_actions(booking):
        raise BookingStateError(format_text("refusal.outdated", code=booking.code, state=describe_ticketing(booking)))


def _parse_numbers(text: str) -> tuple[Ticket, ...]:
    words = re.findall(r"[^\s,;]+", SPACED_AIRLINE_PREFIX.sub(r"\1-", text[: MAX_NUMBERS_LENGTH + 1]))
    if len(words) > MAX_NUMBER_COUNT or len(text) > MAX_NUMBERS_LENGTH:
        raise BookingStateError(format_text("refusal.too_many", limit=MAX_NUMBER_COUNT))
    numbers = [re.sub(r"\w+", lambda part: normalize_code(part[0]), word) for word in words]
    for word, number in zip(words, numbers, strict=True):
        if not NUMBER_PATTERN.fullmatch(number):
            raise BookingStateError(format_text("refusal.bad_number", text=word[:40]))
    return tuple(map(Ticket, dict.fromkeys(numbers)))


def _validate_file(file: Attachment) -> Attachment:
    if file.file_id:
        return file
    if not file.content or len(file.content) > MAX_FILE_BYTES:
        raise BookingStateError(format_text("refusal.file_size", limit=MAX_FILE_BYTES // 1024**2))
    return replace(file, file_name=PureWindowsPath(file.file_name or "").name or "ticket")
