"""Builds a semantic frame from a prediction. Slots, scopes and polarities are the model's; values are resolved here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

from msgspec.structs import replace

from nlu_engine.alternatives import TRACKED_SLOTS, attach_alternatives
from nlu_engine.decoder import MIN_ALTERNATIVE_PROBABILITY
from nlu_engine.frame import Act, Mention, Numbers, SemanticFrame, Slot
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.phrases import Phrases
from nlu_engine.prediction import NO_INTENT, NluPrediction, Polarity, Scope, Span
from nlu_engine.resolvers.legs import assign_legs, has_several_legs
from nlu_engine.resolvers.offers import find_pronoun_reference
from nlu_engine.resolvers.places import is_in_country
from nlu_engine.resolvers.repairs import repair_prediction
from nlu_engine.resolvers.slots import PLACES, PositionedMention, get_slot, resolve_group

__all__ = ["PLACES", "build_frame"]

NUMBER_SEPARATORS = frozenset({",", "і", "й", "и", "та", "."})
MAX_BARE_NUMBER_DIGITS = 4

type GroupKey = tuple[Slot, Polarity, Scope, int]  # The last item is the leg index.


def build_frame(prediction: NluPrediction) -> SemanticFrame:
    """The acts of `prediction` and its resolved mentions in text order, each with its n-best alternatives."""
    frame = _build_best_frame(prediction)
    readings = [
        (replace(prediction, spans=each.spans), each.probability)
        for each in prediction.alternatives
        if _list_tracked_spans(each.spans) != _list_tracked_spans(prediction.spans)
    ]
    if frame.acts == (Act.OUT_OF_SCOPE,):  # Its values are the alternative to rejecting the message.
        readings = [(replace(prediction, acts=((Act.VALUE, 1.0),)), 1 - frame.confidence)] if prediction.spans else []
    frame = attach_alternatives(frame, ((_build_best_frame(each), probability) for each, probability in readings))
    runner_ups = [
        (Act(act), probability)
        for act, probability in prediction.act_probabilities.items()
        if probability >= MIN_ALTERNATIVE_PROBABILITY and act not in frame.acts
    ]
    return replace(frame, act_alternatives=tuple(sorted(runner_ups, key=itemgetter(1), reverse=True)))


def _list_tracked_spans(spans: Sequence[Span]) -> list[tuple[object, ...]]:
    """Taggings that agree on these give the same trip, so only one of them is resolved."""
    return [(s.start, s.end, s.slot, s.polarity, s.scope) for s in spans if get_slot(s) in TRACKED_SLOTS]


def _build_best_frame(prediction: NluPrediction) -> SemanticFrame:
    if numbers := _parse_bare_numbers(prediction):
        return SemanticFrame(Act.VALUE, (numbers,), prediction=prediction)
    acts = _select_acts(prediction)
    mentions: list[Mention] = []
    hints: list[Mention] = []
    if acts[0] is not Act.OUT_OF_SCOPE or len(acts) > 1:
        phrases = Phrases(repair_prediction(prediction))
        spans = [span for span in phrases.spans if span.scope is not Scope.MENTIONED]
        leg_indexes = assign_legs(spans, phrases, acts)
        if Act.MULTI_CITY in acts and spans and not any(leg_indexes.values()) and not has_several_legs(spans, phrases):
            acts = [act for act in acts if act is not Act.MULTI_CITY] or [Act.INFORM]
        elif any(leg_indexes.values()) and Act.MULTI_CITY not in acts:
            acts = [Act.MULTI_CITY, *(act for act in acts if act not in (Act.INFORM, Act.VALUE))]
        positioned = list(_resolve_spans(leg_indexes, phrases))
        if pronoun := find_pronoun_reference(phrases, acts):
            positioned.append(pronoun)
        mentions = _share_month([mention for _, mention in sorted(positioned, key=itemgetter(0))])
        mentioned = dict.fromkeys((span for span in phrases.spans if span.scope is Scope.MENTIONED), 0)
        hints = [mention for _, mention in _resolve_spans(mentioned, phrases) if mention.value is not None]
        mentions = [_borrow_month(mention, hints) for mention in mentions]
    return SemanticFrame(
        acts[0],
        tuple(mentions),
        prediction.act_confidence,
        prediction.intent,
        tuple(acts[1:]),
        prediction,
        hints=tuple(hints),
    )


def _select_acts(prediction: NluPrediction) -> list[Act]:
    acts = [Act(name) for name, _ in prediction.acts]
    has_request = prediction.intent != NO_INTENT and prediction.intents[0][1] > prediction.act_confidence
    if acts[0] is Act.OUT_OF_SCOPE and has_request:
        acts[0] = Act.INFORM  # The intent and act heads disagree, and the more confident one wins.
    return list(dict.fromkeys(acts))


def _parse_bare_numbers(prediction: NluPrediction) -> Mention | None:
    """Without context the model can only guess the role of digits alone, so the tracker assigns it."""
    words = [word.text for word in prediction.words if word.text not in NUMBER_SEPARATORS]
    if not words or not all(word.isdecimal() and len(word) <= MAX_BARE_NUMBER_DIGITS for word in words):
        return None
    if any(get_slot(span) in (Slot.PHONE, Slot.BIRTH) or span.scope is not Scope.TRIP for span in prediction.spans):
        return None
    if len(words) > 1 and any(span.slot.endswith(".date") for span in prediction.spans):
        return None
    return Mention(Slot.NUMBER, Numbers(tuple(map(int, words))), text=" ".join(words))


def _resolve_spans(leg_indexes: dict[Span, int], phrases: Phrases) -> Iterator[PositionedMention]:
    groups: dict[GroupKey, list[Span]] = defaultdict(list)
    arrival_groups: dict[GroupKey, list[Span]] = defaultdict(list)
    for span, leg_index in leg_indexes.items():
        if slot := get_slot(span):
            target = arrival_groups if span.slot.startswith("arrive_date") else groups
            target[slot, span.polarity, span.scope, leg_index].append(span)
    # The arrival date stands in for the departure date only when that is not given.
    groups = arrival_groups | groups
    _merge_town_with_country(groups)
    for (slot, _, _, leg_index), spans in groups.items():
        for start, mention in resolve_group(slot, spans, phrases):
            yield start, replace(mention, leg_index=leg_index)


def _merge_town_with_country(groups: dict[GroupKey, list[Span]]) -> None:
    """In «Меммінген, це в Німеччині» only the country has a role."""
    bare_key = (Slot.PLACE, Polarity.AFFIRMED, Scope.TRIP, 0)
    for slot in (Slot.ORIGIN, Slot.DESTINATION):
        key = (slot, *bare_key[1:])
        spans = groups.get(key, ())
        if len(spans) == len(groups.get(bare_key, ())) == 1 and is_in_country(groups[bare_key][0], spans[0]):
            groups[key] = groups.pop(bare_key)


def _borrow_month(mention: Mention, hints: Sequence[Mention]) -> Mention:
    """In «весілля 29 травня, а лечу 24-го», the month is only mentioned."""
    dates = [hint.value for hint in hints if isinstance(hint.value, DatePhrase) and hint.value.start.month]
    if not (dates and isinstance(mention.value, DatePhrase) and mention.value.start.day):
        return mention
    return replace(mention, value=mention.value.with_month_of(DatePhrase(replace(dates[-1].start, day=None))))


def _share_month(mentions: Sequence[Mention]) -> list[Mention]:
    """Copy a month that is said once: «з 10 по 15 липня», «не 5 липня, а 6-го», «Рим 3 травня, Париж 7-го»."""
    dates = {index: mention.value for index, mention in enumerate(mentions) if isinstance(mention.value, DatePhrase)}

    def find_indexes(slot: Slot, scope: Scope, polarity: Polarity = Polarity.AFFIRMED) -> list[int]:
        key = (slot, scope, polarity)
        return [i for i in dates if (mentions[i].slot, mentions[i].scope, mentions[i].polarity) == key]

    for scope in (Scope.BOOKING, Scope.OFFER, Scope.TRIP):
        indexes = find_indexes(Slot.DATE, scope)
        for index in indexes:
            for rejected in find_indexes(Slot.DATE, scope, Polarity.NEGATED):
                if dates[index].start.day and not dates[index].end:
                    dates[index] = dates[index].with_month_of(DatePhrase(replace(dates[rejected].start, day=None)))
        for earlier, later in pairwise(indexes):
            dates[later] = dates[later].with_month_after(dates[earlier])
        chain = indexes + find_indexes(Slot.RETURN_DATE, scope)[:1]
        for later, earlier in pairwise(reversed(chain)):
            dates[earlier] = dates[earlier].with_month_of(dates[later])
    return [replace(mention, value=dates.get(index, mention.value)) for index, mention in enumerate(mentions)]
