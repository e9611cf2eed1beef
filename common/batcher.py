"""Micro-batching of concurrent calls."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence


class Batcher[Item, Result]:
    """Batches the items submitted in one event-loop iteration or during the previous batch, with no added delay.

    An exception that `process_batch` returns is raised to that item's caller; one that it raises, to every caller.
    """

    def __init__(self, process_batch: Callable[[list[Item]], Awaitable[Sequence[Result | Exception]]]) -> None:
        self._process_batch = process_batch
        self._pending: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    def submit_item(self, item: Item) -> Awaitable[Result]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Result] = loop.create_future()
        self._pending.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = loop.create_task(self._process_pending())
        return future

    async def _process_pending(self) -> None:
        while self._pending:
            batch, self._pending = self._pending, []
            try:
                results = await self._process_batch([item for item, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)
