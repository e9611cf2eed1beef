"""Swapping a span for another that the corpus has in the same slot."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from training.nlu.example import Example
from training.nlu.segments import TextSegment, split_example

# Values of the other flight slots fit only their own sentences: «до» cannot stand for «найдешевший».
_INTERCHANGEABLE = frozenset({
    "airline_name", "airline_code", "airport_code", "aircraft_code", "fare_basis_code", "restriction_code", "meal_code",
    "meal_description", "transport_type", "class_type", "economy", "round_trip",
    "flight_stop", "companions", "children", "infants", "adults", "age", "shift", "today_relative",
})  # fmt: skip
_CASE_ENDINGS = (
    "ими", "ами", "ями", "ого", "ому", "ий", "ій", "их", "им", "ом", "ем", "ям", "ою", "ею", "ої", "ах", "ях",
    "а", "у", "ю", "і", "и",
)  # fmt: skip


class SpanSwapper:
    def __init__(self, examples: Sequence[Example], ukrainian: bool, lookups: Mapping[str, Sequence[str]]) -> None:
        self._ukrainian = ukrainian
        self._roles = set() if ukrainian else _find_role_slots(examples)
        pools: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for example in examples:
            for segment in split_example(example):
                if key := self._get_pool_key(segment, example.intent):
                    pools[key][segment.text] = None
        self._pools = {key: list(pool) for key, pool in pools.items()}
        self._lookups = lookups

    def swap_values(
        self, segments: list[TextSegment], intent: str, probability: float, rng: random.Random
    ) -> list[TextSegment]:
        return [
            self._sample_replacement(p, intent, rng) if p.is_value and rng.random() < probability else p
            for p in segments
        ]

    def _sample_replacement(self, segment: TextSegment, intent: str, rng: random.Random) -> TextSegment:
        key = self._get_pool_key(segment, intent)
        seen, looked_up = self._pools.get(key) if key else None, self._lookups.get(segment.slot.partition("|")[0])
        pools = [pool for pool in (seen, looked_up) if pool]
        return segment.replace_text(rng.choice(rng.choice(pools))) if pools else segment

    def _get_pool_key(self, segment: TextSegment, intent: str) -> tuple[str, str] | None:
        """Roles share values, but Ukrainian endings stay. Any other value keeps its intent, which it may signal."""
        if not segment.is_value:
            return None
        if not self._ukrainian:
            return (segment.kind, "") if segment.slot in self._roles else (segment.slot, intent)
        if segment.kind not in _INTERCHANGEABLE:
            return None
        text = segment.text.lower()
        return segment.kind, "digits" if text.isdigit() else next(filter(text.endswith, _CASE_ENDINGS), "")


def _find_role_slots(examples: Sequence[Example]) -> set[str]:
    """Slots of one kind that have a value in common: `from.city` and `to.city`, but not `band.name` and `song.name`."""
    slots = defaultdict(set)
    for example in examples:
        for segment in split_example(example):
            if segment.is_value:
                slots[segment.kind, segment.text.lower()].add(segment.slot)
    return {slot for alike in slots.values() if len(alike) > 1 for slot in alike}
