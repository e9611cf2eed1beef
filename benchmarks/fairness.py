"""Other chats' wait for a reply while ten users send the slowest messages and 10,000 price alerts are due.

    python benchmarks/fairness.py [--store redis] [--alerts 10000] [--max-seconds 1800]

One `leleka serve` runs with the default rate limits until every alert has arrived. Fails if p99 is a second or more.
"""

import argparse
import asyncio
import random
import statistics
import sys
import time
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from harness import BotApi, RedisServer, Server, run_leleka, wait_until
from msgspec.structs import replace

from bot.assistant import Assistant
from bot.channels.telegram.outgoing import Address
from bot.messages import Text
from bot.runtime.direct import DirectChannel
from bot.runtime.turn import ChatRecord
from bot.settings import Settings
from bot.store import open_store
from bot.store.base import DAY, QueueRow, ValueRow

FLIGHT_DAY = f"{date.today() + timedelta(30):%d.%m.%Y}"
SEARCH = f"з Кракова до Рима {FLIGHT_DAY}, один дорослий"
PROBE_TEXTS = ("привіт", SEARCH, "перший", "Olena Koval", "/cancel")
ATTACKER_IDS, PROBE_IDS, FIRST_WATCHER_ID = range(1, 11), range(101, 111), 1000
PROBE_INTERVAL_SECONDS = 5  # For each probing chat.
MESSAGE_LENGTH = 4096
BURST_SIZE = 60
WORD_ALPHABETS = {
    "ligatures": "ﷺﷻﷲﬃ",
    "Latin nonsense": "abcdefghijklmnopqrstuvwxyz",
    "Cyrillic nonsense": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "digits and punctuation": "0123456789.:-/",
    "emoji": "😀🛫🧳🇺🇦",
}
TRIP_TEXT = "з Кракова до Рима через Відень 12 травня назад 20.06 о 7 вечора двоє дорослих до 300 євро"


def generate_message(kind, rng):
    """Each message is new, so that no cache answers it."""
    if kind == "trip words":
        words = rng.choices(TRIP_TEXT.split(), k=MESSAGE_LENGTH)
    else:
        words = ("".join(rng.choices(WORD_ALPHABETS[kind], k=rng.randint(2, 9))) for _ in range(MESSAGE_LENGTH // 3))
    return " ".join(words)[:MESSAGE_LENGTH]


async def import_timetable(directory, variables, price):
    path = directory / "timetable.csv"
    rows = (
        "Рейс;Звідки;Куди;Дата;Виліт;Приліт;Ціна;Валюта;Місць",
        f"PQ 1;KRK;FCO;{FLIGHT_DAY};9:00;11:00;{price};EUR;9",
    )
    path.write_text("\n".join(rows), "utf-8")
    await run_leleka(directory, variables, "timetable", "import", path)


async def prepare_store(settings, alert_count, rng):
    """Store `alert_count` copies of a chat whose price watch is overdue. Return CPU seconds by message kind."""
    assistant, costs = Assistant.from_settings(settings), {}
    async with open_store(settings) as store:
        assistant.attach_store(store)
        channel = DirectChannel(store, assistant, lambda: datetime.now(UTC) - timedelta(days=1))
        for kind in (*WORD_ALPHABETS, "trip words"):
            messages = [Text(generate_message(kind, rng)) for _ in range(4)]
            await channel.send_event(kind, messages.pop())  # Loads whatever this kind needs first.
            start_time = time.thread_time()
            for message in messages:
                await channel.send_event(kind, message)
            costs[kind] = (time.thread_time() - start_time) / len(messages)
        results = await channel.send_event("watcher", Text(SEARCH))
        while results[-1].summary["asks"] == "confirmation":
            results = await channel.send_event("watcher", Text("так"))
        await channel.send_event("watcher", Text("стеж за ціною"))
        watcher = ChatRecord.from_bytes((await store.acquire_lease("terminal:watcher", 0)).state)
        assert watcher.timer_due_at, "the dialogue started no price watch"
        rows = [row async for row in store.dump_rows() if isinstance(row, ValueRow)]
        for chat_id in range(FIRST_WATCHER_ID, FIRST_WATCHER_ID + alert_count):
            state = replace(watcher, address=msgspec.msgpack.encode(Address(chat_id))).to_bytes()
            rows.append(
                QueueRow(f"telegram-4242:chat:{chat_id}:{chat_id}:0", state, (), time.time(), time.time() + DAY)
            )
        await store.load_rows(rows)
    return costs


async def send_slow_messages(api, kind, rng):
    """Spend each user's whole burst at once, then send at the allowed rate of one message a second."""
    for message_count in (BURST_SIZE if second == 0 else 1 for second in count()):
        for chat_id in ATTACKER_IDS:
            for _ in range(message_count):
                api.send_text(chat_id, generate_message(kind, rng))
        await asyncio.sleep(1)


async def probe_chat(api, chat_id, rng, waits):
    for text in cycle(PROBE_TEXTS):
        await asyncio.sleep(rng.uniform(0.5, 1.5) * PROBE_INTERVAL_SECONDS)
        reply_count, sent_at = len(api.sent[chat_id]), time.time()
        api.send_text(chat_id, text)
        try:
            await wait_until(lambda known_count=reply_count: len(api.sent[chat_id]) > known_count)
        finally:  # An unanswered message counts with its wait so far.
            replies = api.sent[chat_id][reply_count:]
            waits.append((replies[0]["at"] if replies else time.time()) - sent_at)


async def run_benchmark(options, directory):
    rng, waits = random.Random(1), []
    async with BotApi() as api:
        with ExitStack() as stack:
            redis_url = stack.enter_context(RedisServer(directory)).url if options.store == "redis" else ""
            variables = api.settings | {"REDIS_URL": redis_url, "LELEKA_DEVICE": "cpu"}
            settings = Settings(_env_file=None, home=directory / "home", REDIS_URL=redis_url or None, device="cpu")
            await import_timetable(directory, variables, price=200)
            costs = await prepare_store(settings, options.alerts, rng)
            await import_timetable(directory, variables, price=150)
            await stack.enter_context(Server(directory, variables)).wait_until_ready()

            slowest_kind, start_time, alert_count = max(costs, key=costs.get), time.monotonic(), 0
            tasks = [asyncio.create_task(probe_chat(api, chat_id, rng, waits)) for chat_id in PROBE_IDS]
            tasks.append(asyncio.create_task(send_slow_messages(api, slowest_kind, rng)))
            while alert_count < options.alerts and time.monotonic() - start_time < options.max_seconds:
                await asyncio.sleep(1)
                alert_count = sum(chat_id >= FIRST_WATCHER_ID for chat_id in api.sent)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    percentiles = statistics.quantiles(waits, n=100, method="inclusive")
    print("CPU ms per message:", {kind: round(cost * 1000) for kind, cost in costs.items()})
    print(f"{options.store}: {alert_count} of {options.alerts} alerts in {time.monotonic() - start_time:.0f} s")
    print(f"replies to the ten users: {sum(len(api.sent[chat_id]) for chat_id in ATTACKER_IDS)}")
    print(f"{len(waits)} waits: median {percentiles[49]:.3f} s, p99 {percentiles[98]:.3f} s, max {max(waits):.3f} s")
    return percentiles[98] >= 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    parser.add_argument("--alerts", type=int, default=10_000)
    parser.add_argument("--max-seconds", type=float, default=1800)
    with TemporaryDirectory() as directory_name:
        sys.exit(asyncio.run(run_benchmark(parser.parse_args(), Path(directory_name))))
