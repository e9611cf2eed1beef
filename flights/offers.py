"""Search queries, and the offers and holds that sources return."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from operator import attrgetter

from msgspec import Struct, field

from flights.details import PassengerField
from nlu_engine.values import Cabin


class Purpose(StrEnum):
    """Why a search is made. A source that pays for each one spends most on what the user asked for."""

    ASKED = "asked"
    WATCH = "watch"
    EXTRA = "extra"  # The nearest option, or facts about a route.


class Query(Struct, frozen=True):
    """Omits the filter constraints (price, airline, hours), so that one response shows which to relax."""

    origins: tuple[str, ...]  # IATA airport codes.
    destinations: tuple[str, ...]
    first_day: date  # Local date of departure.
    last_day: date
    return_day: date | None = None
    stay: int | None = None  # Days until the return flight, when it follows each departure rather than a fixed date.
    adults: int = 1
    child_ages: tuple[int, ...] = ()  # Under 2 is a lap infant.
    cabin: Cabin = Cabin.ECONOMY
    via: tuple[str, ...] = ()
    purpose: Purpose = Purpose.ASKED
    replaces: str | None = None  # The code of a hold that is being moved. Its seats count as available.


class Carrier(Struct, frozen=True):
    code: str | None  # A small airline may have none.
    name: str


class Segment(Struct, frozen=True, omit_defaults=True, gc=False):
    """One flight number. Times carry their airport's UTC offset."""

    airline: str
    number: int
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    aircraft: str | None = None  # IATA type code.
    operator: Carrier | None = None  # The operating carrier, if the source reports it.
    landings: tuple[str, ...] = ()  # Airports where the plane stops on the way.


class Leg(Struct, frozen=True, omit_defaults=True, gc=False):
    """The outbound or inbound part of an offer."""

    segments: tuple[Segment, ...]
    baggage: str | None = None  # This leg's allowance, as the source gives it.

    @property
    def origin(self) -> str:
        return self.segments[0].origin

    @property
    def destination(self) -> str:
        return self.segments[-1].destination

    @property
    def departs(self) -> datetime:
        return self.segments[0].departs

    @property
    def arrives(self) -> datetime:
        return self.segments[-1].arrives

    @property
    def duration(self) -> timedelta:
        # Subtracting two times of one zone would ignore a clock change between them.
        return timedelta(seconds=self.arrives.timestamp() - self.departs.timestamp())

    @property
    def stops(self) -> tuple[str, ...]:
        return tuple(segment.origin for segment in self.segments[1:])

    @property
    def landings(self) -> tuple[str, ...]:
        return tuple(airport for segment in self.segments for airport in segment.landings)

    @property
    def is_direct(self) -> bool:
        return len(self.segments) == 1 and not self.segments[0].landings

    def is_same_flight(self, other: Leg) -> bool:
        """Compare flight numbers, airports and times, and ignore the aircraft and the baggage."""
        get_key = attrgetter("airline", "number", "origin", "destination", "departs", "arrives")
        return list(map(get_key, self.segments)) == list(map(get_key, other.segments))


class Provenance(StrEnum):
    """Where an offer comes from. Every card says so."""

    DEMO = "demo"
    TIMETABLE = "timetable"  # The operator's own.
    DUFFEL = "duffel"
    DUFFEL_TEST = "duffel_test"

    @property
    def is_real(self) -> bool:
        return self not in (Provenance.DEMO, Provenance.DUFFEL_TEST)


class HoldRestriction(StrEnum):
    """Why an offer cannot be held."""

    PAYMENT = "payment"  # The airline requires immediate payment.
    DOCUMENTS = "documents"  # The airline requires passport numbers, which the agency does not collect.


class Offer(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    legs: tuple[Leg, ...]
    total: Decimal  # What the whole party pays, with `markup`.
    currency: str
    cabin: Cabin
    checked_bags: int | None  # For each passenger; None when the source does not say.
    source: Provenance
    hold_restriction: HoldRestriction | None = field(default=None, name="obstacle")
    needs_details: bool = False  # A hold takes birth dates, genders and an e-mail, beside names and a phone.
    in_euros: Decimal | None = None  # For ranking, when a search brings several currencies.
    baggage: str | None = None  # The allowance as the source gives it. None if unknown, or if the legs differ.
    is_refundable: bool | None = None  # None when the source does not say, as for `is_changeable`.
    is_changeable: bool | None = None
    markup: Decimal | None = None  # The agency's part of `total`.
    required_fields: tuple[PassengerField, ...] = ()  # What the agency requires, whatever `needs_details` is.

    @property
    def supplier_total(self) -> Decimal:
        return self.total - (self.markup or 0)

    def requires_field(self, passenger_field: PassengerField) -> bool:
        is_airline_field = self.needs_details and passenger_field is not PassengerField.PASSPORT
        return is_airline_field or passenger_field in self.required_fields


def get_ranking_price(offer: Offer) -> Decimal:
    """Comparable among the offers of one search."""
    return offer.in_euros or offer.total


class Hold(Struct, frozen=True):
    code: str
    offer: Offer
    expires: datetime
    price_expires: datetime | None = None  # When the source's price guarantee ends, if it gives one.
