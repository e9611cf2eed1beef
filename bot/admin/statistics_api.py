"""The console's API for its status badges and daily counters."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from aiohttp import web

from bot.admin.auth import get_actor
from bot.admin.context import ConsoleContext
from bot.admin.counts import HANDOFFS, SEARCHES, UnmetDemand, read_counts
from bot.admin.handoffs import list_open_handoffs
from bot.admin.review import ReviewRepository
from bot.admin.sandbox import get_place_name
from bot.admin.staff import read_staff
from bot.channels.http.app import json_response

MAX_ROUTE_COUNT = 20


class StatisticsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._store = context.store
        self._services = context.booking_services
        self._booking_service = context.booking_services.booking_service
        self._clock = context.clock
        self._time_zone = context.settings.timezone.key

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/status", self._get_status),
            web.get("/api/counts/{days:7|30|90}", self._get_counts),
        ]

    async def _get_status(self, request: web.Request) -> web.Response:
        """Every view depends on this response, so a corrupt record only hides its own badge."""
        now, badges = self._clock(), dict.fromkeys(("holds", "payments", "handoffs", "queue"), 0)
        with suppress(ValueError):
            handoffs = await list_open_handoffs(self._store, now)
            badges["handoffs"] = sum(not handoff.is_answered for handoff in handoffs.values())
        with suppress(ValueError):
            badges["queue"] = len({item.text for item in await ReviewRepository(self._store).purge_items(now)})
        is_demo = False
        with suppress(ValueError):  # Both read the timetable.
            is_demo = await self._booking_service.is_demo()
            badges["holds"], badges["payments"] = await (await self._services.open_listing(now)).count_pending()
        has_accounts = bool((await read_staff(self._store)).accounts)
        frame = {"is_demo": is_demo, "has_accounts": has_accounts, "time_zone": self._time_zone}
        return json_response(badges | frame | {"actor": get_actor(request)})

    async def _get_counts(self, request: web.Request) -> web.Response:
        now = self._clock()
        days = [now.date() - timedelta(back) for back in reversed(range(int(request.match_info["days"])))]
        counts = await read_counts(self._store, days)
        # The booking index has each hold exactly once, so no worker counts them.
        holds = await (await self._services.open_listing(now)).count_created_by_day(days[0])
        totals = sum(counts, Counter())
        return json_response(
            {
                "days": [
                    {"day": day, "searches": of_day[SEARCHES], "holds": holds[day], "handoffs": of_day[HANDOFFS]}
                    for day, of_day in zip(days, counts, strict=True)
                ],
                "unmet": {cause: _summarize_routes(totals, cause) for cause in UnmetDemand},
            }
        )


def _summarize_routes(totals: Counter[str], cause: UnmetDemand) -> dict[str, object]:
    prefix = f"{cause}:"
    routes = Counter({name.removeprefix(prefix): count for name, count in totals.items() if name.startswith(prefix)})
    top_routes = routes.most_common(MAX_ROUTE_COUNT)
    named = [(" → ".join(map(get_place_name, route.split())), count) for route, count in top_routes]
    return {"total": routes.total(), "routes": named}
