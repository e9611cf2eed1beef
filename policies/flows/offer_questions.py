"""Questions about shown offers and bookings. A question moves the focus, and selects and changes nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from flights.offers import Offer, Purpose
from nlu_engine.frame import ABOUT_TRIP, ATTRIBUTE_QUESTIONS, Act, Mention, OfferRank, Slot
from nlu_engine.prediction import NO_INTENT, Polarity, Scope
from nlu_engine.resolvers.wording import has_difference
from policies.actions import Action
from policies.acts import OfferCard
from policies.flows.base import Flow
from policies.flows.booking_references import find_bookings
from policies.flows.booking_status import list_bookings
from policies.flows.offer_answers import (
    answer_attributes,
    answer_passengers,
    compare_offers,
    label_offer,
    name_cheapest_offer,
    recommend_offer,
)
from policies.flows.suggestions import add_suggestion
from policies.queries import SearchOffers, SourceFailure, Steps
from policies.ranking import has_baggage
from policies.state.bookings import BookingSummary
from policies.state.dialogue import CONFIRMATION_THRESHOLD, DialogueState
from policies.state.offers import PAGE_SIZE, OfferDescription, Results, describe_exactly
from policies.state.trip import ENDPOINT_SLOTS
from policies.tracking.form import FORM_SLOTS
from policies.tracking.references import (
    DESCRIPTIVE_SLOTS,
    build_description,
    get_focused_offers,
    resolve_offer_reference,
)
from policies.tracking.rescoring.acts import is_runner_up
from policies.tracking.selection import PRONOUN_DESCRIPTIONS, move_trip_to
from policies.tracking.slot_updater import SlotUpdater
from policies.turn import Turn

BOOKING_QUESTIONS = frozenset({Act.ASK_STATUS, Act.ASK_PASSENGERS})
FACT_QUESTIONS = ATTRIBUTE_QUESTIONS - BOOKING_QUESTIONS - {Act.ASK_SAME, Act.ASK_OTHER}
# Users' own models have no attribute acts, and ask about an offer with these ATIS intents.
INTENT_QUESTIONS = {
    "flight_time": (Act.ASK_DEPARTURE, Act.ASK_ARRIVAL),
    "flight_no": (Act.ASK_NUMBER,),
    "aircraft": (Act.ASK_AIRCRAFT,),
    "airline": (Act.ASK_AIRLINE,),
    "airport": (Act.ASK_AIRPORT,),
    "distance": (Act.ASK_DURATION,),
    "restriction": (Act.ASK_REFUND,),
}
PRONOUN_RANKS = (OfferRank.SAME, OfferRank.ALL, OfferRank.OTHER)
SEARCH_SLOTS = frozenset({*ENDPOINT_SLOTS, Slot.PLACE, Slot.DATE, Slot.RETURN_DATE, Slot.ROUND_TRIP, Slot.CABIN})


class OfferQuestionsFlow(Flow):
    name = "offer_questions"
    trigger_acts = ATTRIBUTE_QUESTIONS | {Act.COMPARE, Act.RECOMMEND, Act.TOO_EXPENSIVE}

    def is_triggered(self, turn: Turn) -> bool:
        return super().is_triggered(turn) or bool(_get_intent_questions(turn))

    def handle_frame(self, turn: Turn) -> Steps:
        frame, state = turn.frame, turn.state
        acts = [act for act in frame.acts if act in self.trigger_acts] or list(_get_intent_questions(turn))
        if _changes_search(turn):
            # The offers that the search shows are the answer. `open_search` takes a comparison of places.
            turn.remove_acts(self.trigger_acts - {Act.COMPARE})
            turn.update_state(assumes_single_adult=True)
            return
        if Act.ASK_SAME in acts:
            acts = [act for act in acts if act is not Act.ASK_SAME] or list(state.last_question) or [Act.ASK_OTHER]
        references = [m for m in frame.mentions if m.slot in DESCRIPTIVE_SLOTS and m.polarity is not Polarity.CLEARED]
        if not (state.offers or state.selected_offer or turn.bookings):
            _defer_to_faq(turn, acts, self.trigger_acts)
            return
        if _is_about_booking(turn, acts):
            _answer_about_bookings(turn, acts, find_bookings(turn, frame.mentions) or turn.bookings)
        else:
            yield from _answer_about_offers(turn, acts, references)
        turn.update_state(last_question=tuple(acts), repeat_count=0)
        # The answer may change the user's mind, so a yes that came with the question approves no hold.
        approvals = (Act.YES, Act.BOOK) if state.pending_action is Action.CONFIRM_HOLD else ()
        turn.remove_acts({*self.trigger_acts, *approvals, *ABOUT_TRIP, Act.NO, Act.QUESTION}, default=Act.QUESTION)
        kept = (
            frame.mentions
            if turn.frame.act not in (Act.QUESTION, Act.YES)
            else [
                m
                for m in frame.mentions
                if m.slot in FORM_SLOTS
                and m.scope is Scope.TRIP
                and m.polarity is Polarity.AFFIRMED
                and BOOKING_QUESTIONS.isdisjoint(acts)
            ]
        )
        turn.frame = replace(turn.frame, mentions=tuple(kept), intent=NO_INTENT, prediction=None)


def _get_intent_questions(turn: Turn) -> Sequence[Act]:
    frame = turn.frame
    names_route = any(mention.slot in (*ENDPOINT_SLOTS, Slot.PLACE) for mention in frame.mentions)
    if names_route or frame.act is not Act.INFORM or not (turn.state.offers and turn.state.is_presented):
        return ()
    return [act for intent in frame.intent.split("+") for act in INTENT_QUESTIONS.get(intent, ())]


def _changes_search(turn: Turn) -> bool:
    """«а на 21-ше скільки?» asks for another search. A value that the shown offers have only refers to them."""
    state = turn.state
    values = [m for m in turn.frame.mentions if m.scope is Scope.TRIP and m.polarity is Polarity.AFFIRMED]
    if turn.has_act([Act.TOO_EXPENSIVE]) and any(mention.slot in (Slot.BUDGET, Slot.SORT) for mention in values):
        return True
    updater = SlotUpdater(state, turn.context.today)
    updater.apply_mentions(m for m in values if m.slot is Slot.PASSENGERS)
    if updater.trip.passengers and (state.trip.passengers is None or updater.trip.passengers.size > state.party.size):
        return True
    searched = [mention for mention in values if mention.slot in SEARCH_SLOTS]
    if not searched or (turn.bookings and not state.pending_action and find_bookings(turn, searched)):
        return False
    if any(mention.slot not in DESCRIPTIVE_SLOTS for mention in searched):
        updater.apply_mentions(searched)
        return replace(updater.trip, passengers=None) != replace(state.trip, passengers=None)
    return not all(resolve_offer_reference(build_description([m], state, turn.context.today), state) for m in searched)


def _defer_to_faq(turn: Turn, acts: Sequence[Act], handled: frozenset[Act]) -> None:
    """With no offer to ask about, the question is a general one."""
    if Act.ASK_STATUS in acts and turn.state.trip.origin:
        turn.add_act("holds.none")
        turn.frame = replace(turn.frame, prediction=None)
    turn.remove_acts(handled, default=Act.QUESTION)
    turn.frame = replace(turn.frame, mentions=())


def _is_about_booking(turn: Turn, acts: Sequence[Act]) -> bool:
    state, mentions = turn.state, turn.frame.mentions
    if not turn.bookings or not {Act.COMPARE, Act.RECOMMEND}.isdisjoint(acts):
        return False
    if any(mention.scope is Scope.BOOKING and mention.slot not in FORM_SLOTS for mention in mentions):
        return True
    if not BOOKING_QUESTIONS.isdisjoint(acts):
        return Act.ASK_STATUS in acts or not state.passengers
    names_offer = any(m.scope is Scope.OFFER and not isinstance(m.value, OfferRank) for m in mentions)
    is_listing = state.pending_action is not None and (state.offers or state.selected_offer)
    return not is_listing and not (names_offer and state.offers and not find_bookings(turn, mentions))


def _answer_about_bookings(turn: Turn, acts: Sequence[Act], bookings: Sequence[BookingSummary]) -> None:
    if Act.ASK_STATUS in acts or turn.frame.confidence < CONFIRMATION_THRESHOLD:
        list_bookings(turn, bookings)
    for booking in bookings:
        if Act.ASK_PASSENGERS in acts and booking.travellers:
            answer_passengers(turn, booking.travellers.names, booking.travellers.phone)
        answer_attributes(turn, label_offer(booking.offer, code=booking.code), booking.offer, booking.party_size, acts)
    if Act.TOO_EXPENSIVE in acts:
        turn.add_act("too_expensive.booked")


def _answer_about_offers(turn: Turn, acts: Sequence[Act], references: Sequence[Mention]) -> Steps:
    state = turn.state
    if Act.ASK_STATUS in acts:
        turn.add_act("offer_answer.not_booked")
    if Act.ASK_PASSENGERS in acts:
        answer_passengers(turn, [passenger.full_name for passenger in state.passengers], state.phone)
    if not (acts := [act for act in acts if act not in BOOKING_QUESTIONS]):
        return
    if is_difference := has_difference(turn.frame):
        acts, references = [Act.COMPARE], [replace(m, polarity=Polarity.AFFIRMED) for m in references]
    is_about_list = not {Act.COMPARE, Act.RECOMMEND}.isdisjoint(acts)
    # «який з них найдешевший?» has one answer, though it compares.
    ranks = [m for m in references if isinstance(m.value, OfferRank) and m.value not in PRONOUN_RANKS]
    is_ranked = Act.RECOMMEND in acts and len(ranks) == 1 and all(isinstance(m.value, OfferRank) for m in references)
    is_comparison = Act.COMPARE in acts and not is_ranked
    references = ranks if is_ranked else references
    offers, is_described = yield from _find_offers(turn, references, is_about_list, is_comparison)
    if is_difference and len(offers) == 1:
        offers = [offer for offer in state.offers if offer in offers or offer in _get_implied_offers(state)]
    if not offers:
        turn.add_act("validation.no_such_offer")
        return
    attributes = [act for act in acts if act in ATTRIBUTE_QUESTIONS]
    if attributes and len(offers) == 1:  # One fact too many costs a few words, and one too few costs a turn.
        attributes += sorted(act for act in FACT_QUESTIONS - set(acts) if is_runner_up(turn.frame, act))
    # After «котрий з валізою?», «він» is the one that has it.
    subjects = offers if len(offers) == 1 or acts != [Act.ASK_BAGGAGE] else list(filter(has_baggage, offers))
    if len(subjects) == 1:
        turn.update_state(focus=describe_exactly(subjects[0]), pending_selection=None)
    if Act.TOO_EXPENSIVE in acts:
        yield from _answer_price_objection(turn, offers)
    elif is_comparison and not attributes and len(state.offers) > 1:
        compare_offers(turn, offers if len(offers) > 1 else state.visible_offers)
    elif is_about_list and not attributes:
        recommend_offer(turn, offers, is_described)
    for offer in offers if attributes else ():
        number = state.offers.index(offer) + 1 if offer in state.offers else None
        answer_attributes(turn, label_offer(offer, number), offer, state.party.size, attributes)
    if attributes and len(offers) == 1 and (turn.frame.confidence < CONFIRMATION_THRESHOLD or Act.ASK_OTHER in acts):
        turn.add_text(OfferCard(offers[0], state.party.size))  # It holds the answer even if the attribute was misread.


def _answer_price_objection(turn: Turn, offers: Sequence[Offer]) -> Steps:
    """At the list, the policy picks a suggestion. Elsewhere its action is the open prompt, so the default is made."""
    state, cheapest = turn.state, name_cheapest_offer(turn, offers)
    if state.pending_action is Action.SHOW_OFFERS and not turn.digression:
        turn.update_state(has_price_objection=True)
    else:
        yield from add_suggestion(
            turn, Action.SUGGEST_DAY if state.trip.has_single_date else Action.SUGGEST_WATCH, cheapest
        )


def _find_offers(
    turn: Turn, references: Sequence[Mention], is_about_list: bool, is_comparison: bool
) -> Steps[tuple[Sequence[Offer], bool]]:
    """Return the offers asked about, and whether the message described them."""
    state, today = turn.state, turn.context.today
    description = build_description(references, state, today)
    if description in PRONOUN_DESCRIPTIONS and not is_about_list:
        return _get_implied_offers(state), False
    if description in (*PRONOUN_DESCRIPTIONS, OfferDescription(rank=OfferRank.ALL)):
        return state.visible_offers or _get_implied_offers(state), False
    has_repeated_slot = len({mention.slot for mention in references}) < len(references) and all(
        m.value is not OfferRank.SAME for m in references
    )
    offers = () if is_comparison or has_repeated_slot else resolve_offer_reference(description, state)
    if not offers and (is_comparison or has_repeated_slot):
        separate = (resolve_offer_reference(build_description([m], state, today), state) for m in references)
        matches = [offer for each in separate if len(each) < len(state.offers) for offer in each]
        offers = [offer for offer in state.offers if offer in matches] or state.visible_offers
    updater = SlotUpdater(state, today)
    if not offers and move_trip_to(description, state, updater) and not replace(state, trip=updater.trip).missing_slots:
        results: Results | SourceFailure = yield SearchOffers(updater.trip, Purpose.EXTRA)  # An offer shown earlier.
        offers = (
            resolve_offer_reference(description, replace(state, results=results, page=0))
            if isinstance(results, Results)
            else ()
        )
    return offers[:PAGE_SIZE], True


def _get_implied_offers(state: DialogueState) -> Sequence[Offer]:
    if state.selected_offer and state.act is not Act.QUESTION:
        return [state.selected_offer]
    narrowed = resolve_offer_reference(state.pending_selection, state) if state.pending_selection else ()
    implied = narrowed or get_focused_offers(state) or (state.selected_offer and [state.selected_offer])
    return (implied or state.visible_offers)[:PAGE_SIZE]
