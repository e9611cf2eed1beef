"""Backing up and restoring the store and the files in LELEKA_HOME. Both stores use the same backup format."""

import filecmp
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from bot.store.backup_file import BackupWriter, FileChunk, read_entries, read_header
from bot.store.base import QueueRow, Row, Store, StoreUnavailableError, ValueRow
from common.errors import InputError
from common.files import replace_atomically

STORE_ID = "id"
EMPTY_STORE = "The store is empty, so no backup was written. Check LELEKA_HOME and REDIS_URL."
CHUNK_BYTES = 1024 * 1024
# Hidden files such as `.env`, the admin console's secret, the store itself, and bytecode.
EXCLUDED_PATTERNS = (".*", "*.env", "desk-secret", "chats.sqlite3*", "__pycache__")


class BackupSummary(Struct, frozen=True):
    record_count: int
    file_count: int
    replaced_copy: Path | None = None  # A backup of the data that a restore replaced.


async def write_backup(store: Store, home: Path, path: Path) -> BackupSummary:
    """Write `path` atomically, readable only by its owner. Only an earlier backup of the same store is replaced."""
    if not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a directory.")
    if path.exists():
        await _check_replaceable(store, path)
    return await _write_file(store, home, path, allow_empty=False)


async def restore_backup(
    store: Store, home: Path, path: Path, may_replace: bool = False, kept_prefixes: tuple[str, ...] = ()
) -> BackupSummary:
    """Verify all of `path`, then load it. `may_replace` allows replacing data, which is backed up in `home` first.

    The values whose names start with one of `kept_prefixes` stay as they are in `store`.
    """
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home, prefix=".restore.") as staging_name:
        staging_directory = Path(staging_name)
        record_count, names = _stage_files(path, staging_directory)
        changed_names = [
            name
            for name in names
            if (home / name).exists() and not filecmp.cmp(home / name, staging_directory / name, shallow=False)
        ]
        replaced_copy = None
        if (has_records := await _has_records(store)) or changed_names:
            if not may_replace:
                cause = (
                    "The store is not empty" if has_records else f"{home / changed_names[0]} differs from the backup"
                )
                raise InputError(f"{cause}. {_describe_restore(path)}")
            replaced_copy = home / f"replaced-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
            await _write_file(store, home, replaced_copy, allow_empty=True)
        for name in names:
            with replace_atomically(home / name) as staged_path:
                shutil.move(staging_directory / name, staged_path)
    kept = [ValueRow(*item) for prefix in kept_prefixes for item in (await store.find_values(prefix)).items()]
    rows = (entry for entry in read_entries(path) if not isinstance(entry, FileChunk))
    restored = (row for row in rows if not (isinstance(row, ValueRow) and row.name.startswith(kept_prefixes)))
    await store.load_rows(chain(kept, restored))
    header = read_header(path)
    await store.set_metadata(STORE_ID, (header and header.store_id) or secrets.token_hex(8))
    return BackupSummary(record_count, len(names), replaced_copy)


async def _write_file(store: Store, home: Path, path: Path, allow_empty: bool) -> BackupSummary:
    if await store.get_metadata(STORE_ID) is None:
        with suppress(StoreUnavailableError):  # A Redis that is out of memory can still be read.
            await store.set_metadata(STORE_ID, secrets.token_hex(8))
    files = [file_path for file_path in _list_files(home) if not (path.exists() and file_path.samefile(path))]
    with replace_atomically(path) as staged_path:
        staged_path.touch(mode=0o600)
        with staged_path.open("wb") as output:
            writer = BackupWriter(output, await store.get_metadata(STORE_ID))
            async for row in store.dump_rows():
                writer.write_entry(row)
            record_count = writer.entry_count
            if not (record_count or allow_empty):  # Usually a scheduled job that lacks the bot's settings.
                raise InputError(EMPTY_STORE)
            for file_path in files:
                for chunk in _read_chunks(file_path):
                    writer.write_entry(FileChunk(file_path.relative_to(home).as_posix(), chunk))
            writer.write_trailer()
    return BackupSummary(record_count, len(files))


async def _check_replaceable(store: Store, path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        return
    if not path.is_file() or (header := read_header(path)) is None:
        raise InputError(f"{path} is not a Leleka backup, so it is left alone. Choose another name.")
    await store.check_data_loss()
    if header.store_id is None:
        is_same_store = await _has_most_records(store, path)
    else:
        is_same_store = header.store_id == await store.get_metadata(STORE_ID)
    if not is_same_store:
        cause = f"{path} is the backup of another store, so it is left alone. Choose another name."
        raise InputError(f"{cause if await _has_records(store) else EMPTY_STORE} {_describe_restore(path)}")


async def _has_most_records(store: Store, path: Path) -> bool:
    """Identify the store of a backup that has no store id, by its values and unexpired chats."""

    def get_key(entry: Row | FileChunk) -> str | None:
        if isinstance(entry, QueueRow) and entry.state is not None and entry.expires > time.time():
            return entry.name
        return entry.name if isinstance(entry, ValueRow) else None

    backup_keys = set(map(get_key, read_entries(path))) - {None}
    store_keys = {get_key(row) async for row in store.dump_rows()}
    return len(backup_keys & store_keys) >= len(backup_keys - store_keys)


async def _has_records(store: Store) -> bool:
    # The iterator is exhausted, because SQLite's holds a transaction open until then.
    return any([True async for _ in store.dump_rows()])


def _describe_restore(path: Path) -> str:
    return f"To restore it, stop the bot and run `leleka restore {path} --replace`, which backs up the current data."


def _list_files(directory: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Follow symbolic links, except into `ancestors`. Skip secrets, the store and other backups."""
    if not directory.is_dir() or directory.resolve() in ancestors:
        return
    for path in sorted(directory.iterdir()):
        if any(fnmatch(path.name, pattern) for pattern in EXCLUDED_PATTERNS):
            continue
        if path.is_file() and read_header(path) is None:
            yield path
        yield from _list_files(path, ancestors | {directory.resolve()})


def _read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield file.read(CHUNK_BYTES)  # An empty file has one chunk.
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _stage_files(path: Path, staging_directory: Path) -> tuple[int, list[str]]:
    """Extract the files of the backup `path`. Return its record count and the files' names."""
    record_count = sum(not isinstance(entry, FileChunk) for entry in read_entries(path))
    names: dict[str, None] = {}
    for entry in read_entries(path):
        if isinstance(entry, FileChunk):
            relative_path = Path(entry.name)
            is_excluded = any(fnmatch(part, pattern) for part in relative_path.parts for pattern in EXCLUDED_PATTERNS)
            if relative_path.anchor or is_excluded or not relative_path.parts:
                raise InputError(f"{path} holds the file name {entry.name!r}, which `leleka backup` never writes.")
            target = staging_directory / relative_path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(entry.content)
            names[entry.name] = None
    return record_count, list(names)
