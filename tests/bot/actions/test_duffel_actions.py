"""The built-in actions against Duffel on loopback."""

import asyncio
from datetime import date, timedelta

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.actions.runner import ActionFailedError, ActionRunner
from bot.actions.search import DescribeRoute, RouteFacts, TripRequest
from bot.bookings.container import create_booking_services
from bot.messages import Effect
from bot.settings import Settings
from flights.duffel.budget import MIN_USER_SEARCH_COUNT
from nlu_engine.values import DateRange
from policies.state.trip import Trip


async def test_one_users_chats_share_a_part_of_the_search_budget(duffel, store, tmp_path):
    settings = Settings(home=tmp_path, duffel_searches_per_hour=20, **duffel.settings)
    runner = ActionRunner([DescribeRoute(create_booking_services(settings, store))], None)

    async def run_search(chat, day_offset):
        day = date(2027, 6, 1) + timedelta(days=day_offset)
        request = TripRequest(Trip("KRK", "BCN", date=DateRange(day, day)), duffel.now)
        return await runner.run_built_in(DescribeRoute.NAME, chat, request, RouteFacts)

    for day_offset in range(MIN_USER_SEARCH_COUNT):
        await run_search("telegram-1:chat:7:7:0", day_offset)
    with pytest.raises(ActionFailedError, match="user's share"):
        await run_search("telegram-1:chat:-100:7:5", 20)
    assert (await run_search("telegram-1:chat:-100:8:0", 20)).count == 2


async def test_a_remote_effect_outlasts_the_timeout_of_custom_actions(duffel, monkeypatch):
    has_timed_out = asyncio.Event()

    async def respond_late(request):
        await has_timed_out.wait()
        return web.json_response({"events": [{"event": "slot", "name": "result", "value": {"too_many": True}}]})

    monkeypatch.setattr("bot.actions.runner.CUSTOM_ACTION_TIMEOUT", httpx.Timeout(0.05))
    app = web.Application()
    app.router.add_post("/webhook", respond_late)
    async with TestServer(app, host="127.0.0.1") as server:
        runner = ActionRunner([], str(server.make_url("/webhook")))
        effect = asyncio.create_task(runner.run_effect("chat", Effect("key", "action_hold_offer", {}), duffel.now))
        with pytest.raises(ActionFailedError, match="Timeout"):
            await runner.run_action("action_transfer", "chat", {}, {})
        has_timed_out.set()
        assert (await effect).result == {"too_many": True}
