"""What staff read first: the trip as it stands."""

from collections.abc import Iterator, Sequence

from bot.settings import Settings
from policies.acts import OfferCard, SystemAct, TripSummary, create_act
from policies.state.bookings import BookingSummary
from policies.state.dialogue import DialogueState
from policies.state.trip import Trip


def build_card(
    ticket: str, state: DialogueState, bookings: Sequence[BookingSummary], settings: Settings
) -> Iterator[SystemAct]:
    yield create_act("staff.card.title", code=ticket)
    yield create_act("staff.card.no_trip" if state.trip == Trip() else "staff.card.trip", trip=TripSummary(state.trip))
    if state.selected_offer:
        yield create_act("staff.card.chosen", text=OfferCard(state.selected_offer, state.party.size))
    if state.names:
        yield create_act("staff.card.names", items=state.names)
    if state.phone:
        yield create_act("staff.card.phone", text=state.phone)
    for booking in bookings:
        card, ends = OfferCard(booking.offer, booking.party_size), booking.ends.astimezone(settings.timezone)
        yield create_act(f"staff.card.{booking.status}", code=booking.code, moment=ends, text=card)
    yield create_act("staff.card.deadline", count=settings.staff_wait_minutes)
