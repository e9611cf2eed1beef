"""`leleka serve`: starts the channels that the settings ask for, and drains them on a signal."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from datetime import datetime
from functools import partial
from typing import Any, Protocol

from bot.admin.analytics import collect_analytics
from bot.admin.backups import poll_backup_schedule
from bot.admin.handoffs import HandoffMiddleware, list_open_handoffs
from bot.bookings.container import create_booking_services
from bot.bookings.exchange_rates import get_rates_url, poll_bank_rates
from bot.bookings.retention import purge_bookings
from bot.messages import EventHandler
from bot.registry.policies import PolicyRegistry
from bot.registry.rollout import monitor_rollouts
from bot.runtime.direct import DirectChannel
from bot.runtime.garbage_collection import tune_garbage_collector
from bot.runtime.logs import configure_logging
from bot.runtime.metrics import MetricsMiddleware
from bot.runtime.rate_limit import RateLimit
from bot.runtime.retry import retry_until_available
from bot.settings import LOOPBACK, Settings
from bot.store import Store, open_store
from bot.store.sandbox import mark_served
from bot.ticketing.worker import create_ticketing_worker
from common.errors import InputError

DRAIN_TIMEOUT_SECONDS = 20.0
PURGE_INTERVAL_SECONDS = 600.0
TOKEN_PROBE_INTERVAL_SECONDS = 30.0
OVERWRITE_INTERVAL_SECONDS = 2.0
RECONCILIATION_INTERVAL_SECONDS = 60.0
DURABILITY_OPT_OUT = "To accept that risk instead, set LELEKA_REDIS_ALLOW_DATA_LOSS=true."
UNVERIFIED_DURABILITY = "Redis does not disclose these settings to this user, so check them yourself: {}."

logger = logging.getLogger(__name__)


class ServedHandler(EventHandler, Protocol):
    @property
    def provider(self) -> str: ...

    @property
    def commands(self) -> dict[str, str]: ...

    def attach_store(self, store: Store) -> None: ...

    async def parse_text(self, text: str) -> dict[str, Any]: ...


def check_settings(settings: Settings) -> None:
    """Refuse combinations that cannot work, or are unsafe, before anything slow is loaded."""
    if not settings.telegram_bot_token and (settings.webhook_url or not settings.http_port):
        raise InputError(
            "TELEGRAM_BOT_TOKEN is not set. Get a token from @BotFather and put it in the environment or in .env. "
            "`leleka chat` needs none, and LELEKA_HTTP_PORT alone serves the HTTP API."
        )
    if settings.http_port and settings.http_host not in LOOPBACK and not settings.http_token:
        raise InputError(f"Listening on {settings.http_host} needs LELEKA_HTTP_TOKEN.")
    if settings.webhook_url:
        secret = settings.webhook_secret
        if not (secret and re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret.get_secret_value())):
            raise InputError("A webhook needs LELEKA_WEBHOOK_SECRET: 1 to 256 Latin letters, digits, `_` or `-`.")
        if not settings.http_port:
            raise InputError("A webhook needs LELEKA_HTTP_PORT, the port that LELEKA_WEBHOOK_URL leads to.")


def run_server(
    settings: Settings,
    load_handler: Callable[[Settings], ServedHandler],
    delete_webhook: bool = False,
    accept_data_loss: bool = False,
) -> None:
    check_settings(settings)
    configure_logging(settings)

    async def serve_until_signal() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        assistant = load_handler(settings)
        tune_garbage_collector()
        await serve_channels(settings, assistant, stop, delete_webhook, accept_data_loss)

    if sys.platform == "win32":
        asyncio.run(serve_until_signal())
    else:
        import uvloop

        uvloop.run(serve_until_signal())


async def serve_channels(
    settings: Settings,
    assistant: ServedHandler,
    stop: asyncio.Event,
    delete_webhook: bool = False,
    accept_data_loss: bool = False,
) -> None:
    """Each channel's libraries are imported only if it is enabled. Resources close in reverse order."""
    clock = partial(datetime.now, settings.timezone)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings))
        await _check_durability(store, settings)
        if accept_data_loss:
            await store.accept_data_loss()
        await mark_served(store)
        assistant.attach_store(store)
        await stack.enter_async_context(monitor_rollouts(PolicyRegistry.from_settings(settings, store)))
        booking_services = create_booking_services(settings, store)
        analytics = collect_analytics(
            HandoffMiddleware(assistant, store), store, booking_services, settings.timezone, clock
        )
        handler = MetricsMiddleware(await stack.enter_async_context(analytics))
        loops: list[Callable[[], Coroutine[None, None, object]]] = [
            stop.wait,
            partial(_run_periodically, store.purge_expired, PURGE_INTERVAL_SECONDS),
            partial(_run_periodically, partial(_purge_bookings, store, settings), PURGE_INTERVAL_SECONDS),
            partial(_run_periodically, store.overwrite_erased, OVERWRITE_INTERVAL_SECONDS),
            partial(_run_periodically, lambda: list_open_handoffs(store, clock()), PURGE_INTERVAL_SECONDS),
            partial(poll_backup_schedule, store, settings, clock),
        ]
        ticketing = create_ticketing_worker(settings, store, clock)
        stack.push_async_callback(ticketing.cancel_checks)
        loops += [partial(_run_periodically, job, interval_seconds) for job, interval_seconds in ticketing.jobs]
        if settings.duffel_access_token:
            reconcile = booking_services.booking_service.reconciler.reconcile_overdue
            loops.append(partial(_run_periodically, lambda: reconcile(clock()), RECONCILIATION_INTERVAL_SECONDS))
        if rates_url := get_rates_url(settings):
            loops.append(partial(poll_bank_rates, rates_url, settings.home, clock))

        telegram = None
        if token := settings.telegram_bot_token:
            from bot.channels.telegram.channel import TelegramChannel
            from bot.channels.telegram.client import open_bot

            bot = await stack.enter_async_context(open_bot(token.get_secret_value(), str(settings.telegram_api_url)))
            telegram = TelegramChannel(settings, store, bot, handler, clock)
            await telegram.set_commands(assistant.commands)

        if settings.http_port:
            from bot.channels.http.app import serve_http
            from bot.channels.http.routes import build_routes

            rest = DirectChannel(store, handler, clock, "http", RateLimit.per_minute(settings.http_messages_per_minute))
            routes = build_routes(settings, store, rest, handler, assistant.parse_text, telegram)
            await stack.enter_async_context(
                serve_http(routes, settings.http_host, settings.http_port, DRAIN_TIMEOUT_SECONDS)
            )

        if settings.desk_port:
            from bot.admin.app import describe_access, serve_console
            from bot.admin.auth import load_secret
            from bot.assistant import Assistant

            assert isinstance(assistant, Assistant)
            address = (settings.desk_host, settings.desk_port)
            await stack.enter_async_context(serve_console(assistant, store, clock, load_secret(settings), *address))
            if sys.stdout.isatty():
                print(describe_access(settings, *address, is_terminal=True))
            else:
                logger.info(describe_access(settings, *address, is_terminal=False))

        if telegram:
            loops += [
                telegram.worker.run_forever,
                partial(_run_periodically, telegram.probe_token, TOKEN_PROBE_INTERVAL_SECONDS),
            ]
            if settings.staff_chat is not None:
                loops.append(telegram.relay_staff_notices)
            if settings.webhook_url and settings.webhook_secret:
                await telegram.set_webhook(str(settings.webhook_url), settings.webhook_secret.get_secret_value())
            else:
                if delete_webhook:
                    await telegram.delete_webhook()
                loops.append(telegram.poll_updates)
            stack.push_async_callback(telegram.checkout.drain_answers)
            stack.push_async_callback(telegram.worker.drain_tasks, DRAIN_TIMEOUT_SECONDS)

        logger.info("Serving", extra={"provider": assistant.provider, "http_port": settings.http_port})
        await _wait_for_first_exit([asyncio.create_task(loop()) for loop in loops])
        logger.info("Draining")


async def _wait_for_first_exit(tasks: list[asyncio.Task[object]]) -> None:
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        # Repeated, because a network client can swallow a cancellation.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=1)
    for task in ended:
        task.result()


async def _check_durability(store: Store, settings: Settings) -> None:
    report = await store.inspect_durability()
    if report.problems and not settings.redis_allow_data_loss:
        raise InputError(" ".join((*report.problems, DURABILITY_OPT_OUT)))
    for problem in report.problems:
        logger.warning(problem)
    if report.unverified:
        logger.warning(UNVERIFIED_DURABILITY.format(", ".join(report.unverified)))


async def _run_periodically(job: Callable[[], Awaitable[object]], interval_seconds: float) -> None:
    """A failure of `job`, such as an undecodable record, is logged and never stops the server."""
    while True:
        try:
            await retry_until_available(job)
        except Exception:
            logger.exception("A maintenance job failed")
        await asyncio.sleep(interval_seconds)


async def _purge_bookings(store: Store, settings: Settings) -> None:
    """Only the server purges, because a command may run without the server's retention settings."""
    await purge_bookings(store, datetime.now(settings.timezone), settings.hold_days)
