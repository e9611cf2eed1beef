"""Daily counters, summed over all workers. They contain no chat id and no user text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from enum import StrEnum
from itertools import product
from typing import Literal

from msgspec import Struct

from bot.bookings.container import BookingServices
from bot.dialogue.orchestrator import HANDOFF
from bot.dialogue.trace import Trace
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common.versioning import VersionedFormat
from flights.offers import Query
from flights.timetable.schedule import Schedule
from policies.actions import Action
from policies.state.trip import ENDPOINT_SLOTS, Trip

COUNTS_PREFIX = "desk:counts:"  # By day.
SEARCHES, HANDOFFS = "searches", "handoffs"
MAX_COUNTER_COUNT = 500  # Per day. The rarest routes are dropped first.
MAX_TRACKED_CHAT_COUNT = 5000


class UnmetDemand(StrEnum):
    """Why a search found no flight. A counter's name is this value, a colon and the route: "unsold:KRK ROM"."""

    NO_ROUTE = "unsold"
    NO_DATES = "no_dates"
    SOLD_OUT = "sold_out"


class DailyCounts(Struct, frozen=True):
    counts: dict[str, int] = {}
    version: Literal[1] = 1


COUNTS_FORMAT = VersionedFormat("the daily count record", DailyCounts)


class CountCollector:
    """Buffers one worker's counts. Unmet demand is counted once a day for each chat and route."""

    def __init__(self, store: Store, services: BookingServices) -> None:
        self._store = store
        self._services = services
        self._counts: defaultdict[date, Counter[str]] = defaultdict(Counter)
        self._unmet_searches: list[tuple[date, str, Query | None]] = []
        self._counted_routes: dict[str, set[tuple[date, str]]] = {}  # By chat, the least recently added first.

    def add_turn(self, chat: str, actions: Sequence[str], trace: Trace, day: date) -> None:
        if HANDOFF in actions:
            self._counts[day][HANDOFFS] += 1
        for trip, was_searched, is_unmet in _iterate_searches(trace):
            self._counts[day][SEARCHES] += was_searched
            route = f"{trip.origin} {trip.destination}"
            if is_unmet and (day, route) not in self._counted_routes.get(chat, ()):
                routes = {each for each in self._counted_routes.pop(chat, ()) if each[0] == day}
                self._counted_routes[chat] = routes | {(day, route)}
                query = self._services.search_service.build_query(trip) if was_searched else None
                self._unmet_searches.append((day, route, query))
        if len(self._counted_routes) > MAX_TRACKED_CHAT_COUNT:
            del self._counted_routes[next(iter(self._counted_routes))]

    def forget_chat(self, chat: str) -> None:
        self._counted_routes.pop(chat, None)

    async def flush_counts(self) -> None:
        counts, self._counts = self._counts, defaultdict(Counter)
        searches, self._unmet_searches = self._unmet_searches, []
        schedule = await self._services.timetable.get_schedule() if searches else None
        for day, route, query in searches:
            cause = _classify_unmet_search(schedule, query) if schedule and query else UnmetDemand.NO_ROUTE
            counts[day][f"{cause}:{route}"] += 1
        for day, added in counts.items():
            await add_counts(self._store, day, added)


def _iterate_searches(trace: Trace) -> Iterator[tuple[Trip, bool, bool]]:
    """Yield each trip, whether a search ran for it, and whether it is a route that has newly failed to get an offer."""
    previous_action, before = None, trace.before
    # The chat's previous turn may have run on another worker, or before a restart.
    had_failed = before.results is not None and not (before.results.offers or before.results.relaxations)
    for logged in trace.decisions:
        trip, results = logged.state.trip, logged.state.results
        is_new_route = any(trip[end] != before.trip[end] for end in ENDPOINT_SLOTS)
        if previous_action is Action.SEARCH and results:
            # A route with a flight on a day nearby, or at a higher price, is on sale.
            is_unmet = not (results.offers or results.relaxations) and (is_new_route or not had_failed)
            yield trip, True, is_unmet and bool(trip.origin and trip.destination and trip.date)
        elif logged.decision.action is Action.REPORT_NO_ROUTE:
            yield trip, False, is_new_route and bool(trip.origin and trip.destination)
        previous_action = logged.decision.action


def _classify_unmet_search(schedule: Schedule, query: Query) -> UnmetDemand:
    pairs = set(product(query.origins, query.destinations))
    if pairs.isdisjoint(schedule.airport_pairs):
        return UnmetDemand.NO_ROUTE
    legs = [(pairs, query.first_day, query.last_day)]
    if query.return_day:
        legs.append(({(end, start) for start, end in pairs}, query.return_day, query.return_day))
    is_scheduled = all(
        any(next(schedule.iterate_departures(*pair, first, last), None) for pair in leg_pairs)
        for leg_pairs, first, last in legs
    )
    return UnmetDemand.SOLD_OUT if is_scheduled else UnmetDemand.NO_DATES


async def add_counts(store: Store, day: date, counts: Mapping[str, int]) -> None:
    async def write_counts(transaction: Transaction) -> None:
        total = Counter((await transaction.read_value(f"{COUNTS_PREFIX}{day}", COUNTS_FORMAT) or DailyCounts()).counts)
        total.update(counts)
        kept = sorted(total, key=lambda name: (":" in name, -total[name]))[:MAX_COUNTER_COUNT]
        transaction.write_value(f"{COUNTS_PREFIX}{day}", DailyCounts({name: total[name] for name in kept}))

    await run_transaction(store, write_counts)


async def read_counts(store: Store, days: Sequence[date]) -> list[Counter[str]]:
    stored = await store.get_values([f"{COUNTS_PREFIX}{day}" for day in days])
    return [Counter(COUNTS_FORMAT.decode(value or b"{}").counts) for value in stored]
