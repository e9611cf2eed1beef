import asyncio
from datetime import timedelta

from admin_site import open_site
from charters import OUTBOUND_ROW, hold_first, import_rows

from bot.admin.backups import list_backup_files, run_due_backup
from bot.settings import Settings


async def list_codes(site):
    return [hold["code"] for hold in (await site.get_json("holds"))["holds"]]


async def test_restore_keeps_accounts_can_be_undone_and_moves_to_another_machine(store_settings, tmp_path):
    async with open_site(store_settings) as site:
        await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW)
        first = await hold_first(site.booking_services, "a", now=site.dialogue.now)
        assert (await site.run_job("backups/create", "backup"))["status"] == "succeeded"
        (backup,) = (await site.get_json("backups"))["files"]
        content = (await site.client.get(f"/api/backups/{backup['name']}")).content

        await hold_first(site.booking_services, "b", now=site.dialogue.now)
        await site.sign_in_as("oksana", is_admin=True)
        await site.run_job(f"backups/{backup['name']}/restore", "backup")
        assert await list_codes(site) == [first.code]
        texts = [record["text"].split()[0] for record in (await site.get_json("audit"))["records"]]
        assert texts == ["Відновлено", "Додано", "Збережено", "Створено"]
        replaced = (await site.get_json("backups"))["files"][0]
        await site.run_job(f"backups/{replaced['name']}/restore", "backup")
        assert len(await list_codes(site)) == 2

    async with open_site(Settings(home=tmp_path / "other")) as site:
        for invalid in (content[:-20], content.replace(b'"format":2', b'"format":9'), "розклад".encode()):
            assert "пошкоджений" in (await site.post_file("backups/upload", "copy.jsonl", invalid, 400))["error"]
        assert (await site.get_json("backups"))["files"] == []
        uploaded = await site.post_file("backups/upload", "copy (1).jsonl", content)
        await site.run_job(f"backups/{uploaded['name']}/restore", "backup")
        assert await list_codes(site) == [first.code]
        for name in ("desk-secret", "chats.sqlite3", "..%2Fchats.sqlite3"):
            assert (await site.client.get(f"/api/backups/{name}")).status_code == 404


async def test_schedule_runs_once_a_day_rotates_its_own_files_and_reports_a_failure(site, sqlite_settings, tmp_path):
    await site.post_json("backups/schedule", interval_days=1, hour=3, kept_count=2)
    await site.run_job("backups/create", "backup")
    for hours in (0, 1, 24, 48):
        now = site.dialogue.now + timedelta(hours=hours)
        await asyncio.gather(*(run_due_backup(site.store, sqlite_settings, now) for _ in range(2)))
    names = sorted(path.name.rsplit("-", 2)[0] for path in list_backup_files(sqlite_settings))
    days = [f"{site.dialogue.now + timedelta(offset):%Y%m%d}" for offset in range(3)]
    assert names == [f"manual-{days[0]}", f"scheduled-{days[1]}", f"scheduled-{days[2]}"]

    (tmp_path / "file").touch()
    now += timedelta(days=1)
    await run_due_backup(site.store, sqlite_settings.model_copy(update={"backup_directory": tmp_path / "file"}), now)
    assert "file" in (await site.get_json("backups"))["state"]["error"]
    await run_due_backup(site.store, sqlite_settings, now + timedelta(hours=1))
    assert (await site.get_json("backups"))["state"]["error"] is None
