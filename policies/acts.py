"""System acts: what the bot says, as data. The renderer turns each value, a nested act included, into text."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct

from flights.coverage import Coverage
from flights.offers import Leg, Offer
from policies.callbacks import CallbackData
from policies.state.bookings import BookingSummary
from policies.state.trip import ENDPOINT_SLOTS, Trip


class SystemAct(Struct, frozen=True):
    """One line or paragraph of a reply."""

    name: str  # Of a template in `responses/`.
    values: dict[str, Any] = {}


class ButtonAct(Struct, frozen=True):
    title: SystemAct
    data: CallbackData


class MessageEnd(Struct, frozen=True):
    """Closes the message made of the acts before it."""

    buttons: Sequence[Sequence[ButtonAct]] = ()
    contact_button: SystemAct | None = None
    invoice: BookingSummary | None = None  # Makes the message the description of this booking's invoice.


class TripSummary(Struct, frozen=True):
    trip: Trip
    fields: Collection[str] = Trip.__struct_fields__


class TripChange(Struct, frozen=True):
    old: Trip
    new: Trip
    omitted_fields: Collection[str] = ()


class OfferCard(Struct, frozen=True):
    offer: Offer
    party_size: int


class OfferFootnote(Struct, frozen=True):
    offers: Sequence[Offer]


class OfferPrice(Struct, frozen=True):
    offer: Offer


class LegStops(Struct, frozen=True):
    leg: Leg


class Baggage(Struct, frozen=True):
    offer: Offer


class CoverageNote(Struct, frozen=True):
    coverage: Coverage


class Quotation(Struct, frozen=True):
    """The user's own words."""

    text: str


def create_act(name: str, /, **values: Any) -> SystemAct:
    return SystemAct(name, values)


def create_button(name: str, data: CallbackData, /, **values: Any) -> ButtonAct:
    return ButtonAct(SystemAct(f"button.{name}", values), data)


def summarize_route(trip: Trip) -> TripSummary:
    return TripSummary(trip, ENDPOINT_SLOTS)


def name_source(offer: Offer) -> SystemAct:
    return SystemAct(f"card.source.{offer.source}")
