"""The console's API for changing bookings."""

import io
from collections.abc import Awaitable
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.auth import get_actor
from bot.admin.booking_rows import describe_bookings
from bot.admin.context import ConsoleContext
from bot.admin.uploads import read_upload
from bot.bookings import notices
from bot.bookings.records import Booking
from bot.bookings.repository import BookingStateError, StaleBookingError
from bot.bookings.service import UnpaidOrderError
from bot.bookings.tickets import MAX_FILE_BYTES
from bot.channels.http.app import json_response, read_json
from bot.messages import Attachment
from common.errors import InputError
from common.texts import format_text
from flights.source import SourceDown
from flights.timetable.matching import FlightReference

MAX_TEXT_LENGTH = 3500


class ActionRequest(Struct, frozen=True):
    etag: str | None = None  # The state of the booking that the staff member saw.
    subject: str = ""  # The id of a receipt, a special request or a payment.
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)] = ""
    flights: Annotated[list[str], Meta(max_length=2)] = []


class BookingActionsApi:
    """An action's name is the one that the booking's history records."""

    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._bookings = context.booking_services.booking_service
        self._ticketing = context.booking_services.ticketing

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/holds/{code}/{action:refund}", self._complete_refund),
            web.post("/api/holds/{code}/{action:message}", self._send_message),
            web.post("/api/holds/{code}/{action:attach_ticket}", self._attach_ticket),
            web.post("/api/holds/{code}/{action}", self._change_booking),
        ]

    async def _change_booking(self, request: web.Request) -> web.Response:
        body = await read_json(request, ActionRequest)
        return await self._describe_booking(await self._run_action(request, self._create_action(request, body)))

    def _create_action(self, request: web.Request, body: ActionRequest) -> Awaitable[Booking]:
        code, service = request.match_info["code"], self._bookings
        now, etag, actor = self._context.clock(), body.etag, get_actor(request).name
        match action := request.match_info["action"]:
            case "confirm":
                return service.confirm_booking(code, now, etag, actor)
            case "extend":
                return service.extend_hold(code, now, etag, actor)
            case "cancel":
                return service.cancel_booking(code, now, etag=etag, actor=actor)
            case "acknowledge":
                return service.acknowledge_change(code, now, etag, actor)
            case "move":
                return service.move_booking(code, list(map(FlightReference.from_text, body.flights)), now, etag, actor)
            case "mark_paid":
                return service.payments.mark_paid(code, now, etag, actor)
            case "approve_receipt" | "reject_receipt":
                return service.payments.review_receipt(
                    code, body.subject, action == "approve_receipt", now, etag, actor
                )
            case "approve_request" | "reject_request":
                is_approved, answer = action == "approve_request", body.text.strip()
                return service.correspondence.answer_request(code, body.subject, is_approved, now, etag, actor, answer)
            case "accept_price":
                return self._ticketing.accept_price(code, now, etag=etag, actor=actor)
            case "retry_payment":
                return self._ticketing.retry_payment(code, now, etag, actor)
            case "refund_booking":
                return self._ticketing.refund_booking(code, now, etag, actor)
        raise web.HTTPNotFound

    async def _complete_refund(self, request: web.Request) -> web.Response:
        """A payment may belong to no booking, so none is returned."""
        body, code = await read_json(request, ActionRequest), request.match_info["code"]
        actor, now = get_actor(request).name, self._context.clock()
        await self._run_action(request, self._bookings.payments.complete_refund(code, body.subject, now, actor))
        return json_response({})

    async def _send_message(self, request: web.Request) -> web.Response:
        body, file = await _read_with_attachment(request)
        if not (body.text.strip() or file):
            raise web.HTTPBadRequest(text=format_text("admin", "empty_message"))
        code, sender = request.match_info["code"], get_actor(request).public_name
        action = self._bookings.correspondence.send_message(
            code, body.text.strip(), self._context.clock(), sender, file
        )
        return await self._describe_booking(await self._run_action(request, action))

    async def _attach_ticket(self, request: web.Request) -> web.Response:
        body, file = await _read_with_attachment(request)
        code, actor = request.match_info["code"], get_actor(request).name
        action = self._ticketing.attach_ticket(code, self._context.clock(), body.text, file, body.etag, actor)
        return await self._describe_booking(await self._run_action(request, action))

    async def _run_action[T](self, request: web.Request, action: Awaitable[T]) -> T:
        """Add a successful `action` to the audit trail, and word a refusal for staff."""
        name = request.match_info["action"]
        try:
            result = await action
        except StaleBookingError:
            raise web.HTTPConflict(text=notices.format_text("console.stale")) from None
        except UnpaidOrderError:
            raise web.HTTPConflict(text=notices.format_text("console.unpaid")) from None
        except InputError as error:
            is_for_staff = isinstance(error, BookingStateError) or name == "move"
            raise web.HTTPConflict(
                text=str(error) if is_for_staff else notices.format_text("console.not_live")
            ) from None
        except SourceDown:
            raise web.HTTPBadGateway(text=notices.format_text("console.source_down")) from None
        description = format_text("admin", f"action.{name}")
        text = format_text("admin", "audit.booking", code=request.match_info["code"], action=description)
        await self._context.record_change(request, text)
        return result

    async def _describe_booking(self, booking: Booking) -> web.Response:
        timetable = self._context.booking_services.timetable
        return json_response((await describe_bookings([booking], timetable, self._context.clock()))[0])


async def _read_with_attachment(request: web.Request) -> tuple[ActionRequest, Attachment | None]:
    upload = await read_upload(request, ActionRequest, content := io.BytesIO(), MAX_FILE_BYTES >> 20)
    return upload.fields, Attachment(
        content=content.getvalue(), file_name=upload.file_name
    ) if upload.file_name else None
