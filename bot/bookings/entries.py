"""What a booking accumulates after its hold: payments, receipts, special requests and an audit trail."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from bot.messages import Attachment


class PaymentMethod(StrEnum):
    CARD = "card"  # Telegram Payments.
    TRANSFER = "transfer"  # A receipt that staff approved.
    MANUAL = "manual"  # Entered by staff, such as cash.


class RefundReason(StrEnum):
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    ALREADY_PAID = "already_paid"
    WRONG_AMOUNT = "wrong_amount"
    UNKNOWN_BOOKING = "unknown_booking"
    BOOKING_ENDED = "booking_ended"  # Paid, and cancelled afterwards. Reinstating the booking withdraws the task.


class Refund(Struct, frozen=True, omit_defaults=True):
    """A task for staff, who return the money through the bank or the payment provider."""

    reason: RefundReason
    completed: datetime | None = None
    actor: str | None = None  # Who completed it.


class Payment(Struct, frozen=True, omit_defaults=True):
    id: str  # Telegram's charge id, or the id of the approved receipt.
    method: PaymentMethod
    amount: Decimal
    currency: str
    received: datetime
    provider_id: str | None = None  # The payment provider's charge id.
    refund: Refund | None = None  # Set if the money does not pay for the booking.

    @property
    def is_refund_due(self) -> bool:
        return self.refund is not None and self.refund.completed is None


class ReviewStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Receipt(Struct, frozen=True, omit_defaults=True):
    id: str
    file: Attachment | None  # By `file_id`. None after /forget.
    received: datetime
    status: ReviewStatus = ReviewStatus.PENDING


class SpecialRequest(Struct, frozen=True, omit_defaults=True):
    id: str
    kind: str  # A `policies.state.bookings.RequestKind`.
    text: str  # The traveller's words.
    created: datetime
    status: ReviewStatus = ReviewStatus.PENDING
    answer: str = ""


class AuditEntry(Struct, frozen=True, omit_defaults=True):
    at: datetime
    action: str
    actor: str | None = None  # A staff member's name. None for the traveller and for the bot.
