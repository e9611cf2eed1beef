"""Merging the frames of a message's less probable taggings into the n-best lists of its best frame."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from nlu_engine.frame import Mention, SemanticFrame, Slot
from nlu_engine.prediction import Polarity, Scope

MAX_ALTERNATIVE_COUNT = 2  # For each mention, so that an n-best list has three values.
TRACKED_SLOTS = frozenset(
    {Slot.ORIGIN, Slot.DESTINATION, Slot.PLACE, Slot.DATE, Slot.RETURN_DATE, Slot.ROUND_TRIP, Slot.PASSENGERS}
)


def is_tracked_value(mention: Mention) -> bool:
    """Whether `mention` gives a value to a field that identifies the trip."""
    is_asserted = mention.polarity is Polarity.AFFIRMED and mention.scope is Scope.TRIP
    return is_asserted and mention.slot in TRACKED_SLOTS and mention.value is not None


def attach_alternatives(frame: SemanticFrame, others: Iterable[tuple[SemanticFrame, float]]) -> SemanticFrame:
    """`others` are frames with their probabilities. A value's probability is the sum over the frames that have it."""
    found: list[Mention] = []
    for other, probability in others:
        for mention in filter(is_tracked_value, other.mentions):
            if any(is_tracked_value(each) and has_same_value(each, mention) for each in frame.mentions):
                continue
            earlier = next((each for each in found if has_same_value(each, mention)), None)
            total = probability + (earlier.confidence if earlier else 0)
            found = [each for each in found if each is not earlier]
            found.append(replace(mention, confidence=min(total, 1), alternatives=()))
    if not found:
        return frame
    mentions, missed = list(frame.mentions), []
    for alternative in sorted(found, key=attrgetter("confidence"), reverse=True):
        index = next((index for index, each in enumerate(mentions) if _is_rival(each, alternative)), None)
        if index is None:
            missed.append(alternative)
        else:
            ranked = sorted((*mentions[index].alternatives, alternative), key=attrgetter("confidence"), reverse=True)
            mentions[index] = replace(mentions[index], alternatives=tuple(ranked[:MAX_ALTERNATIVE_COUNT]))
    return replace(frame, mentions=tuple(mentions), missed_mentions=tuple(missed))


def has_same_value(first: Mention, second: Mention) -> bool:
    return first.slot is second.slot and first.value == second.value


def _is_rival(mention: Mention, alternative: Mention) -> bool:
    """Whether both read the same words of the message."""
    return bool(mention.text) and (mention.text in alternative.text or alternative.text in mention.text)
