"""Bookings as the console's JSON: a row of the list, and the details behind it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

from bot.admin.sandbox import get_place_name
from bot.bookings.conflicts import describe_conflicts
from bot.bookings.entries import Payment
from bot.bookings.export import describe_leg, format_flight_numbers, get_status_name
from bot.bookings.moves import is_movable
from bot.bookings.notices import format_text
from bot.bookings.records import Booking, CancellationReason
from bot.bookings.repository import is_reachable
from bot.bookings.ticket_schedule import needs_ticketing_by_staff
from bot.bookings.tickets import accepts_ticket, describe_ticketing, list_ticket_actions
from bot.bookings.timetable import StoredTimetable
from common import texts
from flights.offers import Leg
from flights.source import Travellers
from flights.timetable.schedule import build_departure_name
from policies.state.bookings import BookingStatus

NEW_HOLD_AGE = timedelta(hours=1)
URGENT_HOLD_REMAINDER = timedelta(hours=2)


async def describe_bookings(
    bookings: Sequence[Booking], timetable: StoredTimetable, now: datetime
) -> list[dict[str, Any]]:
    names = [build_departure_name(leg, booking.offer.cabin) for booking in bookings for leg in booking.offer.legs]
    taken = dict(zip(names, await timetable.count_allocated_seats(names, now), strict=True))
    schedule = await timetable.get_schedule()
    return [
        _describe_row(booking, now)
        | {"conflicts": list(describe_conflicts(booking, schedule, taken, now)) if schedule else []}
        for booking in bookings
    ]


def describe_details(booking: Booking, now: datetime) -> dict[str, Any]:
    return {
        "created": format_time(booking.created, now),
        "markup": booking.offer.markup,
        "is_reachable": is_reachable(booking),
        "is_extendable": booking.status is BookingStatus.HELD and booking.is_local,
        "ticket_state": describe_ticketing(booking),
        "ticket_actions": [(name, format_text(f"button.{name}")) for name in list_ticket_actions(booking)],
        "accepts_ticket": accepts_ticket(booking, now) or bool(list_ticket_actions(booking)),
        "email": booking.travellers and booking.travellers.details.email,
        "passengers": _describe_passengers(booking.travellers) if booking.travellers else [],
        "payments": [describe_payment(payment, now) for payment in booking.payments],
        "receipts": [
            {
                "id": receipt.id,
                "status": receipt.status,
                "received": format_time(receipt.received, now),
                "kind": receipt.file and receipt.file.kind,
                "file_name": receipt.file and receipt.file.file_name,
            }
            for receipt in booking.receipts
        ],
        "requests": [
            {"id": each.id, "status": each.status, "text": each.text, "answer": each.answer}
            | {"title": format_text(f"request.{each.kind}")}
            for each in booking.requests
        ],
        "history": [
            {"time": format_time(entry.at, now), "action": _describe_action(entry.action), "actor": entry.actor}
            for entry in reversed(booking.history)
        ],
    }


def describe_payment(payment: Payment, now: datetime) -> dict[str, Any]:
    return {
        "id": payment.id,
        "method": payment.method,
        "amount": payment.amount,
        "currency": payment.currency,
        "received": format_time(payment.received, now),
        "provider_id": payment.provider_id,
        "refund_reason": payment.refund and format_text(f"reason.{payment.refund.reason}"),
        "is_refund_due": payment.is_refund_due,
    }


def describe_route_leg(leg: Leg) -> dict[str, Any]:
    return {
        "route": f"{get_place_name(leg.origin)} → {get_place_name(leg.destination)}",
        "flight": format_flight_numbers(leg),
        "departs": f"{leg.departs:%d.%m.%Y %H:%M}",
    }


def format_time(moment: datetime, now: datetime) -> str:
    """Format `moment` in the time zone of `now`."""
    return f"{moment.astimezone(now.tzinfo):%d.%m.%Y %H:%M}"


def _describe_row(booking: Booking, now: datetime) -> dict[str, Any]:
    offer, travellers, is_held = booking.offer, booking.travellers, booking.status is BookingStatus.HELD
    tasks = {
        "receipt": booking.pending_receipts,
        "refund": booking.is_refund_due,
        "request": booking.pending_requests,
        "ticket": booking.is_live(now) and needs_ticketing_by_staff(booking),
    }
    return {
        "code": booking.code,
        "etag": booking.etag,
        "status": booking.status,
        "status_name": get_status_name(booking),
        "is_live": booking.is_live(now),
        "is_paid": booking.is_paid,
        "is_new": is_held and now - booking.created < NEW_HOLD_AGE,
        "is_urgent": is_held and booking.expires - now < URGENT_HOLD_REMAINDER,
        "is_movable": is_movable(booking, now),
        "needs_attention": booking.needs_attention,
        "tasks": [name for name, is_open in tasks.items() if is_open],
        "notes": _list_notes(booking),
        "source": offer.source,
        "names": travellers.names if travellers else (),
        "phone": travellers and travellers.phone,
        "legs": list(map(describe_route_leg, offer.legs)),
        "seats": booking.seats,
        "total": offer.total,
        "currency": offer.currency,
        "expires": f"{booking.expires.astimezone(now.tzinfo):%d.%m %H:%M}",
    }


def _describe_action(action: str) -> str:
    try:
        return texts.format_text("admin", f"action.{action}")
    except KeyError:  # Stored by another version.
        return action


def _describe_passengers(travellers: Travellers) -> list[dict[str, Any]]:
    details = travellers.details
    return [
        {"name": name, "birth_date": birth_date, "gender": gender, "passport": passport}
        for name, birth_date, gender, passport in zip_longest(
            travellers.names, details.births, details.genders, details.passports
        )
    ]


def _list_notes(booking: Booking) -> list[str]:
    notes = []
    if booking.cancellation_reason is CancellationReason.FLIGHT_DROPPED:
        notes.append(format_text("console.dropped_confirmed" if booking.was_confirmed else "console.dropped"))
    elif booking.previous_offer:
        notes += [
            format_text("console.changed", old=describe_leg(old), new=describe_leg(new))
            for old, new in zip(booking.previous_offer.legs, booking.offer.legs, strict=True)
            if not old.is_same_flight(new)
        ]
    if booking.needs_attention and not is_reachable(booking):
        notes.append(format_text("notice.unreachable"))
    if booking.is_erasure_pending:
        notes.append(format_text("console.erasure"))
    return notes
