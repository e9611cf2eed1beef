import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from bot.admin import jobs
from bot.admin.auth import ACTOR_KEY
from bot.admin.commands import run_json_command
from bot.admin.staff import Actor
from common.errors import InputError


@pytest.fixture
def web_request(monkeypatch):
    monkeypatch.setattr(jobs, "HEARTBEAT_INTERVAL_SECONDS", 0.01)
    request = make_mocked_request("POST", "/")
    request[ACTOR_KEY] = Actor("oksana", "Оксана", True)
    return request


async def report_and_wait(progress):
    progress.fraction = 0.5
    await asyncio.Event().wait()


async def test_another_process_sees_progress_and_cancels_the_job(site, web_request):
    runner = jobs.JobRunner(site.store)
    await runner.start_job(web_request, "training", report_and_wait)
    await site.wait_for_job("training", fraction=0.5, started_by="Оксана")
    with pytest.raises(web.HTTPConflict):
        await jobs.JobRunner(site.store).start_job(web_request, "training", report_and_wait)
    await site.post_json("jobs/training/cancel")
    await site.wait_for_job("training", status="cancelled")

    await runner.start_job(web_request, "training", report_and_wait)
    await runner.aclose()
    assert (await site.get_json("jobs/training"))["status"] == "interrupted"


async def test_job_of_a_killed_process_is_reported_and_can_be_restarted(site, web_request, monkeypatch):
    await site.store.set_value("desk:job:training", jobs.JOB_FORMAT.encode(jobs.Job("1", "Тарас", 0, 0, True)))
    assert (await site.get_json("jobs/training"))["status"] == "interrupted"

    async def raise_error(_):
        raise InputError("Немає даних.")

    await jobs.JobRunner(site.store).start_job(web_request, "training", raise_error)
    await site.wait_for_job("training", status="failed", message="Немає даних.")


async def test_failed_command_reports_its_error(sqlite_settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"leleka: .*missing\.jsonl"):
        await run_json_command(sqlite_settings, ["restore", "missing.jsonl"], print)
