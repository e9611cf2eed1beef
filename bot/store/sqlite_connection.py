"""A connection to the SQLite store: its schema, write transactions, durability and clock."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random

from bot.store.base import FORMAT_VERSION, StoreUnavailableError, check_format

BUSY_TIMEOUT_SECONDS = 5
CLOCK_RESOLUTION_SECONDS = 1.0
NEWEST_TABLE = "clock"


def has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    """Whether a checkpoint that overlaps another connection's write can corrupt the database in SQLite `version`."""
    is_patched = (3, 44, 6) <= version < (3, 45, 0) or (3, 50, 7) <= version < (3, 51, 0) or version >= (3, 51, 3)
    return not is_patched


class SqliteConnection:
    """`path` None is an empty in-memory database."""

    def __init__(self, path: Path | None, clock: Callable[[], float], is_read_only: bool) -> None:
        self._path = path
        self._clock = clock
        self._is_read_only = is_read_only
        self._is_durable = False
        self._mutex: sqlite3.Connection | None = None
        if path and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with self.translate_errors():
            self.database = sqlite3.connect(path or ":memory:", timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
            if path and not is_read_only and has_wal_reset_bug(sqlite3.sqlite_version_info):
                self._mutex = sqlite3.connect(f"{path}-lock", timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
                self._mutex.execute("PRAGMA journal_mode=OFF")

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreUnavailableError(f"{self._path}: {error}") from error

    def prepare_schema(self) -> None:
        with self.translate_errors():
            if version := self.database.execute("PRAGMA user_version").fetchone()[0]:
                check_format(version, str(self._path))
            if not self.has_table(NEWEST_TABLE) and not (self._is_read_only and self._path):
                schema = files("bot.store").joinpath("schema.sql").read_text("utf-8")
                # Changing the journal mode ignores the busy timeout, and workers that start together all do it.
                is_busy = retry_if_exception_type(sqlite3.OperationalError)
                retry = Retrying(
                    retry=is_busy, wait=wait_random(0, 0.1), stop=stop_after_delay(BUSY_TIMEOUT_SECONDS), reraise=True
                )
                retry(self.database.execute, "PRAGMA journal_mode=WAL").fetchall()
                with self._exclude_writers():
                    self.database.executescript(
                        f"BEGIN IMMEDIATE; {schema} PRAGMA user_version={FORMAT_VERSION}; COMMIT"
                    )
            self.database.executescript(
                f"PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA query_only={self._is_read_only};"
                "PRAGMA fullfsync=ON"  # On macOS, a plain fsync leaves the data in the drive's cache.
            )

    def has_table(self, name: str) -> bool:
        """A store of release 0.1.0 lacks some tables until it is opened for writing."""
        return bool(self.database.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (name,)).fetchone())

    @contextmanager
    def begin_write(self, is_durable: bool = False) -> Iterator[float]:
        """Run one transaction, and yield the store's time. `is_durable` syncs it, and all before it, to disk."""
        with self.translate_errors(), self._exclude_writers(), self.database:
            if is_durable != self._is_durable:
                self.database.execute(f"PRAGMA synchronous={'FULL' if is_durable else 'NORMAL'}")
                self._is_durable = is_durable
            self.database.execute("BEGIN IMMEDIATE")
            latest, skew = self.read_clock()
            system_time, change_count = self._clock(), self.database.total_changes
            now = max(latest, system_time + skew)
            yield now
            has_written = self.database.total_changes > change_count
            if system_time + skew < latest or (has_written and now > latest + CLOCK_RESOLUTION_SECONDS):
                new_skew = max(skew, latest - system_time)
                self.database.execute("REPLACE INTO clock VALUES (1, ?, ?)", (now, new_skew))

    def read_clock(self) -> tuple[float, float]:
        """Return the latest recorded store time, and the store time's lead over the system clock."""
        return self.database.execute("SELECT latest, skew FROM clock").fetchone() or (0.0, 0.0)

    def truncate_wal(self) -> None:
        """Empty the write-ahead log, which retains erased rows. Does nothing while another connection uses it."""
        with self.translate_errors(), self._exclude_writers():
            self.database.execute("PRAGMA busy_timeout=0")
            try:
                self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            finally:
                self.database.execute(f"PRAGMA busy_timeout={BUSY_TIMEOUT_SECONDS * 1000}")

    def close(self) -> None:
        self.database.close()
        if self._mutex:
            self._mutex.close()

    @contextmanager
    def _exclude_writers(self) -> Iterator[None]:
        """Serialize writes and checkpoints across processes. SQLite's own write lock does not cover checkpoints."""
        with self._mutex or nullcontext():
            if self._mutex:
                self._mutex.execute("BEGIN EXCLUSIVE")
            yield
