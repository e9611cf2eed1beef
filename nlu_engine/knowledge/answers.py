"""A ranked choice, and what its rank is based on."""

from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    FACTS = "facts"  # A model read `Option.facts` as text.
    FEATURES = "features"  # A model scored the text and any graph features, and did not read `Option.facts`.
    GRAPH = "graph"  # No model. `Option.confidence` is the choice's share of the evidence.
    ABSTAINED = "abstained"  # No model, and the evidence singles out no choice.


@dataclass(frozen=True, slots=True)
class Option:
    text: str
    confidence: float
    facts: tuple[str, ...]
    basis: Basis
