"""A bundle: the directory that holds one exported model."""

import zlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from common.errors import InputError
from common.versioning import VersionedFormat
from nlu_engine.decoder import Calibration
from nlu_engine.labels import Labels
from nlu_engine.splitters import Language

SHIPPED = Path(__file__).parent / "model"
MANIFEST_FILE = "manifest.json"
CPU_GRAPH_FILE = "cpu.onnx"
CUDA_GRAPH_FILE = "cuda.onnx"
WEIGHTS_FILE = "weights.bin"
TRANSITIONS_FILE = "transitions.bin"
RECOVERY_HINT = "reinstall Leleka, or run `leleka export` again"


class Manifest(Struct, frozen=True):
    format: int
    language: Language
    labels: Labels
    calibration: Calibration
    synonyms: dict[str, str]
    checksums: dict[str, int]  # CRC-32 of every other file.
    provenance: dict[str, Any]  # Training settings, corpus hash and scores. Serving does not read them.


# Version 2 added graph inputs and outputs. The defaults of `Labels` describe version 1, so `dict` migrates it.
NLU_MANIFEST_FORMAT = VersionedFormat("the NLU bundle", Manifest, [dict], version_key="format")


def compute_checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 18):
            total = zlib.crc32(block, total)
    return total


def build_corruption_error(directory: Path, cause: object) -> InputError:
    return InputError(f"the model in {directory} is corrupt ({cause}): {RECOVERY_HINT}")


def read_manifest(directory: Path) -> Manifest:
    return read_verified_manifest(directory, MANIFEST_FILE, NLU_MANIFEST_FORMAT)


def read_verified_manifest[M: Struct](directory: Path, file: str, manifest_format: VersionedFormat[M]) -> M:
    """Read any kind of manifest. Check every file too, since corrupt weights would load and give nonsense."""
    if not (directory / file).is_file():
        raise InputError(f"{directory} is not a model bundle: it has no {file}. `leleka export` makes one")
    try:
        manifest = manifest_format.decode((directory / file).read_bytes())
    except ValueError as error:
        raise build_corruption_error(directory, f"{file}: {error}") from None
    for name, expected in msgspec.structs.asdict(manifest)["checksums"].items():
        if not (directory / name).is_file():
            raise build_corruption_error(directory, f"{name} is missing")
        if compute_checksum(directory / name) != expected:
            raise build_corruption_error(directory, f"{name} has changed")
    return manifest


def write_manifest(directory: Path, manifest: Struct, file: str = MANIFEST_FILE) -> None:
    (directory / file).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
