"""Atomic, durable file replacement."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` on success. On an exception `path` is left unchanged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as staging_directory:
        staged_path = Path(staging_directory, path.name)
        yield staged_path
        with staged_path.open("rb+") as staged_file:
            os.fsync(staged_file.fileno())
        staged_path.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with replace_atomically(path) as staged_path:
        staged_path.write_bytes(content)
