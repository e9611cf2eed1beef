"""The CPU time of a whole turn with 100 and with 100,000 chats stored, on both stores.

    python benchmarks/many_chats.py

The two sizes take the same conversations in alternation, so that a busy moment slows both alike.
Redis's own time is counted in. Linux only.
"""

import asyncio
import random
import statistics
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import WHOLE_TRIP, RedisServer, generate_conversation, read_cpu_seconds

from bot.assistant import Assistant
from bot.messages import Text
from bot.runtime.direct import DirectChannel
from bot.runtime.garbage_collection import tune_garbage_collector
from bot.runtime.turn import ChatRecord
from bot.settings import Settings
from bot.store import open_store
from bot.store.base import DAY, LogRow, QueueRow

SIZES = (100, 100_000)
CONVERSATIONS = 100
clock = partial(datetime.now, UTC)


async def create_row_generator(assistant):
    """Return a row generator: each chat has shown offers and a log line, and every tenth a timer."""
    result = await assistant.process_event("seed", None, Text(WHOLE_TRIP), clock())
    state, now = ChatRecord(result.state).to_bytes(), time.time()

    def generate_rows(count):
        for number in range(count):
            yield QueueRow(f"terminal:{number}", state, (), None if number % 10 else now + DAY, now + 2 * DAY)
            yield LogRow(f"terminal:{number}", now, result.log[0])

    return generate_rows


async def compare_sizes(kind, assistant, generate_rows, directory):
    async with AsyncExitStack() as opened:
        stores, servers = {}, []
        for size in SIZES:
            home = directory / f"{kind}-{size}"
            home.mkdir()
            if kind == "redis":
                servers.append(opened.enter_context(RedisServer(home, "--appendonly", "no")))
            url = servers[-1].url if servers else None
            store = await opened.enter_async_context(open_store(Settings(_env_file=None, home=home, REDIS_URL=url)))
            await store.load_rows(generate_rows(size))
            stores[size] = store

        def read_total_cpu_seconds():
            return time.process_time() + sum(map(read_cpu_seconds, servers))

        rng, times = random.Random(1), {size: [] for size in SIZES}
        for number in range(CONVERSATIONS):
            messages = ["/start", *generate_conversation(rng)]
            for size in rng.sample(SIZES, len(SIZES)):
                assistant.attach_store(stores[size])
                channel = DirectChannel(stores[size], assistant, clock)
                for message in messages:
                    start_time = read_total_cpu_seconds()
                    await channel.send_event(str(number * size // CONVERSATIONS), Text(message))
                    times[size].append((read_total_cpu_seconds() - start_time) * 1e3)
    for size, milliseconds in times.items():
        print(
            f"{kind:6} {size:>7,} chats: median {statistics.median(milliseconds):.2f} ms, "
            f" mean {statistics.mean(milliseconds):.2f} ms"
        )


async def run_benchmark(directory):
    assistant = Assistant.from_settings(Settings(_env_file=None, home=directory))
    tune_garbage_collector()
    generate_rows = await create_row_generator(assistant)
    for kind in ("sqlite", "redis"):
        await compare_sizes(kind, assistant, generate_rows, directory)


if __name__ == "__main__":
    with TemporaryDirectory() as directory_name:
        asyncio.run(run_benchmark(Path(directory_name)))
