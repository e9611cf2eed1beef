"""Answering a question with an exported bundle, on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from common.versioning import VersionedFormat
from nlu_engine.bundle import read_verified_manifest
from nlu_engine.decoder import Temperature, compute_softmax
from nlu_engine.knowledge.answers import Basis, Option
from nlu_engine.knowledge.enrichment import build_context
from nlu_engine.knowledge.evidence import Method
from nlu_engine.knowledge.graph_answerer import GraphAnswerer
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.packing import Batch, Row, collate_rows, encode_question
from nlu_engine.knowledge.questions import Question
from nlu_engine.labels import Floats
from nlu_engine.session import CPU, open_graph
from nlu_engine.tokenizer import Tokenizer

MANIFEST_FILE = "qa_manifest.json"
GRAPH_FILE = "choices.onnx"


class Manifest(Struct, frozen=True):
    format: int
    method: Method
    facts: int  # How many of each choice's facts the encoder reads as text.
    temperature: Temperature
    checksums: dict[str, int]
    provenance: dict[str, Any]


QA_MANIFEST_FORMAT = VersionedFormat("the QA bundle", Manifest, version_key="format")


class Answerer:
    def __init__(self, bundle_directory: Path, manifest: Manifest, index: Index) -> None:
        self.manifest = manifest
        self._index = index
        self._tokenizer = Tokenizer(bundle_directory)
        self._graph = open_graph(bundle_directory / GRAPH_FILE, CPU)

    @classmethod
    def from_bundle(cls, bundle_directory: Path, index: Index) -> Self:
        return cls(bundle_directory, read_verified_manifest(bundle_directory, MANIFEST_FILE, QA_MANIFEST_FORMAT), index)

    def rank_choices(self, question: Question) -> list[Option]:
        """Every choice, the likeliest first."""
        context = build_context(question, self._index, self.manifest.method)
        row = encode_question(question, context, self._tokenizer, self.manifest.facts)
        [logits] = self.score_rows([row])
        probabilities = compute_softmax(logits / self.manifest.temperature).tolist()
        basis, facts = Basis.FACTS, row.facts
        if not self.manifest.facts and self.manifest.method is not Method.PAPER:
            basis, facts = Basis.FEATURES, [evidence.facts for evidence in context.choices]
        options = (Option(*fields, basis) for fields in zip(question.choices, probabilities, facts, strict=True))
        return sorted(options, key=lambda option: -option.confidence)

    def score_rows(self, rows: Sequence[Row]) -> list[Floats]:
        """The logits of each row's choices."""
        return [self._graph.run(None, dict(zip(Batch._fields, collate_rows([row]), strict=True)))[0][0] for row in rows]


def load_answerer(bundle_directory: Path | None, index: Index) -> Answerer | GraphAnswerer:
    return Answerer.from_bundle(bundle_directory, index) if bundle_directory else GraphAnswerer(index)
