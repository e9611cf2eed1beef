"""`leleka desk`."""

import signal
import sys
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Annotated

import typer
from typer import Option

DEFAULT_PORT = 8765


def serve_admin_console(
    port: Annotated[int | None, Option(min=1, max=65535, show_default=f"LELEKA_DESK_PORT, or {DEFAULT_PORT}")] = None,
    host: Annotated[str | None, Option(help="The address to listen on.", show_default="LELEKA_DESK_HOST")] = None,
    name: Annotated[list[str] | None, Option(help="A host name that the page is opened by, besides localhost.")] = None,
) -> None:
    """Serve the admin console: bookings, payments, the timetable, settings, backups and training."""
    import asyncio

    from bot.admin.app import describe_access, serve_console
    from bot.admin.auth import load_secret
    from bot.admin.backups import poll_backup_schedule
    from bot.assistant import Assistant
    from bot.settings import load_settings
    from bot.store import open_store

    # With no exploration, the inspector shows what the policy prefers.
    settings = load_settings().model_copy(update={"exploration": 0.0})
    address = (host or settings.desk_host, port or settings.desk_port or DEFAULT_PORT)
    secret, clock = load_secret(settings), partial(datetime.now, settings.timezone)
    assistant = Assistant.from_settings(settings)

    async def run_server() -> None:
        async with open_store(settings) as store, serve_console(assistant, store, clock, secret, *address, name or ()):
            typer.echo(describe_access(settings, *address, is_terminal=sys.stdout.isatty()))
            await poll_backup_schedule(store, settings, clock)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that running jobs stop their subprocesses.
    with suppress(KeyboardInterrupt):
        asyncio.run(run_server())
