"""The ways to pay that the agency's settings and the chat's channel allow."""

from msgspec import Struct

from flights.offers import Provenance
from policies.state.bookings import BookingSummary


class PaymentOptions(Struct, frozen=True):
    transfer_details: str | None = None
    accepts_files: bool = False
    has_invoices: bool = False
    is_live_provider: bool = False  # Its invoices take real money.
    is_test_provider: bool = False  # Its invoices take a test card, which anybody can enter.
    terms: str | None = None

    def allows_invoice(self, source: Provenance) -> bool:
        """Real money never buys a demo seat, and a test card never spends the agency's balance at Duffel."""
        is_mismatched = (self.is_live_provider and not source.is_real) or (
            self.is_test_provider and source is Provenance.DUFFEL
        )
        return self.has_invoices and not is_mismatched

    def is_offered(self, booking: BookingSummary) -> bool:
        return not booking.is_paid and (self.transfer_details is not None or self.allows_invoice(booking.offer.source))
