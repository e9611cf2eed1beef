"""The FAQ model's directory: the encoder's table, and a manifest that holds the ranker."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from common.files import write_atomically
from common.versioning import VersionedFormat
from nlu_engine.bundle import MANIFEST_FILE, compute_checksum, read_verified_manifest, write_manifest
from nlu_engine.faq.encoder import Prototypes, Vectors, WordEncoder

SHIPPED_DIRECTORY = Path(__file__).parent / "model"
HASHES_FILE, SCALES_FILE, TABLE_FILE = "hashes.bin", "scales.bin", "table.bin"
PROTOTYPE_FILES = ("topics.bin", "negatives.bin")


class RankerWeights(Struct, frozen=True):
    hidden_weights: list[list[float]]  # A row for each feature.
    hidden_biases: list[float]
    output_weights: list[float]
    output_bias: float


class FaqManifest(Struct, frozen=True):
    format: int
    ranker: RankerWeights
    checksums: dict[str, int]
    provenance: dict[str, Any]  # Training settings and scores. Serving does not read them.


FAQ_MANIFEST_FORMAT = VersionedFormat("the FAQ model", FaqManifest, version_key="format")


class Ranker:
    """A perceptron with one hidden layer, which gives each candidate a logit. That of "no entry" is 0."""

    def __init__(self, weights: RankerWeights) -> None:
        self.weights = weights
        self._hidden_weights = np.array(weights.hidden_weights, np.float32)
        self._hidden_biases = np.array(weights.hidden_biases, np.float32)
        self._output_weights = np.array(weights.output_weights, np.float32)

    def compute_odds(self, features: Vectors) -> list[float]:
        """For each row of `features`, the odds of that entry against none."""
        hidden = np.tanh(features @ self._hidden_weights + self._hidden_biases)
        odds: list[float] = np.exp(hidden @ self._output_weights + self.weights.output_bias).tolist()
        return odds


class FaqModel(NamedTuple):
    encoder: WordEncoder
    prototypes: Prototypes
    ranker: Ranker


@cache
def load_faq_model(directory: Path = SHIPPED_DIRECTORY) -> FaqModel:
    manifest = read_verified_manifest(directory, MANIFEST_FILE, FAQ_MANIFEST_FORMAT)
    hashes, scales = np.fromfile(directory / HASHES_FILE, "<u4"), np.fromfile(directory / SCALES_FILE, "<f4")
    table = np.asarray(np.memmap(directory / TABLE_FILE, np.int8, "r")).reshape(len(hashes), -1)
    prototypes = (
        np.fromfile(directory / name, "<f2").astype(np.float32).reshape(-1, table.shape[1]) for name in PROTOTYPE_FILES
    )
    return FaqModel(WordEncoder(hashes, table, scales), Prototypes(*prototypes), Ranker(manifest.ranker))


def write_faq_model(directory: Path, model: FaqModel, provenance: dict[str, Any]) -> None:
    encoder = model.encoder
    contents = {
        HASHES_FILE: encoder.hashes.astype("<u4").tobytes(),
        SCALES_FILE: encoder.scales.astype("<f4").tobytes(),
        TABLE_FILE: encoder.table.tobytes(),
        **{
            name: vectors.astype("<f2").tobytes()
            for name, vectors in zip(PROTOTYPE_FILES, model.prototypes, strict=True)
        },
    }
    for name, content in contents.items():
        write_atomically(directory / name, content)
    checksums = {name: compute_checksum(directory / name) for name in contents}
    write_manifest(directory, FaqManifest(1, model.ranker.weights, checksums, provenance))
