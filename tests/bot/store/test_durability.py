"""Acknowledged writes survive, lost ones are detected, and erased ones leave the disk."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from processes import RedisServer, wait_until
from released_data import copy_sqlite_store
from serving import run_service

from bot.service import serve_channels
from bot.settings import Settings
from bot.store import StoreUnavailableError, open_store
from bot.store.backup import restore_backup, write_backup
from bot.store.base import Commit, CompareAndSwap, DataLossError, IdempotentBatch, QueueMessage
from bot.store.sqlite_connection import has_wal_reset_bug
from common.errors import InputError

SYNCHRONOUS_FULL = 2


def read_store_files(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("name", "value"), [("appendonly", "no"), ("appendfsync", "everysec"), ("maxmemory-policy", "allkeys-lru")]
)
async def test_serve_refuses_a_redis_that_loses_writes_unless_allowed(own_redis, tmp_path, echo, api, name, value):
    own_redis.client.config_set(name, value)
    settings = Settings(home=tmp_path / "home", REDIS_URL=own_redis.url, **api.settings)
    with pytest.raises(InputError, match=f"`{name} {value}`.*LELEKA_REDIS_ALLOW_DATA_LOSS"):
        await serve_channels(settings, echo, asyncio.Event())
    async with run_service(settings, echo, redis_allow_data_loss=True, **api.settings):
        api.send_text(1, "x")
        assert await api.wait_for_replies(1, 1) == ["1: x"]


async def test_an_acl_user_without_administrative_commands_can_serve(own_redis, tmp_path, echo, api, caplog):
    own_redis.client.execute_command("ACL SETUSER bot on >password ~leleka:* +@all -@admin -info")
    settings = Settings(home=tmp_path / "home", REDIS_URL=own_redis.url.replace("//", "//bot:password@"))
    async with run_service(settings, echo, **api.settings):
        api.send_text(1, "x")
        assert await api.wait_for_replies(1, 1) == ["1: x"]
    assert "appendonly, appendfsync" in caplog.text


async def test_an_old_redis_is_rejected_with_its_version(own_redis, monkeypatch):
    monkeypatch.setattr("bot.store.redis_checks.MIN_VERSION", (99, 0))
    version = own_redis.client.info()["redis_version"]
    with pytest.raises(InputError, match=f"needs Redis 99.0 or later.*version {version}"):
        async with open_store(Settings(REDIS_URL=own_redis.url), is_read_only=True):
            pass


@pytest.mark.parametrize("has_snapshot", [True, False])
@pytest.mark.parametrize("recovery", ["restore", "accept"])
async def test_lost_writes_stop_every_client_until_recovery(redis_installed, tmp_path, has_snapshot, recovery):
    home, backup = tmp_path / "home", tmp_path / "backup.jsonl"
    with RedisServer(tmp_path, "--appendonly", "no") as server:
        settings = Settings(REDIS_URL=server.url)
        async with open_store(settings) as store:
            await store.set_value("timetable", b"1")
            if has_snapshot:
                server.client.save()
            assert await store.swap_values([CompareAndSwap("seat", None, b"first traveller")])
            await write_backup(store, home, backup)
            server.kill_process()
            await asyncio.to_thread(server.start_process)
            with pytest.raises(DataLossError, match="leleka restore"):
                await store.swap_values([CompareAndSwap("seat", None, b"second traveller")])
            async with open_store(settings) as later_client:
                with pytest.raises(DataLossError):
                    await later_client.acquire_due_leases("t", 60, 1)
                with pytest.raises(DataLossError):
                    await write_backup(later_client, home, backup)
                if recovery == "restore":
                    await restore_backup(later_client, home, backup, may_replace=True)
                else:
                    await later_client.accept_data_loss()
            assert await store.swap_values([CompareAndSwap("seat", None, b"second traveller")]) == (
                recovery == "accept"
            )


async def test_a_full_redis_can_be_read_and_backed_up(own_redis, tmp_path):
    settings = Settings(REDIS_URL=own_redis.url)
    async with open_store(settings) as store:
        await store.set_value("booking:1", b"1")
    own_redis.client.script_flush()
    own_redis.client.config_set("maxmemory", 1)
    async with open_store(settings) as store:
        assert await store.find_values("booking:") == {"booking:1": b"1"}
        assert (await write_backup(store, tmp_path / "home", tmp_path / "backup.jsonl")).record_count == 1


async def test_a_read_only_store_creates_and_changes_nothing(tmp_path):
    settings = Settings(home=tmp_path / "home")
    async with open_store(settings, is_read_only=True) as store:
        assert await store.find_values("") == {}
    assert not settings.home.exists()
    copy_sqlite_store("agency", settings.home)
    expected = read_store_files(settings.home)
    async with open_store(settings, is_read_only=True) as store:
        assert await store.find_values("booking:")
        assert await store.get_metadata("id") is None
        with pytest.raises(StoreUnavailableError, match="readonly"):
            await store.set_value("a", b"1")
    assert read_store_files(settings.home) == expected


async def test_sqlite_syncs_bookings_updates_and_effects(sqlite_settings):
    async with open_store(sqlite_settings) as store:
        for write in (
            lambda _: store.swap_values([CompareAndSwap("booking:1", None, b"1")]),
            lambda _: store.enqueue_batches([IdempotentBatch("1", (QueueMessage("t:a", b"1"),))]),
            lambda lease: store.commit_lease(lease, Commit(is_durable=True)),
        ):
            lease = await store.acquire_lease("t:b", 0)
            assert store._db.execute("PRAGMA synchronous").fetchone()[0] < SYNCHRONOUS_FULL
            await write(lease)
            assert store._db.execute("PRAGMA synchronous").fetchone()[0] == SYNCHRONOUS_FULL


def test_the_versions_with_the_wal_reset_bug():
    assert all(map(has_wal_reset_bug, [(3, 37, 2), (3, 44, 5), (3, 45, 1), (3, 50, 6), (3, 51, 2)]))
    assert not any(map(has_wal_reset_bug, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 54, 0)]))


async def test_an_affected_sqlite_never_writes_during_another_process_checkpoint(sqlite_settings, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 45, 1))
    monkeypatch.setattr("bot.store.sqlite_connection.BUSY_TIMEOUT_SECONDS", 0)
    async with open_store(sqlite_settings) as store:
        with closing(sqlite3.connect(f"{sqlite_settings.sqlite_store}-lock", isolation_level=None)) as other_process:
            other_process.execute("BEGIN EXCLUSIVE")
            for operation in (store.overwrite_erased, lambda: store.set_value("a", b"1")):
                with pytest.raises(StoreUnavailableError, match="locked"):
                    await operation()
        await store.set_value("a", b"1")
        assert await store.get_value("a") == b"1"


async def test_forgotten_text_leaves_the_sqlite_files_while_the_server_runs(sqlite_settings, echo, api):
    async with run_service(sqlite_settings, echo, **api.settings):
        api.send_text(1, "Tkachenko")
        await api.wait_for_replies(1, 1)
        assert b"Tkachenko" in read_store_files(sqlite_settings.home)
        api.send_text(1, "/forget")
        await api.wait_for_replies(1, 2)
        await wait_until(lambda: b"Tkachenko" not in read_store_files(sqlite_settings.home))


async def test_an_erased_value_leaves_the_append_only_file(own_redis, tmp_path):
    async with open_store(Settings(REDIS_URL=own_redis.url)) as store:
        await store.set_value("booking:1", b"Tkachenko")
        await store.swap_values([CompareAndSwap("booking:1", b"Tkachenko", None)])
        assert b"Tkachenko" in read_store_files(tmp_path)
        own_redis.client.hset("leleka:status", "rewritten", own_redis.client.time()[0] - 61)
        await store.overwrite_erased()
    await wait_until(lambda: not own_redis.client.info("persistence")["aof_rewrite_in_progress"])
    await wait_until(lambda: len(list(tmp_path.rglob("*.incr.aof"))) == 1)
    assert b"Tkachenko" not in read_store_files(tmp_path)
