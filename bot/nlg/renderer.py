"""Rendering system acts as messages. The renderer decides nothing."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from bot.agency import AgencySettings
from bot.messages import Button, Invoice, Message
from bot.nlg.cards import CardRenderer
from bot.nlg.grammar import FROM, IN, resolve_prepositions
from bot.nlg.templates import TemplateRenderer, Templates
from bot.nlg.trips import describe_change, describe_trip
from flights.rates import Rates
from policies.acts import (
    Baggage,
    ButtonAct,
    CoverageNote,
    LegStops,
    MessageEnd,
    OfferCard,
    OfferFootnote,
    OfferPrice,
    Quotation,
    SystemAct,
    TripChange,
    TripSummary,
)
from policies.state.bookings import BookingSummary

MAX_QUOTATION_LENGTH = 60
PARAGRAPH = SystemAct("paragraph")


class Renderer:
    def __init__(
        self,
        templates: Templates,
        rates: Rates,
        today: date,
        variant: int = 0,
        display_currency: str | None = None,
        agency: AgencySettings | None = None,
    ) -> None:
        self._templates = TemplateRenderer(templates, today, variant, agency)
        self._cards = CardRenderer(self._templates, rates, display_currency)

    def render_acts(self, acts: Iterable[SystemAct | MessageEnd]) -> tuple[Message, ...]:
        messages, lines = [], []
        for act in (*acts, MessageEnd()):
            if isinstance(act, SystemAct):
                line = "" if act == PARAGRAPH else self._render_value(act)
                lines += [line] if line or act == PARAGRAPH else []
            elif text := "\n".join(lines).strip():
                buttons = tuple(tuple(map(self.render_button, row)) for row in act.buttons if row)
                message = Message(resolve_prepositions(text), buttons, self._render_value(act.contact_button))
                messages.append(self._attach_invoice(message, act.invoice) if act.invoice else message)
                lines = []
        return tuple(messages)

    def render_button(self, button: ButtonAct) -> Button:
        return Button(self._render_value(button.title), button.data.payload)

    def render_template(self, name: str, /, **values: Any) -> str:
        """The caller resolves the prepositions, once the text around them is known."""
        text: str = self._render_value(SystemAct(name, values))
        return text

    def _attach_invoice(self, message: Message, booking: BookingSummary) -> Message:
        title = self.render_template("payment.invoice_title", code=booking.code)
        invoice = Invoice(title, booking.offer.total, booking.offer.currency)
        return Message(message.text, invoice=invoice, booking_code=booking.code)

    def _render_value(self, value: Any) -> Any:
        """Return the text of an act or a phrase, and any other `value` unchanged."""
        match value:
            case str() | int() | None:
                return value
            case SystemAct(name, values):
                if any(isinstance(each, TripChange) and not self._render_value(each) for each in values.values()):
                    return ""  # An echo of a change that has no words.
                rendered = {key: self._render_value(each) for key, each in values.items()}
                return self._templates.render_template(name, **rendered)
            case list():
                return [self._render_value(each) for each in value]
            case TripSummary(trip, fields):
                return describe_trip(self._templates, trip, fields)
            case TripChange(old, new, omitted_fields):
                return describe_change(self._templates, old, new, omitted_fields)
            case OfferCard(offer, party_size):
                return self._cards.render_card(offer, party_size)
            case OfferFootnote(offers):
                return self._cards.render_footnote(offers)
            case OfferPrice(offer):
                return self._cards.render_price(offer)
            case LegStops(leg):
                return self._cards.render_stops(leg)
            case Baggage(offer):
                return self._cards.render_baggage(offer)
            case CoverageNote(coverage):
                return self._cards.render_coverage(coverage)
            case Quotation(text):
                return quote_text(text)
        return value


def quote_text(text: str) -> str:
    line = " ".join(text.replace(FROM, "").replace(IN, "").split())
    return line if len(line) <= MAX_QUOTATION_LENGTH else line[:MAX_QUOTATION_LENGTH] + "…"
