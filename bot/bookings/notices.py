"""Notices for staff. They are stored with the change that causes them, and a Telegram worker relays them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from bot.bookings.entries import Payment
from bot.bookings.records import decode_record
from bot.messages import Attachment
from bot.store.transaction import Transaction
from common import texts
from common.versioning import VersionedFormat

NOTICES_KEY = "staff-notices"
MAX_NOTICE_AGE = timedelta(days=3)


class Notice(Struct, frozen=True):
    text: str
    created: datetime
    # The booking's details and buttons are added when the notice is relayed, so it stores no personal data.
    code: str | None = None
    subject: str | None = None  # The id of the receipt, request or refund task that staff are to act on.
    actions: tuple[str, ...] = ()  # Its buttons, by name in `STAFF_ACTIONS`. By default, those that fit the booking.
    attachment: Attachment | None = None


class PendingNotices(Struct, frozen=True):
    notices: tuple[Notice, ...] = ()


NOTICES_FORMAT = VersionedFormat("the staff notices", PendingNotices)


def format_text(name: str, **values: object) -> str:
    return texts.format_text("bookings", name, **values)


def quote_lines(text: str) -> str:
    """Mark each line as the traveller's, so that none passes for the bot's."""
    return "\n".join(format_text("card.quotation", line=line) for line in text.splitlines())


def describe_amount(payment: Payment) -> str:
    return f"{payment.amount:.2f} {payment.currency}"


async def notify_staff(
    transaction: Transaction,
    text: str,
    now: datetime,
    code: str | None = None,
    subject: str | None = None,
    actions: Sequence[str] = (),
) -> None:
    await add_notice(transaction, Notice(text, now, code, subject, tuple(actions)))


async def add_notice(transaction: Transaction, notice: Notice) -> None:
    transaction.write_value(NOTICES_KEY, PendingNotices((*await read_notices(transaction), notice)))


async def read_notices(transaction: Transaction) -> tuple[Notice, ...]:
    pending = decode_record(NOTICES_FORMAT, NOTICES_KEY, await transaction.read_bytes(NOTICES_KEY))
    return pending.notices if pending else ()


async def remove_expired_notices(transaction: Transaction, now: datetime) -> None:
    """With no staff chat, nothing else removes them."""
    notices = await read_notices(transaction)
    if (recent := tuple(notice for notice in notices if now - notice.created < MAX_NOTICE_AGE)) != notices:
        transaction.write_value(NOTICES_KEY, PendingNotices(recent) if recent else None)
