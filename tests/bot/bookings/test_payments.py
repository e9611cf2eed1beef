"""Whatever happens to a booking, each payment either pays for it or is a refund task."""

import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest
from charters import INBOUND_ROW, OUTBOUND_ROW, hold_first, import_rows
from demo_queries import NOW

from bot.bookings.entries import Payment, PaymentMethod, RefundReason
from bot.bookings.payments import MAX_RECEIPT_COUNT
from bot.bookings.repository import BookingStateError
from bot.bookings.retention import purge_bookings
from bot.channels.telegram.currencies import convert_from_minor_units, convert_to_minor_units
from bot.messages import Attachment
from flights.timetable.matching import FlightReference
from policies.state.bookings import BookingStatus

MINUTE = timedelta(minutes=1)


async def pay_by_card(services, booking, charge_id="charge", paid_at=NOW, now=None, amount=None):
    payment = Payment(charge_id, PaymentMethod.CARD, amount or booking.offer.total, booking.offer.currency, paid_at)
    return await services.booking_service.payments.record_payment(booking.code, payment, now or paid_at)


async def list_reasons(services):
    return [task.payment.refund.reason for task in await services.booking_service.payments.list_refund_tasks()]


async def test_concurrent_repeats_record_each_charge_once_and_the_booking_never_expires(services):
    booking = await hold_first(services, "olena")
    await asyncio.gather(*(pay_by_card(services, booking, f"charge-{index % 2}") for index in range(6)))
    paid = await services.booking_service.get_booking(booking.code, booking.expires + MINUTE)
    assert (paid.is_paid, paid.status, len(paid.payments)) == (True, BookingStatus.CONFIRMED, 2)
    assert await list_reasons(services) == [RefundReason.ALREADY_PAID]


async def test_a_wrong_amount_or_a_late_payment_pays_for_nothing(services):
    booking = await hold_first(services, "olena")
    await pay_by_card(services, booking, "short", amount=Decimal(1))
    await pay_by_card(services, booking, "late", paid_at=booking.expires)
    assert await list_reasons(services) == [RefundReason.WRONG_AMOUNT, RefundReason.EXPIRED]
    assert (await services.booking_service.get_booking(booking.code, booking.expires)).status is BookingStatus.EXPIRED


@pytest.mark.parametrize("conflict", [None, "resold", "retimed"])
async def test_a_timely_receipt_that_is_approved_late_keeps_a_seat_that_is_still_free(services, tmp_path, conflict):
    booking, payments = await hold_first(services, "olena"), services.booking_service.payments
    (receipt,) = (await payments.submit_receipt(booking.code, Attachment("photo", "file"), NOW)).receipts
    later = booking.expires + MINUTE
    for chat in ("taras", "iryna") if conflict == "resold" else ():
        await hold_first(services, chat, now=later)
    if conflict == "retimed":
        await import_rows(services, tmp_path, OUTBOUND_ROW.replace("6:40", "7:40"), INBOUND_ROW, now=later)
    reviewed = await payments.review_receipt(booking.code, receipt.id, True, later, actor="Оксана")
    assert reviewed.is_paid == reviewed.is_live(later) == (conflict is None)
    assert await list_reasons(services) == ([RefundReason.EXPIRED] if conflict else [])


async def test_a_dropped_flight_opens_a_refund_task_and_a_move_withdraws_it(services, tmp_path):
    booking = await hold_first(services, "olena")
    await pay_by_card(services, booking)
    await import_rows(services, tmp_path, OUTBOUND_ROW.replace("пн, чт", "пн"), INBOUND_ROW)
    assert await list_reasons(services) == [RefundReason.BOOKING_ENDED]
    monday = FlightReference.from_text("PQ7101/07.06.2027")
    assert (await services.booking_service.move_booking(booking.code, [monday], NOW)).is_paid
    assert await list_reasons(services) == []


async def test_unsettled_money_outlives_forget_and_retention(services, store):
    booking, service = await hold_first(services, "olena"), services.booking_service
    (receipt,) = (await service.payments.submit_receipt(booking.code, Attachment("photo", "file"), NOW)).receipts
    await service.correspondence.add_request(booking.code, "assistance", "потрібен візок", NOW)
    await service.forget_chat("olena", NOW)
    later = NOW + timedelta(days=400)
    await purge_bookings(store, later, retention_days=180)
    assert (await service.payments.review_receipt(booking.code, receipt.id, True, later)).travellers
    await purge_bookings(store, later, retention_days=180)

    await service.payments.complete_refund(booking.code, receipt.id, later, "Оксана")
    erased = await service.get_booking(booking.code, later)
    assert (erased.travellers, erased.requests, erased.receipts[0].file) == (None, (), None)
    assert erased.payments[0].amount == booking.offer.total
    await purge_bookings(store, later, retention_days=180)
    assert await service.list_bookings(later) == []


async def test_receipts_are_limited_and_a_repeated_one_counts_once(services):
    booking, payments = await hold_first(services, "olena"), services.booking_service.payments
    for index in (*range(MAX_RECEIPT_COUNT), 0):
        await payments.submit_receipt(booking.code, Attachment("photo", f"file-{index}"), NOW)
    with pytest.raises(BookingStateError):
        await payments.submit_receipt(booking.code, Attachment("photo", "one more"), NOW)


@pytest.mark.parametrize(("amount", "currency", "units"), [("189.50", "EUR", 18950), ("21000", "JPY", 21000)])
def test_amounts_use_the_currency_s_minor_unit(amount, currency, units):
    assert convert_to_minor_units(Decimal(amount), currency) == units
    assert convert_from_minor_units(units, currency) == Decimal(amount)
