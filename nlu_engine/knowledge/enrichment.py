"""Retrieving a question's context from the index."""

from nlu_engine.knowledge.concepts import extract_phrase_keys
from nlu_engine.knowledge.edges import Edge
from nlu_engine.knowledge.evidence import Context, Evidence, Method, Support
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.questions import Question
from nlu_engine.knowledge.ranking import find_main_concept, rank_evidence
from nlu_engine.knowledge.stems import build_term_key


def build_context(question: Question, index: Index, method: Method) -> Context:
    empty_evidence = (Evidence(),) * len(question.choices)
    match method:
        case Method.PLAIN:
            return Context(empty_evidence)
        case Method.PAPER:
            pairs = zip(question.choices, find_concept_edges(question, index), strict=True)
            forward = (
                edge.sentence
                for choice, edges in pairs
                for edge in edges
                if build_term_key(edge.end) == build_term_key(choice)
            )
            return Context(empty_evidence, tuple(dict.fromkeys(forward)))
        case Method.FLAGS:
            return Context(
                tuple(Evidence(support=Support(linked=bool(edges))) for edges in find_concept_edges(question, index))
            )
        case Method.RANKED:
            return Context(rank_evidence(question, index))


def find_concept_edges(question: Question, index: Index) -> list[list[Edge]]:
    """For each choice, its edges to and from the question's concept. A stated concept must match exactly."""
    if not question.concept:
        choices = [index.get_neighbours(build_term_key(choice)) for choice in question.choices]
        main = find_main_concept(extract_phrase_keys(question.text), choices, index)
        return [neighbours.get(main, []) for neighbours in choices]
    neighbours = index.get_neighbours(build_term_key(question.concept))
    return [
        [
            edge
            for edge in neighbours.get(build_term_key(choice), ())
            if {edge.start.lower(), edge.end.lower()} == {question.concept.lower(), choice.lower()}
        ]
        for choice in question.choices
    ]
