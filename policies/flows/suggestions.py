"""What the bot suggests after a price objection or a pause at the offers. The policy picks the suggestion."""

from datetime import timedelta
from functools import cache

from msgspec.structs import replace

from flights.offers import Offer, Purpose, get_ranking_price
from nlu_engine.frame import Act, Slot
from nlu_engine.gazetteer import distance_km, load_gazetteer
from nlu_engine.values import DateRange, Sort
from policies.actions import SUGGESTIONS, Action
from policies.acts import ButtonAct, OfferPrice
from policies.flows.base import Flow
from policies.flows.buttons import AnswerType, create_answer_button, create_place_button, create_value_button
from policies.flows.handoff import HandoffChoice, create_handoff_button
from policies.queries import SearchOffers, SourceFailure, Steps
from policies.state.dialogue import DialogueState
from policies.state.offers import Results
from policies.state.trip import Trip
from policies.tracking.selection import get_endpoint_city
from policies.turn import Turn

CHEAPER_DAY_RANGE = timedelta(days=3)
MAX_ORIGIN_DISTANCE_KM = 200
MAX_NEARBY_ORIGIN_COUNT = 2


class SuggestionFlow(Flow):
    name = "suggestions"
    actions = frozenset(SUGGESTIONS)

    def express_action(self, turn: Turn, action: Action, selection_state: DialogueState) -> Steps:
        yield from add_suggestion(turn, action, min(turn.state.offers, key=get_ranking_price))
        if turn.state.act is not Act.PAUSE:
            turn.add_act("offers_wait")


def add_suggestion(turn: Turn, action: Action, cheapest: Offer) -> Steps:
    """A price watch is offered with every suggestion, and alone where a search finds nothing below `cheapest`."""
    buttons = []
    if action is Action.SUGGEST_DAY:
        buttons = yield from _suggest_day(turn, cheapest)
    elif action is Action.SUGGEST_AIRPORT:
        buttons = yield from _suggest_airport(turn, cheapest)
    elif action is Action.SUGGEST_MANAGER:
        has_chat = turn.context.has_staff_chat
        turn.add_act("suggestion.manager", text="" if has_chat else turn.context.contact)
        buttons = [create_handoff_button(HandoffChoice.CALL)] if has_chat else []
    turn.add_act("suggestion.watch")
    turn.end_message([*buttons, create_answer_button(turn.state, "watch", AnswerType.WATCH)])


def _suggest_day(turn: Turn, cheapest: Offer) -> Steps[list[ButtonAct]]:
    trip = turn.state.trip
    assert trip.date is not None
    dates = DateRange(max(trip.date.first - CHEAPER_DAY_RANGE, turn.context.today), trip.date.last + CHEAPER_DAY_RANGE)
    offer = yield from _find_cheaper_offer(replace(trip, date=dates), cheapest)
    if offer is None:
        return []
    day = offer.legs[0].departs.date()
    turn.add_act("suggestion.day", day=day, price=OfferPrice(offer))
    return [create_value_button(turn.state, "day", Slot.DATE, day, day=day)]


def _suggest_airport(turn: Turn, cheapest: Offer) -> Steps[list[ButtonAct]]:
    trip, places = turn.state.trip, load_gazetteer().places
    assert trip.origin and trip.destination
    codes = [
        code
        for code in _list_nearby_cities(trip.origin)
        if code != places[trip.destination].city and not turn.context.airspace.is_closed(places[code])
    ][:MAX_NEARBY_ORIGIN_COUNT]
    if not codes:
        return []
    offer = yield from _find_cheaper_offer(
        replace(trip, origin=codes[0], alternative_origins=tuple(codes[1:])), cheapest
    )
    if offer is None:
        return []
    city = places[get_endpoint_city(offer, Slot.ORIGIN)]
    km = round(distance_km(city, places[trip.origin]), -1)
    turn.add_act("suggestion.airport", place=city, km=int(km), price=OfferPrice(offer))
    return [create_place_button(turn.state, Slot.ORIGIN, city.code)]


def _find_cheaper_offer(trip: Trip, cheapest: Offer) -> Steps[Offer | None]:
    results: Results | SourceFailure = yield SearchOffers(replace(trip, sort=Sort.PRICE), Purpose.EXTRA)
    offer = results.offers[0] if isinstance(results, Results) and results.offers else None
    return offer if offer and offer.currency == cheapest.currency and offer.total < cheapest.total else None


@cache
def _list_nearby_cities(code: str) -> list[str]:
    """The other cities with an airport within `MAX_ORIGIN_DISTANCE_KM`, nearest first."""
    places = load_gazetteer().places
    cities = {airport.city for airport in load_gazetteer().airports.values()} - {places[code].city}
    distances = sorted((distance_km(places[city], places[code]), city) for city in cities)
    return [city for distance, city in distances if distance <= MAX_ORIGIN_DISTANCE_KM]
