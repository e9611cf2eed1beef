"""Background jobs. Their state is in the store, so every console process sees it and it outlives a restart."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from aiohttp import web
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from bot.admin.auth import get_actor
from bot.channels.http.app import json_response
from bot.runtime.retry import retry_until_available
from bot.store.base import Store, StoreUnavailableError
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.texts import format_text
from common.versioning import VersionedFormat

JOB_PREFIX = "desk:job:"  # Followed by the job's name. Only its latest run is kept.
HEARTBEAT_INTERVAL_SECONDS = 1.0
HEARTBEAT_TIMEOUT_SECONDS = 60.0
SHUTDOWN_TIMEOUT_SECONDS = 10.0

logger = logging.getLogger(__name__)


class JobStatus(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"  # Its process stopped.


class Job(Struct, frozen=True):
    """Times are Unix times."""

    id: str
    started_by: str
    started: float
    updated: float
    is_cancellable: bool
    status: JobStatus = JobStatus.RUNNING
    fraction: float | None = None
    message: str = ""  # The current stage, or the cause of a failure.
    result: Any = None
    is_cancel_requested: bool = False


JOB_FORMAT = VersionedFormat("the background job", Job)


@dataclass
class JobProgress:
    """A job assigns to these fields, from any thread. `fraction` is from 0 to 1, or None if it is unknown."""

    fraction: float | None = None
    message: str = ""


type JobFunction = Callable[[JobProgress], Coroutine[Any, Any, object]]


class JobRunner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._supervisors: dict[asyncio.Task[object], asyncio.Task[None]] = {}  # By the task that they supervise.
        self._is_closing = False

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/jobs/{name:[a-z_]+}", self._get_job),
            web.post("/api/jobs/{name:[a-z_]+}/cancel", self._cancel_job),
        ]

    async def start_job(
        self, request: web.Request, name: str, function: JobFunction, is_cancellable: bool = True
    ) -> Job:
        """Run `function` in a task, unless the job `name` is running. Its return value becomes `Job.result`."""
        job = Job(secrets.token_hex(8), get_actor(request).name, time.time(), time.time(), is_cancellable)

        async def register_job(transaction: Transaction) -> None:
            if (current := await _read_job(transaction, name)) and current.status is JobStatus.RUNNING:
                raise web.HTTPConflict(text=format_text("admin", "job.running", name=current.started_by))
            transaction.write_value(JOB_PREFIX + name, job)

        await run_transaction(self._store, register_job)
        progress = JobProgress()
        task = asyncio.create_task(function(progress))
        self._supervisors[task] = supervisor = asyncio.create_task(self._supervise_task(name, job, task, progress))
        supervisor.add_done_callback(lambda _: self._supervisors.pop(task))
        return job

    async def read_job(self, name: str) -> Job | None:
        return await _read_job(Transaction(self._store), name)

    async def aclose(self) -> None:
        self._is_closing = True
        if [task.cancel() for task in self._supervisors]:
            await asyncio.wait(self._supervisors.values(), timeout=SHUTDOWN_TIMEOUT_SECONDS)

    async def _get_job(self, request: web.Request) -> web.Response:
        return json_response(await self.read_job(request.match_info["name"]))

    async def _cancel_job(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]

        async def request_cancellation(transaction: Transaction) -> None:
            if (job := await _read_job(transaction, name)) and job.status is JobStatus.RUNNING and job.is_cancellable:
                transaction.write_value(JOB_PREFIX + name, replace(job, is_cancel_requested=True))

        await run_transaction(self._store, request_cancellation)
        return json_response({})

    async def _supervise_task(self, name: str, job: Job, task: asyncio.Task[object], progress: JobProgress) -> None:
        while not (await asyncio.wait([task], timeout=HEARTBEAT_INTERVAL_SECONDS))[0]:
            with suppress(StoreUnavailableError):
                job = await self._save_job(name, replace(job, fraction=progress.fraction, message=progress.message))
                if job.is_cancel_requested and not task.cancelling():
                    task.cancel()
        if task.cancelled():
            job = replace(job, status=JobStatus.INTERRUPTED if self._is_closing else JobStatus.CANCELLED, message="")
        elif (error := task.exception()) is None:
            job = replace(job, status=JobStatus.SUCCEEDED, message="", result=to_builtins(task.result()))
        elif isinstance(error, InputError | OSError):
            job = replace(job, status=JobStatus.FAILED, message=str(error))
        else:
            logger.error("The background job %s failed", name, exc_info=error)
            job = replace(job, status=JobStatus.FAILED, message=format_text("admin", "job.crashed"))
        await retry_until_available(lambda: self._save_job(name, job))

    async def _save_job(self, name: str, job: Job) -> Job:
        """Return `job` with any cancellation request. A run that a later one has replaced is cancelled."""

        async def write_job(transaction: Transaction) -> Job:
            stored = await transaction.read_value(JOB_PREFIX + name, JOB_FORMAT) or job
            if stored.started > job.started:
                return replace(job, is_cancel_requested=True)
            is_cancel_requested = stored.id == job.id and stored.is_cancel_requested
            updated = replace(job, updated=time.time(), is_cancel_requested=is_cancel_requested)
            transaction.write_value(JOB_PREFIX + name, updated)
            return updated

        return await run_transaction(self._store, write_job)


async def _read_job(transaction: Transaction, name: str) -> Job | None:
    job = await transaction.read_value(JOB_PREFIX + name, JOB_FORMAT)
    if job and job.status is JobStatus.RUNNING and time.time() - job.updated > HEARTBEAT_TIMEOUT_SECONDS:
        return replace(job, status=JobStatus.INTERRUPTED, message="")
    return job
