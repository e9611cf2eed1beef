"""Route registration and authorization."""

from typing import TYPE_CHECKING

from aiohttp import web

from bot.channels.http.app import require_token
from bot.channels.http.health import build_health_routes, build_metrics_route
from bot.channels.http.rasa_api import Parser, build_rasa_routes
from bot.channels.http.webhook import build_webhook_route
from bot.messages import EventHandler
from bot.runtime.direct import DirectChannel
from bot.settings import Settings
from bot.store.base import Store

if TYPE_CHECKING:
    from bot.channels.telegram.channel import TelegramChannel


def build_routes(
    settings: Settings,
    store: Store,
    rest: DirectChannel,
    handler: EventHandler,
    parse: Parser,
    telegram: TelegramChannel | None,
) -> list[web.RouteDef]:
    routes = build_health_routes(store, parse, telegram.get_readiness_error if telegram else lambda: None)
    if telegram and settings.webhook_url and settings.webhook_secret:
        routes.append(build_webhook_route(telegram.ingestor.ingest_updates, settings.webhook_secret.get_secret_value()))
    private = [*build_rasa_routes(rest, handler, parse), build_metrics_route()]
    if settings.http_token:
        return routes + require_token(private, settings.http_token.get_secret_value())
    # A webhook's reverse proxy exposes the loopback port publicly.
    return routes if settings.webhook_url else routes + private
