"""The memory of `leleka serve` on Redis while new chats keep arriving by Telegram and by HTTP. Linux only.

python benchmarks/soak.py [--minutes 15] [--rate 12]
"""

import argparse
import asyncio
import itertools
import random
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from harness import (
    UNLIMITED,
    BotApi,
    RedisServer,
    Server,
    find_free_port,
    generate_conversation,
    read_resident_mib,
    wait_until,
)

CLIENT_COUNT = 16  # Each has one chat on either channel at a time.


async def run_client(api, session, url, rate, counts, first_id):
    rng = random.Random(first_id)
    for chat_id in itertools.count(first_id, CLIENT_COUNT):
        for message in generate_conversation(rng):
            pace = asyncio.create_task(asyncio.sleep(2 * CLIENT_COUNT / rate))
            api.sent[chat_id].clear()
            api.calls.clear()
            api.send_text(chat_id, message)
            async with session.post(url, json={"sender": chat_id, "message": message}) as response:
                await response.read()
            await wait_until(lambda: api.sent[chat_id])  # noqa: B023
            counts["turns"] += 2
            await pace
        counts["chats"] += 2


async def run_benchmark(options, directory):
    port, counts = find_free_port(), Counter()
    async with BotApi() as api, aiohttp.ClientSession(raise_for_status=True) as session:
        with RedisServer(directory) as redis:
            settings = api.settings | UNLIMITED | {"REDIS_URL": redis.url, "LELEKA_HTTP_PORT": str(port)}
            with Server(directory, settings) as server:
                await server.wait_until_ready()
                url, start_time = f"http://127.0.0.1:{port}/webhooks/rest/webhook", time.monotonic()
                client_tasks = (
                    run_client(api, session, url, options.rate, counts, first + 1) for first in range(CLIENT_COUNT)
                )
                traffic = asyncio.gather(*client_tasks)
                print("minute   turns   chats  server MiB  of it heap  Redis MiB")
                for minute in range(options.minutes + 1):
                    await asyncio.wait([traffic], timeout=start_time + 60 * minute - time.monotonic())
                    if traffic.done():
                        traffic.result()
                    stored = redis.client.info("memory")["used_memory"] / 2**20
                    memory = (
                        f"{read_resident_mib(server):11.1f} {read_resident_mib(server, 'RssAnon'):11.1f} {stored:10.1f}"
                    )
                    print(f"{minute:6} {counts['turns']:7} {counts['chats']:7} {memory}", flush=True)
                traffic.cancel()
                await asyncio.gather(traffic, return_exceptions=True)
                print("errors logged:", server.output.count('"level": "ERROR"'))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--rate", type=float, default=12, help="turns a second, at most")
    with TemporaryDirectory() as directory_name:
        asyncio.run(run_benchmark(parser.parse_args(), Path(directory_name)))
