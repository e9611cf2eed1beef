"""Rules that make a choice fit exactly one of the shown offers."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from nlu_engine.frame import ABOUT_TRIP, Act, Budget, EntityCandidates, Mention, OfferRank, SemanticFrame, Slot
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.resolvers.wording import (
    CEILING_STEMS,
    LIMITING_STEMS,
    OTHER_STEMS,
    TAKING_STEMS,
    has_stem,
    is_bare_value,
    is_inquiry,
    is_question,
)
from policies.actions import Action
from policies.state.dialogue import DialogueState
from policies.state.trip import ENDPOINT_SLOTS
from policies.tracking.references import DESCRIPTIVE_SLOTS, build_description, resolve_offer_reference
from policies.tracking.rescoring.acts import ITINERARY_SLOTS, is_runner_up
from policies.tracking.tracker import SELECTING_ACTS

MIN_CHOICE_PROBABILITY = 0.05
MIN_BARE_CHOICE_PROBABILITY = 0.25  # «без пересадок» alone is a filter far more often.
FILTER_SLOTS = DESCRIPTIVE_SLOTS - ITINERARY_SLOTS - {Slot.BUDGET}


def select_by_filter(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A filter that one shown offer passes selects it, if the message may be a choice."""
    if frame.act not in (*ABOUT_TRIP, Act.RECOMMEND) or state.pending_action is not Action.SHOW_OFFERS:
        return frame
    is_statement = not (is_question(frame) or has_stem(frame, LIMITING_STEMS))
    is_statement = is_statement and (frame.act is Act.RECOMMEND or not is_inquiry(frame))
    min_probability = MIN_BARE_CHOICE_PROBABILITY if is_bare_value(frame) else MIN_CHOICE_PROBABILITY
    if not (is_statement and (is_runner_up(frame, Act.CHOOSE, min_probability) or has_stem(frame, TAKING_STEMS))):
        return frame
    filters = tuple(mention for mention in frame.mentions if not _restates_endpoint(state, mention))
    is_filter = bool(filters) and all(mention.slot in FILTER_SLOTS for mention in filters)
    if is_filter and len(state.offers) > 1 and _count_matches(state, filters, today) == 1:
        return replace(frame, act=Act.CHOOSE, secondary_acts=(), mentions=filters)
    return frame


def apply_price_ceiling(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A sum that no offer costs is a limit if a word or its currency says so. One offer within it is selected."""
    if len(frame.mentions) != 1 or not state.offers or not (SELECTING_ACTS | {Act.VALUE}).issuperset(frame.acts):
        return frame
    (mention,) = frame.mentions
    if not isinstance(mention.value, Budget) or _count_matches(state, frame.mentions, today):
        return frame
    limit, is_choice = mention.value.limit, frame.act in SELECTING_ACTS
    if not has_stem(frame, CEILING_STEMS) and limit.currency in (None, state.offers[0].currency):
        return frame
    total = limit.amount * (1 if mention.value.for_all else state.party.size)
    within = [offer for offer in state.offers if limit.currency in (None, offer.currency) and offer.total <= total]
    if is_choice and len(within) == 1:
        return replace(frame, mentions=(Mention(Slot.OFFER, state.offers.index(within[0]) + 1, scope=Scope.OFFER),))
    return replace(frame, act=Act.VALUE, secondary_acts=(), mentions=(replace(mention, scope=Scope.TRIP),))


def change_airline(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """«іншою авіакомпанією» names no airline, so it rules out the one last talked about."""
    if len(frame.mentions) != 1 or frame.act not in (Act.CHOOSE, Act.VALUE) or not has_stem(frame, OTHER_STEMS):
        return frame
    (mention,) = frame.mentions
    if mention.slot is not Slot.AIRLINE or mention.value is not None or mention.polarity is Polarity.CLEARED:
        return frame
    return replace(frame, act=Act.VALUE, mentions=(replace(mention, polarity=Polarity.NEGATED, scope=Scope.TRIP),))


def resolve_contrast(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A choice may first name the offers that it passes over: «перший зарано, беру інший»."""
    others = [replace(hint, scope=Scope.OFFER) for hint in frame.hints if hint.value is OfferRank.OTHER]
    mentions = (*frame.mentions, *others[:1])
    if not (SELECTING_ACTS.issuperset(frame.acts) and len(mentions) > 1 and state.offers):
        return frame
    negated = [(mention.slot, mention.value) for mention in mentions if mention.polarity is Polarity.NEGATED]
    mentions = tuple(m for m in mentions if m.polarity is Polarity.NEGATED or (m.slot, m.value) not in negated)
    if mentions[-1].value is OfferRank.OTHER:
        readings: list[tuple[Mention, ...]] = [
            (*(replace(m, polarity=Polarity.NEGATED) for m in mentions[:-1]), mentions[-1])
        ]
    elif mentions[-1].value is OfferRank.MIDDLE:
        readings = [mentions[-1:]]
    elif all(m.slot in FILTER_SLOTS | {Slot.BUDGET} for m in mentions) and not _count_matches(state, mentions, today):
        readings = [mentions[start:] for start in range(1, len(mentions)) if _starts_clause(frame, mentions, start)]
    else:
        readings = []
    fallback = tuple(mention for mention in mentions if mention not in others)
    return replace(frame, mentions=next((r for r in readings if _count_matches(state, r, today) == 1), fallback))


def apply_hints(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """A choice that fits several offers takes each hint that leaves fewer of them."""
    if not SELECTING_ACTS.issuperset(frame.acts) or (state.selected_offer and not frame.mentions):
        return frame
    for hint in frame.hints:
        # «з валізою, а з таких дешевший» ranks only the offers with a bag.
        has_bag = hint.slot is Slot.BAGGAGE and hint.value is True
        known = [mention for mention in frame.mentions if not (has_bag and isinstance(mention.value, OfferRank))]
        reference = replace(hint, scope=Scope.OFFER)
        is_usable = hint.slot in DESCRIPTIVE_SLOTS and hint.slot is not Slot.DATE
        if is_usable and 0 < _count_matches(state, [*known, reference], today) < _count_matches(state, known, today):
            frame = replace(frame, mentions=(*frame.mentions, reference))
    return frame


def refer_to_earlier_search(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    """In «той, що ти показував на 25-те», a date that was searched for identifies the offer."""
    if SELECTING_ACTS.isdisjoint(frame.acts) or any(mention.slot is Slot.DATE for mention in frame.mentions):
        return frame
    searched = {entry.trip.date for entry in state.history} - {None, state.trip.date}
    for hint in frame.hints:
        if hint.slot is Slot.DATE and build_description([hint], state, today).dates in searched:
            return replace(frame, mentions=(*frame.mentions, replace(hint, scope=Scope.OFFER)))
    return frame


def _restates_endpoint(state: DialogueState, mention: Mention) -> bool:
    codes = mention.value.options if isinstance(mention.value, EntityCandidates) else ()
    return mention.slot in ENDPOINT_SLOTS and codes == (state.trip[mention.slot],)


def _count_matches(state: DialogueState, mentions: Sequence[Mention], today: date) -> int:
    return len(resolve_offer_reference(build_description(mentions, state, today), state))


def _starts_clause(frame: SemanticFrame, mentions: Sequence[Mention], index: int) -> bool:
    """Whether punctuation and at least two words part the mention at `index` from the one before it."""
    text = frame.prediction.text if frame.prediction else ""
    gap = text.partition(mentions[index - 1].text or " ")[2].partition(mentions[index].text or " ")[0]
    return any(mark in gap for mark in ",.;") and len(gap.split()) > 2
