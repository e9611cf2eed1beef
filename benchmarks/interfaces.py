"""Every interface at a usual load, at ten times it and on worst-case messages. Linux only.

    python benchmarks/interfaces.py [--only chat http] [--samples 10]

Each has one core, an empty home and SQLite. Telegram is a fake server on loopback.
"""

import argparse
import asyncio
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import clients
from harness import read_cpu_seconds
from timing import CLIENT_CORES, Percentiles, format_number, pin_to_cores, print_table, run_load
from traffic import Traffic

from bot.bookings.container import create_booking_services
from bot.settings import Settings
from bot.store import open_store
from flights.offers import Query
from flights.source import Travellers

# Each with the chats that usually write at once. A pipe has one writer.
INTERFACES = {
    "parse": (clients.open_parser, None),
    "chat": (clients.open_chat, None),
    "http": (clients.open_http, 5),
    "polling": (partial(clients.open_telegram, by_webhook=False), 5),
    "webhook": (partial(clients.open_telegram, by_webhook=True), 5),
    "trial": (clients.open_sandbox_chat, 1),
}
WORST_CASES = {
    "One word": Traffic.generate_single_word,
    "Typos that miss the gazetteer": Traffic.generate_typos,
    "A month from a closed airport": Traffic.generate_closed_airport_month,
    "4,096 characters": Traffic.generate_max_length,
    "4,096 characters of Latin nonsense": Traffic.generate_max_length_nonsense,
}
PAGE_REQUESTS = ("/api/holds", "/api/holds.xlsx", "/api/counts/90", "/api/queue")


async def measure_load(interface, generate_messages, count, chats=1):
    conversations, cpu = [generate_messages() for _ in range(count)], read_cpu_seconds(interface)
    result = await run_load(interface.send, conversations, chats)
    return result, format_number((read_cpu_seconds(interface) - cpu) / count * 1e3)


async def time_interface(name, directory, samples):
    """Rows for the table of loads, and a column for the table of worst cases."""
    (opened, chats), traffic, rows = INTERFACES[name], Traffic(), []
    async with opened(directory) as interface:
        await measure_load(interface, traffic.generate_request, 2 * samples)
        for scale in (1, 10):
            count, concurrency = 10 * samples * scale, chats * scale if chats else 1
            result, cpu = await measure_load(interface, traffic.generate_request, count, concurrency)
            rows.append([name, count, concurrency, format_number(result.per_second), result.percentiles, cpu])
        worst_cases = [
            await measure_load(interface, partial(generate_messages, traffic), samples)
            for generate_messages in WORST_CASES.values()
        ]
    return rows, [f"{result.percentiles} ({cpu})" for result, cpu in worst_cases]


async def add_holds(home, numbers):
    settings, now = Settings(_env_file=None, home=home, REDIS_URL=None, DUFFEL_ACCESS_TOKEN=None), datetime.now(UTC)
    query = Query(("KRK",), ("FCO",), day := now.date() + timedelta(30), day)
    async with open_store(settings) as store:
        services = create_booking_services(settings, store)
        offer, *_ = await services.search_service.source.search(query, now)
        for key in map(str, numbers):
            await services.booking_service.create_hold(
                key, offer, query, Travellers(("OLENA KOVAL",), "+380670000000"), key, now
            )


async def time_page(directory, samples):
    columns, usual = {}, 10 * samples
    async with clients.open_admin_console(directory) as (_, session):
        for numbers in (range(usual), range(usual, 10 * usual)):
            await add_holds(directory / "home", numbers)
            columns[f"{numbers.stop:,} holds"] = [
                await _time_requests(session, path, samples) for path in PAGE_REQUESTS
            ]
    print_table(["The page's request, p50 / p99", *columns], zip(PAGE_REQUESTS, *columns.values(), strict=True))


async def _time_requests(session, path, samples):
    milliseconds = []
    for _ in range(1 + samples):
        start_time = time.perf_counter()
        async with session.get(path) as response:
            await response.read()
        milliseconds.append((time.perf_counter() - start_time) * 1e3)
    return Percentiles.from_samples(milliseconds[1:])


async def run_benchmark(options):
    loads, worst_cases = [], {}
    for name in filter(INTERFACES.__contains__, options.only):
        with TemporaryDirectory() as directory_name:
            rows, worst_cases[name] = await time_interface(name, Path(directory_name), options.samples)
            loads += rows
    print_table(["Interface", "Requests", "At once", "A second", "p50 / p99", "CPU, ms each"], loads)
    print_table(["p50 / p99 (CPU, ms each)", *worst_cases], zip(WORST_CASES, *worst_cases.values(), strict=True))
    if "page" in options.only:
        with TemporaryDirectory() as directory_name:
            await time_page(Path(directory_name), options.samples)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=(parts := [*INTERFACES, "page"]), default=parts)
    parser.add_argument("--samples", type=int, default=10, help="of each worst case; the loads grow with it")
    with pin_to_cores(CLIENT_CORES):
        asyncio.run(run_benchmark(parser.parse_args()))
