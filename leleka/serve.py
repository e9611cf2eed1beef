"""`leleka serve`, `leleka backup` and `leleka restore`."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.runtime.garbage_collection import defer_garbage_collection

if TYPE_CHECKING:
    from bot.store import Store


@defer_garbage_collection()
def serve_bot(
    delete_webhook: Annotated[
        bool, typer.Option("--delete-webhook", help="Remove the bot's webhook, so that polling can take over.")
    ] = False,
    accept_data_loss: Annotated[
        bool, typer.Option("--accept-data-loss", help="Resume sales after Redis has lost data, without a restore.")
    ] = False,
) -> None:
    """Run the Telegram bot: polling by default, a webhook or the HTTP API when configured."""
    from bot import service
    from bot.settings import Settings, load_settings

    def load_assistant(settings: Settings) -> service.ServedHandler:
        from bot.assistant import Assistant  # Only once the settings have passed.

        return Assistant.from_settings(settings)

    service.run_server(load_settings(), load_assistant, delete_webhook, accept_data_loss)


def back_up_store(file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")]) -> None:
    """Copy the store and the files in LELEKA_HOME, except secrets, to a file. The bot may keep running."""
    from bot.store.backup import write_backup

    summary = _run_on_store(lambda store, home: write_backup(store, home, file))
    typer.echo(f"Wrote {summary.record_count} records to {file}.\nFiles from LELEKA_HOME: {summary.file_count}.")


def restore_store(
    file: Annotated[Path, typer.Argument(help="A file written by `leleka backup`.")],
    may_replace: Annotated[
        bool, typer.Option("--replace", help="Replace existing data, after backing it up in LELEKA_HOME.")
    ] = False,
) -> None:
    """Load a backup into an empty store, Redis or SQLite, and into LELEKA_HOME."""
    from bot.store.backup import restore_backup

    summary = _run_on_store(lambda store, home: restore_backup(store, home, file, may_replace))
    typer.echo(f"Restored {summary.record_count} records from {file}.\nFiles in LELEKA_HOME: {summary.file_count}.")
    if summary.replaced_copy:
        typer.echo(f"The replaced data is in {summary.replaced_copy}. Delete that file once you no longer need it.")


def _run_on_store[T](operation: Callable[[Store, Path], Awaitable[T]]) -> T:
    from bot.settings import load_settings
    from bot.store import open_store

    async def run_operation() -> T:
        settings = load_settings()
        async with open_store(settings) as store:
            return await operation(store, settings.home)

    return asyncio.run(run_operation())
