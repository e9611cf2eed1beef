"""A file as text, with errors that name their line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common.errors import InputError


def read_lines(file: Path) -> list[str]:
    """Lines as an editor counts them: `str.splitlines` would also break at separators inside a text."""
    try:
        return file.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: not UTF-8 text; save the file as UTF-8") from error


@contextmanager
def locate_errors(source: str) -> Iterator[None]:
    """Turn the `ValueError` of a parser into an error at this "file:line"."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
