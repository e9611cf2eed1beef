"""Routes for supervisors and monitoring."""

import logging
from collections.abc import Awaitable, Callable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.channels.http.app import json_response
from bot.channels.http.rasa_api import Parser
from bot.store.base import Store

logger = logging.getLogger(__name__)


def build_health_routes(
    store: Store, parse: Parser, get_telegram_error: Callable[[], str | None]
) -> list[web.RouteDef]:
    async def report_liveness(_: web.Request) -> web.Response:
        return json_response({"status": "alive"})

    async def report_readiness(_: web.Request) -> web.Response:
        # The store is probed with a write: a full Redis still answers reads.
        checks = {
            "store": await _run_probe(store.reserve_slot("health", 0)),
            "model": await _run_probe(parse("привіт")),
        }
        if telegram_error := get_telegram_error():
            checks |= {"telegram": "failing", "error": telegram_error}
        return json_response(checks, 503 if "failing" in checks.values() else 200)

    async def report_rest_channel(_: web.Request) -> web.Response:
        return json_response({"status": "ok"})

    rest_routes = [web.get(path, report_rest_channel) for path in ("/webhooks/rest", "/webhooks/rest/")]
    return [
        *rest_routes,
        web.get("/", report_liveness),
        web.get("/health", report_readiness),
        web.get("/ready", report_readiness),
    ]


def build_metrics_route() -> web.RouteDef:
    async def report_metrics(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return web.get("/metrics", report_metrics)


async def _run_probe(probe: Awaitable[object]) -> str:
    try:
        await probe
    except Exception as error:
        logger.warning("A health check failed", extra={"error": error})
        return "failing"
    return "ok"
