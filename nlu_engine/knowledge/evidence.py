"""The evidence that each enrichment method retrieves for a question."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Method(StrEnum):
    PLAIN = "plain"  # Nothing.
    PAPER = "paper"  # Smirnov and Ilvovsky: the edges from the question's concept to the choices, for all to share.
    FLAGS = "flags"  # A control: only whether an edge joins the question's concept and the choice.
    RANKED = "ranked"  # Each choice gets its own best facts, from any of the question's concepts.


class Support(NamedTuple):
    """Graph features of a choice, which the model combines with the text score."""

    linked: float = 0.0  # 1 when an edge joins it to the question's main concept.
    weight: float = 0.0  # Of that edge.
    usual_relation: float = 0.0  # The share of the choices that are joined by the same relation.
    other_concepts: float = 0.0  # Edges to the question's other concepts; a rare concept counts for more.
    parts: float = 0.0  # Edges from single words of the choice to those concepts.
    breadth: float = 0.0  # How many neighbours it has: an edge says little about a choice that has thousands.


class Evidence(NamedTuple):
    facts: tuple[str, ...] = ()  # The best first. A fact is one sentence, or two for a path.
    support: Support = Support()


@dataclass(frozen=True, slots=True)
class Context:
    choices: tuple[Evidence, ...]
    shared: tuple[str, ...] = ()  # Sentences that go before the question.

    @property
    def sentences(self) -> list[str]:
        return list(dict.fromkeys([*self.shared, *(fact for choice in self.choices for fact in choice.facts)]))
