"""Hot reload: a worker polls before a turn, at most once in `POLL_INTERVAL_SECONDS`."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from bot.store.base import Store, StoreUnavailableError
from common.errors import InputError

POLL_INTERVAL_SECONDS = 1.0

logger = logging.getLogger(__name__)


class Reloader(ABC):
    """Watches the store value `key`. A failed reload is logged, and the turn uses what is already loaded."""

    def __init__(self, key: str | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._key = key
        self._clock = clock
        self._store: Store | None = None
        self._content: bytes | None = None
        self._next_poll_at = clock()

    def attach_store(self, store: Store) -> None:
        """Make the next `reload_if_changed` poll `store`, however recent the last poll was."""
        self._store, self._next_poll_at = store, self._clock()

    async def reload_if_changed(self) -> None:
        if self._store is None or self._key is None or self._clock() < self._next_poll_at:
            return
        self._next_poll_at = self._clock() + POLL_INTERVAL_SECONDS
        try:
            if (content := await self._read_content(self._store, self._key)) != self._content:
                self._content = content
                self._apply_content(content)
            await self._reload_files()
        except (StoreUnavailableError, InputError, OSError, ValueError) as error:
            logger.warning("%s keeps its current version: %s", type(self).__name__, error)

    async def _read_content(self, store: Store, key: str) -> bytes | None:
        return await store.get_value(key)

    @abstractmethod
    def _apply_content(self, content: bytes | None) -> None:
        """Apply the changed store value. `content` is None if it was deleted."""

    async def _reload_files(self) -> None:  # noqa: B027
        """Reload whatever a subclass keeps outside the store."""
