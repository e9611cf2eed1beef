"""Requests that leave the destination or the date to the bot, and comparisons of places."""

from collections import defaultdict
from datetime import timedelta

from msgspec.structs import replace

from flights.offers import Purpose
from flights.routes import RouteList
from nlu_engine.frame import Act, EntityCandidates, Mention, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import DateRange, Sort
from policies.actions import Action
from policies.acts import CoverageNote, create_act, summarize_route
from policies.flows.base import Flow
from policies.flows.search_prompts import POPULAR_PLACES
from policies.queries import ListRoutes, SearchOffers, SourceFailure, Steps
from policies.state.offers import Results, describe_exactly
from policies.state.trip import ENDPOINT_SLOTS, Trip
from policies.tracking.roles import is_same_place
from policies.tracking.slot_updater import MAX_ALTERNATIVE_COUNT
from policies.turn import Turn

NEXT_FLIGHT_RANGES = (timedelta(days=14), timedelta(days=120))  # The second is searched only if the first is empty.
MAX_LISTED_DAY_COUNT = 4
MAX_LISTED_PLACE_COUNT = 12
OPEN_ACTS = frozenset({Act.EXPLORE, Act.NEXT_FLIGHT})


class OpenSearchFlow(Flow):
    name = "open_search"
    trigger_acts = OPEN_ACTS | {Act.COMPARE}

    def is_triggered(self, turn: Turn) -> bool:
        return super().is_triggered(turn) or _answers_anywhere(turn)

    def handle_frame(self, turn: Turn) -> None:
        frame, trip = turn.frame, turn.state.trip
        if turn.has_act([Act.COMPARE]):
            turn.frame = replace(frame, mentions=(*_get_compared_places(trip, frame.mentions), *frame.mentions))
        else:
            act = Act.NEXT_FLIGHT if turn.has_act([Act.NEXT_FLIGHT]) else Act.EXPLORE
            turn.update_state(open_search=act)
            turn.remove_acts([*OPEN_ACTS, Act.ANY], default=act)
        turn.update_state(assumes_single_adult=True)  # Prices come first. The party is asked for before the hold.

    def prepare_selection(self, turn: Turn) -> Steps | None:
        state = turn.state
        if state.open_search is Act.EXPLORE:
            return _explore_destinations(turn)
        if state.open_search is Act.NEXT_FLIGHT and state.trip.origin and state.trip.destination:
            return _find_next_flight(turn)
        if state.trip.has_alternatives and not state.is_presented:
            turn.update_state(
                assumes_single_adult=True, focus=describe_exactly(state.offers[0]) if state.offers else None
            )
        return None


def _answers_anywhere(turn: Turn) -> bool:
    return turn.frame.act is Act.ANY and turn.state.pending_action is Action.REQUEST_DESTINATION


def _get_compared_places(trip: Trip, mentions: tuple[Mention, ...]) -> list[Mention]:
    """«а з Варшави дешевше?» compares that with the current origin."""
    return [
        Mention(slot, EntityCandidates((code,)))
        for slot in ENDPOINT_SLOTS
        if sum(mention.slot is slot for mention in mentions) == 1
        for code in trip.get_places(slot)
    ]


def _explore_destinations(turn: Turn) -> Steps:
    """List what is on sale. Once the origin and the date are known, compare the destinations by price."""
    state, trip = turn.state, turn.state.trip
    is_new_request = state.act is Act.EXPLORE
    is_comparable = trip.origin and trip.date and not trip.destination and not state.closed_slots
    if trip.destination or is_comparable:
        turn.update_state(open_search=None)
    if not (is_new_request or is_comparable):
        return
    on_sale: RouteList = yield ListRoutes()
    origin = None if state.closed_slots else trip.origin
    is_inbound = trip.destination and not origin
    routes = (
        [route for route in on_sale.routes if is_same_place(route.destination, trip.destination)]
        if is_inbound
        else [route for route in on_sale.routes if origin is None or is_same_place(route.origin, origin)]
    )
    codes = [route.destination for route in routes] or (
        []
        if on_sale.is_complete
        else [code for code in POPULAR_PLACES[Slot.DESTINATION] if not is_same_place(code, origin)]
    )
    if is_comparable and codes:
        alternatives = tuple(codes[1 : MAX_ALTERNATIVE_COUNT + 1])
        turn.update_state(
            trip=replace(trip, destination=codes[0], alternative_destinations=alternatives),
            results=None,
            is_presented=False,
            revision=state.revision + 1,
        )
        return
    places, destinations = load_gazetteer().places, defaultdict(list)
    for route in routes or on_sale.routes:
        destinations[route.origin].append(places[route.destination])
    if on_sale.is_complete and not routes:
        turn.add_act("explore.none", route=summarize_route(trip))
    if destinations:
        items = [
            create_act(
                "explore.routes",
                place=places[code],
                places=each[:MAX_LISTED_PLACE_COUNT],
                count=len(each[MAX_LISTED_PLACE_COUNT:]),
            )
            for code, each in destinations.items()
        ]
        turn.add_act("explore.title", items=items[:MAX_LISTED_PLACE_COUNT], count=len(items[MAX_LISTED_PLACE_COUNT:]))
    if not on_sale.is_complete:
        turn.add_act("explore.unlisted")


def _find_next_flight(turn: Turn) -> Steps:
    """Set the date to the first day with a flight. Offers that are on screen stay, and the days are only listed."""
    state, trip, today = turn.state, turn.state.trip, turn.context.today
    turn.update_state(open_search=None)
    if state.closed_slots or state.party.lacks_ages:
        turn.update_state(trip=replace(trip, date=trip.date or DateRange(today, today + NEXT_FLIGHT_RANGES[0])))
        return
    start = trip.date.first if trip.date and (state.results is not None or Slot.DATE in state.changed_slots) else today
    for length in NEXT_FLIGHT_RANGES:
        searched = replace(
            trip,
            date=DateRange(start, start + length),
            alternative_dates=(),
            return_date=None,
            stay=None,
            sort=Sort.DEPARTURE,
        )
        results: Results | SourceFailure = yield SearchOffers(
            searched, Purpose.ASKED if length is NEXT_FLIGHT_RANGES[0] else Purpose.EXTRA
        )
        if isinstance(results, SourceFailure) or results.offers:
            break
    if isinstance(results, SourceFailure) or not results.offers:
        turn.add_act(results if isinstance(results, SourceFailure) else "next_flight.none", route=summarize_route(trip))
        return
    days = list(dict.fromkeys(offer.legs[0].departs.date() for offer in results.offers))[:MAX_LISTED_DAY_COUNT]
    turn.add_act("next_flight.days", route=summarize_route(trip), day=days[0], dates=days[1:])
    turn.add_text(CoverageNote(results.coverage))
    if not (state.is_presented and state.offers):
        return_date = trip.return_date if trip.return_date and trip.return_date >= days[0] else None
        trip = replace(trip, date=DateRange(days[0], days[0]), alternative_dates=(), return_date=return_date)
        turn.update_state(
            trip=trip,
            results=None,
            is_presented=False,
            focus=describe_exactly(results.offers[0]),
            revision=state.revision + 1,
        )
