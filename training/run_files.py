"""Reading and writing the record of a training run, whatever it trains."""

from pathlib import Path

import msgspec

from common.errors import InputError
from common.files import write_atomically
from common.versioning import VersionedFormat


def read_record[R](file: Path, record_format: VersionedFormat[R], command: str) -> R:
    if not file.exists():
        raise InputError(f"{file.parent} holds no training run: `{command}` makes one")
    try:
        return record_format.decode(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None


def write_record(file: Path, record: msgspec.Struct) -> None:
    write_atomically(file, msgspec.json.format(msgspec.json.encode(record)))
