"""The bot in this process, for `leleka chat` and `ChatClient`."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from bot.admin.analytics import collect_analytics
from bot.assistant import Assistant
from bot.bookings.container import create_booking_services
from bot.dialogue.services import load_services
from bot.registry.policies import PolicyRegistry
from bot.registry.rollout import monitor_rollouts
from bot.runtime.direct import DirectChannel
from bot.settings import Settings
from bot.store import open_store
from bot.store.sandbox import create_sandbox, was_served


class LocalChat(NamedTuple):
    channel: DirectChannel
    assistant: Assistant
    is_sandbox: bool  # `leleka serve` has used the store, so holds are only simulated.


@asynccontextmanager
async def open_local_chat(settings: Settings, fixed_time: datetime | None) -> AsyncIterator[LocalChat]:
    """A naive `fixed_time` is in `settings.timezone`. Without one, the clock is the real one."""
    if fixed_time and fixed_time.tzinfo is None:
        fixed_time = fixed_time.replace(tzinfo=settings.timezone)
    real_clock = partial(datetime.now, UTC)

    def get_time() -> datetime:
        return fixed_time or real_clock()

    def get_retention_time() -> datetime:
        """A simulated time must not expire what other chats have queued for review."""
        return min(get_time(), real_clock())

    async with open_store(settings) as store, AsyncExitStack() as stack:
        if is_sandbox := await was_served(store):
            store = create_sandbox(store)
        else:
            await store.purge_expired()
            await stack.enter_async_context(monitor_rollouts(PolicyRegistry.from_settings(settings, store)))
        services = create_booking_services(settings, store, is_sandbox=is_sandbox, real_clock=real_clock)
        assistant = Assistant(load_services(settings, services))
        assistant.attach_store(store)
        async with collect_analytics(assistant, store, services, settings.timezone, get_retention_time) as handler:
            yield LocalChat(DirectChannel(store, handler, get_time), assistant, is_sandbox)
