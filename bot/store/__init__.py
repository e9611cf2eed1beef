"""The store: Redis when `REDIS_URL` is set, SQLite in `LELEKA_HOME` when it is not."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from bot.settings import Settings
from bot.store.base import DAY, Retention, Store, StoreUnavailableError

__all__ = ["Store", "StoreUnavailableError", "open_store"]


@asynccontextmanager
async def open_store(settings: Settings, is_read_only: bool = False) -> AsyncIterator[Store]:
    """With `is_read_only`, opening writes nothing, and a store that does not exist yet reads as an empty one."""
    retention = Retention(state=settings.state_days * DAY, log=settings.log_days * DAY)
    store: Store
    if settings.redis_url:
        from bot.store.redis import RedisStore  # Importing redis-py would slow every SQLite start.

        store = RedisStore(settings.redis_url.get_secret_value(), retention, is_read_only)
    else:
        from bot.store.sqlite import SqliteStore

        path = settings.sqlite_store
        is_missing = is_read_only and not (path.exists() and path.stat().st_size)
        store = SqliteStore(None if is_missing else path, retention, is_read_only=is_read_only)
    async with aclosing(store):
        await store.prepare_schema()
        yield store
