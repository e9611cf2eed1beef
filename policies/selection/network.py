"""A policy bundle: a small Q-network, and a manifest with its provenance."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from common.errors import InputError
from common.versioning import Document, VersionedFormat
from policies.actions import Action
from policies.selection.features import COLUMN_COUNT, FEATURE_COUNT, FEATURES_VERSION, SCORED_ACTIONS
from policies.selection.rules import Thresholds

SHIPPED_BUNDLE = Path(__file__).parent / "model"
MANIFEST_FILE = "policy.json"
WEIGHTS_FILE = "weights.bin"
WEIGHTS_DTYPE = np.dtype("<f4")
RELEASED_FEATURE_COUNTS = {1: 66, FEATURES_VERSION: FEATURE_COUNT}  # By features version.
UNTRAINED_Q_VALUE = -100.0  # Below any return, so that a migrated network takes no action that it has not learned.
RECOVERY_HINT = "reinstall Leleka, or run `leleka train policy` again"

Floats = NDArray[np.float32]


class Manifest(Struct, frozen=True):
    format: int
    features: int
    choices: tuple[Action, ...]  # The action of each column.
    hidden: tuple[int, ...]
    checksum: int  # CRC-32 of the weights.
    rules: Thresholds  # Tuned on the same reward and number of dialogues.
    provenance: dict[str, Any]


def _name_shared_column(document: Document) -> Document:
    """Version 1 leaves the last column unnamed."""
    return document | {"choices": [*document["choices"], Action.WAIT.value]}


POLICY_MANIFEST_FORMAT = VersionedFormat("the policy bundle", Manifest, [_name_shared_column], version_key="format")


class Network:
    """Dense layers with ReLU between them. A layer is a matrix whose last row is its bias."""

    def __init__(self, layers: Sequence[Floats], name: str | None = None) -> None:
        self.layers = tuple(layers)
        self._layers = [(layer[:-1], layer[-1]) for layer in layers]
        self.hidden = tuple(layer.shape[1] for layer in layers[:-1])
        self.weights = b"".join(layer.astype(WEIGHTS_DTYPE).tobytes() for layer in layers)
        self.checksum = zlib.crc32(self.weights)
        self.name = name or f"{self.checksum:08x}"  # Logs and promotions refer to it.

    @classmethod
    def from_bytes(
        cls, weights: bytes, hidden: Sequence[int], feature_count: int = FEATURE_COUNT, column_count: int = COLUMN_COUNT
    ) -> Self:
        shapes = [
            (rows + 1, columns) for rows, columns in zip((feature_count, *hidden), (*hidden, column_count), strict=True)
        ]
        parts = np.split(
            np.frombuffer(weights, WEIGHTS_DTYPE), np.cumsum([rows * columns for rows, columns in shapes])[:-1]
        )
        return cls([part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)])

    def pad_layers(self) -> Self:
        """Widen a network of an earlier release to today's features and actions. Its values and its name stay."""
        layers = list(self.layers)
        bias_row = len(layers[0]) - 1
        layers[0] = np.insert(layers[0], [bias_row] * (FEATURE_COUNT - bias_row), 0, axis=0)
        column_count = layers[-1].shape[1]
        layers[-1] = np.pad(layers[-1], ((0, 0), (0, COLUMN_COUNT - column_count)))
        layers[-1][-1, column_count:] = UNTRAINED_Q_VALUE
        return type(self)(layers, self.name)

    def compute_q_values(self, features: Sequence[float]) -> list[float]:
        """Return the expected return of each column's action."""
        activations = np.array(features, np.float32)
        *inner, (last, last_bias) = self._layers
        for weights, bias in inner:
            activations = np.maximum(activations @ weights + bias, 0)
        values: list[float] = (activations @ last + last_bias).tolist()
        return values


def read_bundle(bundle_directory: Path | None = None) -> tuple[Network, Manifest]:
    """By default the bundle in the package."""
    bundle_directory = bundle_directory or SHIPPED_BUNDLE
    if not (bundle_directory / MANIFEST_FILE).is_file():
        raise InputError(
            f"{bundle_directory} is not a policy bundle: it has no {MANIFEST_FILE}. `leleka train policy` makes one"
        )
    try:
        manifest = POLICY_MANIFEST_FORMAT.decode((bundle_directory / MANIFEST_FILE).read_bytes())
        if manifest.features not in RELEASED_FEATURE_COUNTS:
            raise InputError(
                f"the policy in {bundle_directory} has features {manifest.features}, "
                f"and this version reads features up to {FEATURES_VERSION}: {RECOVERY_HINT}"
            )
        weights, column_count = (bundle_directory / WEIGHTS_FILE).read_bytes(), len(manifest.choices)
        network = Network.from_bytes(weights, manifest.hidden, RELEASED_FEATURE_COUNTS[manifest.features], column_count)
        if network.checksum != manifest.checksum or manifest.choices != SCORED_ACTIONS[:column_count]:
            raise ValueError(f"{WEIGHTS_FILE} does not match {MANIFEST_FILE}")
    except (ValueError, FileNotFoundError) as error:
        raise InputError(f"the policy in {bundle_directory} is corrupt ({error}): {RECOVERY_HINT}") from None
    return network.pad_layers(), manifest


def write_bundle(bundle_directory: Path, network: Network, rules: Thresholds, provenance: dict[str, Any]) -> None:
    manifest = Manifest(
        POLICY_MANIFEST_FORMAT.version,
        FEATURES_VERSION,
        SCORED_ACTIONS,
        network.hidden,
        network.checksum,
        rules,
        provenance,
    )
    bundle_directory.mkdir(parents=True, exist_ok=True)
    (bundle_directory / WEIGHTS_FILE).write_bytes(network.weights)
    (bundle_directory / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
