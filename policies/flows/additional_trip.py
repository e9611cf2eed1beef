"""A further booking beside those made: for someone else, for another route, or the way back."""

from datetime import date

from msgspec.structs import replace

from nlu_engine.frame import Act, EntityCandidates, Mention, People, SemanticFrame, Slot
from nlu_engine.grammars.dates import DatePhrase
from policies.flows.base import Flow
from policies.flows.booking_references import (
    get_booked_trip,
    get_current_booking,
)
from policies.state.bookings import BookingSummary
from policies.state.trip import ENDPOINT_SLOTS, Trip
from policies.tracking.reuse import load_travellers
from policies.tracking.roles import is_same_place
from policies.tracking.transitions import reset_trip
from policies.turn import Turn

OUTBOUND_SLOTS = {Slot.RETURN_HOURS: Slot.HOURS, Slot.RETURN_AIRLINE: Slot.AIRLINE}


class AdditionalTripFlow(Flow):
    name = "additional_trip"
    trigger_acts = frozenset({Act.NEW_TRIP})

    def is_triggered(self, turn: Turn) -> bool:
        return super().is_triggered(turn) or (
            bool(turn.bookings) and not turn.has_act([Act.CHANGE_BOOKING, Act.CANCEL_HOLD])
        )

    def handle_frame(self, turn: Turn) -> None:
        current, is_requested = get_current_booking(turn), turn.has_act(self.trigger_acts)
        turn.remove_acts(self.trigger_acts, default=Act.VALUE if turn.frame.mentions else Act.QUESTION)
        if current and len(current.offer.legs) == 1 and _asks_for_return(turn.frame):
            _start_return_trip(turn, current)
        elif is_requested and turn.bookings:
            _start_additional_trip(turn, current)
        elif not turn.state.replaced_booking and turn.frame.affirmed_slots.issuperset(ENDPOINT_SLOTS):
            turn.update_state(
                is_additional_trip=True
            )  # A request that states its whole route is no change to a booking.


def _asks_for_return(frame: SemanticFrame) -> bool:
    slots = frame.affirmed_slots
    wants_return = Slot.RETURN_DATE in slots or any(m.slot is Slot.ROUND_TRIP and m.value for m in frame.mentions)
    return wants_return and slots.isdisjoint(ENDPOINT_SLOTS)


def _start_additional_trip(turn: Turn, current: BookingSummary | None) -> None:
    """On the same route the flight stays and the party is asked for. On another, the party stays."""
    state, frame = turn.state, turn.frame
    if state.pending_action:
        turn.update_state(replaced_booking=None, is_additional_trip=True, repeat_count=0)
        return
    trip = get_booked_trip(turn, current) if current else state.trip
    places = {
        m.slot: m.value.options[0]
        for m in frame.mentions
        if m.slot in (*ENDPOINT_SLOTS, Slot.PLACE) and isinstance(m.value, EntityCandidates)
    }
    is_same_route = all(slot in ENDPOINT_SLOTS and is_same_place(code, trip[slot]) for slot, code in places.items())
    if is_same_route and not turn.has_act([Act.SWAP]):
        trip = replace(trip, passengers=None)
    else:
        is_homeward = is_same_place(places.get(Slot.DESTINATION), trip.origin)
        destination = trip.destination if turn.has_act([Act.SWAP]) else trip.origin if Slot.ORIGIN in places else None
        trip = Trip(trip.destination if is_homeward else trip.origin, destination, passengers=trip.passengers)
    turn.state = replace(reset_trip(state), trip=trip, focus=state.focus, is_additional_trip=True)
    turn.frame = replace(
        turn.frame, mentions=tuple(_count_added_people(m) if is_same_route else m for m in frame.mentions)
    )


def _count_added_people(mention: Mention) -> Mention:
    """«ще один квиток» is the whole party of the new booking."""
    people = mention.value
    if isinstance(people, People) and (adults := people.added_adults or people.companions) and people.total is None:
        return replace(mention, value=replace(people, adults=adults, added_adults=0, companions=None))
    return mention


def _start_return_trip(turn: Turn, booking: BookingSummary) -> None:
    """After a one-way booking, the way back is a booking of its own for the same passengers."""
    booked, today = get_booked_trip(turn, booking), turn.context.today
    assert booked.date is not None
    state = replace(reset_trip(turn.state), trip=Trip(booked.destination, booked.origin, passengers=booked.passengers))
    turn.state = replace(
        load_travellers(state, booking.travellers) if booking.travellers else state, is_additional_trip=True
    )
    mentions = []
    for mention in turn.frame.mentions:
        if mention.slot in (Slot.DATE, Slot.RETURN_DATE) and isinstance(mention.value, DatePhrase):
            day = mention.value.resolve_return(today, booked.date.first)
            mentions.append(
                replace(
                    mention, slot=Slot.DATE, value=DatePhrase.from_date(day) if isinstance(day, date) else mention.value
                )
            )
        elif mention.slot is not Slot.ROUND_TRIP:
            mentions.append(replace(mention, slot=OUTBOUND_SLOTS.get(mention.slot, mention.slot)))
    turn.frame = replace(
        turn.frame, mentions=tuple(mentions), act=turn.frame.act if mentions else Act.QUESTION, prediction=None
    )
