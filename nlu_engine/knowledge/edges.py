"""An edge of the graph, and its rendering as a sentence."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nlu_engine.knowledge.languages import detect_language

TEMPLATES_FILE = Path(__file__).parent / "data" / "relations.tsv"
CUES_FILE = TEMPLATES_FILE.with_name("cues.tsv")
FALLBACK_RELATION = "RelatedTo"  # Its template renders the relations that have none.

_MARKUP = re.compile(r"\[\[|\]\]|^\*")


class Edge(NamedTuple):
    relation: str
    start: str
    end: str
    weight: float
    surface: str  # ConceptNet's surface text, or "".

    @property
    def sentence(self) -> str:
        text = _MARKUP.sub("", self.surface).strip().rstrip(".") or self._template.format(self.start, self.end)
        return f"{text[0].upper()}{text[1:]}."

    @property
    def is_negative(self) -> bool:
        return self.relation.startswith(("Not", "Antonym", "DistinctFrom"))

    @property
    def _template(self) -> str:
        templates = _load_table(TEMPLATES_FILE)
        return templates.get(self.relation, templates[FALLBACK_RELATION])[detect_language(self.start + self.end)]


def find_cued_relations(text: str) -> frozenset[str]:
    """The relations that the lower-case question `text` asks about."""
    cues = _load_table(CUES_FILE).items()
    return frozenset(relation for relation, row in cues if re.search(rf"\b(?:{row['pattern']})\b", text))


@cache
def _load_table(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return {row["relation"]: row for row in csv.DictReader(file, delimiter="\t")}
