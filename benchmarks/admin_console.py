"""The CPU time of each admin console view with 100,000 bookings: python benchmarks/admin_console.py

The server and the HTTP client share one process, on SQLite.
"""

import asyncio
import sys
import time
from datetime import UTC, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from admin_site import Site, open_site
from charters import import_rows
from demo_queries import build_query

from bot.admin.audit import append_audit_record
from bot.admin.backups import create_backup
from bot.admin.staff import Actor
from bot.bookings import index
from bot.bookings.entries import Payment, PaymentMethod, Receipt
from bot.bookings.records import BOOKING_PREFIX, Booking
from bot.bookings.ticket_records import Ticketing, TicketStage
from bot.settings import Settings
from bot.store.transaction import Transaction
from flights.source import Travellers
from policies.state.bookings import BookingStatus

BOOKING_COUNT = 100_000
AUDIT_RECORD_COUNT = 20_000
DAY_COUNT = 360  # Half of them are in the past.
FLIGHT_COUNT = 4
REPEAT_COUNT = 3
SURNAMES = ("KOVAL", "BONDARENKO", "SHEVCHENKO", "MELNYK", "TKACHENKO", "KRAVETS", "OLIINYK", "LYSENKO")
# A tenth expired, a tenth cancelled, 2% live holds, and the rest paid and ticketed.
STATUS_WEIGHTS = {"expired": 10, "cancelled": 10, "held": 2, "paid": 78}


async def seed_store(site: Site, directory: Path) -> str:
    """Return the code of a booking."""
    rng, now, services = Random(0), site.dialogue.now, site.booking_services
    first_day = now.date() - timedelta(DAY_COUNT // 2)
    period = f"{first_day:%d.%m.%Y};{first_day + timedelta(DAY_COUNT):%d.%m.%Y}"
    rows = (
        f"PQ {n + 1};Кишинів;Анталія;{n + 8}:40;{n + 11}:50;щодня;{period};189;EUR;189" for n in range(FLIGHT_COUNT)
    )
    await import_rows(services, directory, *rows)
    offer, *_ = await services.search_service.source.search(build_query("RMO", "AYT", now.date() + timedelta(7)), now)
    departures = (await services.timetable.get_schedule()).iterate_departures("RMO", "AYT", first_day, first_day.max)
    offers = [replace(offer, legs=(departure.build_leg(),)) for departure in departures]
    future_offers = [each for each in offers if each.legs[0].departs > now + timedelta(2)]
    transaction, entries = Transaction(site.store), []
    for number, kind in enumerate(rng.choices(list(STATUS_WEIGHTS), list(STATUS_WEIGHTS.values()), k=BOOKING_COUNT)):
        offer = rng.choice(future_offers if kind == "held" else offers)
        latest = min(now, offer.legs[0].departs) - timedelta(2)
        created = (
            now - timedelta(rng.random()) if kind == "held" else latest - timedelta(30 * rng.random())
        ).astimezone(UTC)
        travellers = Travellers((f"OLENA {rng.choice(SURNAMES)}",), f"+38067{number:07}")
        booking = Booking(f"LK-{number:08}", offer, 1, 1, travellers, None, created, created + timedelta(1))
        if kind == "paid":
            payment = Payment(booking.code, PaymentMethod.CARD, Decimal(189), "EUR", created)
            booking = replace(booking, status=BookingStatus.CONFIRMED, changed=created, payments=(payment,))
            booking = replace(booking, ticketing=Ticketing(TicketStage.ATTACHED))
        elif kind == "cancelled":
            booking = booking.mark_cancelled(created)
        elif kind == "held" and number % 20 == 0:
            booking = replace(booking, receipts=(Receipt("1", None, created),))
        transaction.write_value(BOOKING_PREFIX + booking.code, booking)
        entries += index.build_entries(booking)
    await index.update_entries(transaction, (), entries)
    for number in range(AUDIT_RECORD_COUNT):
        await append_audit_record(
            transaction, Actor("oksana", "Оксана", True), f"Бронь LK-{number:08}: підтверджено", now
        )
    assert await transaction.commit()
    return booking.code


async def measure_views(directory: Path) -> None:
    async with open_site(
        Settings(_env_file=None, home=directory / "home", REDIS_URL=None, DUFFEL_ACCESS_TOKEN=None)
    ) as site:
        code = await seed_store(site, directory)
        day = site.dialogue.now.date() + timedelta(1)
        requests_by_view = {
            "Status badges": ["status"],
            "Bookings, first page": ["holds"],
            "Bookings, newest holds": ["holds?filter=new"],
            "Search by a common surname": ["holds?search=Коваль"],
            "Search by phone, whole index": ["holds?search=067 000 00 07"],
            "One booking": [f"holds/{code}"],
            "Payments": ["holds?filter=receipts", "holds?filter=paid", "refunds"],
            "A day's flights": [f"flights?day={day}"],
            "A passenger list": [f"passengers?flight=PQ1/{day:%d.%m.%Y}"],
            "Statistics, 90 days": ["counts/90"],
            "Audit trail, searched whole": ["audit?search=LK-00000007"],
        }
        for view, paths in requests_by_view.items():
            durations = []
            for _ in range(REPEAT_COUNT):
                started = time.process_time()
                for path in paths:
                    (await site.client.get(f"/api/{path}")).raise_for_status()
                durations.append(time.process_time() - started)
            print(f"{view:<32}{1000 * median(durations):>7.0f} ms", flush=True)
        sheet = (directory / "timetable.csv").read_bytes().replace(b";8:40;", b";8:55;")
        operations = {
            "Timetable preview": lambda: site.post_file("timetable/preview", "timetable.csv", sheet),
            "Export to CSV": lambda: site.client.get("/api/holds.csv"),
            "Backup": lambda: create_backup(site.worker.services.settings, "manual", site.dialogue.now),
        }
        site.client.timeout = None
        for name, operation in operations.items():
            started = time.process_time()
            await operation()
            print(f"{name:<32}{time.process_time() - started:>7.1f} s", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        asyncio.run(measure_views(Path(name)))
