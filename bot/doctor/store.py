"""The store, opened read-only."""

import os
from collections.abc import AsyncIterator
from pathlib import Path

from bot.doctor.findings import Finding, report_failure, report_ok, report_warning
from bot.service import DURABILITY_OPT_OUT, UNVERIFIED_DURABILITY
from bot.settings import Settings
from bot.store import StoreUnavailableError, open_store


def get_fix(settings: Settings) -> str:
    if settings.redis_url:
        return "Check that Redis runs and that REDIS_URL is right, or unset it to use SQLite."
    return "Point LELEKA_HOME at a directory that this user can write, or move the file away and run `leleka restore`."


async def check_store(settings: Settings) -> AsyncIterator[Finding]:
    if not settings.redis_url:
        _check_writable(settings.sqlite_store)
    async with open_store(settings, is_read_only=True) as store:
        await store.check_data_loss()
        report = await store.inspect_durability()
    yield report_ok("Redis answers" if settings.redis_url else f"SQLite in {settings.home}")
    if report.unverified:
        yield report_warning(UNVERIFIED_DURABILITY.format(", ".join(report.unverified)))
    for problem in report.problems:
        yield report_warning(problem) if settings.redis_allow_data_loss else report_failure(problem, DURABILITY_OPT_OUT)


def _check_writable(path: Path) -> None:
    directory = next(parent for parent in path.absolute().parents if parent.exists())
    if not (directory.is_dir() and os.access(directory, os.W_OK | os.X_OK)):
        raise StoreUnavailableError(f"{directory} is not a writable directory")
    if path.exists() and not os.access(path, os.W_OK):
        raise StoreUnavailableError(f"{path} is not writable")
