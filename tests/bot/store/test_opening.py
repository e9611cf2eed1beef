import asyncio
import sqlite3
from contextlib import closing

import pytest
from processes import RedisServer, find_free_port

from bot.settings import Settings
from bot.store import StoreUnavailableError, open_store
from bot.store.base import IdempotentBatch, QueueMessage
from common.errors import InputError


async def get_durability_problems(settings):
    async with open_store(settings) as store:
        return (await store.inspect_durability()).problems


async def test_another_format_is_refused_with_both_versions(store, store_settings, request):
    if store_settings.redis_url:
        request.getfixturevalue("shared_redis").client.set("leleka:format", 7)
    else:
        with closing(sqlite3.connect(store_settings.home / "chats.sqlite3")) as db:
            db.execute("PRAGMA user_version=7")
    with pytest.raises(InputError, match=r"format 7.*format 1"):
        await get_durability_problems(store_settings)


async def test_a_corrupt_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "chats.sqlite3").write_text("not a database, but somebody's file")
    with pytest.raises(StoreUnavailableError, match=r"chats\.sqlite3: file is not a database"):
        await get_durability_problems(Settings(home=tmp_path))
    assert (tmp_path / "chats.sqlite3").read_text() == "not a database, but somebody's file"


@pytest.mark.parametrize("url", ["127.0.0.1:{port}/hunter2", "redis://:hunter2@127.0.0.1:{port}"])
async def test_a_bad_redis_url_is_named_without_its_password(url):
    with pytest.raises((InputError, StoreUnavailableError), match="REDIS_URL") as raised:
        await get_durability_problems(Settings(REDIS_URL=url.format(port=find_free_port())))
    assert "hunter2" not in str(raised.value)


async def test_a_redis_that_would_lose_data_is_reported(own_redis):
    settings = Settings(REDIS_URL=own_redis.url)
    assert await get_durability_problems(settings) == ()
    own_redis.client.config_set("appendonly", "no", "maxmemory-policy", "volatile-lru")
    no_file, evicting = await get_durability_problems(settings)
    assert "appendonly yes" in no_file
    assert "volatile-lru" in evicting


async def test_a_full_redis_refuses_an_update_without_marking_it_seen(own_redis):
    batch = IdempotentBatch("1", (QueueMessage("t:a", b"x"),))
    async with open_store(Settings(REDIS_URL=own_redis.url)) as store:
        own_redis.client.config_set("maxmemory", 1)
        with pytest.raises(StoreUnavailableError, match="maxmemory"):
            await store.enqueue_batches([batch])
        own_redis.client.config_set("maxmemory", 0)
        await store.enqueue_batches([batch])
        assert [lease.item for lease in await store.acquire_due_leases("t", 60, 10)] == [b"x"]


async def test_steps_that_wait_together_share_a_call_to_redis_and_fail_alone(own_redis):
    own_redis.client.rpush("leleka:value:wrong type", 1)
    async with open_store(Settings(REDIS_URL=own_redis.url)) as store:
        await store.set_value("a", b"1")
        await store.purge_expired()  # The first step also loads the script.
        own_redis.client.config_resetstat()
        steps = [
            store.acquire_lease("t:a", 60),
            store.get_value("wrong type"),
            store.acquire_lease("t:a", 60),
            store.get_value("a"),
        ]
        first, failure, second, value = await asyncio.gather(*steps, return_exceptions=True)
    assert (first.queue, type(failure), second, value) == ("t:a", StoreUnavailableError, None, b"1")
    assert "WRONGTYPE" in str(failure)
    assert own_redis.client.info("commandstats")["cmdstat_evalsha"]["calls"] == 1


async def test_a_cluster_is_refused(redis_installed, tmp_path):
    with (
        RedisServer(tmp_path, "--cluster-enabled", "yes", "--cluster-port", str(find_free_port())) as server,
        pytest.raises(InputError, match="Redis Cluster"),
    ):
        await get_durability_problems(Settings(REDIS_URL=server.url))
