"""The system acts of a search whose endpoint lies in closed airspace."""

from itertools import batched

from nlu_engine.frame import Slot
from nlu_engine.gazetteer import load_gazetteer
from policies.acts import CoverageNote, LegStops, OfferFootnote, OfferPrice, TripSummary, create_act, name_source
from policies.flows.buttons import create_place_button
from policies.gateways import find_gateways
from policies.tracking.selection import get_endpoint_city
from policies.turn import Turn


def has_gateways(turn: Turn) -> bool:
    return all(_get_road_distances(turn, slot) for slot in turn.state.closed_slots)


def explain_closure(turn: Turn, lists_gateways: bool) -> None:
    state, closed = turn.state, turn.state.closed_slots
    if excluded := [slot for slot in closed if not _get_road_distances(turn, slot)]:
        turn.add_act("closed.excluded", route=TripSummary(state.trip, excluded))
        return
    turn.add_act("closed.sky", route=TripSummary(state.trip, closed), day=turn.context.airspace.checked)
    if lists_gateways and len(closed) == 1:
        places, distances = load_gazetteer().places, _get_road_distances(turn, closed[0])
        items = [create_act("closed.gateway", place=places[code], count=km) for code, km in distances.items()]
        turn.add_act("closed.gateways", items=items)
        turn.end_message(*batched((create_place_button(state, closed[0], code) for code in distances), 2, strict=False))


def compare_airports(turn: Turn) -> None:
    state, buttons = turn.state, []
    (slot,) = state.closed_slots
    distances = _get_road_distances(turn, slot)
    turn.add_act("compare.title", trip=TripSummary(state.trip))
    for number, offer in enumerate(state.visible_offers, 1):
        leg, city = offer.legs[0], load_gazetteer().places[get_endpoint_city(offer, slot)]
        values = {"price": OfferPrice(offer), "leg": leg, "text": LegStops(leg), "source": name_source(offer)}
        turn.add_act("compare.line", count=number, place=city, km=distances[city.code], **values)
        buttons.append(create_place_button(state, slot, city.code))
    assert state.results is not None
    turn.add_text(None, OfferFootnote(state.visible_offers), CoverageNote(state.results.coverage))
    turn.add_act(f"compare.{slot}")
    turn.end_message(*batched(buttons, 2, strict=False))


def _get_road_distances(turn: Turn, slot: Slot) -> dict[str, int]:
    trip = turn.state.trip
    other_endpoint = trip.destination if slot is Slot.ORIGIN else trip.origin
    return {
        gateway.code: gateway.road_km for gateway in find_gateways(turn.context.airspace, trip[slot], other_endpoint)
    }
