"""Splits the places, dates and times of a multi-city request into legs."""

from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.frame import Act, Slot
from nlu_engine.phrases import Phrases
from nlu_engine.prediction import Polarity, Scope, Span
from nlu_engine.resolvers.places import resolve_places
from nlu_engine.resolvers.slots import DATES, HOURS, PLACES, get_slot

type Leg = list[Span]

RETURN_WORDS = frozenset({"назад", "обратно", "додому", "домой", "зворотний", "повернення", "повертаюсь", "вертаюсь"})
CLAUSE_WORDS = RETURN_WORDS | {",", ";", ".", "а", "і", "й", "и", "та", "потім", "потом", "далі", "дальше", "затем"}
SEQUENCE_WORDS = CLAUSE_WORDS - {",", ";", ".", "і", "й", "и", "та"} | {"звідти", "оттуда", "відти"}
# Alternatives and self-corrections also repeat a role.
NON_SEQUENCE_WORDS = frozenset({"або", "чи", "или", "ілі", "либо", "ой", "ні", "нет", "точніше", "тобто", "точнее"})
SEARCH_ACTS = frozenset({Act.INFORM, Act.VALUE, Act.START_OVER, Act.NEW_TRIP, Act.GREET})
ENDPOINTS = (Slot.ORIGIN, Slot.DESTINATION)


def assign_legs(spans: Sequence[Span], phrases: Phrases, acts: Sequence[Act]) -> dict[Span, int]:
    """Map each span to its leg index. In a multi-city request, return spans are relabelled as departures."""
    route = [span for span in spans if _is_route_span(span)]
    is_predicted = Act.MULTI_CITY in acts and has_several_legs(spans, phrases)
    is_search = SEARCH_ACTS.issuperset(act for act in acts if act is not Act.MULTI_CITY)
    legs = _split_legs(route, phrases) if is_predicted or is_search else []
    if is_predicted and len(legs) == 1:
        legs = _split_open_jaw(route, phrases)
    if len(legs) < 2 or not (is_predicted or _is_sequence(legs, route, phrases)):
        return dict.fromkeys(spans, 0)
    others = dict.fromkeys((span for span in spans if span not in route), 0)
    if not is_predicted and _is_round_trip(legs, phrases):
        inbound = [_relabel_span(span, "depart_", "return_") for span in legs[1] if get_slot(span) not in PLACES]
        return others | dict.fromkeys(legs[0] + inbound, 0)
    return {span: 0 for span in others if get_slot(span) is not Slot.ROUND_TRIP} | {
        _as_departure(span): leg_index for leg_index, leg in enumerate(legs) for span in leg
    }


def has_several_legs(spans: Sequence[Span], phrases: Phrases) -> bool:
    """One origin with one destination is a single leg, and so are several origins for one date, unless words say so."""
    route = [span for span in spans if _is_route_span(span)]
    slots = [get_slot(span) for span in route]
    place_count = sum(slot in PLACES for slot in slots)
    is_round_trip = [slot for slot in slots if slot in PLACES] == list(ENDPOINTS)
    has_correction = any(span.polarity is Polarity.NEGATED for span in spans)
    has_sequence_word = not (has_correction or SEQUENCE_WORDS.isdisjoint(token.text for token in phrases.tokens))
    has_second_leg = place_count - slots.count(Slot.ORIGIN) > 1 or (place_count > 2 and Slot.RETURN_DATE in slots)
    return has_second_leg or (has_sequence_word and not is_round_trip)


def _is_route_span(span: Span) -> bool:
    is_affirmed = span.scope is Scope.TRIP and span.polarity is Polarity.AFFIRMED
    return is_affirmed and get_slot(span) in (*PLACES, *DATES, *HOURS)


def _relabel_span(span: Span, old_prefix: str, new_prefix: str) -> Span:
    return replace(span, slot=span.slot.replace(old_prefix, new_prefix))


def _as_departure(span: Span) -> Span:
    if get_slot(span) is Slot.PLACE:
        return replace(span, slot=f"toloc.{span.slot}")
    return _relabel_span(span, "return_", "depart_")


def _split_legs(route: Sequence[Span], phrases: Phrases) -> list[Leg]:
    """A leg ends at the last clause boundary before a repeated role, or at a word such as «назад»."""
    legs: list[Leg] = [[]]
    for span in route:
        leg = legs[-1]
        leg.append(span)
        if (repeated_index := _find_repeated_role(leg, phrases)) is not None:
            boundaries = [
                index
                for index in range(repeated_index + 1, len(leg))
                if _has_word_before(leg, index, CLAUSE_WORDS, phrases) or "\n" in _get_gap(leg, index, phrases)
            ]
            cut = max(boundaries, default=len(leg) - 1)
        elif Slot.DESTINATION in map(get_slot, leg[:-1]) and _has_word_before(leg, len(leg) - 1, RETURN_WORDS, phrases):
            cut = len(leg) - 1
        else:
            continue
        legs[-1:] = leg[:cut], leg[cut:]
    return legs


def _split_open_jaw(route: Leg, phrases: Phrases) -> list[Leg]:
    """«прилетіти в Ніццу, а відлітати з Генуї» repeats no role: the origin starts the second leg."""
    for index, span in enumerate(route):
        follows_destination = get_slot(span) is Slot.ORIGIN and Slot.DESTINATION in map(get_slot, route[:index])
        if follows_destination and _has_word_before(route, index, CLAUSE_WORDS, phrases):
            return [route[:index], route[index:]]
    return [route]


def _get_gap(leg: Leg, index: int, phrases: Phrases) -> str:
    return phrases.text[leg[index - 1].end : leg[index].start]


def _has_word_before(leg: Leg, index: int, words: frozenset[str], phrases: Phrases) -> bool:
    return not words.isdisjoint(phrases.get_words_between(leg[index - 1], leg[index]))


def _find_repeated_role(leg: Leg, phrases: Phrases) -> int | None:
    """The index of the last earlier span whose role the last span of `leg` repeats."""
    departures = [_as_departure(span) for span in leg]
    last = departures[-1]
    slot = get_slot(last)
    indexes = [index for index, span in enumerate(departures[:-1]) if get_slot(span) is slot]
    if not indexes or slot in HOURS:
        return None
    same_role = [departures[index] for index in indexes]
    is_adjacent = indexes[-1] == len(leg) - 2
    if is_adjacent and _has_word_before(leg, len(leg) - 1, NON_SEQUENCE_WORDS, phrases):
        return None
    if slot in PLACES:
        is_repeated = len(resolve_places([same_role[-1], last], phrases.text)) > 1
    else:
        is_range = is_adjacent and phrases.get_words_between(leg[-2], leg[-1]) == ["-"]
        has_place_between = any(get_slot(span) in PLACES for span in leg[indexes[-1] :])
        is_repeated = has_place_between or (not is_range and any(span.slot == last.slot for span in same_role))
    return indexes[-1] if is_repeated else None


def _is_sequence(legs: Sequence[Leg], route: Sequence[Span], phrases: Phrases) -> bool:
    """Whether each leg has an endpoint and a date of its own, and the legs are not alternatives."""
    slots_by_leg = [set(map(get_slot, leg)) for leg in legs]
    return (
        all(not slots.isdisjoint(ENDPOINTS) and not slots.isdisjoint(DATES) for slots in slots_by_leg)
        and Slot.DESTINATION in slots_by_leg[0]
        and NON_SEQUENCE_WORDS.isdisjoint(phrases.get_words_between(route[0], route[-1]))
    )


def _is_round_trip(legs: Sequence[Leg], phrases: Phrases) -> bool:
    """Whether there are two legs, and every endpoint of the second mirrors the first."""

    def resolve_codes(leg: Leg, slot: Slot) -> set[str]:
        spans = [span for span in leg if get_slot(span) is slot]
        return {code for _, match in resolve_places(spans, phrases.text) for code in match.codes}

    return len(legs) == 2 and all(
        resolve_codes(legs[1], slot) <= resolve_codes(legs[0], opposite)
        for slot, opposite in (ENDPOINTS, ENDPOINTS[::-1])
    )
