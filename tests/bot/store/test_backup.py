import json
import random

import pytest
from released_data import FIXTURES, copy_sqlite_store

from bot.settings import Settings
from bot.store import open_store
from bot.store.backup import restore_backup, write_backup
from bot.store.backup_file import BackupWriter, FileChunk
from bot.store.base import Commit, IdempotentBatch, QueueMessage
from common.errors import InputError

PENDING = IdempotentBatch("update-1", (QueueMessage("t:busy", b"first"), QueueMessage("t:busy", b"second")))
HOME_FILES = {"faq.yaml": b"- answer", "models/1/weights.bin": bytes(range(256)) * 9000, "models/empty": b""}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    return tmp_path / "home"


@pytest.fixture
def new_home(tmp_path):
    return tmp_path / "new"


@pytest.fixture
async def backup(store, home, tmp_path):
    await store.commit_lease(
        await store.acquire_lease("t:idle", 60), Commit(b"\x00trip", log=[b"one", b"two"], timer_delay=3600)
    )
    await store.commit_lease(await store.acquire_lease("t:other", 60), Commit(b"other", log=[b"three"]))
    await store.enqueue_batches([PENDING])
    await store.set_value("policy", b"\xff")
    await write_backup(store, home, tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


@pytest.fixture
async def new_store(new_home):
    async with open_store(Settings(home=new_home)) as opened:
        yield opened


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and not path.name.startswith("chats.sqlite3"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


@pytest.mark.parametrize("target", ["sqlite", "redis"])
async def test_a_backup_of_either_store_restores_into_either(backup, new_home, target, request):
    url = request.getfixturevalue("own_redis").url if target == "redis" else None
    async with open_store(Settings(home=new_home, REDIS_URL=url)) as store:
        assert (await restore_backup(store, new_home, backup)).record_count == 8
        await store.enqueue_batches([PENDING])
        items = []
        while leases := await store.acquire_due_leases("t", 60, 10):
            items += [lease.item for lease in leases]
            await store.commit_lease(leases[0], Commit())
        assert items == [b"first", b"second"]
        assert await store.get_value("policy") == b"\xff"
        assert [row.name async for row in store.dump_rows() if getattr(row, "due", None)] == ["t:idle"]
        assert [line async for line in store.read_log()] == [b"one", b"two", b"three"]
        lease = await store.acquire_lease("t:idle", 60)
        assert lease.state == b"\x00trip"
        await store.commit_lease(lease, Commit(erase_log=True))
        assert [line async for line in store.read_log()] == [b"three"]


async def test_a_backup_holds_the_home_directory_without_secrets_or_other_backups(
    store, backup, home, new_store, new_home
):
    write_files(home, HOME_FILES | {".env": b"TOKEN=1", "desk-secret": b"secret", "old.jsonl": backup.read_bytes()})
    (home / "models" / "loop").symlink_to(home)
    for _ in range(2):
        assert (await write_backup(store, home, home / "daily.jsonl")).file_count == len(HOME_FILES)
    await restore_backup(new_store, new_home, home / "daily.jsonl")
    assert read_files(new_home) == HOME_FILES
    assert (home / "daily.jsonl").stat().st_mode & 0o077 == 0


async def test_a_restore_replaces_data_only_on_request_and_after_a_backup(store, backup, home, new_store, new_home):
    write_files(home, {"faq.yaml": b"backed up"})
    await write_backup(store, home, backup)
    write_files(new_home, {"faq.yaml": b"edited"})
    with pytest.raises(InputError, match=r"faq\.yaml differs.*--replace"):
        await restore_backup(new_store, new_home, backup)
    await new_store.set_value("test message", b"1")
    with pytest.raises(InputError, match=r"not empty.*--replace"):
        await restore_backup(new_store, new_home, backup)

    summary = await restore_backup(new_store, new_home, backup, may_replace=True)
    assert await new_store.get_values(["test message", "policy"]) == [None, b"\xff"]
    assert (new_home / "faq.yaml").read_bytes() == b"backed up"
    await restore_backup(store, home, summary.replaced_copy, may_replace=True)
    assert await store.get_values(["test message", "policy"]) == [b"1", None]
    assert (home / "faq.yaml").read_bytes() == b"edited"


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda lines: lines[:-1], "lost or gained"),
        (lambda lines: lines[:2] + lines[3:], "lost or gained"),
        (lambda lines: lines + lines, "lost or gained"),
        (lambda lines: [*lines[:3], lines[3][:9]], "corrupt"),
        (lambda lines: [], "not a Leleka backup"),
        (lambda lines: [lines[0].replace(b":2", b":7"), *lines[1:]], "format 7.*up to 2"),
        (lambda lines: [lines[0].replace(b":2", b":1"), *lines[1:]], "checksum"),
        (lambda lines: [line.replace(b"sha256", b"sha257") for line in lines], "checksum"),
    ],
)
async def test_a_corrupt_backup_writes_nothing(backup, new_store, new_home, corrupt, cause):
    backup.write_bytes(b"".join(corrupt(backup.read_bytes().splitlines(keepends=True))))
    with pytest.raises(InputError, match=cause):
        await restore_backup(new_store, new_home, backup)
    assert [row async for row in new_store.dump_rows()] == []


async def test_any_changed_character_is_detected(backup, new_store, new_home):
    original = backup.read_bytes()
    for index in random.Random(1).sample(range(len(original)), 150):
        backup.write_bytes(original[:index] + bytes([original[index] ^ 1]) + original[index + 1 :])
        with pytest.raises(InputError):
            await restore_backup(new_store, new_home, backup)


async def test_a_backup_saved_by_a_windows_editor_is_restored(backup, new_store, new_home):
    backup.write_bytes(b"\xef\xbb\xbf" + backup.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert (await restore_backup(new_store, new_home, backup)).record_count == 8


@pytest.mark.parametrize("name", ["../outside", "{directory}/outside", "chats.sqlite3", ""])
async def test_a_file_outside_the_home_directory_is_rejected(tmp_path, new_store, new_home, name):
    with (tmp_path / "backup.jsonl").open("wb") as file:
        writer = BackupWriter(file, None)
        writer.write_entry(FileChunk(name.format(directory=tmp_path), b"x"))
        writer.write_trailer()
    with pytest.raises(InputError, match="never writes"):
        await restore_backup(new_store, new_home, tmp_path / "backup.jsonl")
    assert not list(tmp_path.rglob("outside"))


async def test_a_backup_replaces_only_a_backup_of_the_same_store(store, backup, home, new_store, new_home):
    assert (await write_backup(store, home, backup)).record_count == 8
    database = new_home / "chats.sqlite3"
    expected = backup.read_bytes(), database.read_bytes()
    with pytest.raises(InputError, match="store is empty"):
        await write_backup(new_store, new_home, backup)
    with pytest.raises(InputError, match="not a Leleka backup"):
        await write_backup(store, home, database)
    await new_store.set_value("test message", b"1")
    with pytest.raises(InputError, match=r"another store.*leleka restore .* --replace"):
        await write_backup(new_store, new_home, backup)
    assert (backup.read_bytes(), database.read_bytes()) == expected
    await restore_backup(new_store, new_home, backup, may_replace=True)
    assert (await write_backup(new_store, new_home, backup)).record_count == 8


async def test_a_released_backup_is_replaced_only_by_its_own_store(home, new_store, new_home, tmp_path):
    path = (FIXTURES / "agency" / "backup.jsonl").copy(tmp_path / "daily.jsonl")
    await new_store.set_value("timetable:edition", b"1")
    with pytest.raises(InputError, match="another store"):
        await write_backup(new_store, new_home, path)
    copy_sqlite_store("agency", home)
    async with open_store(Settings(home=home)) as store:
        await write_backup(store, home, path)
    assert json.loads(path.read_bytes().splitlines()[0])["store_id"]


async def test_opening_a_store_with_other_retention_settings_erases_nothing(backup, store_settings, home):
    async with open_store(store_settings.model_copy(update={"log_days": 0})) as store:
        assert (await write_backup(store, home, backup)).record_count == 8
