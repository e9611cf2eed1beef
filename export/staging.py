"""Writing a bundle to a staging directory, so that a failed export leaves the old one intact."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common.errors import InputError
from nlu_engine.bundle import compute_checksum
from nlu_engine.tokenizer import HUB_FILE, SENTENCEPIECE_FILE


@contextmanager
def stage_bundle(directory: Path, graph_file: str) -> Iterator[Path]:
    """Its files go to `directory` unless the block fails. A bundle of the same kind is known by `graph_file`."""
    if directory.exists() and any(directory.iterdir()) and not (directory / graph_file).exists():
        raise InputError(f"{directory} holds other files; export to a new directory or over an earlier export")
    with tempfile.TemporaryDirectory() as temporary:
        staging_path = Path(temporary)
        yield staging_path
        directory.mkdir(parents=True, exist_ok=True)
        # Unlinked rather than overwritten, because a running bot has the old weights mapped into memory.
        for name in {SENTENCEPIECE_FILE, HUB_FILE, *(file.name for file in staging_path.iterdir())}:
            (directory / name).unlink(missing_ok=True)
        for file in staging_path.iterdir():
            shutil.copyfile(file, directory / file.name)


def compute_checksums(directory: Path) -> dict[str, int]:
    return {file.name: compute_checksum(file) for file in sorted(directory.iterdir())}
