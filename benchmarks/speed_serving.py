"""Whole turns over HTTP with Redis: one server, Leleka's or Rasa's, and then two workers against one."""

import statistics
import time
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import clients
from harness import RedisServer, read_resident_mib
from timing import LoadResult, pin_to_cores, run_load
from traffic import Traffic

CHATS = 50
WARM_UP_SECONDS = 1
EARLY_TURN = 10
MEDIAN_RADIUS = 5  # A turn's time is the median of it and so many on each side.


class ServingResult(NamedTuple):
    first_answer: float  # Seconds.
    load: LoadResult
    mib: float
    long_chat: LoadResult

    def get_turn_latency(self, number):
        return statistics.median(self.long_chat.milliseconds[number - 1 - MEDIAN_RADIUS : number + MEDIAN_RADIUS])


@contextmanager
def open_empty_redis(directory, fsync):
    with RedisServer(Path(mkdtemp(dir=directory)), "--appendfsync", fsync) as redis:
        yield redis.url


async def measure_server(channel, seconds, late_turn):
    traffic, start_time = Traffic(), time.perf_counter()
    async with channel as server:
        await run_load(server.send, [traffic.generate_request()])
        first_answer = time.perf_counter() - start_time
        turns = await _measure_throughput(server.send, traffic, seconds)
        mib = read_resident_mib(server)
        return ServingResult(
            first_answer,
            turns,
            mib,
            await run_load(server.send, [traffic.generate_long_chat(late_turn + MEDIAN_RADIUS)]),
        )


async def measure_workers(directory, cores, seconds, fsync):
    """A worker on each core. Redis and the clients share those cores, so two cores double everything."""
    async with AsyncExitStack() as running:
        running.enter_context(pin_to_cores(cores))
        settings = {"REDIS_URL": running.enter_context(open_empty_redis(directory, fsync))}
        servers = [await running.enter_async_context(clients.open_http(directory, settings, [core])) for core in cores]
        return await _measure_throughput(
            lambda chat, text: servers[chat % len(servers)].send(chat, text), Traffic(), seconds
        )


async def _measure_throughput(send, traffic, seconds):
    conversations = iter(traffic.generate_form_chat, None)
    await run_load(send, conversations, CHATS // 5, WARM_UP_SECONDS)
    return await run_load(send, conversations, CHATS, seconds)
