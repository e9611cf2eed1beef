"""The store's contract: named queues, each with a state, a timer and at most one holder.

A chat is a queue of events, an outbox a queue of messages, an effect a queue of one. The store reads none of their
bytes. Durations are measured on the store's clock, which never runs backwards, so workers need not agree on the time.
"""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Protocol

from msgspec import Struct

from common.errors import InputError

FORMAT_VERSION = 1
DAY = 86_400


class StoreUnavailableError(OSError):
    """The store timed out or rejected the request. A write may or may not have happened."""


class DataLossError(StoreUnavailableError):
    """The store has lost acknowledged writes. It rejects every write until `load_rows` or `accept_data_loss`."""


class DurabilityReport(Struct, frozen=True):
    problems: tuple[str, ...] = ()  # Settings under which the store loses acknowledged writes, each with its fix.
    unverified: tuple[str, ...] = ()  # Names of the settings that the store does not disclose.


def reraise_outage(error: BaseException | None) -> None:
    """Raise if a store outage caused `error`, so that catch-all handlers retry it instead of reporting it."""
    while error is not None:
        if isinstance(error, StoreUnavailableError):
            raise StoreUnavailableError(*error.args)
        error = error.__cause__


class Retention(Struct, frozen=True):
    state: float
    log: float
    seen: float = DAY + 7_200  # Telegram repeats an update for up to a day.


class QueueMessage(Struct, frozen=True):
    queue: str  # "namespace:rest". A worker serves one namespace.
    item: bytes
    is_background: bool = False  # Nobody is waiting for it. Any other item makes its queue a foreground one.


class IdempotentBatch(Struct, frozen=True):
    """Messages that are enqueued once for each `id`."""

    id: str
    queue_messages: tuple[QueueMessage, ...] = ()


class Lease(Struct, frozen=True):
    """A lease on a queue. Its fencing token stays valid, even after expiry, until the queue is leased again."""

    queue: str
    token: str
    state: bytes | None
    item: bytes | None  # The oldest one.
    attempt_count: int  # Leases since the last commit, this one included.
    is_background: bool = False  # The queue is due only for its timer or for background items.


class Commit(Struct, frozen=True):
    state: bytes | None = None
    queue_messages: Sequence[QueueMessage] = ()
    log: Sequence[bytes] = ()
    erase_log: bool = False
    timer_delay: float | None = None  # When the queue is due even with no item.
    ttl_seconds: float | None = None  # Instead of `Retention.state`; counted from the timer's due time, if any.
    is_durable: bool = False  # Synced to disk before `commit_lease` returns, as batches and values always are.


class CompareAndSwap(Struct, frozen=True):
    """A write that applies only if the value equals `old`. None means absent, and `new == old` only checks."""

    name: str
    old: bytes | None
    new: bytes | None


class QueueRow(Struct, frozen=True, tag="queue"):
    """The rows of a backup. Their times are Unix times."""

    name: str
    state: bytes | None
    items: tuple[bytes, ...]
    due: float | None
    expires: float


class SeenRow(Struct, frozen=True, tag="seen"):
    id: str
    expires: float


class ValueRow(Struct, frozen=True, tag="value"):
    name: str
    value: bytes


class LogRow(Struct, frozen=True, tag="log"):
    queue: str
    at: float
    line: bytes


Row = QueueRow | SeenRow | ValueRow | LogRow


class Store(Protocol):
    """Methods are atomic unless documented otherwise, and raise `StoreUnavailableError` on any failure."""

    async def prepare_schema(self) -> None:
        """Reject a store that this version cannot use. Initialize an empty one, unless it was opened read-only."""

    async def aclose(self) -> None: ...

    async def inspect_durability(self) -> DurabilityReport: ...

    async def check_data_loss(self) -> None:
        """Raise `DataLossError` if any client has detected one."""

    async def accept_data_loss(self) -> None:
        """Allow writes again after a `DataLossError`."""

    async def get_metadata(self, name: str) -> str | None:
        """Metadata describes the store itself. `dump_rows` omits it."""

    async def set_metadata(self, name: str, value: str) -> None: ...

    async def has_queues(self, prefix: str) -> bool:
        """Whether any queue whose name starts with `prefix` has a state. Too slow for a turn."""

    async def enqueue_batches(self, batches: Sequence[IdempotentBatch]) -> None: ...

    async def acquire_lease(self, queue: str, seconds: float) -> Lease | None:
        """Lease `queue` for `seconds`. Return None if it is already leased."""

    async def acquire_due_leases(
        self, namespace: str, seconds: float, limit: int, background_limit: int | None = None
    ) -> list[Lease]:
        """Lease up to `limit` queues that have an item or a due timer and no live holder, longest waiting first.

        Background queues come after all others, and at most `background_limit` of them.
        """

    async def extend_lease(self, lease: Lease, seconds: float) -> bool:
        """Make the lease end `seconds` from now. False if it was lost."""

    async def commit_lease(self, lease: Lease, commit: Commit) -> bool:
        """Dequeue the leased item, apply `commit` and end the lease. Return False, writing nothing, if it was lost."""

    async def reserve_slot(self, name: str, interval: float, burst: int = 1) -> float:
        """Reserve a slot of the shared rate limit `name`, and return the seconds until it starts.

        Slots are `interval` seconds apart, and after an idle period `burst` of them start at once.
        """

    async def get_value(self, name: str) -> bytes | None: ...

    async def set_value(self, name: str, value: bytes) -> None: ...

    async def get_values(self, names: Sequence[str]) -> list[bytes | None]: ...

    async def find_values(self, prefix: str) -> dict[str, bytes]:
        """Return the values whose names start with `prefix`. Not atomic, and too slow for a turn: Redis scans."""

    async def swap_values(self, swaps: Sequence[CompareAndSwap], queue_messages: Sequence[QueueMessage] = ()) -> bool:
        """Apply `swaps` and enqueue the messages. Return False, writing nothing, if a value differs from its `old`."""

    def read_log(self) -> AsyncIterator[bytes]:
        """The log's lines, oldest first."""

    async def purge_expired(self) -> None:
        """Delete the rows whose retention period has ended."""

    async def overwrite_erased(self) -> None:
        """Remove erased data from the store's write-ahead log or append-only file. Cheap enough to call often."""

    def dump_rows(self) -> AsyncIterator[Row]:
        """Yield every row. The queues and values are a consistent snapshot."""

    async def load_rows(self, rows: Iterable[Row]) -> None:
        """Replace all contents but the metadata with `rows`."""


def check_format(version: int | str, location: str) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"{location} holds store format {version}, and this Leleka reads format {FORMAT_VERSION}. "
            "Run the version that wrote it, or point this one at an empty store."
        )
