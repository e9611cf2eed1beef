"""A store reference for components that are built before it is opened."""

import asyncio
from contextlib import AsyncExitStack

from bot.settings import Settings
from bot.store import Store, open_store


class LazyStore:
    """The bot sets `store`. In an action server, the first use opens one that is never closed."""

    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self.store = store
        self._settings = settings
        self._opened = AsyncExitStack()
        self._opening = asyncio.Lock()

    async def get_store(self) -> Store:
        if self.store is None:
            async with self._opening:
                self.store = self.store or await self._opened.enter_async_context(open_store(self._settings))
        return self.store
