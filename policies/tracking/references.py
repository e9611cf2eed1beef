"""Resolving a description of an offer, such as «ранковий з валізою», against a list of offers."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time
from typing import Any

from msgspec.structs import replace

from flights.aircraft import AIRCRAFT, find_aircraft, find_makers
from flights.offers import Leg, Offer, get_ranking_price
from nlu_engine.frame import Budget, EntityCandidates, Mention, OfferRank, Slot
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import Polarity
from nlu_engine.resolvers.slots import PLACES
from nlu_engine.values import DateRange, Sort, TimeWindow
from policies.ranking import SORT_KEYS, has_baggage
from policies.state.dialogue import DialogueState
from policies.state.offers import LEG_SEPARATOR, OfferDescription, format_flights
from policies.tracking.roles import is_same_place

PRICE_TOLERANCE = 1  # «той, що за 89» may round 88.60.
WEIGHT_PATTERN = re.compile(r"\d\d")
MINUTES_PER_DAY = 24 * 60
EXACT_WINDOW_MINUTES = 120  # A window this short stands for its middle.
TIME_TOLERANCE_MINUTES = 59  # «о 21» identifies a flight at 21:55.
OPEN_WINDOW_TOLERANCE_MINUTES = 90  # With no later flight, «вечірній» identifies one at 17:10.
DAY_PART_TOLERANCE_MINUTES = 180  # With no flight at night, «нічний» identifies one at 21:25.
DAY_PART_MARGIN_MINUTES = 60  # «ранковий» prefers 05:55 to 11:20, which lies in this last part of the window.

SORT_RANKS = {Sort.PRICE: OfferRank.CHEAPEST, Sort.DEPARTURE: OfferRank.EARLIEST, Sort.DURATION: OfferRank.FASTEST}
DESCRIPTIVE_SLOTS = frozenset(
    {*PLACES, Slot.OFFER, Slot.SORT, Slot.DATE, Slot.HOURS, Slot.ARRIVAL_HOURS, Slot.RETURN_HOURS, Slot.BUDGET}
    | {Slot.AIRLINE, Slot.RETURN_AIRLINE, Slot.FLIGHT_NUMBER, Slot.AIRCRAFT, Slot.BAGGAGE, Slot.NONSTOP}
)
_RANKINGS: dict[OfferRank | None, tuple[Callable[..., Offer], Callable[[Offer], Any]]] = {
    OfferRank.CHEAPEST: (min, get_ranking_price),
    OfferRank.MOST_EXPENSIVE: (max, get_ranking_price),
    OfferRank.EARLIEST: (min, SORT_KEYS[Sort.DEPARTURE]),
    OfferRank.LATEST: (max, lambda offer: (offer.legs[0].departs, -get_ranking_price(offer))),
    OfferRank.EARLIEST_ARRIVAL: (min, lambda offer: offer.legs[0].arrives),
    OfferRank.LATEST_ARRIVAL: (max, lambda offer: offer.legs[0].arrives),
    OfferRank.FASTEST: (min, SORT_KEYS[Sort.DURATION]),
    OfferRank.SLOWEST: (max, SORT_KEYS[Sort.DURATION]),
}


def build_description(mentions: Sequence[Mention], state: DialogueState, today: date) -> OfferDescription:
    """Combine `mentions` into the description of one offer."""
    description = OfferDescription()
    for mention in mentions:
        if mention.polarity is Polarity.AFFIRMED:
            description = _add_mention(description, mention, state, today)
        elif mention.polarity is Polarity.NEGATED:
            exclusion = _add_mention(OfferDescription(), mention, state, today)
            if exclusion != OfferDescription():
                description = replace(description, exclusions=(*description.exclusions, exclusion))
    return description


def _add_mention(
    description: OfferDescription, mention: Mention, state: DialogueState, today: date
) -> OfferDescription:
    slot = mention.slot
    match mention.value:
        case True if slot is Slot.BAGGAGE:
            return replace(description, baggage=True, baggage_weight=_parse_weight(mention.text))
        case bool(flag) if slot in (Slot.BAGGAGE, Slot.NONSTOP):
            return replace(description, **{slot.value: flag})
        case int(number) if slot in (Slot.OFFER, Slot.FLIGHT_NUMBER):
            return replace(description, **{"position" if slot is Slot.OFFER else "flight_number": number})
        case OfferRank() as rank if description.rank is None or rank not in (OfferRank.SAME, OfferRank.ALL):
            return replace(description, rank=rank)
        case Sort() as order:
            return replace(description, rank=SORT_RANKS[order])
        case EntityCandidates(codes) if slot in PLACES:
            return replace(description, places=(*description.places, (slot.value, codes)))
        case EntityCandidates(codes):
            return replace(description, **{"airlines" if slot is Slot.AIRLINE else "return_airlines": codes})
        case TimeWindow() as window:
            return replace(description, **{slot.value: window})
        case DatePhrase() as phrase if slot is Slot.DATE:
            return replace(description, dates=_resolve_dates(phrase, state, today))
        case Budget(limit):
            return replace(description, prices=(float(limit.amount), float(limit.amount) * state.party.size))
        case str(name) if slot is Slot.AIRCRAFT:
            return replace(description, aircraft=name)
    return description


def _resolve_dates(phrase: DatePhrase, state: DialogueState, today: date) -> DateRange | None:
    """Prefer a date that was searched for: «той, що на 28-ме» may lie in the previous month."""
    for searched in (state.trip.date, *(entry.trip.date for entry in reversed(state.history))):
        if searched and phrase.resolve_departure(today, searched) == searched:
            return searched
    dates = phrase.resolve_departure(today, state.trip.date)
    return dates if isinstance(dates, DateRange) else None


def resolve_offer_reference(description: OfferDescription, state: DialogueState) -> Sequence[Offer]:
    """Return the offers of the current results that fit `description`. Positions continue from page to page."""
    offers, position = state.offers, description.position
    if position is not None:
        numbered = state.visible_offers[::-1] if position < 0 else offers
        numbered = numbered[abs(position) - 1 : abs(position)]
        attributes = replace(description, position=None, rank=None)
        # «той другий, вечірній» may mean "the other one", so attributes that identify one offer outrank the number.
        if len(described := filter_offers(offers, attributes)) == 1 and attributes != OfferDescription():
            return described
        return filter_offers(numbered, OfferDescription(dates=description.dates))
    excluded = [offer for each in description.exclusions for offer in resolve_offer_reference(each, state)]
    if description.rank is OfferRank.OTHER:
        excluded += [state.selected_offer] if state.selected_offer else get_focused_offers(state)
    if description == OfferDescription(rank=OfferRank.SAME):
        return get_focused_offers(state)
    matches = filter_offers([offer for offer in offers if offer not in excluded], description)
    # A one-way description means what is on screen. The return flights of one outbound flight span the pages.
    visible = [offer for offer in matches if offer in state.visible_offers and len(offer.legs) == 1]
    return rank_offers(visible or matches, description.rank)


def prefer_single_airline(description: OfferDescription, state: DialogueState) -> OfferDescription:
    """Among round trips, «лотом» means both legs if there is such an offer."""
    both_legs = replace(description, return_airlines=description.airlines)
    return both_legs if state.trip.round_trip and resolve_offer_reference(both_legs, state) else description


def get_focused_offers(state: DialogueState) -> Sequence[Offer]:
    return filter_offers(state.offers, state.focus) if state.focus else ()


def rank_offers(offers: Sequence[Offer], rank: OfferRank | None) -> Sequence[Offer]:
    if offers and rank in _RANKINGS:
        select, key = _RANKINGS[rank]
        return [select(offers, key=key)]
    return offers[(len(offers) - 1) // 2 : len(offers) // 2 + 1] if rank is OfferRank.MIDDLE else offers


def filter_offers(offers: Sequence[Offer], description: OfferDescription) -> Sequence[Offer]:
    """Apply every field of `description` except the position, the rank and the exclusions."""
    if description.baggage:
        offers = _filter_by_weight(offers, description.baggage_weight)
    offers = [offer for offer in offers if all(_check_attributes(offer, description))]
    if description.prices:
        offers = _filter_by_price(offers, description.prices)
    if description.hours:
        departing = _filter_by_time(offers, description.hours, lambda offer: offer.legs[0].departs)
        offers = departing or _filter_by_time(offers, description.hours, lambda offer: offer.legs[0].arrives)
    if description.arrival_hours:
        offers = _filter_by_time(offers, description.arrival_hours, lambda offer: offer.legs[0].arrives)
    if description.return_hours:
        offers = _filter_by_time(offers, description.return_hours, lambda offer: offer.legs[-1].departs)
    return offers


def _check_attributes(offer: Offer, description: OfferDescription) -> Iterator[bool]:
    outbound = offer.legs[0]
    if description.flights:
        pairs = zip(format_flights(offer).split(LEG_SEPARATOR), description.flights.split(LEG_SEPARATOR), strict=False)
        yield all(expected in (actual, "") for actual, expected in pairs)
    if description.flight_number:
        yield any(each.number == description.flight_number for leg in offer.legs for each in leg.segments)
    for leg, airlines in ((outbound, description.airlines), (offer.legs[-1], description.return_airlines)):
        yield not airlines or any(segment.airline in airlines for segment in leg.segments)
    for slot, codes in description.places:
        yield any(is_same_place(code, airport) for code in codes for airport in _get_airports(outbound, slot))
    if description.dates:
        yield description.dates.first <= outbound.departs.date() <= description.dates.last
    yield description.baggage is None or has_baggage(offer) is description.baggage
    yield description.nonstop is None or outbound.is_direct is description.nonstop
    if description.aircraft:
        yield any(_is_aircraft(segment.aircraft, description.aircraft) for segment in outbound.segments)


def _filter_by_weight(offers: Sequence[Offer], weight: int | None) -> Sequence[Offer]:
    """Where every offer has a bag, a description by baggage means the largest allowance."""
    weights = [_parse_weight(offer.baggage or "") or 0 for offer in offers]
    if weight is None and offers and all(map(has_baggage, offers)):
        weight = max(weights)
    return [offer for offer, each in zip(offers, weights, strict=True) if each == weight] or offers


def _parse_weight(text: str) -> int | None:
    return int(match[0]) if (match := WEIGHT_PATTERN.search(text)) else None


def _filter_by_price(offers: Sequence[Offer], totals: Sequence[float]) -> Sequence[Offer]:
    for total in totals:
        tolerance = PRICE_TOLERANCE * total / totals[0]
        if matches := [offer for offer in offers if abs(float(offer.total) - total) <= tolerance]:
            return matches
    return ()


def _get_airports(leg: Leg, slot: str) -> tuple[str, ...]:
    """Either endpoint counts for either role, since «той, що в Лутон» names an airport more than a direction."""
    return leg.stops if slot == Slot.VIA else (leg.origin, leg.destination, *(leg.stops if slot == Slot.PLACE else ()))


def _is_aircraft(code: str | None, name: str) -> bool:
    if code is None or code not in AIRCRAFT:
        return False
    return find_aircraft(name) == AIRCRAFT[code] or bool(find_makers(name) & find_makers(AIRCRAFT[code].name))


def _filter_by_time(offers: Sequence[Offer], window: TimeWindow, get_time: Callable[[Offer], datetime]) -> list[Offer]:
    """Return the offers inside `window`, or else those nearest to it."""
    if not offers:
        return []
    start = _to_minutes(window.after or time.min)
    length = (_to_minutes(window.before or time.max) - start) % MINUTES_PER_DAY
    if window.after is None or window.before is None:
        attempts = [(start, length, OPEN_WINDOW_TOLERANCE_MINUTES)]
    elif length <= EXACT_WINDOW_MINUTES:
        middle = start + length // 2
        # «о 9» may be 21:00.
        attempts = [(middle, 0, TIME_TOLERANCE_MINUTES), (middle + MINUTES_PER_DAY // 2, 0, TIME_TOLERANCE_MINUTES)]
    else:
        attempts = [(start, length - DAY_PART_MARGIN_MINUTES, 0), (start, length, DAY_PART_TOLERANCE_MINUTES)]
    for start, length, tolerance in attempts:
        distances = [_measure_distance(_to_minutes(get_time(offer)), start, length) for offer in offers]
        if (nearest := min(distances)) <= tolerance:
            return [offer for offer, distance in zip(offers, distances, strict=True) if distance == nearest]
    return []


def _measure_distance(minute: int, start: int, length: int) -> int:
    offset = (minute - start) % MINUTES_PER_DAY
    return 0 if offset <= length else min(offset - length, MINUTES_PER_DAY - offset)


def _to_minutes(moment: datetime | time) -> int:
    return moment.hour * 60 + moment.minute
