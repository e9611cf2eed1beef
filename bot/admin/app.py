"""The console's server: static files, which hold no data, and the authenticated API."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import aclosing, asynccontextmanager
from datetime import datetime
from pathlib import Path

from aiohttp import web

from bot.admin.auth import create_auth_middleware, get_secret_path, load_secret
from bot.admin.backups_api import BackupsApi
from bot.admin.booking_actions_api import BookingActionsApi
from bot.admin.context import ConsoleContext
from bot.admin.flights_api import FlightsApi
from bot.admin.handoffs_api import HandoffsApi
from bot.admin.holds_api import HoldsApi
from bot.admin.jobs import JobRunner
from bot.admin.models_api import ModelsApi
from bot.admin.overrides_api import OverridesApi
from bot.admin.policy_api import PolicyApi
from bot.admin.review_api import ReviewApi
from bot.admin.sandbox_api import SandboxApi
from bot.admin.settings_api import SettingsApi
from bot.admin.staff_api import StaffApi
from bot.admin.statistics_api import StatisticsApi
from bot.admin.timetable_api import TimetableApi
from bot.assistant import Assistant
from bot.channels.http.app import serve_http
from bot.settings import LOOPBACK, Settings
from bot.store.base import Store

STATIC_DIRECTORY = Path(__file__).parent / "static"
# Not from `mimetypes`: Windows's registry may call a script plain text, and the browser would refuse it.
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
DRAIN_SECONDS = 2.0
API_CLASSES = (
    HoldsApi,
    BookingActionsApi,
    HandoffsApi,
    FlightsApi,
    TimetableApi,
    SettingsApi,
    BackupsApi,
    StatisticsApi,
    PolicyApi,
    SandboxApi,
    ReviewApi,
    OverridesApi,
    ModelsApi,
)


@asynccontextmanager
async def serve_console(
    assistant: Assistant,
    store: Store,
    clock: Callable[[], datetime],
    secret: str,
    host: str,
    port: int,
    names: Collection[str] = (),
) -> AsyncIterator[None]:
    assistant.attach_store(store)
    context = ConsoleContext(store, assistant, clock, JobRunner(store))
    routes = [
        *StaffApi(context, secret).build_routes(),
        *context.jobs.build_routes(),
        *(route for api_class in API_CLASSES for route in api_class(context).build_routes()),
        web.route("GET", "/{file:[a-z._]*}", _get_static_file, name="public.static"),
    ]
    all_names = (*names, *context.settings.desk_names.replace(",", " ").split())
    middleware = create_auth_middleware(store, clock, secret, all_names)
    async with aclosing(context.jobs), serve_http(routes, host, port, DRAIN_SECONDS, outer=[middleware]):
        yield


def describe_access(settings: Settings, host: str, port: int, is_terminal: bool) -> str:
    """Tell the operator how to sign in. Output that is not a terminal may be a log, so it gets no password."""
    lines = [f"Open http://{f'[{host}]' if ':' in host else host}:{port}/"]
    if settings.desk_secret:
        lines.append("The password is LELEKA_DESK_SECRET.")
    elif is_terminal:
        lines.append(f"Password: {load_secret(settings)}")
    else:
        lines.append(f"The password is in {get_secret_path(settings)}")
    if host not in LOOPBACK:
        lines.append("This is plain HTTP. Put an HTTPS proxy or a VPN in front of it.")
    return "\n".join(lines)


async def _get_static_file(request: web.Request) -> web.Response:
    file = STATIC_DIRECTORY / (request.match_info["file"] or "index.html")
    if file.suffix not in CONTENT_TYPES or not file.is_file():
        raise web.HTTPNotFound
    return web.Response(body=file.read_bytes(), content_type=CONTENT_TYPES[file.suffix], charset="utf-8")
