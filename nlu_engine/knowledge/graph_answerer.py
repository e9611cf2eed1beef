"""Answering a question from the graph's edges, with no model."""

import re
from collections.abc import Iterator
from math import isclose, log, log1p
from typing import NamedTuple

from nlu_engine.knowledge.answers import Basis, Option
from nlu_engine.knowledge.concepts import extract_phrase_keys
from nlu_engine.knowledge.edges import Edge, find_cued_relations
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.questions import Question
from nlu_engine.knowledge.ranking import MAX_FACT_COUNT, MAX_INTERMEDIATE_DEGREE
from nlu_engine.knowledge.stems import build_term_key

CUE_FACTOR = 3.0  # For an edge whose relation the question asks about, such as AtLocation after "where".
SUBPHRASE_FACTOR = 0.5  # For an edge from one word of a longer choice.
PATH_FACTOR = 0.5  # For two edges through an intermediate concept.
INHERITING_RELATIONS = frozenset({"IsA", "PartOf", "Synonym", "FormOf"})  # A path needs one, or it implies little.

_NEGATION = re.compile(r"\b(?:not|never|cannot|except|\w+n['’]t|не|ніколи|о?крім)\b")
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])\s+(?=\w)")


class Link(NamedTuple):
    """The connection of one of the question's concepts to a choice."""

    score: float
    edges: tuple[Edge, ...]


class GraphAnswerer:
    def __init__(self, index: Index) -> None:
        self._index = index

    def rank_choices(self, question: Question) -> list[Option]:
        """Every choice, in descending order of evidence."""
        text = question.text.lower()
        is_negated = bool(_NEGATION.search(_SENTENCE_BOUNDARY.split(text)[-1]))
        scorer = _LinkScorer(self._index, extract_phrase_keys(text), find_cued_relations(text), is_negated)
        links = [scorer.find_links(choice) for choice in question.choices]
        scores = [sum(link.score for link in choice_links) for choice_links in links]
        basis = Basis.ABSTAINED if isclose(*sorted(scores)[-2:]) else Basis.GRAPH
        total = sum(scores) or 1
        options = (
            Option(choice, score / total, _list_facts(choice_links), basis)
            for choice, score, choice_links in zip(question.choices, scores, links, strict=True)
        )
        return sorted(options, key=lambda option: -option.confidence)


class _LinkScorer(NamedTuple):
    graph: Index
    concepts: list[str]
    cued_relations: frozenset[str]
    is_negated: bool

    def find_links(self, choice: str) -> list[Link]:
        """The best link from each concept, in descending order of score."""
        key = build_term_key(choice)
        factors = dict.fromkeys(extract_phrase_keys(choice), SUBPHRASE_FACTOR) | {key: 1.0}
        candidates = (self._iterate_links(concept, key, factors) for concept in self.concepts)
        best = (max(links, default=Link(0, ())) for links in candidates)
        return sorted((link for link in best if link.score), reverse=True)

    def _iterate_links(self, concept: str, choice_key: str, factors: dict[str, float]) -> Iterator[Link]:
        neighbours = self.graph.get_neighbours(concept)
        for key, factor in factors.items():
            for edge in neighbours.get(key, ()):
                yield Link(factor * self._score_edge(edge) * self._compute_rarity(concept, key), (edge,))
        if self.is_negated:
            return
        choice_neighbours = self.graph.get_neighbours(choice_key)
        for step in neighbours.keys() & choice_neighbours.keys():
            first, second = neighbours[step][0], choice_neighbours[step][0]
            is_chain = build_term_key(first.end) == step == build_term_key(second.start)
            relations = {first.relation, second.relation}
            is_negative = first.is_negative or second.is_negative
            is_inferable = is_chain and not is_negative and relations & INHERITING_RELATIONS
            if is_inferable and len(self.graph.get_neighbours(step)) < MAX_INTERMEDIATE_DEGREE:
                yield Link(PATH_FACTOR * self._compute_rarity(concept, step, choice_key), (first, second))

    def _score_edge(self, edge: Edge) -> float:
        """A negated question takes only negative edges. Any other takes one only if it cues the relation."""
        is_cued = edge.relation in self.cued_relations
        if edge.is_negative != self.is_negated and not (edge.is_negative and is_cued):
            return 0
        return (CUE_FACTOR if is_cued else 1) * (1 + log1p(max(edge.weight, 0)))

    def _compute_rarity(self, *concepts: str) -> float:
        """An edge says little about a concept that has thousands."""
        rarity = 1.0
        for concept in concepts:
            rarity /= log(8 + len(self.graph.get_neighbours(concept)))
        return rarity


def _list_facts(links: list[Link]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(edge.sentence for edge in link.edges) for link in links))[:MAX_FACT_COUNT]
