"""Streaming the lines of a file that may be gzipped."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from common.errors import InputError

MAX_LINE_LENGTH = 1_000_000
LINES_BETWEEN_REPORTS = 20_000

ProgressCallback = Callable[[int], object]  # Takes the number of the file's bytes read so far.


@contextmanager
def open_text(path: Path) -> Iterator[tuple[io.TextIOWrapper, Callable[[], int]]]:
    """Yield the decoded stream, and a function that returns the position in the file."""
    with path.open("rb") as file:
        content = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
        try:
            yield io.TextIOWrapper(content, "utf-8-sig"), file.tell
        except EOFError:
            raise InputError(f"{path} is cut off after {file.tell():,} bytes: download it again") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is not a whole gzip file ({error}): download it again") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text: save it as UTF-8, or name it *.gz if it is gzipped") from None


def iterate_numbered_lines(path: Path, on_progress: ProgressCallback | None = None) -> Iterator[tuple[int, str]]:
    """Every line that is not blank, with its line break."""
    with open_text(path) as (text, get_position):
        for line_number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise InputError(f"{path}, line {line_number}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
            if on_progress and line_number % LINES_BETWEEN_REPORTS == 0:
                on_progress(get_position())
            if not line.isspace():
                yield line_number, line
