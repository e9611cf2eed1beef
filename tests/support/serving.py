"""The whole service inside the test's own event loop."""

import asyncio
import logging
from contextlib import asynccontextmanager

from processes import wait_until

from bot.service import check_settings, serve_channels
from bot.settings import Settings

UNTHROTTLED = {"chat_sends_per_second": 10_000, "sends_per_second": 10_000}


class StartupLogHandler(logging.Handler):
    seen = False

    def emit(self, record):
        self.seen |= record.msg == "Serving"


@asynccontextmanager
async def run_service(store_settings, assistant, delete_webhook=False, **changes):
    """Yield the event that simulates SIGTERM."""
    settings = Settings(home=store_settings.home, REDIS_URL=store_settings.redis_url, **UNTHROTTLED | changes)
    check_settings(settings)
    logger, started, stop = logging.getLogger("bot.service"), StartupLogHandler(), asyncio.Event()
    logger.setLevel(logging.INFO)
    logger.addHandler(started)
    task = asyncio.create_task(serve_channels(settings, assistant, stop, delete_webhook))
    try:
        await wait_until(lambda: started.seen or task.done())
        if not task.done():
            yield stop
    finally:
        logger.removeHandler(started)
        stop.set()
        await task
