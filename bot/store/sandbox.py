"""A view of a live store for terminal chats, which must not affect its bookings."""

from collections.abc import Sequence
from typing import Any, cast

from msgspec.structs import replace

from bot.store.base import Commit, CompareAndSwap, Lease, QueueMessage, Store

SERVED = "served"
SERVER_QUEUE_PREFIXES = ("telegram-", "http:")
FORWARDED_METHODS = ("acquire_lease", "extend_lease", "get_metadata", "read_log")


async def mark_served(store: Store) -> None:
    await store.set_metadata(SERVED, "true")


async def was_served(store: Store) -> bool:
    """Whether `leleka serve` has used `store`. Release 0.1.0 and a restore leave no mark, but the server's chats."""
    return bool(await store.get_metadata(SERVED)) or any([await store.has_queues(p) for p in SERVER_QUEUE_PREFIXES])


def create_sandbox(store: Store) -> Store:
    return cast(Store, _SandboxStore(store))


class _SandboxStore:
    """Values are copied on write and kept in memory, and queue messages and log lines are discarded.

    Only the state of a leased chat reaches the live store. Any other write raises `AttributeError`.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._overlay: dict[str, bytes | None] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in FORWARDED_METHODS:
            raise AttributeError(f"a sandbox does not support Store.{name}")
        return getattr(self._store, name)

    async def commit_lease(self, lease: Lease, commit: Commit) -> bool:
        return await self._store.commit_lease(lease, replace(commit, queue_messages=(), log=()))

    async def get_value(self, name: str) -> bytes | None:
        return (await self.get_values([name]))[0]

    async def get_values(self, names: Sequence[str]) -> list[bytes | None]:
        return list(map(self._overlay.get, names, await self._store.get_values(names), strict=True))

    async def find_values(self, prefix: str) -> dict[str, bytes]:
        values = await self._store.find_values(prefix) | self._overlay
        return {name: value for name, value in values.items() if value is not None and name.startswith(prefix)}

    async def set_value(self, name: str, value: bytes) -> None:
        self._overlay[name] = value

    async def swap_values(self, swaps: Sequence[CompareAndSwap], queue_messages: Sequence[QueueMessage] = ()) -> bool:
        if await self.get_values([swap.name for swap in swaps]) != [swap.old for swap in swaps]:
            return False
        self._overlay.update((swap.name, swap.new) for swap in swaps if swap.new != swap.old)
        return True
