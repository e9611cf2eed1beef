"""Optimistic transactions over several values, retried on conflict."""

from collections.abc import Awaitable, Callable, Iterable

import msgspec

from bot.store.base import CompareAndSwap, QueueMessage, Store
from common.versioning import VersionedFormat


class Transaction:
    """Encodes values as JSON. Its writes commit only if nothing that it read has changed since."""

    def __init__(self, store: Store) -> None:
        self.messages: list[QueueMessage] = []
        self._store = store
        self._read: dict[str, bytes | None] = {}
        self._written: dict[str, bytes | None] = {}

    @property
    def has_changes(self) -> bool:
        return bool(self._written or self.messages)

    async def read_value[T](self, name: str, stored_format: VersionedFormat[T]) -> T | None:
        stored = await self.read_bytes(name)
        return None if stored is None else stored_format.decode(stored)

    async def read_bytes(self, name: str) -> bytes | None:
        if name not in self._read:
            self._read[name] = await self._store.get_value(name)
        return self._written.get(name, self._read[name])

    async def prefetch_values(self, names: Iterable[str]) -> None:
        """Read `names` in one store request."""
        if unread := [name for name in names if name not in self._read]:
            self._read.update(zip(unread, await self._store.get_values(unread), strict=True))

    def write_value(self, name: str, value: object) -> None:
        """None erases. A value that was not read has to be a new one."""
        self._read.setdefault(name, None)
        self._written[name] = None if value is None else msgspec.json.encode(value)

    async def commit(self) -> bool:
        swaps = [CompareAndSwap(name, old, self._written.get(name, old)) for name, old in self._read.items()]
        return not self._written or await self._store.swap_values(swaps, self.messages)


async def run_transaction[T](store: Store, operation: Callable[[Transaction], Awaitable[T]]) -> T:
    """An exception from `operation` writes nothing."""
    while True:
        transaction = Transaction(store)
        result = await operation(transaction)
        if await transaction.commit():
            return result
