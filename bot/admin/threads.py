"""Running store-wide work off the event loop, which the console may share with the bot."""

import asyncio
from collections.abc import Awaitable, Callable

from bot.settings import Settings
from bot.store import Store, open_store


async def run_in_thread[T](settings: Settings, operation: Callable[[Store], Awaitable[T]]) -> T:
    """Run `operation` with its own event loop and store connection. Cancelling the caller does not stop it."""

    async def run_operation() -> T:
        async with open_store(settings) as store:
            return await operation(store)

    return await asyncio.to_thread(lambda: asyncio.run(run_operation()))
