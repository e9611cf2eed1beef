"""The store in one SQLite file, which processes on one machine can share.

Calls run on the event loop: a commit to the write-ahead log is faster than a thread handoff.
"""

import json
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from pathlib import Path

from bot.store.base import (
    Commit,
    CompareAndSwap,
    DurabilityReport,
    IdempotentBatch,
    Lease,
    LogRow,
    QueueMessage,
    QueueRow,
    Retention,
    Row,
    SeenRow,
    ValueRow,
)
from bot.store.sqlite_connection import SqliteConnection

LOG_PAGE_SIZE = 1000
ADD_ITEM = "INSERT INTO items (queue, item) VALUES (?, ?)"
ADD_LOG = "INSERT INTO log (queue, at, line) VALUES (?, ?, ?)"
SET_VALUE = "REPLACE INTO blobs VALUES (?, ?)"
RETURN_LEASES = """RETURNING name, token, iif(expires > :now, state, NULL),
    (SELECT item FROM items WHERE queue = name ORDER BY id LIMIT 1), tries, name NOT IN (SELECT name FROM foreground)"""
LEASE_DUE = """UPDATE queues SET token = :token, until = :until, due = :until, tries = tries + 1 WHERE name IN (
    SELECT name FROM {tables} WHERE due <= :now AND instr(name, :prefix) = 1
    AND name NOT IN (SELECT value FROM json_each(:leased)) ORDER BY due LIMIT :limit)"""
HAS_PREFIX = "name >= :prefix AND name < :prefix || char(0x10FFFF)"


class SqliteStore:
    """`path` None is an empty in-memory store."""

    def __init__(
        self,
        path: Path | None,
        retention: Retention,
        clock: Callable[[], float] = time.time,
        is_read_only: bool = False,
    ) -> None:
        self._retention = retention
        self._connection = SqliteConnection(path, clock, is_read_only)
        self._db = self._connection.database

    async def prepare_schema(self) -> None:
        self._connection.prepare_schema()

    async def aclose(self) -> None:
        self._connection.close()

    async def inspect_durability(self) -> DurabilityReport:
        return DurabilityReport()

    async def check_data_loss(self) -> None:
        """SQLite loses no write that was synced."""

    async def accept_data_loss(self) -> None:
        """SQLite never raises `DataLossError`."""

    async def get_metadata(self, name: str) -> str | None:
        with self._connection.translate_errors():
            if not self._connection.has_table("metadata"):
                return None
            row = self._db.execute("SELECT value FROM metadata WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    async def set_metadata(self, name: str, value: str) -> None:
        with self._connection.begin_write(is_durable=True):
            self._db.execute("REPLACE INTO metadata VALUES (?, ?)", (name, value))

    async def has_queues(self, prefix: str) -> bool:
        with self._connection.translate_errors():
            query = f"SELECT 1 FROM queues WHERE {HAS_PREFIX} AND state IS NOT NULL"
            return bool(self._db.execute(query, {"prefix": prefix}).fetchone())

    async def enqueue_batches(self, batches: Sequence[IdempotentBatch]) -> None:
        with self._connection.begin_write(is_durable=True) as now:
            for batch in batches:
                inserted = self._db.execute(
                    "INSERT INTO seen VALUES (?, ?) ON CONFLICT DO UPDATE SET expires = excluded.expires"
                    " WHERE expires <= ?",
                    (batch.id, now + self._retention.seen, now),
                )
                if inserted.rowcount:
                    self._enqueue_messages(batch.queue_messages, now)

    def _enqueue_messages(self, queue_messages: Sequence[QueueMessage], now: float) -> None:
        for message in queue_messages:
            self._db.execute(ADD_ITEM, (message.queue, message.item))
            if not message.is_background:
                self._db.execute("INSERT OR IGNORE INTO foreground VALUES (?)", (message.queue,))
            self._db.execute(
                """INSERT INTO queues (name, due, expires) VALUES (:name, :now, :now)
                ON CONFLICT DO UPDATE SET due = iif(token IS NULL, min(ifnull(due, :now), :now), ifnull(due, until))""",
                {"name": message.queue, "now": now},
            )

    async def acquire_lease(self, queue: str, seconds: float) -> Lease | None:
        statement = """INSERT INTO queues (name, token, until, tries, expires) VALUES (:name, :token, :until, 1, :until)
            ON CONFLICT DO UPDATE SET token = :token, until = :until, tries = tries + 1
            WHERE token IS NULL OR until <= :now"""
        with self._connection.begin_write() as now:
            return next(iter(self._acquire_leases(statement, now, seconds, name=queue)), None)

    async def acquire_due_leases(
        self, namespace: str, seconds: float, limit: int, background_limit: int | None = None
    ) -> list[Lease]:
        # CROSS JOIN makes the planner scan the foreground queues, and not every due timer.
        foreground = LEASE_DUE.format(tables="foreground CROSS JOIN queues USING (name)")
        with self._connection.begin_write() as now:
            leases = self._acquire_leases(foreground, now, seconds, prefix=f"{namespace}:", limit=limit)
            remaining = min(limit - len(leases), limit if background_limit is None else background_limit)
            leased = json.dumps([lease.queue for lease in leases])
            background = LEASE_DUE.format(tables="queues")
            return leases + self._acquire_leases(
                background, now, seconds, leased, prefix=f"{namespace}:", limit=remaining
            )

    def _acquire_leases(
        self, statement: str, now: float, seconds: float, leased: str = "[]", **values: str | int
    ) -> list[Lease]:
        parameters = {"token": secrets.token_hex(8), "now": now, "until": now + seconds, "leased": leased}
        return [
            Lease(name, token, state, item, attempt_count, bool(is_background))
            for name, token, state, item, attempt_count, is_background in self._db.execute(
                f"{statement} {RETURN_LEASES}", parameters | values
            )
        ]

    async def extend_lease(self, lease: Lease, seconds: float) -> bool:
        with self._connection.begin_write() as now:
            updated = self._db.execute(
                "UPDATE queues SET until = :until, due = iif(due IS NULL, NULL, :until)"
                " WHERE name = :name AND token = :token",
                {"until": now + seconds, "name": lease.queue, "token": lease.token},
            )
            return bool(updated.rowcount)

    async def commit_lease(self, lease: Lease, commit: Commit) -> bool:
        name = lease.queue
        with self._connection.begin_write(commit.is_durable or commit.erase_log) as now:
            if not self._db.execute("SELECT 1 FROM queues WHERE name=? AND token=?", (name, lease.token)).fetchone():
                return False
            if lease.item is not None:
                self._db.execute("DELETE FROM items WHERE id = (SELECT min(id) FROM items WHERE queue = ?)", (name,))
            due = None if commit.timer_delay is None else now + commit.timer_delay
            expires = (due or now) + (commit.ttl_seconds or self._retention.state)
            if self._db.execute("SELECT 1 FROM items WHERE queue = ?", (name,)).fetchone():
                due = now
            else:
                self._db.execute("DELETE FROM foreground WHERE name = ?", (name,))
            if commit.state is None and due is None:
                self._db.execute("DELETE FROM queues WHERE name = ?", (name,))
            else:
                self._db.execute(
                    "UPDATE queues SET state = ?, token = NULL, tries = 0, due = ?, expires = ? WHERE name = ?",
                    (commit.state, due, expires, name),
                )
            self._enqueue_messages(commit.queue_messages, now)
            if commit.erase_log:
                self._db.execute("DELETE FROM log WHERE queue = ?", (name,))
            elif self._retention.log:
                self._db.executemany(ADD_LOG, [(name, now, line) for line in commit.log])
        if commit.erase_log:
            await self.overwrite_erased()
        return True

    async def reserve_slot(self, name: str, interval: float, burst: int = 1) -> float:
        with self._connection.begin_write() as now:
            [(free_at,)] = self._db.execute(
                """INSERT INTO slots VALUES (:name, :now + :interval)
                ON CONFLICT DO UPDATE SET free_at = max(free_at, :now) + :interval RETURNING free_at""",
                {"name": name, "now": now, "interval": interval},
            )
            return max(0.0, float(free_at) - (now + burst * interval))

    async def get_value(self, name: str) -> bytes | None:
        with self._connection.translate_errors():
            row = self._db.execute("SELECT value FROM blobs WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    async def set_value(self, name: str, value: bytes) -> None:
        with self._connection.begin_write(is_durable=True):
            self._db.execute(SET_VALUE, (name, value))

    async def get_values(self, names: Sequence[str]) -> list[bytes | None]:
        query = "SELECT blobs.value FROM json_each(?) AS asked LEFT JOIN blobs ON name = asked.value ORDER BY asked.key"
        with self._connection.translate_errors():
            return [value for (value,) in self._db.execute(query, (json.dumps(names),))]

    async def find_values(self, prefix: str) -> dict[str, bytes]:
        query = f"SELECT name, value FROM blobs WHERE {HAS_PREFIX}"
        with self._connection.translate_errors():
            return dict(self._db.execute(query, {"prefix": prefix}))

    async def swap_values(self, swaps: Sequence[CompareAndSwap], queue_messages: Sequence[QueueMessage] = ()) -> bool:
        with self._connection.begin_write(is_durable=True) as now:
            for swap in swaps:
                found = self._db.execute("SELECT (SELECT value FROM blobs WHERE name = ?)", (swap.name,))
                if found.fetchone()[0] != swap.old:
                    return False
            for swap in swaps:
                if swap.new is None:
                    self._db.execute("DELETE FROM blobs WHERE name = ?", (swap.name,))
                elif swap.new != swap.old:
                    self._db.execute(SET_VALUE, (swap.name, swap.new))
            self._enqueue_messages(queue_messages, now)
            return True

    async def read_log(self) -> AsyncIterator[bytes]:
        last = 0
        with self._connection.translate_errors():
            # In pages, because a read left open would fail this connection's next write.
            query = "SELECT id, line FROM log WHERE id > ? ORDER BY id LIMIT ?"
            while page := self._db.execute(query, (last, LOG_PAGE_SIZE)).fetchall():
                last = page[-1][0]
                for _, line in page:
                    yield line

    async def purge_expired(self) -> None:
        with self._connection.begin_write() as now:
            self._db.execute("DELETE FROM seen WHERE expires <= ?", (now,))
            self._db.execute("DELETE FROM slots WHERE free_at <= ?", (now,))
            self._db.execute(
                "DELETE FROM queues WHERE expires <= :now AND due IS NULL AND (token IS NULL OR until <= :now)",
                {"now": now},
            )
            # Ids follow time, so this reads only the expired lines.
            self._db.execute(
                """DELETE FROM log WHERE id < ifnull(
                    (SELECT id FROM log WHERE at > ? ORDER BY id LIMIT 1), (SELECT max(id) + 1 FROM log))""",
                (now - self._retention.log,),
            )

    async def overwrite_erased(self) -> None:
        self._connection.truncate_wal()

    async def dump_rows(self) -> AsyncIterator[Row]:
        with self._connection.translate_errors(), self._db:
            self._db.execute("BEGIN")
            skew = {"skew": self._connection.read_clock()[1] if self._connection.has_table("clock") else 0.0}
            queues = self._db.execute("SELECT name, state, due - :skew, expires - :skew FROM queues", skew)
            for name, state, due, expires in queues:
                items = self._db.execute("SELECT item FROM items WHERE queue = ? ORDER BY id", (name,))
                yield QueueRow(name, state, tuple(item for (item,) in items), due, expires)
            for row_type, query in (
                (SeenRow, "SELECT id, expires - :skew FROM seen"),
                (ValueRow, "SELECT name, value FROM blobs"),
                (LogRow, "SELECT queue, at - :skew, line FROM log ORDER BY id"),
            ):
                for row in self._db.execute(query, skew):
                    yield row_type(*row)

    async def load_rows(self, rows: Iterable[Row]) -> None:
        with self._connection.begin_write(is_durable=True):
            _, skew = self._connection.read_clock()
            for table in ("queues", "foreground", "items", "seen", "log", "blobs", "slots"):
                self._db.execute(f"DELETE FROM {table}")
            for row in rows:
                match row:
                    case QueueRow(name, state, items, due, expires):
                        self._db.execute(
                            "INSERT INTO queues (name, state, due, expires) VALUES (?, ?, ?, ?)",
                            (name, state, due and due + skew, expires + skew),
                        )
                        self._db.executemany(ADD_ITEM, [(name, item) for item in items])
                    case SeenRow(batch_id, expires):
                        self._db.execute("INSERT INTO seen VALUES (?, ?)", (batch_id, expires + skew))
                    case ValueRow(name, value):
                        self._db.execute(SET_VALUE, (name, value))
                    case LogRow(queue, at, line):
                        self._db.execute(ADD_LOG, (queue, at + skew, line))
