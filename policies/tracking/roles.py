"""Giving bare values their roles, from the open question and the trip so far."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nlu_engine.frame import Act, EntityCandidates, Mention, Numbers, People, SemanticFrame, Slot
from nlu_engine.gazetteer import distance_km, load_gazetteer
from nlu_engine.grammars.dates import DatePhrase, is_partial_correction, parse_date
from nlu_engine.prediction import Polarity
from nlu_engine.resolvers.party import is_cardinal, is_collective
from nlu_engine.resolvers.wording import has_disjunction
from policies.actions import CONFIRMATIONS, REQUESTS, Action
from policies.state.dialogue import DialogueState
from policies.state.trip import ENDPOINT_SLOTS
from policies.tracking.party import MAX_PARTY_SIZE

# Low enough that the mask asks before anything is searched.
HEURISTIC_CONFIDENCE = 0.3
NEAR_DAYS = 3
GENITIVE_ENDINGS = ("я", "а", "ого")
NUMERIC_SLOTS = (Slot.DATE, Slot.RETURN_DATE, Slot.PASSENGERS)
REQUESTED_SLOTS = {
    **REQUESTS,
    **CONFIRMATIONS,
    Action.REQUEST_RETURN: Slot.RETURN_DATE,
    Action.REQUEST_AGES: Slot.PASSENGERS,
    Action.NARROW: Slot.HOURS,
    Action.SHOW_OFFERS: Slot.OFFER,
    Action.COMPARE_AIRPORTS: Slot.OFFER,
}


def get_requested_slot(state: DialogueState) -> Slot | None:
    """What the open question is about."""
    if state.pending_action is Action.OFFER_CANDIDATES:
        return state.ambiguous_slot
    return REQUESTED_SLOTS.get(state.pending_action) if state.pending_action else None


def is_same_place(first: str | None, second: str | None) -> bool:
    """Whether one is the other, or its city."""
    if first is None or second is None:
        return False
    places = load_gazetteer().places
    if first not in places or second not in places:
        return first == second  # A live source may connect through an airport that the gazetteer lacks.
    return first in (second, places[second].city) or second == places[first].city


def assign_roles(state: DialogueState, frame: SemanticFrame) -> list[Mention]:
    mentions = [_assign_negated_role(state, m) if m.polarity is Polarity.NEGATED else m for m in frame.mentions]
    bare = [m for m in mentions if m.slot is Slot.PLACE and m.polarity is Polarity.AFFIRMED]
    mentions = [_assign_value_role(state, frame, m) for m in mentions if m not in bare]
    taken = {m.slot for m in mentions if m.polarity is Polarity.AFFIRMED}
    if len(bare) > 1 and (Act.COMPARE in frame.acts or has_disjunction(frame)):
        role = next((slot for slot in _iterate_likely_slots(state, frame.act, mentions) if slot not in taken), None)
        role = role or _replace_nearer_endpoint(state, bare[0]).slot
        return [*mentions, *(replace(m, slot=Slot.DESTINATION if role is Slot.PLACE else role) for m in bare)]
    if len(bare) > 1 and taken.isdisjoint(ENDPOINT_SLOTS):
        return [*mentions, *(replace(m, slot=slot) for m, slot in zip(bare, ENDPOINT_SLOTS, strict=False))]
    for mention in bare:
        slot = _find_compared_slot(state, mention) or next(
            (slot for slot in _iterate_likely_slots(state, frame.act, mentions) if slot not in taken), None
        )
        if slot is not None:
            taken.add(slot)
            mentions.append(replace(mention, slot=slot))
        elif taken.isdisjoint(ENDPOINT_SLOTS):
            mentions.append(_replace_nearer_endpoint(state, mention))
    return mentions


def _find_compared_slot(state: DialogueState, mention: Mention) -> Slot | None:
    """The endpoint whose alternatives include the place, unless the place answers a request for the other."""
    if state.pending_action in (Action.REQUEST_ORIGIN, Action.REQUEST_DESTINATION):
        return None
    codes = mention.value.options if isinstance(mention.value, EntityCandidates) else ()
    compared = ((slot, state.trip.get_places(slot)) for slot in ENDPOINT_SLOTS)
    return next((slot for slot, places in compared if len(places) > 1 and not set(codes).isdisjoint(places)), None)


def _assign_negated_role(state: DialogueState, mention: Mention) -> Mention:
    if mention.slot is Slot.PLACE and isinstance(mention.value, EntityCandidates):
        for slot in (*ENDPOINT_SLOTS, Slot.VIA):
            if any(is_same_place(code, state.trip[slot]) for code in mention.value.options):
                return replace(mention, slot=slot)
    return mention


def _iterate_likely_slots(state: DialogueState, act: Act, mentions: Sequence[Mention]) -> Iterator[Slot]:
    yield from (m.slot for m in mentions if m.polarity is Polarity.NEGATED and m.slot in (*ENDPOINT_SLOTS, Slot.VIA))
    asked = get_requested_slot(state)
    just_changed = [slot for slot in state.changed_slots if slot in ENDPOINT_SLOTS]
    if act is Act.NO and len(just_changed) == 1 and state.pending_action not in CONFIRMATIONS:
        yield just_changed[0]
    if asked is not None and asked in (*ENDPOINT_SLOTS, Slot.VIA):
        yield asked
    # A city named out of the blue is where the user wants to go.
    yield from (slot for slot in (ENDPOINT_SLOTS if asked else ENDPOINT_SLOTS[::-1]) if state.trip[slot] is None)
    yield from state.closed_slots


def _replace_nearer_endpoint(state: DialogueState, mention: Mention) -> Mention:
    """People mostly swap a city for a neighbour. It is a guess, so it gets confirmed."""
    if not (isinstance(mention.value, EntityCandidates) and state.trip.origin and state.trip.destination):
        return replace(mention, slot=Slot.DESTINATION)
    places = load_gazetteer().places
    place = places[mention.value.options[0]]
    slot = min(ENDPOINT_SLOTS, key=lambda end: distance_km(place, places[state.trip[end]]))
    return mention if state.trip[slot] == place.code else replace(mention, slot=slot, confidence=HEURISTIC_CONFIDENCE)


def _assign_value_role(state: DialogueState, frame: SemanticFrame, mention: Mention) -> Mention:
    if mention.polarity is not Polarity.AFFIRMED:
        return mention
    if isinstance(mention.value, Numbers):
        return _assign_number_role(state, frame, mention, mention.value.values)
    alone = all(m.slot is not Slot.RETURN_DATE for m in frame.mentions)
    if (
        mention.slot is Slot.DATE
        and state.pending_action is Action.REQUEST_RETURN
        and alone
        and frame.act is not Act.NO
    ):
        return replace(mention, slot=Slot.RETURN_DATE)
    if mention.slot is Slot.DATE and isinstance(mention.value, DatePhrase) and mention.value.is_bare_month:
        return _keep_day(state, frame, mention, mention.value)
    people = mention.value
    if state.pending_action is Action.REQUEST_AGES and isinstance(people, People) and frame.act is not Act.NO:
        is_age = not people.ages and len(frame.mentions) == 1 and is_cardinal(mention.text)
        return replace(mention, value=People(ages=(people.total,))) if people.total and is_age else mention
    return mention


def _keep_day(state: DialogueState, frame: SemanticFrame, mention: Mention, month: DatePhrase) -> Mention:
    """After «12 червня», «ой, липня» is 12 July and «у липні» is all of it: the genitive belongs to a day."""
    is_correction = frame.prediction is not None and is_partial_correction(frame.prediction.text.lower())
    is_genitive = mention.text.lower().endswith(GENITIVE_ENDINGS)
    if state.trip.date and not state.trip.is_flexible and (is_correction or is_genitive):
        return replace(mention, value=DatePhrase(replace(month.start, day=state.trip.date.first.day)))
    return mention


def _assign_number_role(
    state: DialogueState, frame: SemanticFrame, mention: Mention, numbers: tuple[int, ...]
) -> Mention:
    if state.pending_action is Action.REQUEST_AGES:
        return replace(mention, slot=Slot.PASSENGERS, value=People(ages=numbers))
    if is_collective(mention.text):
        return replace(mention, slot=Slot.PASSENGERS, value=People(total=numbers[0]))
    slot = get_requested_slot(state)
    negated = [m.slot for m in frame.mentions if m.polarity is Polarity.NEGATED and m.slot in NUMERIC_SLOTS]
    if negated:
        slot = negated[0]  # «12, а не 21-го»
    elif frame.act is Act.NO and state.pending_action not in CONFIRMATIONS:
        corrected = [slot for slot in state.changed_slots if slot in (Slot.DATE, Slot.PASSENGERS)]
        slot = corrected[0] if len(corrected) == 1 else None
    elif state.pending_action is Action.OFFER_CANDIDATES:
        slot = Slot.OFFER
    if slot is Slot.OFFER and state.offers and numbers[0] > len(state.offers):
        slot = None  # After three offers, «21» is a day.
    can_count = len(numbers) == 1 and numbers[0] <= MAX_PARTY_SIZE
    if slot is Slot.PASSENGERS and not can_count and _is_near_the_day(state, numbers[0]):
        slot = None
    if slot is Slot.DATE and any(m.slot is Slot.DATE and m.polarity is Polarity.AFFIRMED for m in frame.mentions):
        slot = None
    if slot not in (Slot.DATE, Slot.RETURN_DATE, Slot.PASSENGERS, Slot.OFFER):
        slot, mention = Slot.PASSENGERS if can_count else Slot.DATE, replace(mention, confidence=HEURISTIC_CONFIDENCE)
    if len(numbers) > 1 and slot is not Slot.RETURN_DATE:
        slot = Slot.DATE
    if slot is Slot.PASSENGERS:
        return replace(mention, slot=slot, value=People(total=numbers[0]))
    if slot is Slot.OFFER:
        return replace(mention, slot=slot, value=numbers[0])
    return replace(mention, slot=slot, value=parse_date(" ".join(map(str, numbers))))


def _is_near_the_day(state: DialogueState, number: int) -> bool:
    """After «12 квітня», a «13» is likelier a corrected day than a party too large to book."""
    dates = state.trip.date
    return dates is not None and (state.trip.is_flexible or abs(dates.first.day - number) <= NEAR_DAYS)
