"""The system acts that answer questions about offers, from the offers' own data."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from flights.aircraft import AIRCRAFT
from flights.offers import Leg, Offer, get_ranking_price
from nlu_engine.frame import Act, Slot
from nlu_engine.values import Sort
from policies.acts import Baggage, LegStops, OfferCard, OfferPrice, SystemAct, create_act
from policies.ranking import SORT_KEYS, get_layovers, has_baggage
from policies.state.offers import describe_exactly
from policies.turn import Turn

LEG_ATTRIBUTES = frozenset(
    {Act.ASK_DEPARTURE, Act.ASK_ARRIVAL, Act.ASK_DURATION, Act.ASK_STOPS, Act.ASK_AIRLINE, Act.ASK_NUMBER}
    | {Act.ASK_AIRCRAFT, Act.ASK_AIRPORT}
)
MAX_RECOMMENDED_PREMIUM = Decimal(
    "1.2"
)  # A more convenient offer is recommended up to this multiple of the lowest price.
EARLIEST_CONVENIENT_HOUR = 7


def label_offer(offer: Offer, number: int | None = None, code: str = "") -> SystemAct:
    return create_act("offer_answer.label", count=number or 0, code=code, legs=offer.legs)


def answer_attributes(turn: Turn, label: SystemAct, offer: Offer, party_size: int, acts: Sequence[Act]) -> None:
    asked_legs = {mention.value for mention in turn.frame.mentions if mention.slot is Slot.LEG}
    items: list[object] = []
    for index, leg in enumerate(offer.legs):
        parts = [_describe_leg(act, leg) for act in acts if act in LEG_ATTRIBUTES]
        if parts and len(offer.legs) == 1:
            items += parts
        elif parts and (index in asked_legs or not asked_legs):
            items.append(create_act("offer_answer.return" if index else "offer_answer.outbound", items=parts))
    if asked_legs == {1} and len(offer.legs) == 1:
        items = [create_act("offer_answer.one_way")]
    else:
        items += _describe_fare(turn, offer, party_size, acts)
    if items:
        turn.add_act("offer_answer.line", text=label, items=items)


def _describe_leg(act: Act, leg: Leg) -> SystemAct:
    aircraft = [AIRCRAFT[each.aircraft].name for each in leg.segments if each.aircraft and each.aircraft in AIRCRAFT]
    return create_act(f"offer_answer.{act}", leg=leg, items=aircraft, text=LegStops(leg), durations=get_layovers(leg))


def _describe_fare(turn: Turn, offer: Offer, party_size: int, acts: Sequence[Act]) -> Iterator[SystemAct]:
    if Act.ASK_BAGGAGE in acts:
        yield create_act("offer_answer.ask_baggage", text=Baggage(offer))
    if Act.ASK_PRICE in acts:
        average = round(offer.total / party_size, 2)
        yield create_act(
            "offer_answer.ask_price", price=OfferPrice(offer), count=party_size, amount=average, currency=offer.currency
        )
    if Act.ASK_REFUND in acts:
        for name, is_allowed in (("refund", offer.is_refundable), ("change", offer.is_changeable)):
            yield create_act(
                f"offer_answer.{name}.{'unknown' if is_allowed is None else 'allowed' if is_allowed else 'refused'}"
            )
    if Act.ASK_OTHER in acts:
        yield create_act("offer_answer.ask_other", text=turn.context.contact)


def answer_passengers(turn: Turn, names: Sequence[str], phone: str | None) -> None:
    turn.add_act("offer_answer.passengers" if names else "offer_answer.no_passengers", items=names, text=phone)


def compare_offers(turn: Turn, offers: Sequence[Offer]) -> None:
    labels = [_label_shown_offer(turn, offer) for offer in offers]
    for offer, label in zip(offers, labels, strict=True):
        legs = [create_act("comparison.leg", leg=leg, text=LegStops(leg)) for leg in offer.legs]
        turn.add_act("comparison.line", text=label, price=OfferPrice(offer), items=legs, source=Baggage(offer))
    cheapest, runner_up, *_ = (*sorted(offers, key=get_ranking_price), offers[0])
    if cheapest.currency == runner_up.currency and cheapest.total < runner_up.total:
        difference = runner_up.total - cheapest.total
        turn.add_act(
            "comparison.cheapest", text=labels[offers.index(cheapest)], amount=difference, currency=cheapest.currency
        )
    fastest = min(offers, key=SORT_KEYS[Sort.DURATION])
    if any(_get_duration(offer) > _get_duration(fastest) for offer in offers):
        turn.add_act("comparison.fastest", text=labels[offers.index(fastest)])


def recommend_offer(turn: Turn, offers: Sequence[Offer], is_described: bool) -> Offer:
    """Name the offers that fit a description, or else the cheapest one unless a slightly dearer one is better."""
    if is_described:
        for offer in offers:
            turn.add_act("recommendation.match", text=_label_shown_offer(turn, offer))
            turn.add_text(OfferCard(offer, turn.state.party.size))
        if len(offers) == 1:
            return offers[0]
    cheapest = min(offers, key=get_ranking_price)
    affordable = [
        offer for offer in offers if get_ranking_price(offer) <= get_ranking_price(cheapest) * MAX_RECOMMENDED_PREMIUM
    ]
    best = max(affordable, key=lambda offer: (len(_list_advantages(offer)), -get_ranking_price(offer)))
    reasons = [name for name in _list_advantages(best) if any(name not in _list_advantages(offer) for offer in offers)]
    reasons.insert(0, "cheapest" if best is cheapest else "nearly_cheapest")
    turn.add_act(
        "recommendation.best",
        text=_label_shown_offer(turn, best),
        items=[create_act(f"recommendation.{name}") for name in reasons],
    )
    if not is_described:
        turn.add_text(OfferCard(best, turn.state.party.size))
    turn.update_state(focus=describe_exactly(best))
    return best


def name_cheapest_offer(turn: Turn, offers: Sequence[Offer]) -> Offer:
    cheapest = min(turn.state.offers or offers, key=get_ranking_price)
    turn.add_act("too_expensive.cheapest", text=_label_shown_offer(turn, cheapest), price=OfferPrice(cheapest))
    return cheapest


def _label_shown_offer(turn: Turn, offer: Offer) -> SystemAct:
    return label_offer(offer, turn.state.offers.index(offer) + 1 if offer in turn.state.offers else None)


def _list_advantages(offer: Offer) -> list[str]:
    advantages = {
        "baggage": has_baggage(offer),
        "direct": all(leg.is_direct for leg in offer.legs),
        "daytime": all(leg.departs.hour >= EARLIEST_CONVENIENT_HOUR for leg in offer.legs),
    }
    return [name for name, applies in advantages.items() if applies]


def _get_duration(offer: Offer) -> timedelta:
    return sum((leg.duration for leg in offer.legs), timedelta())
