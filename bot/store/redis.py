"""The store on one Redis primary, shared by any number of machines. The logic is in `queues.lua`."""

import logging
import re
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterable, Sequence
from contextlib import aclosing
from importlib.resources import files
from itertools import batched
from typing import Any

import msgpack
import msgspec
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError, ResponseError

from bot.store.base import (
    FORMAT_VERSION,
    Commit,
    CompareAndSwap,
    DataLossError,
    DurabilityReport,
    IdempotentBatch,
    Lease,
    LogRow,
    QueueMessage,
    QueueRow,
    Retention,
    Row,
    SeenRow,
    StoreUnavailableError,
    ValueRow,
    check_format,
)
from bot.store.redis_checks import check_server, inspect_durability
from common.batcher import Batcher
from common.errors import InputError

FORMAT_KEY = "leleka:format"
PAGE_SIZE = 1000
TIMEOUT_SECONDS = 3.0
DUMP_TIMEOUT_SECONDS = 300.0
DATA_LOSS_MESSAGE = (
    "Redis at REDIS_URL has lost acknowledged writes, so sales are stopped. Stop the workers and run "
    "`leleka restore FILE --replace`, or reconcile `leleka holds list` and run `leleka serve --accept-data-loss` once."
)

logger = logging.getLogger(__name__)


class RedisStore:
    def __init__(self, url: str, retention: Retention, is_read_only: bool = False) -> None:
        self._is_read_only = is_read_only
        self._sequence = 0  # The highest write sequence number seen.
        self._url = url
        self._retention = retention
        self._redis = _create_client(url, TIMEOUT_SECONDS)
        self._script = self._redis.register_script(files("bot.store").joinpath("queues.lua").read_text("utf-8"))
        # A call through redis-py costs more than the step that it carries, so steps that wait together share one.
        self._batcher = Batcher[bytes, Any](self._run_steps)

    def _submit_step(self, name: str, *arguments: object) -> Awaitable[Any]:
        return self._batcher.submit_item(_pack_step(name, *arguments))

    async def _run_steps(self, steps: list[bytes], client: Redis | None = None) -> list[Any]:
        sequence, results = await _translate_errors(self._script(args=[self._sequence, *steps], client=client))
        self._sequence = max(self._sequence, sequence)
        return [_convert_error(result) if isinstance(result, RedisError) else result for result in results]

    async def prepare_schema(self) -> None:
        await _translate_errors(check_server(self._redis))
        if found := await _translate_errors(self._redis.get(FORMAT_KEY)):
            check_format(found.decode(), "Redis")
        elif not self._is_read_only:
            await _translate_errors(self._redis.set(FORMAT_KEY, FORMAT_VERSION, nx=True))

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def inspect_durability(self) -> DurabilityReport:
        report: DurabilityReport = await _translate_errors(inspect_durability(self._redis))
        return report

    async def check_data_loss(self) -> None:
        await self._submit_step("check_data_loss")

    async def accept_data_loss(self) -> None:
        await self._submit_step("accept_data_loss")

    async def get_metadata(self, name: str) -> str | None:
        value = await self._submit_step("get_metadata", name)
        return None if value is None else str(value, "utf-8")

    async def set_metadata(self, name: str, value: str) -> None:
        await self._submit_step("set_metadata", name, value)

    async def has_queues(self, prefix: str) -> bool:
        async with aclosing(self._scan_names("leleka:queue:", prefix)) as pages:
            async for names in pages:
                if names:
                    return True
        return False

    async def enqueue_batches(self, batches: Sequence[IdempotentBatch]) -> None:
        await self._submit_step("enqueue_batches", batches, self._retention.seen)

    async def acquire_lease(self, queue: str, seconds: float) -> Lease | None:
        leases = await self._acquire_leases("acquire_lease", queue, seconds)
        return leases[0] if leases else None

    async def acquire_due_leases(
        self, namespace: str, seconds: float, limit: int, background_limit: int | None = None
    ) -> list[Lease]:
        return await self._acquire_leases(
            "acquire_due_leases", namespace, seconds, limit, limit if background_limit is None else background_limit
        )

    async def _acquire_leases(self, step: str, *arguments: object) -> list[Lease]:
        token = secrets.token_hex(8)
        rows = await self._submit_step(step, token, *arguments)
        return [
            Lease(name.decode(), token, state, item, attempt_count, bool(is_background))
            for name, state, item, attempt_count, is_background in rows
        ]

    async def extend_lease(self, lease: Lease, seconds: float) -> bool:
        return bool(await self._submit_step("extend_lease", lease.queue, lease.token, seconds))

    async def commit_lease(self, lease: Lease, commit: Commit) -> bool:
        had_item = lease.item is not None
        return bool(await self._submit_step("commit", lease.queue, lease.token, had_item, commit, self._retention))

    async def reserve_slot(self, name: str, interval: float, burst: int = 1) -> float:
        return int(await self._submit_step("reserve_slot", name, interval, burst)) / 1000

    async def get_value(self, name: str) -> bytes | None:
        return (await self.get_values([name]))[0]

    async def set_value(self, name: str, value: bytes) -> None:
        await self._submit_step("set", name, value)

    async def get_values(self, names: Sequence[str]) -> list[bytes | None]:
        return await self._submit_step("get", names) if names else []

    async def find_values(self, prefix: str) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        async for names in self._scan_names("leleka:value:", prefix):
            values = zip(names, await self.get_values(names), strict=True)
            found.update((name, value) for name, value in values if value is not None)
        return found

    async def _scan_names(self, namespace: str, prefix: str) -> AsyncGenerator[list[str]]:
        pattern = namespace + re.sub(r"[][*?\\]", r"\\\g<0>", prefix) + "*"
        cursor = None
        while cursor != 0:
            cursor, keys = await _translate_errors(self._redis.scan(cursor or 0, match=pattern, count=PAGE_SIZE))
            yield [key.decode().removeprefix(namespace) for key in keys]

    async def swap_values(self, swaps: Sequence[CompareAndSwap], queue_messages: Sequence[QueueMessage] = ()) -> bool:
        return bool(await self._submit_step("swap", swaps, queue_messages))

    async def read_log(self) -> AsyncIterator[bytes]:
        async for row in self._read_log_rows():
            yield row.line

    async def _read_log_rows(self) -> AsyncIterator[LogRow]:
        after = b"0"
        while page := await _translate_errors(self._redis.xrange("leleka:log", b"(" + after, count=PAGE_SIZE)):
            for after, fields in page:
                yield LogRow(fields[b"queue"].decode(), int(after.partition(b"-")[0]) / 1000, fields[b"line"])

    async def purge_expired(self) -> None:
        await self._submit_step("purge_expired", self._retention.log)  # The other keys expire by themselves.

    async def overwrite_erased(self) -> None:
        if not await self._submit_step("reserve_rewrite"):
            return
        try:
            persistence = await self._redis.info("persistence")
            if persistence.get("aof_rewrite_in_progress"):  # It may have started before the erasure.
                await self._submit_step("mark_erased")
            elif persistence.get("aof_enabled"):
                await self._redis.bgrewriteaof()
        except RedisError as error:
            logger.warning("Erased data stays in the append-only file until Redis rewrites it", extra={"error": error})

    async def dump_rows(self) -> AsyncIterator[Row]:
        async with _create_client(self._url, DUMP_TIMEOUT_SECONDS) as client:
            [dumped] = await self._run_steps([_pack_step("dump_rows")], client)
        if isinstance(dumped, StoreUnavailableError):
            raise dumped
        queues, seen, values = dumped
        for name, state, items, due, expires in queues:
            yield QueueRow(name.decode(), state, tuple(items), due and int(due) / 1000, expires / 1000)
        for batch_id, expires in seen:
            yield SeenRow(batch_id.decode(), expires / 1000)
        for name, value in values:
            yield ValueRow(name.decode(), value)
        async for row in self._read_log_rows():
            yield row

    async def load_rows(self, rows: Iterable[Row]) -> None:
        await self._submit_step("clear", FORMAT_KEY, FORMAT_VERSION)
        for page in batched(rows, PAGE_SIZE, strict=False):
            await self._submit_step("load_rows", page, self._retention)
        await self.accept_data_loss()


def _pack_step(*step: object) -> bytes:
    # Redis's MessagePack reader predates the binary type, and takes bytes only as strings.
    packed: bytes = msgpack.packb(msgspec.to_builtins(step, builtin_types=(bytes,)), use_bin_type=False)
    return packed


def _create_client(url: str, timeout: float) -> Redis:
    """A client that never retries: only the caller knows whether a step may run twice."""
    try:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=16,
            timeout=timeout,
            socket_timeout=timeout,
            socket_connect_timeout=TIMEOUT_SECONDS,
            protocol=2,
        )
    except ValueError as error:
        raise InputError("REDIS_URL is not like redis://host:6379/0, rediss://… or unix://…") from error
    return Redis.from_pool(pool)


async def _translate_errors(command: Awaitable[Any]) -> Any:
    try:
        return await command
    except RedisError as error:
        raise _convert_error(error) from error


def _convert_error(error: RedisError) -> StoreUnavailableError:
    if isinstance(error, ResponseError) and str(error).startswith("DATALOSS"):
        return DataLossError(DATA_LOSS_MESSAGE)
    return StoreUnavailableError(f"Redis at REDIS_URL: {error}")
