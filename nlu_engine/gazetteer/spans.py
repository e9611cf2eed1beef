"""Matches a whole span against an index, skipping filler words and rejecting look-alikes."""

from collections.abc import Sequence

from nlu_engine.gazetteer.folding import fold_spelling
from nlu_engine.gazetteer.index import EntityCandidates, NameIndex
from nlu_engine.gazetteer.inflection import generate_nominatives
from nlu_engine.gazetteer.records import Match


class SpanMatcher:
    def __init__(self, fillers: Sequence[str], lookalikes: Sequence[str]) -> None:
        self._fillers = frozenset(fold_spelling(" ".join(fillers)).split())
        self._lookalikes = frozenset(lookalikes)
        self._folded_lookalikes = frozenset(fold_spelling("\n".join(lookalikes)).replace(" ", "").split())

    def find_match(self, index: NameIndex, text: str) -> Match:
        variants = self._generate_variants(text)
        if codes := self._match_exact(index, variants):
            return Match(codes, 1.0)
        if not variants or self.is_lookalike("".join(variants[-1])):
            return Match()
        return max((index.find_nearest(words) for words in variants), key=lambda match: match.score)

    def find_exact(self, index: NameIndex, text: str) -> EntityCandidates:
        return self._match_exact(index, self._generate_variants(text))

    def has_only_fillers(self, text: str) -> bool:
        return self._fillers.issuperset(fold_spelling(text).split())

    def _generate_variants(self, text: str) -> list[list[str]]:
        """The folded words as they are, then without the fillers at their ends. A name may hold one: Air France."""
        if text.casefold() in self._lookalikes:  # Before folding, which makes «ним» and Нім one.
            return []
        words = fold_spelling(text).split()
        if not (kept := [position for position, word in enumerate(words) if word not in self._fillers]):
            return []
        start, end = kept[0], kept[-1] + 1
        cuts = dict.fromkeys([(0, len(words)), (min(start, 1), len(words)), (start, len(words)), (start, end)])
        return [words[left:right] for left, right in cuts]

    def _match_exact(self, index: NameIndex, variants: Sequence[Sequence[str]]) -> EntityCandidates:
        for words in variants:
            if codes := index.find_listed(words):
                return codes
        for words in variants:
            if "".join(words) not in self._folded_lookalikes and (codes := index.find_inflected(words)):
                return codes
        return ()

    def is_lookalike(self, word: str) -> bool:
        return not self._folded_lookalikes.isdisjoint([word, *generate_nominatives(word)])
