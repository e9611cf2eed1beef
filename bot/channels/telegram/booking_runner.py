"""Running a booking's queued jobs, and telling the staff chat the outcome."""

from collections.abc import Callable
from datetime import datetime

from bot.bookings.container import BookingServices
from bot.bookings.notices import format_text
from bot.bookings.records import Booking
from bot.bookings.repository import BookingStateError
from bot.bookings.service import UnpaidOrderError
from bot.bookings.staff_actions import STAFF_ACTIONS, ActionCall, find_confirmation
from bot.bookings.staff_notes import WRITE_ACTION, build_buttons, describe_status
from bot.bookings.tickets import parse_ticket_reply
from bot.channels.telegram.booking_jobs import JOB_FORMAT, DeliveryFailure, StaffPress, StaffReply
from bot.channels.telegram.staff import StaffChat
from bot.messages import StaffNote
from bot.store.base import Commit, Lease
from common.errors import InputError
from flights.source import SourceDown

OUTBOX_PARTITION = "results"  # A manager who pressed a button does not wait behind the notices.


class BookingJobRunner:
    def __init__(self, services: BookingServices, staff: StaffChat, clock: Callable[[], datetime]) -> None:
        self._services = services
        self._bookings = services.booking_service
        self._staff = staff
        self._clock = clock

    async def run_job(self, lease: Lease) -> Commit:
        """A crash can repeat a job. A repeated press changes nothing, and a repeated reply is sent twice."""
        job, now = JOB_FORMAT.decode(lease.item or b""), self._clock()
        try:
            booking = await self._bookings.get_booking(job.code, now)
        except InputError:
            note = StaffNote(format_text("refusal.unknown", code=job.code))
        else:
            if isinstance(job, DeliveryFailure):
                await self._bookings.correspondence.report_delivery_failure(job.code, job.is_invoice, now)
                return Commit()
            note = await self._apply_job(job, booking, now)
        return Commit(queue_messages=self._staff.build_outbox_messages(OUTBOX_PARTITION, [note], is_background=False))

    async def _apply_job(self, job: StaffPress | StaffReply, booking: Booking, now: datetime) -> StaffNote:
        if isinstance(job, StaffPress) and job.action == WRITE_ACTION:
            text = format_text("result.write", code=job.code, actor=job.actor)
            return StaffNote(text, booking_buttons=build_buttons(booking, now, [WRITE_ACTION]))
        if isinstance(job, StaffPress) and (action := find_confirmation(job.action, job.subject, booking)):
            text = format_text(f"result.{action}", code=job.code, status=describe_status(booking, now))
            return StaffNote(text, booking_buttons=build_buttons(booking, now, [action], job.subject))
        try:
            outcome = await self._perform_action(job, booking, now)
        except BookingStateError as error:
            outcome = str(error)
        except UnpaidOrderError:
            outcome = format_text("console.unpaid")
        except InputError:
            outcome = format_text("console.not_live")
        except SourceDown:
            outcome = format_text("console.source_down")
        booking = await self._bookings.get_booking(job.code, now)
        text = format_text("result.status", outcome=outcome, code=job.code, status=describe_status(booking, now))
        return StaffNote(text, booking_buttons=build_buttons(booking, now))

    async def _perform_action(self, job: StaffPress | StaffReply, booking: Booking, now: datetime) -> str:
        if isinstance(job, StaffReply):
            if (numbers := parse_ticket_reply(booking, job.text, job.attachment, now)) is not None:
                await self._services.ticketing.attach_ticket(job.code, now, numbers, job.attachment, actor=job.actor)
                return format_text("result.ticket", actor=job.actor)
            await self._bookings.correspondence.send_message(job.code, job.text, now, job.actor, job.attachment)
            return format_text("result.sent", actor=job.actor)
        if job.action not in STAFF_ACTIONS:
            raise BookingStateError(format_text("refusal.stale_button"))
        await STAFF_ACTIONS[job.action](ActionCall(self._services, job.code, job.subject, job.actor, now))
        return format_text("result.pressed", actor=job.actor, title=format_text(f"button.{job.action}"))
