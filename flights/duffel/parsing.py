"""Converting Duffel's offers to `flights.offers.Offer`."""

from collections.abc import Iterator
from datetime import datetime, timezone
from string import ascii_letters
from zoneinfo import ZoneInfo

from common.texts import format_text
from flights.details import SEATED_AGE
from flights.duffel import wire
from flights.offers import Carrier, HoldRestriction, Leg, Offer, Provenance, Segment
from nlu_engine.values import Cabin

# What `parse_offer` raises for an invalid price, flight number, cabin or time zone.
PARSE_ERRORS = (ValueError, KeyError, OSError)
BAG_TYPES = ("checked", "carry_on")

type BagCounts = dict[str, int]


def parse_offer(offer: wire.Offer, requested_cabin: Cabin) -> Offer:
    if not offer.total_amount.is_finite():
        raise ValueError(f"total_amount must be finite, got {offer.total_amount}")
    bag_counts = [_count_bags(part, offer.passengers) for part in offer.slices]
    allowances = [_format_allowance(counts) if counts else None for counts in bag_counts]
    is_uniform = len(set(allowances)) == 1
    conditions = offer.conditions or wire.Conditions()
    refund, change = conditions.refund_before_departure, conditions.change_before_departure
    return Offer(
        id=offer.id,
        legs=tuple(
            # Fares of one flight then share one `Leg`, by which callers group them.
            Leg(tuple(map(parse_segment, part.segments)), None if is_uniform else allowance)
            for part, allowance in zip(offer.slices, allowances, strict=True)
        ),
        total=offer.total_amount,
        currency=offer.total_currency,
        cabin=_get_cabin(offer, requested_cabin),
        checked_bags=min(counts["checked"] for counts in bag_counts) if all(bag_counts) else None,
        source=Provenance.DUFFEL if offer.live_mode else Provenance.DUFFEL_TEST,
        hold_restriction=_get_hold_restriction(offer),
        needs_details=True,
        baggage=allowances[0] if is_uniform else None,
        is_refundable=refund.allowed if refund else None,
        is_changeable=change.allowed if change else None,
    )


def get_countries(offer: wire.Offer) -> set[str | None]:
    return {
        airport.iata_country_code
        for segment in _iterate_segments(offer)
        for airport in (segment.origin, segment.destination, *(stop.airport for stop in segment.stops or ()))
    }


def _iterate_segments(offer: wire.Offer) -> Iterator[wire.Segment]:
    return (segment for part in offer.slices for segment in part.segments)


def parse_segment(segment: wire.Segment) -> Segment:
    seller, operator = segment.marketing_carrier, segment.operating_carrier or segment.marketing_carrier
    return Segment(
        airline=seller.iata_code or seller.name,
        number=int(segment.marketing_carrier_flight_number.rstrip(ascii_letters)),
        origin=segment.origin.iata_code,
        destination=segment.destination.iata_code,
        departs=_attach_offset(segment.departing_at, segment.origin),
        arrives=_attach_offset(segment.arriving_at, segment.destination),
        aircraft=segment.aircraft.iata_code if segment.aircraft else None,
        operator=Carrier(operator.iata_code, operator.name),
        landings=tuple(stop.airport.iata_code for stop in segment.stops or ()),
    )


def _attach_offset(local_time: datetime, airport: wire.Airport) -> datetime:
    """Use a fixed UTC offset, which is what a stored offer decodes to."""
    offset = ZoneInfo(airport.time_zone).utcoffset(local_time)
    assert offset is not None
    return local_time.replace(tzinfo=timezone(offset))


def _get_cabin(offer: wire.Offer, requested: Cabin) -> Cabin:
    """A short feeder flight often lacks the `requested` cabin, so one segment that has it is enough."""
    passengers = (passenger for segment in _iterate_segments(offer) for passenger in segment.passengers)
    cabins = [passenger.cabin_class for passenger in passengers if passenger.cabin_class]
    return requested if not cabins or requested in cabins else Cabin(cabins[0])


def _count_bags(part: wire.Slice, passengers: list[wire.Passenger]) -> BagCounts:
    """Return the minimum over seated passengers and segments, or an empty dict if any allowance is not listed."""
    infant_ids = {each.id for each in passengers if each.age is not None and each.age < SEATED_AGE}
    allowances: list[list[wire.Baggage]] = []
    for segment in part.segments:
        listed = [each.baggages or [] for each in segment.passengers if each.passenger_id not in infant_ids]
        if not (listed and all(listed)):
            return {}
        allowances += listed
    return {
        bag_type: min(sum(bag.quantity for bag in bags if bag.type == bag_type) for bags in allowances)
        for bag_type in BAG_TYPES
    }


def _format_allowance(counts: BagCounts) -> str:
    parts = [format_text("duffel", f"baggage.{bag_type}", count=count) for bag_type, count in counts.items() if count]
    return " + ".join(parts) or format_text("duffel", "baggage.none")


def _get_hold_restriction(offer: wire.Offer) -> HoldRestriction | None:
    if offer.payment_requirements.requires_instant_payment:
        return HoldRestriction.PAYMENT
    return HoldRestriction.DOCUMENTS if offer.passenger_identity_documents_required else None
