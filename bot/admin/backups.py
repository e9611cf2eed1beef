"""The console's backup files, and the schedule that makes them."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from bot.admin.threads import run_in_thread
from bot.settings import Settings
from bot.store import Store, StoreUnavailableError
from bot.store.backup import write_backup
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.versioning import VersionedFormat

SCHEDULE_KEY = "desk:backup-schedule"
NAME_PATTERN = re.compile(r"(?P<kind>scheduled|manual|uploaded|replaced)-\d{8}-\d{6}-\d{6}\.jsonl")
POLL_INTERVAL_SECONDS = 30.0
RETRY_DELAY = timedelta(hours=1)

logger = logging.getLogger(__name__)


class BackupSchedule(Struct, frozen=True):
    interval_days: Literal[0, 1, 7] = 0  # 0 disables it.
    hour: Annotated[int, Meta(ge=0, le=23)] = 3
    kept_count: Annotated[int, Meta(ge=1, le=100)] = 7

    def compute_next_run(self, now: datetime) -> datetime:
        return datetime.combine(now.date() + timedelta(self.interval_days), time(self.hour), now.tzinfo)


class ScheduleState(Struct, frozen=True):
    schedule: BackupSchedule = BackupSchedule()
    next_run: datetime | None = None
    error: str | None = None  # Of the latest run.


SCHEDULE_FORMAT = VersionedFormat("the backup schedule", ScheduleState)


def get_backup_directory(settings: Settings) -> Path:
    return settings.backup_directory or settings.home / "backups"


def create_backup_path(settings: Settings, kind: str, now: datetime) -> Path:
    directory = get_backup_directory(settings)
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory / f"{kind}-{now:%Y%m%d-%H%M%S-%f}.jsonl"


def list_backup_files(settings: Settings) -> list[Path]:
    """Return the files newest first, with the copies of replaced data that a restore leaves in LELEKA_HOME."""
    paths = {*get_backup_directory(settings).glob("*.jsonl"), *settings.home.glob("replaced-*.jsonl")}
    backups = (path for path in paths if NAME_PATTERN.fullmatch(path.name))
    return sorted(backups, key=lambda path: path.stat().st_mtime_ns, reverse=True)


async def create_backup(settings: Settings, kind: str, now: datetime) -> Path:
    path = create_backup_path(settings, kind, now)
    await run_in_thread(settings, lambda store: write_backup(store, settings.home, path))
    return path


async def read_schedule(transaction: Transaction) -> ScheduleState:
    return await transaction.read_value(SCHEDULE_KEY, SCHEDULE_FORMAT) or ScheduleState()


async def poll_backup_schedule(store: Store, settings: Settings, clock: Callable[[], datetime]) -> None:
    while True:
        try:
            with suppress(StoreUnavailableError):
                await run_due_backup(store, settings, clock())
        except Exception:
            logger.exception("The backup schedule failed")
        await asyncio.sleep(POLL_INTERVAL_SECONDS)


async def run_due_backup(store: Store, settings: Settings, now: datetime) -> None:
    """One process claims a run by postponing it for `RETRY_DELAY`, which also repeats a run that fails or is killed."""

    async def claim_run(transaction: Transaction) -> BackupSchedule | None:
        state = await read_schedule(transaction)
        if state.next_run is None or state.next_run > now:
            return None
        transaction.write_value(SCHEDULE_KEY, replace(state, next_run=now + RETRY_DELAY))
        return state.schedule

    if (schedule := await run_transaction(store, claim_run)) is None:
        return
    try:
        await create_backup(settings, "scheduled", now)
        scheduled = sorted(path for path in list_backup_files(settings) if path.name.startswith("scheduled"))
        for path in scheduled[: -schedule.kept_count]:
            path.unlink(missing_ok=True)
        outcome = ScheduleState(schedule, schedule.compute_next_run(now))
    except (InputError, OSError) as error:
        logger.error("The scheduled backup failed: %s", error)
        outcome = ScheduleState(schedule, now + RETRY_DELAY, str(error))

    async def record_outcome(transaction: Transaction) -> None:
        if (await read_schedule(transaction)).schedule == schedule:
            transaction.write_value(SCHEDULE_KEY, outcome)

    await run_transaction(store, record_outcome)
