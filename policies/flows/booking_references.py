"""Which of the chat's bookings a message refers to."""

from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.frame import Mention, Numbers, OfferRank, PassengerName, Slot
from nlu_engine.prediction import Scope
from policies.state.bookings import BookingSummary
from policies.state.dialogue import HistoryEntry
from policies.state.offers import OfferDescription
from policies.state.trip import Party, Trip
from policies.tracking.passengers import find_similar_passengers
from policies.tracking.references import build_description, filter_offers, rank_offers
from policies.tracking.reuse import split_names
from policies.tracking.roles import is_same_place
from policies.tracking.selection import get_endpoint_city, narrow_trip
from policies.turn import Turn


def find_bookings(turn: Turn, mentions: Sequence[Mention]) -> Sequence[BookingSummary]:
    """Return the live bookings that fit every mention. Positions count in the order of booking."""
    text = turn.frame.prediction.text.upper() if turn.frame.prediction else ""
    codes = [
        mention.value for mention in mentions if mention.slot is Slot.BOOKING_CODE and isinstance(mention.value, str)
    ]
    if named := [each for each in turn.bookings if each.code in text or any(code in each.code for code in codes)]:
        return named
    # A bare day is resolved against the booked dates.
    booked = tuple(HistoryEntry(get_booked_trip(turn, booking)) for booking in turn.bookings)
    description = build_description(mentions, replace(turn.state, history=booked), turn.context.today)
    bookings = [booking for booking in turn.bookings if _fits_booking(booking, description, mentions)]
    if position := description.position:
        return (bookings if position > 0 else bookings[::-1])[abs(position) - 1 : abs(position)]
    offers = rank_offers([booking.offer for booking in bookings], description.rank)
    return [booking for booking in bookings if any(booking.offer is offer for offer in offers)]


def find_named_bookings(bookings: Sequence[BookingSummary], text: str) -> list[BookingSummary]:
    return [booking for booking in bookings if booking.code in text.upper()]


def as_reference(mention: Mention) -> Mention:
    if isinstance(mention.value, Numbers):
        return Mention(Slot.OFFER, mention.value.values[0], scope=Scope.BOOKING)
    return replace(mention, scope=Scope.BOOKING)


def get_current_booking(turn: Turn) -> BookingSummary | None:
    """The booking that the conversation rests on: it is the trip, and nothing has been started since."""
    state = turn.state
    if state.pending_action or state.is_hold_pending or state.is_additional_trip:
        return None
    return next((each for each in reversed(turn.bookings) if is_on_route(each, state.trip)), None)


def refers_to_all(mentions: Sequence[Mention]) -> bool:
    return any(mention.value is OfferRank.ALL for mention in mentions)


def get_booked_trip(turn: Turn, booking: BookingSummary) -> Trip:
    """The route, the dates, the cabin and the party of `booking`, with none of the search's constraints."""
    offer, notification = booking.offer, turn.state.bookings.get(booking.code)
    requested = notification and notification.trip
    trip = Trip(
        origin=get_endpoint_city(offer, Slot.ORIGIN),
        destination=get_endpoint_city(offer, Slot.DESTINATION),
        round_trip=len(offer.legs) > 1 or None,
        passengers=(requested and requested.passengers) or Party(booking.party_size),
        cabin=requested.cabin if requested else None,
    )
    return narrow_trip(trip, offer)


def is_on_route(booking: BookingSummary, trip: Trip) -> bool:
    cities = (get_endpoint_city(booking.offer, Slot.ORIGIN), get_endpoint_city(booking.offer, Slot.DESTINATION))
    return all(is_same_place(city, place) for city, place in zip(cities, (trip.origin, trip.destination), strict=True))


def _fits_booking(booking: BookingSummary, description: OfferDescription, mentions: Sequence[Mention]) -> bool:
    """Unlike among the offers of one route, the role of a place matters: «ту, що в Рим» is not the flight back."""
    offer, travellers = booking.offer, booking.travellers
    for role, codes in description.places:
        if role in (Slot.ORIGIN, Slot.DESTINATION) and not any(
            is_same_place(c, getattr(offer.legs[0], role)) for c in codes
        ):
            return False
    passengers = split_names(travellers.names, travellers.surnames) if travellers else ()
    names = [mention.value for mention in mentions if isinstance(mention.value, PassengerName)]
    is_excluded = any(filter_offers([offer], exclusion) for exclusion in description.exclusions)
    has_names = all(passengers and find_similar_passengers(passengers, name) for name in names)
    return has_names and not is_excluded and bool(filter_offers([offer], description))
