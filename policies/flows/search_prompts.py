"""The system acts for each action of the search."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import batched

from flights.offers import Offer
from flights.routes import RouteList
from nlu_engine.frame import Act, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import Sort
from policies.actions import CONFIRMATIONS, RELAXATIONS, REQUESTS, TRIP_SUMMARY_ACTIONS, Action
from policies.acts import (
    ButtonAct,
    CoverageNote,
    OfferCard,
    OfferFootnote,
    Quotation,
    TripChange,
    TripSummary,
    create_act,
    name_source,
    summarize_route,
)
from policies.flows.buttons import (
    DAY_PARTS,
    AnswerType,
    create_answer_button,
    create_place_button,
    create_value_button,
    create_yes_no_buttons,
)
from policies.flows.closed_airspace import compare_airports, explain_closure, has_gateways
from policies.flows.offer_answers import recommend_offer
from policies.queries import ListRoutes, Steps
from policies.ranking import get_budget_currency
from policies.selection.mask import NO_PROMPT_ACTS
from policies.state.dialogue import DialogueState
from policies.state.offers import PAGE_SIZE, OfferDescription
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS, Trip
from policies.summary import get_prompt_name
from policies.tracking.passports import PASSPORT_SLOTS
from policies.tracking.references import resolve_offer_reference
from policies.tracking.roles import is_same_place
from policies.turn import Turn

SALES_HORIZON = timedelta(days=365)
ROUTE_NAMING_ACTIONS = frozenset({Action.REQUEST_ORIGIN, Action.REQUEST_DESTINATION, Action.REQUEST_DATE})
MAX_SUGGESTION_COUNT = 6
# For a source that cannot list its routes.
POPULAR_PLACES = {
    Slot.ORIGIN: ("WAW", "KRK", "RMO", "RZE", "BUD", "BUH"),
    Slot.DESTINATION: ("LON", "BCN", "ROM", "PAR", "IST", "BER"),
}
EXPLAINED_PROMPTS = frozenset(
    {*REQUIRED_SLOTS, *PASSPORT_SLOTS, "return_date", "child_ages", "name", "phone", "birth", "gender", "email"}
)


def echo_changes(turn: Turn, action: Action | None) -> None:
    """Repeat what the message changed, unless `action` does, and name what could not be applied."""
    state, old_trip = turn.state, turn.previous_state.trip
    if action not in TRIP_SUMMARY_ACTIONS and state.trip not in (old_trip, Trip()) and not state.is_echo_omitted:
        prompt = state.pending_action if action is Action.OFFER_TOP_TWO else action
        named = [CONFIRMATIONS[prompt]] if prompt in CONFIRMATIONS else []
        turn.add_act(
            "echo", trip=TripChange(old_trip, state.trip, ENDPOINT_SLOTS if action in ROUTE_NAMING_ACTIONS else named)
        )
    for issue in state.validation_issues:
        turn.add_act(f"validation.{issue.code}", text=Quotation(issue.text))
    if action in TRIP_SUMMARY_ACTIONS:
        _explain_budget_rate(turn)
    if state.display_currency and state.display_currency != turn.previous_state.display_currency:
        currency = state.offers[0].currency if state.offers else "EUR"
        if not turn.context.rates.is_current(currency, state.display_currency, turn.context.today):
            turn.add_act("no_display_rate", currency=state.display_currency)
    if action is Action.REPORT_NO_ROUTE or any(state.trip[slot] != old_trip[slot] for slot in state.closed_slots):
        explain_closure(turn, lists_gateways=action is not Action.COMPARE_AIRPORTS)


def _explain_budget_rate(turn: Turn) -> None:
    state, rates = turn.state, turn.context.rates
    if state.trip.budget is None:
        return
    currency = get_budget_currency(state.trip.budget)
    offer = next(iter((*state.offers, *(state.results.relaxations.values() if state.results else ()))), None)
    if currency not in rates.by_currency:
        turn.add_act("no_rate", currency=currency)
    elif (
        offer
        and offer.currency in rates.by_currency
        and not rates.is_current(offer.currency, currency, turn.context.today)
    ):
        turn.add_act("stale_rate", day=rates.get_rate_date(offer.currency, currency), currency=offer.currency)


def express_search_action(turn: Turn, action: Action) -> Steps:
    state, trip = turn.state, turn.state.trip
    match action:
        case _ if action in REQUESTS:
            turn.add_act(action, route=summarize_route(trip))
            guesses = _add_best_guess(turn, REQUESTS[action])
            rows = yield from _suggest_values(turn, REQUESTS[action])
            payloads = [guess.data for guess in guesses]
            turn.end_message(guesses, *([button for button in row if button.data not in payloads] for row in rows))
        case Action.REQUEST_OPEN:
            turn.add_act(action, items=[create_act(f"missing.{slot}") for slot in state.missing_slots])
        case Action.OFFER_TOP_TWO:
            _offer_top_two(turn)
        case Action.RECOMMEND_OFFER:
            _show_recommendation(turn)
        case _ if action in CONFIRMATIONS or action in (Action.CONFIRM_TRIP, Action.REVIEW_TRIP):
            turn.add_act(
                "confirm",
                trip=TripSummary(trip, [CONFIRMATIONS[action]]) if action in CONFIRMATIONS else TripSummary(trip),
            )
            turn.end_message(create_yes_no_buttons(state))
        case _ if action in RELAXATIONS and state.results:
            _report_no_offers(turn)
            show_offer_card(turn, "nearest", state.results.relaxations[action])
            turn.add_act(f"relax.{action}")
            turn.end_message(create_yes_no_buttons(state))
        case Action.REQUEST_RETURN:
            turn.add_act(action)
            turn.end_message([create_answer_button(state, "one_way", AnswerType.NO)])
        case Action.REQUEST_AGES:
            party = state.party
            turn.add_act("request_more_ages" if party.ages else action if party.children > 1 else "request_age")
        case Action.REQUEST_CHANGE:
            turn.add_act(action)
            turn.end_message(*_create_edit_buttons(state))
        case Action.OFFER_CANDIDATES:
            _offer_candidates(turn)
        case Action.NARROW if state.results:
            turn.add_act("narrow", count=state.results.matching)
            day_parts = [create_value_button(state, part, Slot.HOURS, part) for part in DAY_PARTS]
            turn.end_message(day_parts, [create_answer_button(state, "any", AnswerType.ANY, action)])
        case Action.SHOW_OFFERS:
            _show_offers(turn)
        case Action.COMPARE_AIRPORTS:
            compare_airports(turn)
        case Action.REPORT_NOTHING:
            _report_no_offers(turn)
            turn.add_act("too_far" if trip[Slot.DATE].first > turn.context.today + SALES_HORIZON else "try_other")
            turn.end_message(*_create_edit_buttons(state))
        case Action.REPORT_NO_ROUTE:
            turn.add_act("no_domestic" if len(state.closed_slots) > 1 and has_gateways(turn) else "no_route")
        case Action.OFFER_HELP:
            prompt = get_prompt_name(state)
            turn.add_act(f"offer_help.{prompt if prompt in EXPLAINED_PROMPTS else 'other'}")
        case Action.WAIT:
            _express_wait(turn)


def show_offer_card(turn: Turn, title: str, offer: Offer) -> None:
    turn.add_act(title)
    turn.add_text(OfferCard(offer, turn.state.party.size), OfferFootnote([offer]), None)


def _add_best_guess(turn: Turn, slot: Slot) -> list[ButtonAct]:
    """Name the belief's best value for the empty `slot`. A yes accepts it."""
    guess = turn.state.get_suggested_value(slot)
    if guess is None:
        return []
    turn.add_act("best_guess", trip=TripSummary(guess))
    return [_create_hypothesis_button(turn.state, guess, slot)]


def _offer_top_two(turn: Turn) -> None:
    state, slot = turn.state, turn.state.contested_slot
    assert slot is not None
    rival = state.rivals[slot][0].trip
    turn.add_act("offer_top_two", trip=TripSummary(state.trip, [slot]), text=TripSummary(rival))
    turn.end_message(
        [create_answer_button(state, "yes", AnswerType.YES), _create_hypothesis_button(state, rival, slot)]
    )


def _create_hypothesis_button(state: DialogueState, hypothesis: Trip, slot: Slot) -> ButtonAct:
    value = hypothesis[slot]
    if slot is Slot.DATE:
        return create_value_button(state, "day", slot, value.first, day=value.first)
    if slot is Slot.PASSENGERS:
        return create_value_button(state, "count", slot, value.size, count=value.size)
    return create_place_button(state, slot, value)


def _suggest_values(turn: Turn, slot: Slot) -> Steps[Sequence[Sequence[ButtonAct]]]:
    state = turn.state
    if slot is Slot.PASSENGERS:
        return [[create_value_button(state, "count", slot, count, count=count) for count in range(1, 5)]]
    if slot is Slot.DATE:
        days = [turn.context.today + timedelta(days=offset) for offset in range(5)]
        names = ("today", "tomorrow", "day", "day", "day")
        buttons = [create_value_button(state, name, slot, day, day=day) for name, day in zip(names, days, strict=True)]
        buttons.append(create_answer_button(state, "any", AnswerType.ANY, Action.REQUEST_DATE))
    else:
        codes = yield from _list_places_on_sale(state, slot)
        buttons = [create_place_button(state, slot, code) for code in codes[:MAX_SUGGESTION_COUNT]]
    return list(batched(buttons, 3, strict=False))


def _list_places_on_sale(state: DialogueState, slot: Slot) -> Steps[list[str]]:
    other_slot = Slot.DESTINATION if slot is Slot.ORIGIN else Slot.ORIGIN
    other_place = None if other_slot in state.closed_slots else state.trip[other_slot]
    on_sale: RouteList = yield ListRoutes()
    routes = [r for r in on_sale.routes if other_place is None or is_same_place(getattr(r, other_slot), other_place)]
    codes = [*(getattr(route, slot) for route in routes), *(() if on_sale.is_complete else POPULAR_PLACES[slot])]
    return [code for code in dict.fromkeys(codes) if code != other_place]


def _create_edit_buttons(state: DialogueState) -> list[Sequence[ButtonAct]]:
    edits = [
        create_answer_button(state, f"edit.{slot}", AnswerType.EDIT, slot)
        for slot in REQUIRED_SLOTS
        if state.trip[slot]
    ]
    return [*batched(edits, 2, strict=False), [create_answer_button(state, "start_over", AnswerType.START_OVER)]]


def _offer_candidates(turn: Turn) -> None:
    slot = turn.state.ambiguous_slot
    assert slot is not None
    places = [load_gazetteer().places[code] for code in turn.state.candidates[slot]]
    # Namesakes are told apart by their countries.
    name = "place_in_country" if len({place.country for place in places}) > 1 else "place"
    turn.add_act(f"candidates.{slot}")
    turn.end_message(
        *batched((create_value_button(turn.state, name, slot, p.code, place=p) for p in places), 2, strict=False)
    )


def _show_offers(turn: Turn) -> None:
    state, trip = turn.state, turn.state.trip
    if state.page:
        title = "show_more"
    elif trip.has_alternatives:
        title = "show_alternatives"
    elif trip.is_flexible:
        title = "show_days" if trip.sort in (None, Sort.PRICE) else "show_best_of_days"
    else:
        title = "show_offers"
    turn.add_act(title, trip=TripSummary(trip))
    rows = _list_offers(turn, _get_candidate_offers(state) or state.visible_offers)
    _state_assumptions(turn)
    turn.add_act("pick_offer")
    more = [create_answer_button(state, "more", AnswerType.MORE)] if state.has_next_page else []
    turn.end_message(*rows, [*more, create_answer_button(state, "watch", AnswerType.WATCH)])


def _show_recommendation(turn: Turn) -> None:
    state = turn.state
    turn.add_act("show_recommendation", trip=TripSummary(state.trip))
    offer = recommend_offer(turn, state.visible_offers, is_described=False)
    turn.update_state(last_question=(Act.RECOMMEND,))
    turn.add_text(None, OfferFootnote([offer]))
    _state_assumptions(turn)
    turn.add_act("pick_recommendation")
    turn.end_message([_create_offer_button(state, offer)], [create_answer_button(state, "all_offers", AnswerType.MORE)])


def _state_assumptions(turn: Turn) -> None:
    state = turn.state
    if state.trip.date == state.assumed_dates:
        turn.add_act("assumed_dates")
    if state.trip.passengers is None:
        turn.add_act("single_adult_price")
    assert state.results is not None
    turn.add_text(CoverageNote(state.results.coverage))


def _get_candidate_offers(state: DialogueState) -> Sequence[Offer]:
    """The offers that an ambiguous description matches, if it rules any out."""
    description = state.pending_selection
    matches = resolve_offer_reference(description, state) if description else ()
    return matches[:PAGE_SIZE] if description != OfferDescription() and len(matches) < len(state.offers) else ()


def _list_offers(turn: Turn, offers: Sequence[Offer]) -> list[list[ButtonAct]]:
    state = turn.state
    for offer in offers:
        turn.add_text(None)
        turn.add_act("numbered_offer", count=state.offers.index(offer) + 1, text=OfferCard(offer, state.party.size))
    turn.add_text(None, OfferFootnote(offers))
    return [[_create_offer_button(state, offer)] for offer in offers]


def _create_offer_button(state: DialogueState, offer: Offer) -> ButtonAct:
    number = state.offers.index(offer) + 1
    values = {"moment": offer.legs[0].departs, "amount": offer.total, "currency": offer.currency}
    return create_answer_button(
        state, "offer", AnswerType.OFFER, str(number), count=number, source=name_source(offer), **values
    )


def _report_no_offers(turn: Turn) -> None:
    assert turn.state.results is not None
    turn.add_act("nothing", trip=TripSummary(turn.state.trip))
    turn.add_text(CoverageNote(turn.state.results.coverage))


def _express_wait(turn: Turn) -> None:
    state, action = turn.state, turn.state.pending_action
    if state.is_hold_pending:
        turn.add_act("busy")
    elif state.act in NO_PROMPT_ACTS or state.act is Act.WATCH or (state.validation_issues and action):
        return
    elif state.pending_selection is not None and state.act is not Act.QUESTION:
        if candidates := _get_candidate_offers(state):
            turn.add_act("several_offers_match")
            rows = _list_offers(turn, candidates)
            turn.add_act("validation.which_offer")
            turn.end_message(*rows)
        else:
            turn.add_act("validation.which_offer")
    elif action is Action.SHOW_OFFERS:
        turn.add_act("offers_wait")
    elif action is Action.COMPARE_AIRPORTS and state.closed_slots:
        turn.add_act(f"compare.{state.closed_slots[0]}")
    elif not turn.acts:
        turn.add_act("idle")
