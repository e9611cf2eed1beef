"""`leleka chat`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from bot.runtime.garbage_collection import defer_garbage_collection, tune_garbage_collector
from common.errors import InputError

SANDBOX_NOTICE = "leleka: this is a sandbox on the bot's store, so holds take no seats and are discarded on exit"
YEARS = range(2000, 2200)


@defer_garbage_collection()
def run_chat(
    now: Annotated[str | None, typer.Option(metavar="ISO", help="Fix the current time.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Read and write JSON lines.")] = False,
) -> None:
    """Chat with the bot in the terminal. On a store that `leleka serve` has used, holds are only simulated."""
    import asyncio

    from bot.settings import load_settings
    from leleka.local_chat import open_local_chat

    settings = load_settings()
    fixed_time = None if now is None else _parse_time(now)

    async def run_chat() -> None:
        async with open_local_chat(settings, fixed_time) as (channel, assistant, is_sandbox):
            tune_garbage_collector()
            if is_sandbox:
                typer.echo(SANDBOX_NOTICE, err=True)
            if json:
                from bot.channels.terminal.json_lines import serve_lines

                await serve_lines(channel, sys.stdin.buffer, sys.stdout.buffer)
            else:
                from bot.channels.terminal.interactive import run_interactive_chat

                await run_interactive_chat(channel, assistant.templates, assistant.provider)

    # Unlike `asyncio.run`, a bare loop lets Ctrl+C interrupt the wait for input.
    asyncio.new_event_loop().run_until_complete(run_chat())


def _parse_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--now takes an ISO time such as 2027-03-10T12:00, not {text!r}") from None
    if moment.year not in YEARS:
        raise InputError(f"--now must lie between {YEARS[0]} and {YEARS[-1]}")
    return moment
