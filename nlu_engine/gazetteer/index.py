"""Names to codes: a listed form, a regular inflection of one, or a typo."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import exp

from rapidfuzz import process
from rapidfuzz.distance import OSA

from nlu_engine.gazetteer.folding import fold_sound, fold_spelling
from nlu_engine.gazetteer.inflection import generate_adjective_bases, generate_nominatives
from nlu_engine.gazetteer.records import Match
from nlu_engine.gazetteer.typos import RARE_NAME, SLIGHT, compute_typo_cost, get_max_cost

SOUND_ALIKE_SCORE = 0.95
MAX_ALTERNATIVE_COUNT = 2
# In letters. Below these, too many ordinary words would pass for names.
MIN_TYPO_LENGTH, MIN_PHONETIC_LENGTH, MIN_TWO_EDIT_LENGTH = 4, 5, 6

EntityCandidates = tuple[str, ...]
Name = tuple[str, EntityCandidates, bool]  # The text, what it names, and whether it takes regular endings.


class NameIndex:
    """Look-ups take the words of `fold_spelling`, and ignore the spaces between them."""

    def __init__(self, names: Sequence[Name], popular: Iterable[str]) -> None:
        self._popular = frozenset(popular)
        spellings = fold_spelling("\n".join(text for text, _, _ in names)).replace(" ", "")
        self._listed: dict[str, EntityCandidates] = {}
        self._nominatives: dict[str, EntityCandidates] = {}
        self._sounds: dict[str, EntityCandidates] = {}
        keys = zip(spellings.split("\n"), fold_sound(spellings).split("\n"), strict=True)
        for (_, codes, inflects), (spelling, sound) in zip(names, keys, strict=True):
            _add_codes(self._listed, spelling, codes)
            _add_codes(self._sounds, sound, codes)
            if inflects:
                _add_codes(self._nominatives, spelling, codes)
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for spelling in self._listed:
            self._by_length[len(spelling)].append(spelling)

    def find_listed(self, words: Sequence[str]) -> EntityCandidates:
        return self._listed.get("".join(words), ())

    def find_inflected(self, words: Sequence[str]) -> EntityCandidates:
        """A name in any case, or an adjective made from it."""
        head = "".join(words[:-2])  # Only the last two words change: «Кривим Рогом».
        tails = product(*([word, *generate_nominatives(word)] for word in words[-2:]))
        codes = _collect_codes(self._nominatives, (head + "".join(tail) for tail in tails))
        return codes or _collect_codes(self._nominatives, generate_adjective_bases("".join(words)))

    def find_nearest(self, words: Sequence[str]) -> Match:
        """The names with the lowest typo cost for `words`, if that cost is within the limit."""
        typed = "".join(words)
        if len(typed) < MIN_TYPO_LENGTH:
            return Match()
        if len(sound := fold_sound(typed)) >= MIN_PHONETIC_LENGTH and (codes := self._sounds.get(sound)):
            return Match(codes, SOUND_ALIKE_SCORE)
        edits = 2 if len(typed) >= MIN_TWO_EDIT_LENGTH else 1
        costs = {name: compute_typo_cost(typed, name, edits) for name in self._find_within_distance(typed, edits)}
        min_cost = min(costs.values(), default=0)
        # A name whose cost is within `SLIGHT` of the minimum is also a candidate.
        candidates = [name for name in costs if costs[name] <= min_cost + SLIGHT]
        candidates.sort(key=lambda name: (costs[name], self._is_rare(name)))
        if candidates and not self._is_rare(candidates[0]):  # Unless it is both further and not popular.
            candidates = [name for name in candidates if costs[name] == min_cost or not self._is_rare(name)]
        if not any(costs[name] <= self._get_cost_limit(typed, name) for name in candidates):
            return Match(alternatives=self._score_alternatives(typed, costs, ()))
        codes = _collect_codes(self._listed, candidates)
        score = round(SOUND_ALIKE_SCORE - min_cost / (3 * len(typed)), 2)
        return Match(codes, score, self._score_alternatives(typed, costs, codes))

    def _score_alternatives(
        self, typed: str, costs: Mapping[str, float], matched: EntityCandidates
    ) -> tuple[tuple[str, float], ...]:
        """A softmax over the names in `costs` and the hypothesis that `typed` is no name, without `matched`."""
        weights: dict[str, float] = {}
        for name, cost in costs.items():
            code = self._listed[name][0]
            weights[code] = max(weights.get(code, 0), exp(self._get_cost_limit(typed, name) - cost))
        total = 1 + sum(weights.values())
        ranked = sorted((code for code in weights if code not in matched), key=weights.__getitem__, reverse=True)
        return tuple((code, weights[code] / total) for code in ranked[:MAX_ALTERNATIVE_COUNT])

    def _find_within_distance(self, typed: str, edits: int) -> list[str]:
        names: list[str] = []
        for length in range(len(typed) - edits, len(typed) + edits + 1):
            names += self._by_length.get(length, ())
        near = process.extract(typed, names, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return [name for name, _, _ in near]

    def _get_cost_limit(self, typed: str, name: str) -> int:
        return get_max_cost(min(len(name), len(typed) + 1)) - (RARE_NAME if self._is_rare(name) else 0)

    def _is_rare(self, name: str) -> bool:
        return self._popular.isdisjoint(self._listed[name])


def _add_codes(table: dict[str, EntityCandidates], key: str, codes: EntityCandidates) -> None:
    if (known := table.setdefault(key, codes)) != codes:
        table[key] = tuple(dict.fromkeys(known + codes))


def _collect_codes(table: Mapping[str, EntityCandidates], keys: Iterable[str]) -> EntityCandidates:
    return tuple(dict.fromkeys(code for key in keys for code in table.get(key, ())))
