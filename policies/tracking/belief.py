"""The belief over each required field: `Trip` has its top hypothesis, and `DialogueState.rivals` has the others."""

from collections.abc import Iterator, Sequence
from datetime import date
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from nlu_engine.frame import Act, Mention, SemanticFrame, Slot
from nlu_engine.values import DateRange
from policies.state.dialogue import DialogueState, Hypothesis
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS, Party, Trip
from policies.tracking.roles import assign_roles, is_same_place
from policies.tracking.slot_updater import SlotUpdater

MAX_RIVAL_COUNT = 2
MIN_RIVAL_PROBABILITY = 0.02
MAX_SUMMED_PROBABILITY = 0.999  # Two readings of one value may add up to more than 1. Only a confirmation gives 1.
RETURN_SLOTS = (Slot.RETURN_DATE, Slot.ROUND_TRIP)

type Distribution = dict[Any, float]


def update_belief(
    before: DialogueState,
    state: DialogueState,
    frame: SemanticFrame,
    values: Sequence[Mention],
    updater: SlotUpdater,
    today: date,
) -> DialogueState:
    """Apply b′(v) = p(v) + (1 − Σp)·b(v), once `updater` has the top hypothesis of each of `values`."""
    alternatives = list(_assign_alternative_roles(before, frame, values))
    has_return = updater.trip.round_trip is not None
    returns = (each.confidence for each in alternatives if each.slot in RETURN_SLOTS and each.value is not False)
    missed_return = 0.0 if has_return else max((state.missed_return_probability, *returns))
    rivals = {}
    for slot in REQUIRED_SLOTS:
        is_untouched = updater.trip[slot] is before.trip[slot] and slot not in state.rivals
        if (is_untouched and not alternatives) or (updater.trip[slot] and updater.confidence.get(slot, 1) >= 1):
            continue
        observed = _resolve_alternatives(before, slot, alternatives, today)
        if hypotheses := _update_slot(before, state, slot, observed, updater):
            rivals[slot] = hypotheses
    return replace(state, rivals=rivals, missed_return_probability=missed_return)


def _assign_alternative_roles(
    state: DialogueState, frame: SemanticFrame, values: Sequence[Mention]
) -> Iterator[Mention]:
    """A bare place takes the role of the endpoint that it competes with. Any other reading gets a role of its own."""
    unassigned = list(frame.missed_mentions)
    for mention in values:
        for alternative in mention.alternatives:
            if alternative.slot is Slot.PLACE and mention.slot in ENDPOINT_SLOTS:
                yield replace(alternative, slot=mention.slot)
            else:
                unassigned.append(alternative)
    for alternative in unassigned:
        yield from assign_roles(state, replace(frame, mentions=(alternative,)))


def _resolve_alternatives(
    state: DialogueState, slot: Slot, alternatives: Sequence[Mention], today: date
) -> Distribution:
    observed: Distribution = {}
    for mention in alternatives:
        if mention.slot is slot:
            scratch = SlotUpdater(state, today)
            scratch.apply_mentions([mention])
            if slot in scratch.mentioned_slots and scratch.trip[slot] is not None:
                observed[scratch.trip[slot]] = observed.get(scratch.trip[slot], 0) + mention.confidence
    return observed


def _update_slot(
    before: DialogueState, state: DialogueState, slot: Slot, observed: Distribution, updater: SlotUpdater
) -> tuple[Hypothesis, ...]:
    """Return the rivals of `slot`. A message may ask for a change, so a value that it lacks never displaces its own."""
    old_value, value = before.trip[slot], updater.trip[slot]
    prior = {each.trip[slot]: each.probability for each in state.rivals.get(slot, ())}
    old_probability = before.confidence.get(slot, 1.0) if old_value else 0.0
    is_new = value is not None and value != old_value
    if is_new and slot not in updater.mentioned_slots:
        return ()  # A swap or an undo.
    if old_value and value != old_value:
        if state.act is Act.NO:
            remainder = max(1 - old_probability, sum(prior.values()))
            prior = {rival: probability / remainder for rival, probability in prior.items()}
        elif value is not None:
            prior[old_value] = old_probability
    top_probability = updater.confidence[slot] if is_new else 0.0
    prior_weight = max(0.0, 1 - top_probability - sum(observed.values()))
    belief = {rival: prior_weight * probability for rival, probability in prior.items()}
    for rival, probability in (*observed.items(), *([(value, top_probability)] if is_new else ())):
        belief[rival] = belief.get(rival, 0) + probability
    if is_new:
        value = max(
            (value, *(rival for rival in observed if _is_eligible(rival, slot, updater.trip))), key=belief.__getitem__
        )
        if value != updater.trip[slot]:
            updater.set_slot(slot, value)
            updater.apply_mentions([])  # The return date follows the departure.
        updater.confidence[slot] = min(belief[value], max(top_probability, MAX_SUMMED_PROBABILITY))
    elif value is not None:
        updater.confidence[slot] *= prior_weight
    max_probability = 1 - updater.confidence.get(slot, 0)
    ranked = sorted(
        ((rival, min(each, max_probability)) for rival, each in belief.items()), key=itemgetter(1), reverse=True
    )
    return tuple(
        Hypothesis(Trip(**{slot.value: rival}), round(probability, 4))
        for rival, probability in ranked
        if rival != value and probability >= MIN_RIVAL_PROBABILITY and _is_eligible(rival, slot, updater.trip)
    )[:MAX_RIVAL_COUNT]


def _is_eligible(value: object, slot: Slot, trip: Trip) -> bool:
    """A rival is one place, one day or a count of adults, so that one button can set it."""
    match value:
        case DateRange(first, last):
            return first == last
        case Party():
            return not (value.children or (trip.passengers and trip.passengers.children))
    other_endpoint = next(trip[end] for end in ENDPOINT_SLOTS if end is not slot)
    return not is_same_place(str(value), other_endpoint)
