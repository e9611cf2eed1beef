"""A request for several legs, booked one after another with a running total."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from nlu_engine.frame import Act, Mention, Slot
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.values import Money
from policies.acts import TripSummary, create_act
from policies.events import HoldCompleted, SystemEvent
from policies.flows.base import Flow
from policies.state.dialogue import DialogueState, Itinerary
from policies.state.trip import Trip
from policies.tracking.reuse import load_travellers
from policies.tracking.slot_updater import SlotUpdater
from policies.tracking.tracker import TrackerContext, track_frame
from policies.tracking.transitions import reset_trip
from policies.turn import REPROMPT, Turn

MAX_LEG_COUNT = 5


class MultiCityFlow(Flow):
    name = "multi_city"
    trigger_acts = frozenset({Act.MULTI_CITY})

    def handle_frame(self, turn: Turn) -> None:
        mentions = turn.frame.mentions
        turn.remove_acts(self.trigger_acts)
        legs = [[m for m in mentions if m.leg_index == index] for index in sorted({m.leg_index for m in mentions})]
        if len(legs) == 1 and turn.state.trip.destination and turn.state.trip.date:
            legs.insert(0, [])  # «а назад з Мілана 21-го» continues the trip that is on screen.
        if len(legs) < 2:
            return
        shared = [mention for leg in legs[1:] for mention in leg if mention.slot is Slot.PASSENGERS]
        turn.frame = replace(
            turn.frame, mentions=(*legs[0], *shared), act=Act.VALUE if legs[0] or shared else Act.REPEAT
        )
        trips = [_apply_mentions(turn.state.trip, legs[0], turn.context.today)]
        for leg in legs[1:MAX_LEG_COUNT]:
            trips.append(_build_next_leg(trips[-1], leg, turn.context.today))
        turn.update_state(itinerary=Itinerary(tuple(trips[1:])), is_additional_trip=True)
        listed = (replace(trip, destination=trip.destination or trips[0].origin, passengers=None) for trip in trips)
        turn.add_act("multi_city.plan", items=[TripSummary(trip) for trip in listed])
        if len(legs) > MAX_LEG_COUNT:
            turn.add_act("multi_city.too_many", count=MAX_LEG_COUNT)

    def handle_event(self, turn: Turn, event: SystemEvent) -> None:
        state, itinerary = turn.state, turn.state.itinerary
        if not (
            itinerary and isinstance(event, HoldCompleted) and event.booking and event.booking.code in state.bookings
        ):
            return
        booking = event.booking
        # A move replaces the price of the leg that was booked last.
        prices = (
            *itinerary.booked_prices[: -1 if booking.replaces else None],
            Money(booking.offer.total, booking.offer.currency),
        )
        turn.add_act("multi_city.total" if itinerary.remaining_legs else "multi_city.done", items=_sum_prices(prices))
        if not itinerary.remaining_legs:
            turn.update_state(itinerary=None)
            return
        leg, *remaining = itinerary.remaining_legs
        home = itinerary.home or state.trip.origin
        trip = replace(
            leg,
            origin=leg.origin or state.trip.destination,
            destination=leg.destination or home,
            passengers=state.trip.passengers,
        )
        state = replace(
            reset_trip(state),
            trip=trip,
            history=(),
            itinerary=Itinerary(tuple(remaining), prices, home),
            is_additional_trip=True,
        )
        state = load_travellers(state, booking.travellers) if booking.travellers else state
        turn.state = turn.previous_state = track_frame(
            state, REPROMPT, TrackerContext(turn.context.today, turn.context.airspace)
        )
        turn.is_complete = False


def _apply_mentions(trip: Trip, mentions: Sequence[Mention], today: date) -> Trip:
    updater = SlotUpdater(DialogueState(trip), today)
    updater.apply_mentions(mentions)
    return updater.trip


def _build_next_leg(previous: Trip, mentions: Sequence[Mention], today: date) -> Trip:
    """A leg starts where the previous one ends, and its date counts from that one's."""
    resolved = []
    for mention in mentions:
        if isinstance(mention.value, DatePhrase):
            day = mention.value.resolve_return(today, previous.date.first if previous.date else None)
            resolved.append(
                replace(mention, slot=Slot.DATE, value=DatePhrase.from_date(day) if isinstance(day, date) else None)
            )
        elif mention.slot not in (Slot.PASSENGERS, Slot.ROUND_TRIP):
            resolved.append(mention)
    trip = _apply_mentions(Trip(), resolved, today)
    return replace(trip, origin=trip.origin or previous.destination)


def _sum_prices(prices: Sequence[Money]) -> list[object]:
    totals: dict[str | None, Decimal] = {}
    for price in prices:
        totals[price.currency] = totals.get(price.currency, Decimal(0)) + price.amount
    return [create_act("card.price", amount=amount, currency=currency) for currency, amount in totals.items()]
