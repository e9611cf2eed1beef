"""Selecting an offer. A description waits in `pending_selection` until the results hold exactly one match."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from flights.offers import HoldRestriction, Offer
from nlu_engine.frame import EntityCandidates, Mention, OfferRank, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.prediction import Polarity
from nlu_engine.values import DateRange
from policies.actions import RELAXATIONS, Action
from policies.state.dialogue import DialogueState
from policies.state.offers import LEG_SEPARATOR, OfferDescription, describe_exactly, format_flights
from policies.state.trip import ALTERNATIVE_FIELDS, ENDPOINT_SLOTS, Trip
from policies.state.validation import ValidationCode, ValidationIssue
from policies.tracking.form import get_valid_details
from policies.tracking.references import get_focused_offers, resolve_offer_reference
from policies.tracking.roles import is_same_place
from policies.tracking.slot_updater import SlotUpdater

RESTRICTION_CODES = {
    HoldRestriction.PAYMENT: ValidationCode.NEEDS_PAYMENT,
    HoldRestriction.DOCUMENTS: ValidationCode.NEEDS_DOCUMENTS,
}
PRONOUN_DESCRIPTIONS = (OfferDescription(), OfferDescription(rank=OfferRank.SAME))


def request_selection(
    state: DialogueState, description: OfferDescription, mentions: Sequence[Mention], updater: SlotUpdater
) -> DialogueState:
    """Set `pending_selection`. Where the results cannot hold the offer, change the trip so that a search finds it."""
    if description in PRONOUN_DESCRIPTIONS:
        focused = get_focused_offers(state)
        if len(focused) == 1:
            return replace(state, pending_selection=describe_exactly(focused[0]))
        if state.pending_selection or not (state.focus and (state.focus.dates or state.results is None)):
            return replace(
                state, pending_selection=state.pending_selection or (OfferDescription() if state.offers else None)
            )
        description = state.focus  # An offer from an earlier list, or the selected one before a search.
    if state.pending_selection and description.position is None:
        description = _refine_description(state, state.pending_selection, description)
    elif state.selected_offer and len(state.selected_offer.legs) > 1 and not description.flights:
        description = _keep_other_leg(description, state.selected_offer, state)
    if state.pending_action is Action.RELAX_DATE and state.results and not state.offers and not description.dates:
        nearest = state.results.relaxations[Action.RELAX_DATE]  # The one offer on screen is on another day.
        description = replace(description, dates=describe_exactly(nearest).dates)
    matches = resolve_offer_reference(description, state)
    if len(matches) != 1 and not move_trip_to(description, state, updater) and state.results and not matches:
        unconstrained = replace(updater.trip, **dict.fromkeys(RELAXATIONS[Action.RELAX_ALL]), avoided_airlines=())
        if state.results.matching > len(state.offers):
            updater.apply_mentions(mention for mention in mentions if mention.polarity is Polarity.AFFIRMED)
        elif description.position is None:
            updater.trip = unconstrained
    return replace(state, pending_selection=description)


def _refine_description(state: DialogueState, earlier: OfferDescription, added: OfferDescription) -> OfferDescription:
    """Narrow an ambiguous description. Once the outbound flight is settled, a time or an airline is the return's."""
    candidates = resolve_offer_reference(earlier, state)
    refinement = added
    if len(candidates) > 1 and len({offer.legs[0] for offer in candidates}) == 1:
        return_fields = {"return_hours": added.hours, "return_airlines": added.airlines}
        refinement = replace(added, hours=None, airlines=(), **{k: v for k, v in return_fields.items() if v})
    merged = replace(earlier, **{name: value for name, value in asdict(refinement).items() if value not in (None, ())})
    return merged if resolve_offer_reference(merged, state) else added


def _keep_other_leg(description: OfferDescription, offer: Offer, state: DialogueState) -> OfferDescription:
    """A description of one leg of a selected round trip leaves the other leg as it is."""
    outbound_flights, return_flights = format_flights(offer).split(LEG_SEPARATOR)
    if description.position is not None or description.rank:
        return description
    if replace(description, return_hours=None, return_airlines=()) == OfferDescription():
        return replace(description, flights=outbound_flights)
    kept = replace(description, flights=LEG_SEPARATOR + return_flights)
    is_outbound_only = not (description.return_hours or description.return_airlines)
    return kept if is_outbound_only and (state.results is None or resolve_offer_reference(kept, state)) else description


def move_trip_to(description: OfferDescription, state: DialogueState, updater: SlotUpdater) -> bool:
    """Apply the date and the cities of `description` to the trip. Return whether that changed it."""
    before = updater.trip
    if description.dates and description.dates != before.date:
        updater.set_slot(Slot.DATE, description.dates)
    for role, codes in description.places:
        trips = (before, *(entry.trip for entry in reversed(state.history)))
        known = (
            (slot, place)
            for trip in trips
            for slot in ENDPOINT_SLOTS
            for place in trip.get_places(slot)
            if any(is_same_place(code, place) for code in codes)
        )
        slot, place = next(known, (Slot(role), None))
        if place:
            updater.set_slot(slot, place)
        elif slot in ENDPOINT_SLOTS:
            updater.apply_mentions([Mention(slot, EntityCandidates(codes))])
    return updater.trip != before


def resolve_pending_selection(state: DialogueState) -> DialogueState:
    """Select the offer if there are results and one of them matches. An ambiguous description stays pending."""
    description = state.pending_selection
    if description is None or state.results is None:
        return state
    matches = resolve_offer_reference(description, state)
    if len(matches) == 1:
        return select_offer(state, matches[0])
    if matches:
        return replace(state, selected_offer=None, is_presented=state.is_presented or bool(state.selected_offer))
    state = replace(state, pending_selection=None)
    if description.flights and state.replaced_booking and len(state.offers) == 1:
        return select_offer(state, state.offers[0])
    is_requested = state.offers and not description.flights  # Otherwise it was carried over from an earlier trip.
    return _add_issue(state, ValidationCode.NO_SUCH_OFFER) if is_requested else state


def select_offer(state: DialogueState, offer: Offer) -> DialogueState:
    state = replace(state, pending_selection=None, focus=describe_exactly(offer))
    if state.closed_slots:
        # The list compares airports, so the choice is of an airport, whose flights are searched next.
        trip = replace(state.trip, **{slot.value: get_endpoint_city(offer, slot) for slot in state.closed_slots})
        return replace(state, trip=trip, closed_slots=(), results=None, is_presented=False, focus=None)
    if offer.hold_restriction:
        return _add_issue(state, RESTRICTION_CODES[offer.hold_restriction])
    trip = narrow_trip(state.trip, offer)
    return replace(
        state,
        trip=trip,
        confidence={slot: confidence for slot, confidence in state.confidence.items() if trip[slot] is not None},
        selected_offer=offer,
        details=get_valid_details(state, offer),
        is_presented=True,
        is_hold_approved=False,
        repeat_count=0,
    )


def deselect_offer(state: DialogueState) -> DialogueState:
    """Return to the list. The passengers stay for the next selection."""
    is_current = all(narrow_trip(state.trip, offer) == state.trip for offer in state.offers)
    return replace(state, selected_offer=None, is_presented=False, results=state.results if is_current else None)


def narrow_trip(trip: Trip, offer: Offer) -> Trip:
    """Replace ranges and alternatives with the dates and the cities of `offer`."""
    outbound_day, *return_days = (leg.departs.date() for leg in offer.legs)
    cities = {
        slot.value: get_endpoint_city(offer, slot)
        for slot in ENDPOINT_SLOTS
        if not is_same_place(trip[slot], getattr(offer.legs[0], slot))
    }
    return replace(
        trip,
        date=DateRange(outbound_day, outbound_day),
        return_date=return_days[0] if return_days else None,
        **cities,
        **dict.fromkeys(ALTERNATIVE_FIELDS.values(), ()),
    )


def get_endpoint_city(offer: Offer, slot: Slot) -> str:
    return load_gazetteer().airports[getattr(offer.legs[0], slot)].city


def _add_issue(state: DialogueState, code: ValidationCode) -> DialogueState:
    return replace(state, validation_issues=(*state.validation_issues, ValidationIssue(code)))
