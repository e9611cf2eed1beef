"""`Method.RANKED`: for each choice, the facts that best connect it to the question."""

from collections import Counter
from math import log, log1p, sqrt

from nlu_engine.knowledge.concepts import extract_phrase_keys
from nlu_engine.knowledge.edges import Edge
from nlu_engine.knowledge.evidence import Evidence, Support
from nlu_engine.knowledge.index import Index, Neighbours
from nlu_engine.knowledge.questions import Question
from nlu_engine.knowledge.stems import build_term_key

MAX_FACT_COUNT = 3
MAX_INTERMEDIATE_DEGREE = 100  # Hubs such as "person" or "thing" connect almost any two concepts.


def find_main_concept(concepts: list[str], choices: list[Neighbours], index: Index) -> str:
    """The concept that is joined to most choices; of equals, the longest and then the rarest."""
    links = Counter(concept for neighbours in choices for concept in concepts if concept in neighbours)
    return max(links, key=lambda name: (links[name], name.count(" "), -len(index.get_neighbours(name))), default="")


def rank_evidence(question: Question, index: Index) -> tuple[Evidence, ...]:
    """Reads only the text and the choices, so a data set's questions and a user's are treated alike."""
    concepts = extract_phrase_keys(question.text)
    choices = [index.get_neighbours(build_term_key(choice)) for choice in question.choices]
    main = find_main_concept(concepts, choices, index)
    main_words = set(main.split())
    others = [concept for concept in concepts if main_words.isdisjoint(concept.split())]
    relations = Counter(neighbours[main][0].relation for neighbours in choices if main in neighbours)

    def compute_rarity(concept: str) -> float:
        return 1 / log(2 + len(index.get_neighbours(concept)))

    def build_evidence(choice: str, neighbours: Neighbours) -> Evidence:
        link = neighbours.get(main, [])[:1]
        linked = sorted((concept for concept in others if concept in neighbours), key=compute_rarity, reverse=True)
        by_parts = _find_subphrase_edges(choice, others, index)
        # Most choices are joined to the main concept, so an edge to another one tells them apart better.
        edges = [neighbours[concept][0] for concept in linked] + by_parts + link
        facts = [edge.sentence for edge in list(dict.fromkeys(edges))[:MAX_FACT_COUNT]]
        support = Support(
            linked=len(link),
            weight=log1p(max(link[0].weight, 0)) if link else 0,
            usual_relation=relations[link[0].relation] / len(choices) if link else 0,
            other_concepts=sum(map(compute_rarity, linked)),
            parts=sqrt(len(by_parts)),
            breadth=log1p(len(neighbours)) / 4,
        )
        return Evidence(tuple(facts or _find_two_hop_path(neighbours, [main, *others], index)), support)

    return tuple(map(build_evidence, question.choices, choices, strict=False))


def _find_subphrase_edges(choice: str, concepts: list[str], index: Index) -> list[Edge]:
    whole = build_term_key(choice)
    if " " not in whole:
        return []
    parts = [index.get_neighbours(part) for part in extract_phrase_keys(choice) if part != whole]
    return [neighbours[concept][0] for neighbours in parts for concept in concepts if concept in neighbours]


def _find_two_hop_path(neighbours: Neighbours, concepts: list[str], index: Index) -> list[str]:
    """Two edges from a concept to the choice, through the intermediate concept of lowest degree."""
    for concept in concepts if neighbours else ():
        first = index.get_neighbours(concept)
        steps = [(len(index.get_neighbours(step)), step) for step in first.keys() & neighbours.keys()]
        degree, step = min(steps, default=(MAX_INTERMEDIATE_DEGREE, ""))
        if degree < MAX_INTERMEDIATE_DEGREE:
            return [f"{first[step][0].sentence} {neighbours[step][0].sentence}"]
    return []
