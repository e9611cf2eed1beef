"""The backup file: JSON lines with a header, store rows, file chunks and a checksum."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from bot.store.base import Row
from common.errors import InputError

BACKUP_VERSION = 2  # Version 1 has no store id, files or checksum.
MAX_HEADER_LENGTH = 1024


class Header(Struct, frozen=True, tag="leleka_backup"):
    format: int
    store_id: str | None = None


class FileChunk(Struct, frozen=True, tag="file"):
    """A part of a file in LELEKA_HOME. The chunks of one file are consecutive."""

    name: str  # A relative POSIX path.
    content: bytes


class Trailer(Struct, frozen=True, tag="end"):
    entry_count: int = msgspec.field(name="rows")
    sha256: str | None = None  # Of all earlier lines, without line endings.


LINE_DECODER = msgspec.json.Decoder(Header | Row | FileChunk | Trailer)


class BackupWriter:
    def __init__(self, file: BinaryIO, store_id: str | None) -> None:
        self.entry_count = 0
        self._file = file
        self._checksum = hashlib.sha256()
        self._write_line(Header(BACKUP_VERSION, store_id))

    def write_entry(self, entry: Row | FileChunk) -> None:
        self._write_line(entry)
        self.entry_count += 1

    def write_trailer(self) -> None:
        self._write_line(Trailer(self.entry_count, self._checksum.hexdigest()))

    def _write_line(self, document: Struct) -> None:
        line = msgspec.json.encode(document)
        self._checksum.update(line)
        self._file.write(line + b"\n")


def read_header(path: Path) -> Header | None:
    """Return None if `path` is not a backup."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError), path.open(encoding="utf-8-sig") as file:
        header = LINE_DECODER.decode(file.readline(MAX_HEADER_LENGTH))
        return header if isinstance(header, Header) else None
    return None


def read_entries(path: Path) -> Iterator[Row | FileChunk]:
    """Raise `InputError` for a corrupt file. The checksum is verified only after the last entry."""
    if (header := read_header(path)) is None:
        raise InputError(f"{path} is corrupt, or not a Leleka backup.")
    if not 1 <= header.format <= BACKUP_VERSION:
        raise InputError(f"{path} has backup format {header.format}, and this Leleka reads up to {BACKUP_VERSION}.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = (line.strip().encode() for line in file if not line.isspace())
            checksum = hashlib.sha256(next(lines))
            for entry_count, line in enumerate(lines):
                entry = LINE_DECODER.decode(line)
                if isinstance(entry, Trailer) and entry.entry_count == entry_count and next(lines, None) is None:
                    if (entry.sha256 or header.format > 1) and entry.sha256 != checksum.hexdigest():
                        raise InputError(f"{path} is corrupt: its contents do not match its checksum.")
                    return
                if isinstance(entry, Header | Trailer):
                    break
                checksum.update(line)
                yield entry
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is corrupt: {error}") from None
    raise InputError(f"{path} is corrupt: it has lost or gained lines.")
