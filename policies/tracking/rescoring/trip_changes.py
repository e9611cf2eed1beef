"""Rules that read an undo, a date or a place against the trip and its history."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, Act, EntityCandidates, Mention, SemanticFrame, Shift, Slot
from nlu_engine.gazetteer import distance_km, load_gazetteer
from nlu_engine.grammars.date_point import Point
from nlu_engine.grammars.dates import DatePhrase, parse_date
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.resolvers.slots import PLACES
from nlu_engine.resolvers.wording import (
    BOTH_STEMS,
    DAY_STEMS,
    PREVIOUS_STEMS,
    RETURN_STEMS,
    has_keeping_word,
    has_stem,
    is_bare_value,
    is_single_word,
    locates_other_person,
    names_beginning,
    names_same_week,
)
from nlu_engine.values import DateRange
from policies.actions import REQUESTS, Action
from policies.state.dialogue import CONFIRMATION_THRESHOLD, DialogueState
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS
from policies.tracking.rescoring.acts import ITINERARY_SLOTS
from policies.tracking.roles import HEURISTIC_CONFIDENCE, is_same_place
from policies.tracking.tracker import SELECTING_ACTS

MAX_RETURN_SHIFT = timedelta(days=7)
MAX_RETURN_DISTANCE = timedelta(days=300)  # From today. A day before the departure resolves to next year.
TICKET_STEMS = ("квит", "білет", "білєт", "билет")
MAX_DRIVE_KM = 300
HOME_COUNTRY = "UA"


def revise_undo(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A choice that only names a field, or the beginning, goes back. An undo never asks for the current place."""
    is_first_date = Slot.DATE in state.changed_slots and all(entry.trip.date is None for entry in state.history)
    if Act.UNDO in frame.acts and is_single_word(frame) and has_stem(frame, RETURN_STEMS) and is_first_date:
        round_trip = Mention(Slot.ROUND_TRIP, True)  # «назад» after the date.
        return replace(frame, act=Act.VALUE, secondary_acts=(), mentions=(round_trip,))
    if SELECTING_ACTS.issuperset(frame.acts) and state.history:
        is_described = any(mention.polarity is Polarity.AFFIRMED for mention in frame.mentions)
        if any(m.polarity is Polarity.CLEARED and m.slot in ITINERARY_SLOTS for m in frame.mentions):
            frame = replace(frame, act=Act.UNDO, secondary_acts=(Act.CHOOSE,) if is_described else ())
        elif has_stem(frame, DAY_STEMS) and has_stem(frame, PREVIOUS_STEMS) and not _has_date(frame):
            frame = replace(frame, act=Act.UNDO, secondary_acts=(Act.CHOOSE,))
        elif names_beginning(frame) and not is_described and any(entry.selection for entry in state.history):
            field = Mention(Slot.OFFER, None, polarity=Polarity.CLEARED)
            frame = replace(frame, act=Act.UNDO, secondary_acts=(Act.CHOOSE,), mentions=(field,))
    if Act.UNDO not in frame.acts and Act.RESTORE_FIRST not in frame.acts:
        return frame
    act, *secondary = (Act.RESTORE_FIRST if act is Act.UNDO and names_beginning(frame) else act for act in frame.acts)
    mentions = tuple(mention for mention in frame.mentions if not _is_abandoned_place(state, mention))
    if act is Act.RESTORE_FIRST and mentions and has_stem(frame, DAY_STEMS) and not has_keeping_word(frame):
        mentions += () if _has_date(frame) else (Mention(Slot.DATE, None, polarity=Polarity.CLEARED),)
    return replace(frame, act=act, secondary_acts=tuple(secondary), mentions=mentions)


def revise_date_role(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«а 20-го?» has no word for a direction, so it continues with the date that changed last."""
    slots = frame.affirmed_slots
    is_first_request = slots >= {*ENDPOINT_SLOTS, Slot.RETURN_DATE} and Slot.DATE not in slots and not state.trip.date
    dates = [m for m in frame.mentions if isinstance(m.value, DatePhrase) and m.value.stay is None]
    if is_first_request and Slot.ROUND_TRIP not in slots and not has_stem(frame, RETURN_STEMS):
        # «вертаюсь 14-го, Кишинів — Мілан» is one flight.
        return replace(frame, mentions=tuple(replace(m, slot=Slot.DATE) if m in dates else m for m in frame.mentions))
    if len(frame.mentions) != 1 or state.pending_action is Action.REQUEST_RETURN:
        return frame
    (mention,), trip = frame.mentions, state.trip
    if not (frame.act in (Act.VALUE, Act.NO) and isinstance(mention.value, DatePhrase) and is_bare_value(frame)):
        return frame
    if mention.value.stay is not None:
        return frame
    if mention.slot is Slot.RETURN_DATE and not trip.round_trip and not trip.return_date:
        return replace(frame, mentions=(replace(mention, slot=Slot.DATE),))
    day = trip.date and mention.value.resolve_return(today, trip.date.first)
    if Slot.DATE in state.changed_slots or not isinstance(day, date):
        return frame
    if trip.return_date:
        is_last_changed = Slot.RETURN_DATE in state.changed_slots or day > trip.return_date
        is_return = is_last_changed and abs(day - trip.return_date) <= MAX_RETURN_SHIFT
    else:
        is_return = Slot.ROUND_TRIP in state.changed_slots and trip.lacks_return and day - today < MAX_RETURN_DISTANCE
    return replace(frame, mentions=(replace(mention, slot=Slot.RETURN_DATE),)) if is_return else frame


def shift_both_dates(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    shifts = [mention for mention in frame.mentions if isinstance(mention.value, Shift)]
    if len(shifts) != 1 or not (state.trip.return_date and state.trip.stay is None and has_stem(frame, BOTH_STEMS)):
        return frame
    others = (mention for mention in frame.mentions if mention is not shifts[0])
    return replace(frame, mentions=(*others, *(replace(shifts[0], slot=s) for s in (Slot.DATE, Slot.RETURN_DATE))))


def keep_week(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«у суботу того ж тижня» lies in the calendar week of the trip, though another Saturday may be nearer."""
    if state.trip.date is None or not names_same_week(frame):
        return frame
    monday = state.trip.date.first - timedelta(state.trip.date.first.weekday())

    def move_into_week(mention: Mention) -> Mention:
        phrase = mention.value
        if not (mention.slot is Slot.DATE and isinstance(phrase, DatePhrase) and phrase.start.weekdays):
            return mention
        days = DatePhrase(Point(weekdays=phrase.start.weekdays)).resolve_departure(monday - timedelta(1))
        return replace(mention, value=parse_date(f"{days.first:%d.%m.%Y}")) if isinstance(days, DateRange) else mention

    return replace(frame, mentions=tuple(map(move_into_week, frame.mentions)))


def revise_route(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """The way back may be spelt out as a reversed route. A city that opened the chat alone may prove the origin."""
    trip, slots = state.trip, frame.affirmed_slots
    places = {m.slot: m.value.options[0] for m in frame.mentions if isinstance(m.value, EntityCandidates)}
    is_reversed = is_same_place(places.get(Slot.ORIGIN), trip.destination) and (
        Slot.DESTINATION not in places or is_same_place(places[Slot.DESTINATION], trip.origin)
    )
    if is_reversed and Slot.RETURN_DATE in slots and Slot.DATE not in slots:
        return replace(frame, mentions=tuple(m for m in frame.mentions if m.slot not in ENDPOINT_SLOTS))
    if slots == {Slot.PLACE} and not trip.destination and locates_other_person(frame):
        # After «хочу до сина», «він у Дубліні» gives the destination whichever endpoint was asked for.
        return replace(
            frame,
            mentions=tuple(replace(m, slot=Slot.DESTINATION) if m.slot is Slot.PLACE else m for m in frame.mentions),
        )
    is_new_destination = Slot.DESTINATION in slots and not is_same_place(places.get(Slot.DESTINATION), trip.destination)
    is_plain = frame.act in ABOUT_TRIP and all(m.polarity is Polarity.AFFIRMED for m in frame.mentions)
    if state.has_bare_destination and is_new_destination and is_plain and Slot.ORIGIN not in slots and trip.destination:
        origin = Mention(Slot.ORIGIN, EntityCandidates((trip.destination,)), HEURISTIC_CONFIDENCE)
        return replace(frame, mentions=(*frame.mentions, origin))
    return frame


def fly_between_cities(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«як добратися» between two distant cities asks for a flight, not for ground transport."""
    codes = [m.value.options[0] for m in frame.mentions if m.slot in PLACES and isinstance(m.value, EntityCandidates)]
    if frame.intent != "ground_service" or len(codes) != 2:
        return frame
    places = load_gazetteer().places
    return replace(frame, intent="flight") if distance_km(*(places[code] for code in codes)) > MAX_DRIVE_KM else frame


def fill_from_hints(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """In «хочу до сестри, вона в Римі», the one city mentioned is the destination. It is confirmed before a search."""
    days = [hint.value.start for hint in frame.hints if isinstance(hint.value, DatePhrase)]
    if state.pending_action is Action.RELAX_DATE and frame.acts == (Act.REMARK,) and len(days) == 1:
        day = DatePhrase(replace(days[0], bound=None))  # «можемо зачекати до суботи» means Saturday.
        return replace(frame, act=Act.VALUE, mentions=(Mention(Slot.DATE, day, frame.hints[0].confidence),))
    is_collecting = frame.act in ABOUT_TRIP or (frame.act is Act.REMARK and state.pending_action in REQUESTS)
    known = frame.affirmed_slots | {slot for slot in REQUIRED_SLOTS if state.trip[slot] is not None}
    if not (is_collecting and frame.hints):
        return frame
    origins = [m.value.options[0] for m in frame.mentions if isinstance(m.value, EntityCandidates)]
    origins.append(state.trip.origin or "")
    cities = [
        replace(hint, slot=Slot.DESTINATION)
        for hint in frame.hints
        if hint.slot in (Slot.PLACE, Slot.DESTINATION) and _is_possible_destination(hint, origins)
    ]
    added = cities if len(cities) == 1 and known.isdisjoint({Slot.DESTINATION, Slot.PLACE}) else []
    if frame.act is Act.INFORM:
        counts = [hint for hint in frame.hints if hint.slot is Slot.PASSENGERS and hint.slot not in known]
        added += [hint for hint in counts if _is_possible_party(hint)][-1:]
        uncertain = [hint for hint in frame.hints if hint.confidence < CONFIRMATION_THRESHOLD]
        added += [hint for hint in uncertain if hint.slot in (Slot.NONSTOP, Slot.SORT) and hint.slot not in known]
    if not added:
        return frame
    values = (replace(hint, scope=Scope.TRIP, confidence=HEURISTIC_CONFIDENCE) for hint in added)
    return replace(frame, act=frame.act if frame.act in ABOUT_TRIP else Act.VALUE, mentions=(*frame.mentions, *values))


def _has_date(frame: SemanticFrame) -> bool:
    return any(mention.slot is Slot.DATE for mention in frame.mentions)


def _is_possible_party(hint: Mention) -> bool:
    """A count of tickets is always the party. «обидва» counts days or flights more often than people."""
    text = hint.text.lower()
    is_uncertain = hint.confidence < CONFIRMATION_THRESHOLD and not text.startswith("об")
    return is_uncertain or any(stem in text for stem in TICKET_STEMS)


def _is_possible_destination(hint: Mention, origins: Sequence[str]) -> bool:
    if not isinstance(hint.value, EntityCandidates) or hint.polarity is not Polarity.AFFIRMED:
        return False
    code = hint.value.options[0]
    places = load_gazetteer().places
    distances = (distance_km(places[code], places[origin]) for origin in origins if origin in places)
    return places[code].country != HOME_COUNTRY and all(distance > MAX_DRIVE_KM for distance in distances)


def _is_abandoned_place(state: DialogueState, mention: Mention) -> bool:
    if not (isinstance(mention.value, EntityCandidates) and mention.slot in ITINERARY_SLOTS and state.history):
        return False
    code, earlier = mention.value.options[0], state.history[-1].trip
    return any(
        is_same_place(code, state.trip[slot]) and earlier[slot] and not is_same_place(code, earlier[slot])
        for slot in ENDPOINT_SLOTS
    )
