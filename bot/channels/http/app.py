"""The server, and what all routes share: the body limit, the token and errors as JSON."""

import hmac
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.runtime.metrics import STORE_ERRORS
from bot.store.base import StoreUnavailableError
from common.errors import InputError

MAX_BODY_BYTES = 256 * 1024


def json_response(body: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")


async def read_json[T](request: web.Request, body_type: type[T]) -> T:
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
    try:
        return msgspec.json.decode(await request.read(), type=body_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, web.RequestPayloadError) as error:
        raise web.HTTPBadRequest(text=f"The body is not the JSON expected: {error}") from None


def is_same_secret(provided: str, secret: str) -> bool:
    return hmac.compare_digest(provided.encode(errors="replace"), secret.encode())


def require_token(routes: Iterable[web.RouteDef], token: str) -> list[web.RouteDef]:
    """Wrap `routes` to require `token`, as a bearer token or, as in Rasa, in `?token=`."""

    def wrap_handler(handler: Handler) -> Handler:
        async def check_token(request: web.Request) -> web.StreamResponse:
            provided = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.query.get(
                "token", ""
            )
            if not is_same_secret(provided, token):
                raise web.HTTPUnauthorized(text="Send LELEKA_HTTP_TOKEN as `Authorization: Bearer …`.")
            return await handler(request)

        return check_token

    return [web.route(route.method, route.path, wrap_handler(route.handler)) for route in routes]


@web.middleware
async def convert_errors_to_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        return json_response({"error": error.text}, error.status)
    except InputError as error:
        return json_response({"error": str(error)}, 400)
    except StoreUnavailableError:
        STORE_ERRORS.inc()
        return json_response({"error": "The store is unavailable. Try again."}, 503)


@asynccontextmanager
async def serve_http(
    routes: Iterable[web.RouteDef], host: str, port: int, drain_seconds: float, outer: Iterable[Middleware] = ()
) -> AsyncIterator[None]:
    """Serve while the block runs, then wait up to `drain_seconds` for in-flight requests."""
    app = web.Application(middlewares=[*outer, convert_errors_to_json], client_max_size=MAX_BODY_BYTES)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=drain_seconds)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
