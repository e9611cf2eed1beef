"""python-telegram-bot's requests over aiohttp. With its own httpx transport, a reply costs more CPU than its turn."""

import logging
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData

READ_TIMEOUT_SECONDS = 15.0
CONNECT_TIMEOUT_SECONDS = 5.0
UPLOAD_TIMEOUT_SECONDS = 120.0
TOKEN_REJECTED = "Telegram rejects TELEGRAM_BOT_TOKEN (401). Get the current token from @BotFather and restart."

logger = logging.getLogger(__name__)


class Transport(BaseRequest):
    def __init__(self, root: str) -> None:
        self.is_token_rejected = False
        self._was_token_accepted = False
        # Looked up once: aiohttp's `trust_env` would do it in a thread on every call.
        server = urlsplit(root)
        proxy = None if proxy_bypass(server.netloc) else getproxies().get(server.scheme)
        connector = aiohttp.TCPConnector(ssl=httpx.create_ssl_context())  # Some Pythons come with no certificates.
        self._session = aiohttp.ClientSession(connector=connector, proxy=proxy)

    @property
    def read_timeout(self) -> float:
        return READ_TIMEOUT_SECONDS

    async def initialize(self) -> None:
        """The session connects on its first call."""

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(  # type: ignore[override]  # The library passes every argument by name.
        self, url: str, method: str, request_data: RequestData | None, read_timeout: object, **_: Any
    ) -> tuple[int, bytes]:
        read_seconds = read_timeout if isinstance(read_timeout, int | float) else READ_TIMEOUT_SECONDS
        if request_data and request_data.contains_files:
            read_seconds += UPLOAD_TIMEOUT_SECONDS
        timeout = aiohttp.ClientTimeout(
            total=CONNECT_TIMEOUT_SECONDS + read_seconds, sock_connect=CONNECT_TIMEOUT_SECONDS
        )
        form = _build_form(request_data) if request_data else None
        try:
            async with self._session.request(method, url, data=form, timeout=timeout, allow_redirects=False) as reply:
                self._record_status(reply.status)
                return reply.status, await reply.read()
        except TimeoutError as error:
            raise TimedOut from error
        except aiohttp.ClientError as error:
            raise NetworkError(f"{type(error).__name__}: {error}") from error

    def _record_status(self, status: int) -> None:
        """The library reports a 401 as a missing endpoint on some calls, so it is recognized here."""
        if status == HTTPStatus.OK:
            self.is_token_rejected, self._was_token_accepted = False, True
        elif status == HTTPStatus.UNAUTHORIZED:
            if self._was_token_accepted and not self.is_token_rejected:
                logger.error(TOKEN_REJECTED)
            self.is_token_rejected = True


def _build_form(request_data: RequestData) -> aiohttp.FormData | dict[str, str]:
    if not request_data.contains_files:
        return request_data.json_parameters
    form = aiohttp.FormData(request_data.json_parameters, quote_fields=False)
    for name, (file_name, content, content_type) in request_data.multipart_data.items():
        form.add_field(name, content, filename=file_name, content_type=content_type)
    return form
