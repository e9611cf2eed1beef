"""Between the dialogue's write commands and the built-in actions that run once the turn is committed."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from bot.actions.holds import (
    CancelHold,
    CancelRequest,
    ForgetHolds,
    ForgetRequest,
    HoldOffer,
    HoldRequest,
    HoldResult,
    UpdateTravellers,
    UpdateTravellersRequest,
)
from bot.actions.submissions import PassSubmission, SubmissionRequest, SubmissionResult
from bot.bookings.records import Booking
from bot.dialogue.services import Services
from bot.messages import Effect, EffectDone
from policies.commands import CancelBooking, Command, CorrectTravellers, CreateHold, ForgetChat, SubmitToStaff
from policies.events import (
    BookingsChanged,
    CancellationCompleted,
    HoldCompleted,
    SubmissionFailed,
    SystemEvent,
    TravellersUpdated,
)
from policies.state.bookings import BookingSummary


def build_effects(commands: Iterable[Command], services: Services, chat: str, now: datetime) -> Iterator[Effect]:
    for command in commands:
        request: msgspec.Struct
        key = ""
        match command:
            case CreateHold(offer, trip, travellers, replaced_booking):
                key, query = services.generate_key(), services.search_service.build_query(trip)
                action, request = (
                    HoldOffer.NAME,
                    HoldRequest(offer, query, travellers, key, now, chat, replaced_booking),
                )
            case CancelBooking(code):
                action, request = CancelHold.NAME, CancelRequest(code, now)
            case CorrectTravellers(code, travellers):
                action, request = UpdateTravellers.NAME, UpdateTravellersRequest(code, travellers, now)
            case SubmitToStaff():
                action, request = PassSubmission.NAME, SubmissionRequest(command, now)
            case ForgetChat(has_pending_hold=True):
                # A chat's effects run in order, so this one undoes the hold that is still being made.
                action, request = ForgetHolds.NAME, ForgetRequest(chat, now)
            case _:
                continue
        yield Effect(key or services.generate_key(), action, msgspec.to_builtins(request))


def parse_effect_result(done: EffectDone) -> SystemEvent:
    if done.action == HoldOffer.NAME:
        return (
            HoldCompleted(failure="failed")
            if done.result is None
            else _parse_hold_result(msgspec.convert(done.result, HoldResult))
        )
    if done.action == PassSubmission.NAME and not (
        done.result and msgspec.convert(done.result, SubmissionResult).is_accepted
    ):
        return SubmissionFailed()
    if done.action not in (CancelHold.NAME, UpdateTravellers.NAME):
        return BookingsChanged()
    booking = None if done.result is None else summarize_booking(msgspec.convert(done.result, Booking))
    return CancellationCompleted(booking) if done.action == CancelHold.NAME else TravellersUpdated(booking)


def summarize_booking(booking: Booking, now: datetime | None = None) -> BookingSummary:
    """Without `now`, the booking does not count as live."""
    fields = {name: getattr(booking, name) for name in BookingSummary.__struct_fields__ if name != "is_live"}
    return BookingSummary(**fields, is_live=now is not None and booking.is_live(now))


def _parse_hold_result(result: HoldResult) -> HoldCompleted:
    if result.booking:
        return HoldCompleted(summarize_booking(result.booking))
    if result.is_already_confirmed or result.too_many:
        return HoldCompleted(failure="too_many" if result.too_many else "staff_only")
    return HoldCompleted(
        failure=f"refused.{result.refused}" if result.refused else "gone", repriced_offer=result.repriced
    )
