"""The agency of the fault run. It imports timetables, confirms holds and exports bookings through the command line."""

import csv
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from harness import run_leleka

HEADER = "Рейс;Звідки;Куди;Дата;Виліт;Приліт;Ціна;Валюта;Місць"
# Each route lies in one time zone, and has the phrase that searches for it.
ROUTES = {
    ("KRK", "FCO"): "з Кракова до Рима",
    ("WAW", "BCN"): "з Варшави до Барселони",
    ("PRG", "MAD"): "з Праги до Мадрида",
}
HELD, CONFIRMED, PAID, CANCELLED = "заброньовано", "підтверджено", "оплачено", "скасовано"
LIVE_STATUSES = (HELD, CONFIRMED, PAID)


@dataclass
class Flight:
    number: str
    route: tuple[str, str]
    price: int
    seat_count: int
    departures: list[datetime] = field(default_factory=list)  # Every scheduled departure. The last is current.
    is_dropped: bool = False

    def format_row(self):
        departure = self.departures[-1]
        times = f"{departure:%d.%m.%Y;%H:%M};{departure + timedelta(hours=2):%H:%M}"
        return f"{self.number};{';'.join(self.route)};{times};{self.price};EUR;{self.seat_count}"


class Agency:
    def __init__(self, directory, settings, seed, flight_count, seat_count):
        self.flights = {}
        self.counts = Counter()
        self._directory = directory
        self._settings = settings
        self._rng = random.Random(seed)
        self._seat_count = seat_count
        for _ in range(flight_count):
            self._add_flight()

    def list_flights_on_sale(self):
        return [flight for flight in self.flights.values() if not flight.is_dropped]

    async def import_timetable(self):
        path = self._directory / "timetable.csv"
        path.write_text("\n".join([HEADER, *(flight.format_row() for flight in self.list_flights_on_sale())]), "utf-8")
        await run_leleka(self._directory, self._settings, "timetable", "import", path)

    async def export_bookings(self):
        """Return the rows of the timetable's bookings."""
        path = self._directory / "holds.csv"
        await run_leleka(self._directory, self._settings, "holds", "export", path)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file, delimiter=";") if row["Джерело"] == "timetable"]

    async def change_schedule(self, bookings, retimed_count):
        """Confirm a hold, retime `retimed_count` flights and drop one. Flights with live `bookings` come first."""
        if held := [booking["Код"] for booking in bookings if booking["Стан"] == HELD]:
            # The traveller may have cancelled the hold since the export.
            arguments = ("holds", "confirm", self._rng.choice(held))
            self.counts["confirmed"] += await run_leleka(self._directory, self._settings, *arguments, check=False) == 0
        booked = {booking["Рейс"] for booking in bookings if booking["Стан"] in LIVE_STATUSES}
        flights = sorted(self.list_flights_on_sale(), key=lambda each: (each.number not in booked, self._rng.random()))
        for flight in flights[:retimed_count]:
            # Within 20 hours of the first departure, so that most flights can slip past midnight and back.
            options = (flight.departures[0] + timedelta(minutes=minutes) for minutes in range(5, 20 * 60, 5))
            flight.departures.append(self._rng.choice([each for each in options if each not in flight.departures]))
            self.counts["retimed"] += 1
            self.counts["retimed across midnight"] += flight.departures[-1].date() != flight.departures[-2].date()
        flights[retimed_count].is_dropped = True
        self.counts["dropped"] += 1
        self._add_flight()
        await self.import_timetable()

    def _add_flight(self):
        index = len(self.flights)
        # Mondays and Thursdays, so that no flight is retimed to a Sunday night, when clocks may change.
        week, is_thursday = divmod(index // len(ROUTES), 2)
        day = date.today() + timedelta(weeks=2 + week, days=3 * is_thursday - date.today().weekday())
        route = list(ROUTES)[index % len(ROUTES)]
        departure = datetime.combine(day, time(14, 5 * (index % 12)))
        flight = Flight(f"PQ {1000 + index}", route, 101 + index, self._seat_count, [departure])
        self.flights[flight.number] = flight
