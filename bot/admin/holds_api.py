"""The console's API for reading bookings."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.booking_rows import describe_bookings, describe_details, describe_payment, describe_route_leg
from bot.admin.context import ConsoleContext, read_query
from bot.admin.threads import run_in_thread
from bot.bookings.container import create_booking_services
from bot.bookings.export import build_export_rows
from bot.bookings.listing import PAGE_SIZE, BookingFilter, parse_search
from bot.bookings.moves import list_alternatives
from bot.bookings.records import Booking
from bot.channels.http.app import json_response
from bot.settings import Settings
from bot.store.base import Store
from common.errors import InputError
from common.texts import format_text
from flights.timetable.matching import FlightReference
from flights.timetable.writing import encode_table


class PageQuery(Struct, frozen=True):
    page: Annotated[int, Meta(ge=0)] = 0
    filter: BookingFilter = BookingFilter.LIVE
    search: Annotated[str, Meta(max_length=100)] = ""


class HoldsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._services = context.booking_services

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/holds", self._get_page),
            web.get("/api/holds.{suffix:xlsx|csv}", self._export_bookings),
            web.get("/api/holds/{code}", self._get_details),
            web.get("/api/holds/{code}/alternatives", self._get_alternatives),
            web.get("/api/holds/{code}/receipts/{id}", self._download_receipt),
            web.get("/api/refunds", self._list_refunds),
        ]

    async def _get_page(self, request: web.Request) -> web.Response:
        """A search covers bookings of every status."""
        query, now = read_query(request, PageQuery), self._context.clock()
        terms, listing = parse_search(query.search), await self._services.open_listing(now)
        page = await listing.read_page(query.page, BookingFilter.ALL if terms else query.filter, terms)
        rows = await describe_bookings(page.bookings, self._services.timetable, now)
        return json_response({"holds": rows, "has_more": page.has_more})

    async def _export_bookings(self, request: web.Request) -> web.Response:
        now, settings = self._context.clock(), self._context.settings

        async def encode_bookings(store: Store) -> bytes:
            bookings = await create_booking_services(settings, store).booking_service.list_bookings(now)
            return encode_table(build_export_rows(bookings, settings.timezone), f".{request.match_info['suffix']}")

        content = await run_in_thread(settings, encode_bookings)
        await self._context.record_change(request, format_text("admin", "audit.export"))
        return web.Response(body=content)

    async def _get_details(self, request: web.Request) -> web.Response:
        booking, now = await self._read_booking(request), self._context.clock()
        (row,) = await describe_bookings([booking], self._services.timetable, now)
        return json_response(row | describe_details(booking, now))

    async def _get_alternatives(self, request: web.Request) -> web.Response:
        booking, now = await self._read_booking(request), self._context.clock()
        legs = [await list_alternatives(self._services.timetable, booking, leg, now) for leg in booking.offer.legs]
        return json_response(
            [
                [
                    describe_route_leg(leg) | {"id": str(FlightReference.from_leg(leg)), "seats": seats}
                    for leg, seats in each
                ]
                for each in legs
            ]
        )

    async def _download_receipt(self, request: web.Request) -> web.Response:
        """Telegram's URL of a file contains the bot's token, so the file passes through the server."""
        receipts = (await self._read_booking(request)).receipts
        file = next((each.file for each in receipts if each.id == request.match_info["id"]), None)
        if file is None or file.file_id is None:
            raise web.HTTPNotFound(text=format_text("admin", "receipt.erased"))
        content = await _download_telegram_file(self._context.settings, file.file_id)
        return web.Response(body=content, content_type="application/octet-stream")

    async def _list_refunds(self, _: web.Request) -> web.Response:
        tasks, now = await self._services.booking_service.payments.list_refund_tasks(), self._context.clock()
        rows = [{"code": task.code, "payment": describe_payment(task.payment, now)} for task in tasks[:PAGE_SIZE]]
        return json_response({"refunds": rows, "total": len(tasks)})

    async def _read_booking(self, request: web.Request) -> Booking:
        code = request.match_info["code"]
        try:
            return await self._services.booking_service.get_booking(code, self._context.clock())
        except InputError:
            raise web.HTTPNotFound(text=format_text("admin", "booking.missing", code=code)) from None


async def _download_telegram_file(settings: Settings, file_id: str) -> bytearray:
    from telegram.error import TelegramError  # The console starts without Telegram's library.

    from bot.channels.telegram.client import open_bot

    if settings.telegram_bot_token is None:
        raise web.HTTPBadGateway(text=format_text("admin", "receipt.no_token"))
    try:
        async with open_bot(settings.telegram_bot_token.get_secret_value(), str(settings.telegram_api_url)) as bot:
            return await (await bot.get_file(file_id)).download_as_bytearray()
    except TelegramError, InputError:  # The library's messages may contain the token.
        raise web.HTTPBadGateway(text=format_text("admin", "receipt.unavailable")) from None
