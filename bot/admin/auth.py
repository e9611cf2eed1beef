"""Authentication for the console. Credentials are sent in a header, which a cross-site request cannot set."""

import ipaddress
import re
import secrets
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.admin.staff import Actor, Staff, hash_token, read_staff
from bot.channels.http.app import convert_errors_to_json, is_same_secret
from bot.settings import Settings
from bot.store.base import Store
from common.errors import InputError
from common.texts import format_text

SECRET_PATTERN = re.compile(r"[!-~]{16,200}")
HOST_PATTERN = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9.-]+))(?::\d+)?")
PUBLIC_ROUTE_PREFIX = "public."  # Of the names of the routes that need no authentication.
ACTOR_KEY = web.RequestKey("actor", Actor)
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def get_secret_path(settings: Settings) -> Path:
    return settings.home / "desk-secret"


def load_secret(settings: Settings) -> str:
    """Return LELEKA_DESK_SECRET, or else the secret that the first run generated."""
    if settings.desk_secret:
        secret, source = settings.desk_secret.get_secret_value(), "LELEKA_DESK_SECRET"
    else:
        file = get_secret_path(settings)
        if not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(18) + "\n", "utf-8")
        secret, source = file.read_text("utf-8-sig", errors="replace").strip(), str(file)
    if not SECRET_PATTERN.fullmatch(secret):
        raise InputError(f"{source} must hold 16 to 200 Latin letters, digits or marks, with no spaces.")
    return secret


def create_auth_middleware(
    store: Store, clock: Callable[[], datetime], secret: str, names: Collection[str]
) -> Middleware:
    """`names` are the allowed host names, besides localhost and IP addresses."""
    allowed_names = {"localhost", *(name.lower() for name in names)}
    shared_actor = Actor("", format_text("admin", "shared_actor"), is_admin=True)

    async def authenticate_request(request: web.Request) -> None:
        host = request.headers.get("Host", "").lower()
        if not _is_allowed_host(host, allowed_names):
            raise web.HTTPForbidden(text="This host name is not allowed. See `--name` and LELEKA_DESK_NAMES.")
        if request.headers.get("Origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        if (request.match_info.route.name or "").startswith(PUBLIC_ROUTE_PREFIX):
            return
        token, staff = get_token(request), await read_staff(store)
        actor = shared_actor if is_shared_secret(token, secret, staff) else staff.find_actor(token, clock())
        if actor is None:
            if not staff.accounts:
                await store.check_data_loss()  # Redis is empty at the start of a restore, which must end no session.
            raise web.HTTPUnauthorized(text=format_text("admin", "signed_out"))
        request[ACTOR_KEY] = actor

    @web.middleware
    async def check_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        async def handle_request(request: web.Request) -> web.StreamResponse:
            await authenticate_request(request)
            return await handler(request)

        response = await convert_errors_to_json(request, handle_request)
        response.headers.update(HEADERS)
        return response

    return check_request


def get_actor(request: web.Request) -> Actor:
    return request[ACTOR_KEY]


def get_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme == "Bearer" else ""


def is_shared_secret(token: str, secret: str, staff: Staff) -> bool:
    return is_same_secret(token, secret) and staff.disabled_secret != hash_token(secret)


def restrict_to_admins(routes: Iterable[web.RouteDef]) -> list[web.RouteDef]:
    def wrap_handler(handler: Handler) -> Handler:
        async def check_role(request: web.Request) -> web.StreamResponse:
            if not get_actor(request).is_admin:
                raise web.HTTPForbidden(text=format_text("admin", "admin_only"))
            return await handler(request)

        return check_role

    return [web.route(route.method, route.path, wrap_handler(route.handler)) for route in routes]


def _is_allowed_host(host: str, allowed_names: Collection[str]) -> bool:
    """DNS rebinding needs a name, so any IP address is allowed."""
    parts = HOST_PATTERN.fullmatch(host)
    if parts is None:
        return False
    try:
        ipaddress.ip_address(parts["v6"] or parts["name"])
    except ValueError:
        return parts["name"] in allowed_names
    return True
