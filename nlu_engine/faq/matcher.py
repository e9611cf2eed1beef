"""Deciding between an answer, suggestions and neither, over an agency's entries and the shipped ones."""

from collections.abc import Sequence
from typing import NamedTuple

from nlu_engine.faq.entries import MAX_SUGGESTION_COUNT, Entry, FaqMatch
from nlu_engine.faq.index import FaqIndex, Retrieval
from nlu_engine.faq.model import Ranker
from nlu_engine.prediction import Token
from nlu_engine.ukrainian import read_words

ANSWER_THRESHOLD = 0.6
SHIPPED_KEYWORD_THRESHOLD = 0.3  # Enough for a shipped entry whose keyword is found: its answer commits to little.
SUGGESTION_THRESHOLD = 0.06  # For the first suggestion. Below it there are none.
FURTHER_SUGGESTION_THRESHOLD = 0.02
# An agency's entry this probable is suggested beside a shipped one, whose answer could contradict it.
CONFLICT_THRESHOLD = 0.25


class Candidate(NamedTuple):
    entry: Entry
    probability: float
    keyword_count: int


def rank_candidates(retrieval: Retrieval, ranker: Ranker) -> list[Candidate]:
    """Most probable first. The rest of the probability is that of "no entry"."""
    if retrieval.exact_match:
        return [Candidate(retrieval.exact_match, 1, 0)]
    odds = ranker.compute_odds(retrieval.features)
    probabilities = [each / (1 + sum(odds)) for each in odds]
    candidates = map(Candidate, retrieval.entries, probabilities, retrieval.keyword_counts, strict=True)
    return sorted(candidates, key=lambda candidate: -candidate.probability)


def select_match(candidates: Sequence[Candidate], keyword_threshold: float = ANSWER_THRESHOLD) -> FaqMatch:
    """An entry with no examples answers whenever it has the most keywords in the question, and no other is certain."""
    if not candidates:
        return FaqMatch()
    best, by_keywords = candidates[0], max(candidates, key=lambda candidate: candidate.keyword_count)
    if best.probability >= (keyword_threshold if best.keyword_count else ANSWER_THRESHOLD):
        return FaqMatch(best.entry, probability=best.probability)
    if by_keywords.keyword_count and not by_keywords.entry.list_examples():
        return FaqMatch(by_keywords.entry, probability=by_keywords.probability)
    threshold = FURTHER_SUGGESTION_THRESHOLD if best.probability >= SUGGESTION_THRESHOLD else SUGGESTION_THRESHOLD
    suggestions = tuple(each.entry for each in candidates if each.probability >= threshold or each.keyword_count)
    return FaqMatch(None, suggestions[:MAX_SUGGESTION_COUNT], probability=best.probability)


class FaqMatcher:
    def __init__(self, agency_index: FaqIndex, shipped_index: FaqIndex, ranker: Ranker) -> None:
        self._agency_index = agency_index
        self._shipped_index = shipped_index
        self._ranker = ranker
        self._replacements: dict[str, Entry | None] = {}  # By the topic of a shipped entry.

    def match_words(self, words: Sequence[Token], excludes_shipped: bool = False) -> FaqMatch:
        agency = self._match_index(self._agency_index, words)
        if excludes_shipped:
            return agency
        shipped = self._match_index(self._shipped_index, words, SHIPPED_KEYWORD_THRESHOLD)
        topic = shipped.entry.topic if shipped.entry else ""
        probability = max(agency.probability, shipped.probability)
        if agency.entry:
            return FaqMatch(agency.entry, (), topic, probability)
        shipped_entries = [shipped.entry] if shipped.entry else shipped.suggestions
        entries = [self._find_replacement(entry) or entry for entry in shipped_entries]
        is_certain = shipped.entry and (entries[0] is shipped.entry or shipped.probability >= ANSWER_THRESHOLD)
        if is_certain and (entries[0] in agency.suggestions[:1] or agency.probability < CONFLICT_THRESHOLD):
            return FaqMatch(entries[0], (), topic, probability)
        # The agency's suggestions keep their buttons, except the last one when a shipped entry is certain.
        own_count = MAX_SUGGESTION_COUNT - bool(shipped.entry and entries[0] not in agency.suggestions)
        suggestions = {entry.key: entry for entry in (*agency.suggestions[:own_count], *entries)}
        return FaqMatch(None, tuple(suggestions.values())[:MAX_SUGGESTION_COUNT], topic, probability)

    def _match_index(
        self, index: FaqIndex, words: Sequence[Token], keyword_threshold: float = ANSWER_THRESHOLD
    ) -> FaqMatch:
        return select_match(rank_candidates(index.retrieve_entries(words), self._ranker), keyword_threshold)

    def _find_replacement(self, shipped_entry: Entry) -> Entry | None:
        """The agency's entry on the same subject: the one that answers the shipped entry's first example."""
        if shipped_entry.topic not in self._replacements:
            match = self._match_index(self._agency_index, read_words(shipped_entry.title))
            self._replacements[shipped_entry.topic] = match.entry
        return self._replacements[shipped_entry.topic]
