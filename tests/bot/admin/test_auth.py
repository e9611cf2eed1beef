import os

import httpx
import pytest
from admin_site import SECRET
from processes import LELEKA, Server, find_free_port, wait_until

from bot.admin.auth import get_secret_path, load_secret
from bot.settings import Settings
from common.errors import InputError

READS = (
    "status",
    "holds",
    "holds.xlsx",
    "holds.csv",
    "counts/7",
    "queue",
    "lessons",
    "audit",
    "staff",
    "backups",
    "settings",
    "handoffs",
    "timetable",
    "refunds",
    "jobs/backup",
)
WRITES = (
    "holds/LK-1/confirm",
    "holds/LK-1/cancel",
    "holds/LK-1/message",
    "staff/add",
    "backups/upload",
    "timetable/import",
    "trial",
    "read",
    "correct",
    "discard",
    "corrections/delete",
    "lessons/alias",
)


async def test_every_request_but_the_pages_files_needs_the_secret(site):
    for given in ("", "Bearer", f"Bearer {SECRET}x", SECRET):
        headers = {"Authorization": given}
        answers = [await site.client.get(f"/api/{path}?token={SECRET}", headers=headers) for path in READS]
        answers += [await site.client.post(f"/api/{path}", headers=headers) for path in (*WRITES, "model/rollback")]
        assert {answer.status_code for answer in answers} == {401}
    assert {(await site.client.get(f"/api/{path}")).status_code for path in READS} == {200}

    page = await site.client.get("/", headers={"Authorization": ""})
    assert "<title>Лелека</title>" in page.text
    assert "script-src 'self'" in page.headers["Content-Security-Policy"]
    for path in ("/app.py", "/none.js", "/..%2Fguard.py"):
        assert (await site.client.get(path)).status_code == 404


async def test_another_sites_name_or_origin_is_refused_even_with_the_secret(site):
    async def get_status(**headers):
        return (await site.client.get("/api/holds", headers=headers)).status_code

    assert await get_status(Host="other.example") == await get_status(Origin="http://other.example") == 403
    assert (
        await get_status(Host="localhost:8765", Origin="http://localhost:8765")
        == await get_status(Host="[::1]:1")
        == 200
    )


def test_the_first_run_makes_a_private_secret_that_lasts(sqlite_settings):
    assert (
        load_secret(sqlite_settings)
        == load_secret(sqlite_settings)
        != load_secret(Settings(home=sqlite_settings.home / "other"))
    )
    assert os.name == "nt" or get_secret_path(sqlite_settings).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("secret", ["1234", "довгий-пароль-кирилицею", "long but with some spaces"])
def test_a_weak_or_unsendable_secret_is_refused(tmp_path, secret):
    with pytest.raises(InputError, match="LELEKA_DESK_SECRET must hold 16 to 200"):
        load_secret(Settings(home=tmp_path, desk_secret=secret))


async def test_one_command_serves_the_page_and_keeps_the_secret_out_of_a_log(tmp_path):
    port = find_free_port()
    with Server(tmp_path, {}, (*LELEKA, "desk", "--port", str(port), "--name", "Desk.example")) as server:
        await wait_until(lambda: "The password is in" in server.output or server.process.poll() is not None)
        secret = (tmp_path / "home" / "desk-secret").read_text().strip()
        headers = {"Authorization": f"Bearer {secret}", "Host": "desk.example"}
        status = httpx.get(f"http://127.0.0.1:{port}/api/status", headers=headers, trust_env=False, timeout=60)
        assert status.json().items() >= {"holds": 0, "queue": 0, "is_demo": True}.items()
        assert secret not in server.output
