"""Filtering and ranking the offers of a search by the trip's constraints."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any

from flights.offers import Leg, Offer, get_ranking_price
from flights.rates import Rates
from nlu_engine.frame import Budget
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import Sort, TimeWindow
from policies.actions import Action
from policies.state.offers import PAGE_SIZE, Results
from policies.state.trip import Trip

MAX_OFFER_COUNT = 3 * PAGE_SIZE
# No fare is this low in hryvnias, and few budgets are this high in euros.
MIN_HRYVNIA_BUDGET = 1500
SORT_KEYS: dict[Sort, Callable[[Offer], Any]] = {
    Sort.PRICE: get_ranking_price,
    Sort.DEPARTURE: lambda offer: (offer.legs[0].departs, get_ranking_price(offer)),
    Sort.DURATION: lambda offer: (sum(leg.duration.total_seconds() for leg in offer.legs), get_ranking_price(offer)),
}

Predicate = Callable[[Offer], bool]


def get_airlines(offer: Offer) -> set[str]:
    return {segment.airline for leg in offer.legs for segment in leg.segments}


def get_operators(offer: Offer) -> set[str | None]:
    return {segment.operator.code for leg in offer.legs for segment in leg.segments if segment.operator}


def has_baggage(offer: Offer) -> bool:
    return bool(offer.checked_bags)


def get_layovers(leg: Leg) -> list[timedelta]:
    pairs = pairwise(leg.segments)
    return [timedelta(seconds=second.departs.timestamp() - first.arrives.timestamp()) for first, second in pairs]


def is_within(moment: datetime, hours: TimeWindow | None) -> bool:
    if hours is None:
        return True
    clock, after, before = moment.time(), hours.after, hours.before
    if after is not None and before is not None and after > before:
        return clock >= after or clock <= before
    return (after is None or clock >= after) and (before is None or clock <= before)


def get_budget_currency(budget: Budget) -> str:
    """The currency named, or the one that the sum's size suggests. The reply shows it."""
    return budget.limit.currency or ("UAH" if budget.limit.amount >= MIN_HRYVNIA_BUDGET else "EUR")


def filter_by_constraints(trip: Trip, offers: Iterable[Offer], rates: Rates) -> Sequence[Offer]:
    return _apply_predicates(
        [offer for offer in offers if _is_acceptable(trip, offer)], _build_constraints(trip, rates).values()
    )


def filter_and_rank_offers(trip: Trip, offers: Iterable[Offer], rates: Rates, by_airport: bool = False) -> Results:
    ranked = sorted(offers, key=SORT_KEYS[trip.sort or Sort.PRICE])
    best = found = filter_by_constraints(trip, ranked, rates)
    if not found:
        acceptable = [offer for offer in ranked if _is_acceptable(trip, offer)]
        return Results(relaxations=_find_relaxations(acceptable, _build_constraints(trip, rates)))
    if by_airport:
        best = _take_first_per_key(found, _get_cities)
    elif trip.has_alternatives:
        # The best offer of each alternative comes first, so that the first page compares them all.
        leaders = _take_first_per_key(found, lambda offer: (_get_cities(offer), _get_alternative_index(trip, offer)))
        best = [*leaders, *(offer for offer in found[:MAX_OFFER_COUNT] if offer not in leaders)]
    elif trip.is_flexible:
        best = _take_first_per_key(found, lambda offer: offer.legs[0].departs.date())
    if not by_airport:
        best = _include_holdable_offer(best, found)
    return Results(tuple(best[:MAX_OFFER_COUNT]), len(found))


def _include_holdable_offer(best: Sequence[Offer], found: Sequence[Offer]) -> Sequence[Offer]:
    """The cheapest live fares often need payment at once, so the first page keeps a place for one that does not."""
    holdable = next((offer for offer in found if not offer.hold_restriction), None)
    if holdable is None or not all(offer.hold_restriction for offer in best[:PAGE_SIZE]):
        return best
    others = [offer for offer in best if offer is not holdable]
    return [*others[: PAGE_SIZE - 1], holdable, *others[PAGE_SIZE - 1 :]]


def _get_alternative_index(trip: Trip, offer: Offer) -> int | None:
    day = offer.legs[0].departs.date()
    return next((index for index, dates in enumerate(trip.alternative_dates) if dates.first <= day <= dates.last), None)


def _get_cities(offer: Offer) -> tuple[str, str]:
    airports, there = load_gazetteer().airports, offer.legs[0]
    return airports[there.origin].city, airports[there.destination].city


def _is_acceptable(trip: Trip, offer: Offer) -> bool:
    """What the user has ruled out is never shown, not even as the nearest option."""
    if trip.avoided_airlines and not (get_airlines(offer) | get_operators(offer)).isdisjoint(trip.avoided_airlines):
        return False
    if trip.alternative_dates and _get_alternative_index(trip, offer) is None:
        return False
    if trip.avoided_places:
        airports = load_gazetteer().airports
        touched = {code for leg in offer.legs for code in (leg.origin, leg.destination)} - {
            trip.origin,
            trip.destination,
        }
        stops = [stop for leg in offer.legs for stop in (*leg.stops, *leg.landings)]
        touched.update(stops, (airports[stop].city for stop in stops if stop in airports))
        if not touched.isdisjoint(trip.avoided_places):
            return False
    if trip.avoided_weekdays or trip.avoided_days:
        day = offer.legs[0].departs.date()
        return day.weekday() not in trip.avoided_weekdays and not any(
            d.first <= day <= d.last for d in trip.avoided_days
        )
    return True


def _build_constraints(trip: Trip, rates: Rates) -> dict[Action, Predicate]:
    constraints: dict[Action, Predicate] = {}
    if budget := trip.budget:
        size = 1 if budget.for_all or trip.passengers is None else trip.passengers.size
        most, currency = budget.limit.amount * size, get_budget_currency(budget)
        constraints[Action.RELAX_BUDGET] = lambda o: (
            (rates.convert_amount(o.total, o.currency, currency) or Decimal(0)) <= most
        )
    if trip.airline:
        constraints[Action.RELAX_AIRLINE] = lambda offer: get_airlines(offer) == {trip.airline}
    if trip.nonstop:
        constraints[Action.RELAX_NONSTOP] = lambda offer: all(leg.is_direct for leg in offer.legs)
    if trip.hours or trip.arrival_hours or trip.return_hours or trip.avoided_hours:
        constraints[Action.RELAX_HOURS] = lambda offer: _satisfies_hours(trip, offer)
    if trip.baggage:
        constraints[Action.RELAX_BAGGAGE] = has_baggage
    if trip.layover is not None:
        max_layover = timedelta(minutes=trip.layover)
        constraints[Action.RELAX_LAYOVER] = lambda offer: all(
            layover <= max_layover for leg in offer.legs for layover in get_layovers(leg)
        )
    return constraints


def _satisfies_hours(trip: Trip, offer: Offer) -> bool:
    there, *back = offer.legs
    return (
        is_within(there.departs, trip.hours)
        and is_within(there.arrives, trip.arrival_hours)
        and all(is_within(leg.departs, trip.return_hours) for leg in back)
        and not (trip.avoided_hours and is_within(there.departs, trip.avoided_hours))
    )


def _apply_predicates(offers: Sequence[Offer], tests: Iterable[Predicate]) -> Sequence[Offer]:
    for test in tests:
        offers = [offer for offer in offers if test(offer)]
    return offers


def _find_relaxations(offers: Sequence[Offer], constraints: dict[Action, Predicate]) -> dict[Action, Offer]:
    found = {}
    for relaxed in constraints:
        if rest := _apply_predicates(offers, (test for action, test in constraints.items() if action is not relaxed)):
            found[relaxed] = min(rest, key=SORT_KEYS[Sort.PRICE]) if relaxed is Action.RELAX_BUDGET else rest[0]
    return found or ({Action.RELAX_ALL: offers[0]} if offers else {})


def _take_first_per_key(offers: Iterable[Offer], key: Callable[[Offer], Hashable]) -> list[Offer]:
    firsts: dict[Hashable, Offer] = {}
    for offer in offers:
        firsts.setdefault(key(offer), offer)
    return list(firsts.values())
