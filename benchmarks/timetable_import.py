"""Times the import of a 100,000-row timetable, and searches in it: python benchmarks/timetable_import.py"""

import asyncio
import os
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta
from itertools import permutations
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from bot.bookings.container import create_booking_services
from bot.settings import Settings
from bot.store import open_store
from flights.offers import Query
from flights.timetable.writing import Cell, encode_table

ROWS, DAYS = 100_000, 250
CITIES = {"KRK": "Краків", "RMO": "Кишинів", "AYT": "Анталія", "HRG": "Хургада", "BUD": "Будапешт", "VIE": "Відень"}
ROUTES = list(permutations(CITIES, 2))
DEPARTURE_HOURS = range(4, 21)  # A clock change skips night times, and a flight at such a time is an error.
FIRST = date.today() + timedelta(2)


def generate_timetable() -> list[tuple[Cell, ...]]:
    rng = Random(0)
    rows: list[tuple[Cell, ...]] = [("Рейс", "Звідки", "Куди", "Дата", "Виліт", "Приліт", "Ціна", "Валюта", "Місць")]
    for row in range(ROWS):
        number, ahead = divmod(row, DAYS)
        origin, destination = (CITIES[code] for code in ROUTES[number % len(ROUTES)])
        day, hour, minute = f"{FIRST + timedelta(ahead):%d.%m.%Y}", rng.choice(DEPARTURE_HOURS), rng.randrange(60)
        times = f"{hour}:{minute:02}", f"{hour + 3}:{minute:02}"
        price = f"{rng.randrange(50, 900)},{rng.randrange(100):02}"
        rows.append((f"PQ {number + 1}", origin, destination, day, *times, price, "EUR", rng.randrange(1, 190)))
    return rows


async def time_searches(settings: Settings) -> None:
    async with open_store(settings) as store:
        source = create_booking_services(settings, store).search_service.source
        for days in (1, 30):
            milliseconds = []
            for origin, destination in ROUTES * 3:
                started = time.process_time()
                await source.search(
                    Query((origin,), (destination,), FIRST, FIRST + timedelta(days - 1)), datetime.now(UTC)
                )
                milliseconds.append(1000 * (time.process_time() - started))
            print(f"  search of {days} days, CPU: median {median(milliseconds):.2f} ms, max {max(milliseconds):.0f} ms")


def main() -> None:
    with TemporaryDirectory() as directory:
        home, rows = Path(directory), generate_timetable()
        settings = Settings(home=home, REDIS_URL=None, DUFFEL_ACCESS_TOKEN=None)
        print("demo")
        asyncio.run(time_searches(settings))
        for name in ("timetable.csv", "timetable.xlsx"):
            (home / name).write_bytes(encode_table(rows, Path(name).suffix))
            command = [sys.executable, "-c", "from leleka.main import main; main()", "timetable", "import", name]
            environment = os.environ | {"LELEKA_HOME": directory, "REDIS_URL": ""}
            before = os.times()
            subprocess.run(command, cwd=home, env=environment, check=True, stdout=subprocess.DEVNULL)
            _, _, user, system, wall = (end - start for start, end in zip(before, os.times(), strict=True))
            print(f"{name}: {wall:.1f} s, {user + system:.1f} s of CPU")
        asyncio.run(time_searches(settings))


if __name__ == "__main__":
    main()
