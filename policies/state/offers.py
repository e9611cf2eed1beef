"""Search results, and descriptions that identify offers among them."""

from msgspec import Struct

from flights.coverage import Coverage
from flights.offers import Offer
from nlu_engine.frame import OfferRank
from nlu_engine.values import DateRange, TimeWindow
from policies.actions import Action

PAGE_SIZE = 4
LEG_SEPARATOR = " / "


class Results(Struct, frozen=True, omit_defaults=True):
    """A search, filtered and ranked by the trip's constraints."""

    offers: tuple[Offer, ...] = ()  # Best first. One a day for a range, one an airport for a closed end.
    matching: int = 0  # The count before truncation.
    relaxations: dict[Action, Offer] = {}  # With no offers: the best one that each relaxation would bring.
    coverage: Coverage = Coverage()


class OfferDescription(Struct, frozen=True, omit_defaults=True):
    """What the user has said of an offer. An unset field matches every offer."""

    position: int | None = None  # From 1, or from the end when negative.
    rank: OfferRank | None = None
    flights: str | None = None  # As `format_flights` writes them. A leg that is empty or absent matches any.
    flight_number: int | None = None
    airlines: tuple[str, ...] = ()
    return_airlines: tuple[str, ...] = ()
    places: tuple[tuple[str, tuple[str, ...]], ...] = ()  # A place slot, and the codes that its name may stand for.
    dates: DateRange | None = None
    hours: TimeWindow | None = None
    arrival_hours: TimeWindow | None = None
    return_hours: TimeWindow | None = None
    baggage: bool | None = None
    baggage_weight: int | None = None  # In kilograms.
    nonstop: bool | None = None
    prices: tuple[float, ...] = ()  # The totals that the sum said may stand for, likeliest first.
    aircraft: str | None = None
    exclusions: tuple[OfferDescription, ...] = ()


def format_flights(offer: Offer) -> str:
    """Identify the flights of `offer`, whatever their date and price."""
    return LEG_SEPARATOR.join(
        " + ".join(f"{each.airline} {each.number}" for each in leg.segments) for leg in offer.legs
    )


def is_same_itinerary(first: Offer, second: Offer) -> bool:
    """Whether the flights and the days of every leg are the same."""
    first_days, second_days = ([leg.departs.date() for leg in offer.legs] for offer in (first, second))
    return format_flights(first) == format_flights(second) and first_days == second_days


def describe_exactly(offer: Offer) -> OfferDescription:
    day = offer.legs[0].departs.date()
    return OfferDescription(flights=format_flights(offer), dates=DateRange(day, day))
