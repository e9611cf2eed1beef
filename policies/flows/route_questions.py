"""ATIS's questions about routes, codes and aircraft, answered from the source and the reference data."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from flights.aircraft import AIRCRAFT, Aircraft, find_aircraft
from flights.glossary import explain_code
from nlu_engine.frame import Act, EntityCandidates, Mention, SemanticFrame, Slot
from nlu_engine.gazetteer import Place, distance_km, load_gazetteer
from nlu_engine.prediction import NO_INTENT, NluPrediction
from nlu_engine.values import DateRange
from policies.acts import CoverageNote, SystemAct, TripSummary, create_act, summarize_route
from policies.flows.base import Flow
from policies.queries import DescribeRoute, FindAnswer, SourceFailure, Steps
from policies.route_facts import RouteFacts
from policies.state.dialogue import DialogueState
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS, Trip
from policies.tracking.roles import is_same_place
from policies.tracking.tracker import TrackerContext, track_frame
from policies.turn import Turn

SEARCH_INTENTS = frozenset({"flight", "airfare", NO_INTENT})
ROUTE_INTENTS = frozenset({"airline", "flight_time", "flight_no", "aircraft", "capacity", "distance", "quantity"})
NO_DATA_INTENTS = frozenset(
    {"ground_service", "ground_fare", "meal", "restriction", "abbreviation", "distance", "airport", "city", "capacity"}
)
QUALIFYING_FIELDS = frozenset(Trip.__struct_fields__) - {*ENDPOINT_SLOTS, Slot.SORT, Slot.ROUND_TRIP}
DEFAULT_RANGE = timedelta(days=6)
MAX_LOOKUP_COUNT = 4


class RouteQuestionsFlow(Flow):
    name = "route_questions"

    def is_triggered(self, turn: Turn) -> bool:
        frame = turn.frame
        return SEARCH_INTENTS.isdisjoint(frame.intent.split("+")) and frame.act in (
            Act.INFORM,
            Act.VALUE,
            Act.YES,
            Act.NO,
        )

    def handle_frame(self, turn: Turn) -> Steps:
        frame, intents = turn.frame, turn.frame.intent.split("+")
        assert frame.prediction is not None
        yield from _answer_question(turn, intents, frame.prediction)
        mentions = _filter_blank_values(turn.state.trip, frame.mentions) if intents[0] in ROUTE_INTENTS else ()
        turn.frame = SemanticFrame(Act.QUESTION, mentions, frame.confidence, frame.intent)


def _filter_blank_values(trip: Trip, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
    """A question about a route may start the trip or add to its route, but never overrides it."""
    endpoints = [(mention.value, trip[mention.slot]) for mention in mentions if mention.slot in ENDPOINT_SLOTS]
    is_consistent = all(
        known is None
        or (isinstance(value, EntityCandidates) and any(is_same_place(known, code) for code in value.options))
        for value, known in endpoints
    )
    if not (endpoints and is_consistent):
        return ()
    # About a known route, «які літаки в LOT» only asks: its airline is no constraint.
    fields = REQUIRED_SLOTS if all(known for _, known in endpoints) else Trip.__struct_fields__
    return tuple(mention for mention in mentions if mention.slot in fields and trip[mention.slot] is None)


def _answer_question(turn: Turn, intents: list[str], prediction: NluPrediction) -> Steps:
    intent, mentions = intents[0], turn.frame.mentions
    names_route = any(mention.slot in ENDPOINT_SLOTS for mention in mentions)
    if (not names_route or intent not in ROUTE_INTENTS) and (
        acts := list(_look_up_references(intent, prediction, mentions))
    ):
        turn.acts += (act for index, act in enumerate(acts) if act not in acts[:index])
        return
    trip = _build_asked_trip(turn)
    # A flight number may be any flight's, so the current route is no answer to it.
    is_elsewhere = not names_route and any(mention.slot in (Slot.PLACE, Slot.FLIGHT_NUMBER) for mention in mentions)
    if intent in ROUTE_INTENTS and trip.origin and trip.destination and not is_elsewhere:
        yield from _answer_about_route(turn, intents, trip)
    elif entry := (yield FindAnswer(prediction, is_operator_only=intent != "restriction")).entry:
        turn.add_text(entry.answer)
    else:
        turn.add_act(f"answer.no_data.{intent}" if intent in NO_DATA_INTENTS else "answer.need_route")


def _build_asked_trip(turn: Turn) -> Trip:
    """The current route and date, with whatever the question says instead."""
    current, today = turn.state.trip, turn.context.today
    base = DialogueState(Trip(origin=current.origin, destination=current.destination, date=current.date))
    mentions = tuple(mention for mention in turn.frame.mentions if mention.slot not in (Slot.PLACE, Slot.NUMBER))
    asked = track_frame(base, SemanticFrame(Act.VALUE, mentions), TrackerContext(today, turn.context.airspace)).trip
    unknown = {
        mention.slot.value: None for mention in mentions if mention.slot in ENDPOINT_SLOTS and mention.value is None
    }
    dates = asked.date or DateRange(today, today + DEFAULT_RANGE)
    return replace(asked, date=dates, return_date=None, stay=None, passengers=None, **unknown)


def _look_up_references(intent: str, prediction: NluPrediction, mentions: Sequence[Mention]) -> Iterator[SystemAct]:
    """What the gazetteer, the aircraft table and the glossary say of the things named."""
    places = load_gazetteer().places
    typed = [(span.slot, prediction.text[span.start : span.end]) for span in prediction.spans[:MAX_LOOKUP_COUNT]]
    for slot, text in typed:
        if slot == "aircraft_code" and (aircraft := find_aircraft(text)):
            if intent == "capacity":
                yield _describe_capacity(aircraft)
            elif intent in ("abbreviation", "aircraft"):
                yield create_act("answer.aircraft_code", code=aircraft.code, text=aircraft.name)
        elif intent == "abbreviation" and not slot.startswith("air") and (definition := explain_code(text)):
            yield create_act("line", text=definition)
    if intent == "abbreviation" and not typed and (definition := explain_code(prediction.text)):
        yield create_act("line", text=definition)
    is_about_code = intent == "abbreviation" or (
        intent == "airline" and [slot for slot, _ in typed] == ["airline_code"]
    )
    for mention in mentions[:MAX_LOOKUP_COUNT]:
        if not isinstance(mention.value, EntityCandidates) or len(mention.value.options) > 1:
            continue
        (code,) = mention.value.options
        if mention.slot in (Slot.AIRLINE, Slot.RETURN_AIRLINE):
            if is_about_code:
                yield create_act("answer.airline_code", code=code, airline=code)
        elif intent == "airport" and not places[code].is_airport:
            yield _list_airports(places[code])
        elif intent in ("airport", "abbreviation") or (intent == "city" and mention.slot is Slot.PLACE):
            yield from _locate_place(code)


def _describe_capacity(aircraft: Aircraft) -> SystemAct:
    return create_act("answer.capacity", text=aircraft.name, count=aircraft.min_seats, total=aircraft.max_seats)


def _list_airports(city: Place) -> SystemAct:
    if len(city.airports) == 1:
        return create_act("answer.one_airport", place=city, code=city.airports[0])
    items = [f"{load_gazetteer().airports[code].name} ({code})" for code in city.airports]
    return create_act("answer.airports" if items else "answer.no_airport", place=city, items=items)


def _locate_place(code: str) -> Iterator[SystemAct]:
    gazetteer = load_gazetteer()
    city = gazetteer.places[gazetteer.places[code].city]
    if airport := gazetteer.airports.get(code):
        yield create_act(
            "answer.airport", code=code, place=city, text="" if airport.name == city.name else airport.name
        )
    elif city.airports:
        yield create_act("answer.city", code=code, place=city)


def _answer_about_route(turn: Turn, intents: list[str], trip: Trip) -> Steps:
    assert trip.origin and trip.destination
    places, route = load_gazetteer().places, summarize_route(trip)
    if "distance" in intents:
        turn.add_act(
            "answer.distance",
            route=route,
            km=int(round(distance_km(places[trip.origin], places[trip.destination]), -1)),
        )
    if any(turn.context.airspace.is_closed(places[trip[slot]]) for slot in ENDPOINT_SLOTS):
        turn.add_act("answer.no_flights", route=route)
        return
    facts: RouteFacts | SourceFailure = yield DescribeRoute(trip)
    if isinstance(facts, SourceFailure) or (facts.coverage.failed and not facts.count):
        turn.add_act(facts if isinstance(facts, SourceFailure) else SourceFailure.DOWN)
        return
    subject = create_act("answer.when", route=route, trip=TripSummary(trip, QUALIFYING_FIELDS))
    turn.add_text(CoverageNote(facts.coverage))  # First, since counts and "none" hold only for what was checked.
    if not facts.count:
        turn.add_act("answer.no_flights", route=subject)
        return
    acts = [act for intent in intents for act in _describe_facts(intent, facts, subject)]
    turn.acts += (act for index, act in enumerate(acts) if act not in acts[:index])
    if not facts.direct:
        turn.add_act("answer.no_direct")
    turn.add_act(f"card.disclaimer.{facts.source}")


def _describe_facts(intent: str, facts: RouteFacts, subject: SystemAct) -> Iterator[SystemAct]:
    aircraft = [AIRCRAFT[code] for code in facts.aircraft if code in AIRCRAFT]
    if intent == "distance":
        yield create_act("answer.duration", leg=facts.fastest)
    elif intent in ("airline", "quantity"):
        yield create_act(f"answer.{intent}", route=subject, airlines=facts.airlines, count=facts.count)
    elif intent in ("aircraft", "capacity") and not aircraft:
        yield create_act("answer.unknown", text="")
    elif intent in ("aircraft", "capacity"):
        yield create_act("answer.aircraft", route=subject, items=[model.name for model in aircraft])
        yield from (_describe_capacity(model) for model in aircraft if intent == "capacity")
    else:
        yield create_act("answer.schedule", route=subject)
        yield from (create_act("answer.flight", leg=leg) for leg in facts.earliest)
        if remaining_count := facts.count - len(facts.earliest):
            yield create_act("answer.more_flights", count=remaining_count)
