"""The console's API for backups."""

import asyncio
from collections import deque
from datetime import datetime
from pathlib import Path

from aiohttp import web
from msgspec import Struct

from bot.admin.audit import AUDIT_PREFIX
from bot.admin.auth import restrict_to_admins
from bot.admin.backups import (
    SCHEDULE_KEY,
    BackupSchedule,
    ScheduleState,
    create_backup,
    create_backup_path,
    get_backup_directory,
    list_backup_files,
    read_schedule,
)
from bot.admin.context import ConsoleContext
from bot.admin.jobs import JOB_PREFIX, JobProgress
from bot.admin.staff import STAFF_KEY
from bot.admin.threads import run_in_thread
from bot.admin.uploads import read_upload
from bot.channels.http.app import json_response, read_json
from bot.store.backup import STORE_ID, BackupSummary, restore_backup
from bot.store.backup_file import read_entries, read_header
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.files import replace_atomically
from common.texts import format_text

JOB_NAME = "backup"  # Shared by backing up and restoring, so that they exclude each other.
MAX_UPLOAD_MEGABYTES = 4096


class BackupsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._settings = context.settings

    def build_routes(self) -> list[web.RouteDef]:
        return restrict_to_admins(
            [
                web.get("/api/backups", self._list_backups),
                web.post("/api/backups/create", self._start_backup),
                web.post("/api/backups/schedule", self._save_schedule),
                web.post("/api/backups/upload", self._upload_backup),
                web.get("/api/backups/{name}", self._download_backup),
                web.post("/api/backups/{name}/restore", self._start_restore),
                web.post("/api/backups/{name}/delete", self._delete_backup),
            ]
        )

    async def _list_backups(self, _: web.Request) -> web.Response:
        files = [_describe_file(path) for path in list_backup_files(self._settings)]
        state = await read_schedule(Transaction(self._context.store))
        return json_response({"files": files, "directory": str(get_backup_directory(self._settings)), "state": state})

    async def _start_backup(self, request: web.Request) -> web.Response:
        async def run_backup(progress: JobProgress) -> str:
            progress.message = format_text("admin", "backup.writing")
            path = await create_backup(self._settings, "manual", self._context.clock())
            await self._context.record_change(request, format_text("admin", "audit.backup_created", name=path.name))
            return format_text("admin", "backup.written")

        return json_response(await self._context.jobs.start_job(request, JOB_NAME, run_backup, is_cancellable=False))

    async def _save_schedule(self, request: web.Request) -> web.Response:
        """Enabling the schedule makes the first backup at once, so that a problem shows up early."""
        schedule = await read_json(request, BackupSchedule)
        key = f"audit.backup_interval_{schedule.interval_days}"
        text = format_text("admin", key, hour=schedule.hour, kept_count=schedule.kept_count)

        async def write_schedule(transaction: Transaction) -> None:
            await transaction.read_bytes(SCHEDULE_KEY)
            next_run = self._context.clock() if schedule.interval_days else None
            transaction.write_value(SCHEDULE_KEY, ScheduleState(schedule, next_run))
            await self._context.record_change(request, text, transaction)

        await run_transaction(self._context.store, write_schedule)
        return json_response({})

    async def _upload_backup(self, request: web.Request) -> web.Response:
        path = create_backup_path(self._settings, "uploaded", self._context.clock())
        with replace_atomically(path) as staged_path:
            staged_path.touch(mode=0o600)
            with staged_path.open("wb") as output:
                await read_upload(request, Struct, output, MAX_UPLOAD_MEGABYTES)
            await _verify_backup(staged_path)
        await self._context.record_change(request, format_text("admin", "audit.backup_uploaded", name=path.name))
        return json_response(_describe_file(path))

    async def _download_backup(self, request: web.Request) -> web.StreamResponse:
        path = self._find_file(request)
        await self._context.record_change(request, format_text("admin", "audit.backup_downloaded", name=path.name))
        return web.FileResponse(path, headers={"Content-Type": "application/octet-stream"})

    async def _delete_backup(self, request: web.Request) -> web.Response:
        (path := self._find_file(request)).unlink()
        await self._context.record_change(request, format_text("admin", "audit.backup_deleted", name=path.name))
        return json_response({})

    async def _start_restore(self, request: web.Request) -> web.Response:
        path = self._find_file(request)

        async def restore_store(store: Store) -> BackupSummary:
            """An older state of the same store must not revive a removed account, or erase the audit trail."""
            header = read_header(path)
            is_same_store = header is not None and header.store_id in (None, await store.get_metadata(STORE_ID))
            kept_prefixes = (JOB_PREFIX, *((STAFF_KEY, AUDIT_PREFIX, SCHEDULE_KEY) if is_same_store else ()))
            return await restore_backup(store, self._settings.home, path, may_replace=True, kept_prefixes=kept_prefixes)

        async def run_restore(progress: JobProgress) -> str:
            progress.message = format_text("admin", "backup.restoring")
            await _verify_backup(path)
            await run_in_thread(self._settings, restore_store)
            await self._context.record_change(request, format_text("admin", "audit.backup_restored", name=path.name))
            return format_text("admin", "backup.restored")

        return json_response(await self._context.jobs.start_job(request, JOB_NAME, run_restore, is_cancellable=False))

    def _find_file(self, request: web.Request) -> Path:
        for path in list_backup_files(self._settings):
            if path.name == request.match_info["name"]:
                return path
        raise web.HTTPNotFound(text=format_text("admin", "backup.missing"))


async def _verify_backup(path: Path) -> None:
    try:
        await asyncio.to_thread(deque, read_entries(path), 0)
    except InputError as error:
        cause = str(error).removeprefix(f"{path} ")
        raise InputError(format_text("admin", "backup.invalid", cause=cause)) from None


def _describe_file(path: Path) -> dict[str, object]:
    stat = path.stat()
    modified = datetime.fromtimestamp(stat.st_mtime).astimezone()
    return {"name": path.name, "kind": path.name.partition("-")[0], "size": stat.st_size, "created": modified}
