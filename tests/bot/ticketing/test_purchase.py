"""Paying Duffel once the traveller has paid."""

import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest
from duffel_api import build_error, build_response
from processes import wait_until
from ticketing_agency import CHAT, TicketingAgency

from bot.agency import update_agency_settings
from bot.bookings.entries import Payment, PaymentMethod
from bot.bookings.repository import BookingStateError
from bot.bookings.ticket_records import TicketStage
from bot.bookings.tickets import list_ticket_actions
from bot.ticketing.worker import TicketingWorker
from flights.duffel.client import Timeouts

TICKET_NUMBER = "1250000000001"


def assert_paid_once(duffel, amount="100.00"):
    assert [payment["amount"] for payment in duffel.payments] == [amount]
    assert duffel.duplicate_payment_count == 0


def set_airline_price(duffel, amount):
    duffel.airline_prices[duffel.orders[0]["id"]] = amount


async def test_concurrent_workers_pay_the_suppliers_price_once_and_deliver_the_ticket(duffel, store, tmp_path):
    agency = TicketingAgency(duffel, store, tmp_path)
    await update_agency_settings(store, {"markup_percent": 10})
    await agency.pay_booking()
    await asyncio.gather(*(agency.run_jobs(agency.create_worker()) for _ in range(4)))
    assert await agency.run_jobs(hours=7) is TicketStage.ISSUED
    assert_paid_once(duffel)
    assert (await agency.get_booking()).payments[0].amount == 110
    itinerary, calendar = await agency.take_messages()
    assert f"{TICKET_NUMBER} · IHOR KOVAL" in itinerary.text and calendar.attachment.file_name == "PNR0001.ics"
    assert [TICKET_NUMBER in notice.text for notice in await agency.take_notices()] == [True]

    await agency.services.booking_service.forget_chat(CHAT, duffel.now)
    duffel.now += timedelta(days=120)
    assert (await agency.get_booking()).ticket_numbers == ()


async def test_an_order_is_not_paid_before_the_traveller_pays(agency, duffel):
    await agency.hold_offer()
    assert await agency.run_jobs(hours=2) is TicketStage.PENDING
    assert duffel.calls["get_order"] and not duffel.payments
    duffel.pay_order()
    await agency.services.booking_service.confirm_booking(agency.code, duffel.now)
    assert await agency.run_jobs() is TicketStage.ISSUED
    assert not duffel.calls["create_payment"]


@pytest.mark.parametrize("status", ["succeeded", "pending"])
@pytest.mark.parametrize("failure", ["kill", "timeout", 202, 500, 504])
async def test_a_payment_whose_response_is_lost_is_not_repeated(agency, duffel, failure, status):
    await agency.pay_booking()
    duffel.payment_status = status
    if isinstance(failure, int):
        duffel.payment_replies.append(build_error(failure))
    else:
        duffel.payment_answers.clear()
    worker = agency.create_worker(Timeouts(order=0.3 if failure == "timeout" else 60))
    checks = await worker.start_urgent_checks()
    await wait_until(lambda: duffel.payments)
    await (worker.cancel_checks() if failure == "kill" else asyncio.gather(*checks))
    for _ in range(3):
        await agency.run_jobs(minutes=3)
    if status == "pending":
        assert (await agency.get_booking()).ticketing.stage is TicketStage.PAYING
        duffel.pay_order()
    assert await agency.run_jobs(minutes=1) is TicketStage.ISSUED
    assert_paid_once(duffel)
    assert len(await agency.take_messages()) == 2


async def test_a_payment_that_did_not_arrive_is_repeated_only_after_duffel_has_had_its_time(agency, duffel):
    await agency.pay_booking()
    duffel.refusals["create_payment"] = [build_error(504)]
    await agency.run_jobs()
    assert await agency.run_jobs(seconds=150) is TicketStage.PAYING
    assert len(duffel.calls["create_payment"]) == 1
    assert await agency.run_jobs(seconds=30) is TicketStage.ISSUED
    assert_paid_once(duffel)


@pytest.mark.parametrize(
    ("create_response", "expected"),
    [
        (lambda: build_error(500), "не підтвердив оплату"),
        (lambda: build_error(422, "insufficient_balance"), "бракує коштів"),
        (lambda: build_error(422, "order_type_not_eligible_for_payment"), "order_type_not_eligible_for_payment"),
        (lambda: build_response({"id": "pay_1", "status": "failed"}, 201), "payment_failed"),
    ],
)
async def test_a_failure_waits_for_staff_and_is_reported_once(agency, duffel, create_response, expected):
    await agency.pay_booking()
    duffel.refusals["create_payment"] = [create_response()]
    for _ in range(4):
        stage = await agency.run_jobs(minutes=5)
    assert stage is TicketStage.FAILED and len(duffel.calls["create_payment"]) == 1
    (notice,), (message,) = await agency.take_notices(), await agency.take_messages()
    assert expected in notice.text and notice.actions == ("retry_payment", "refund_booking")
    assert "квитка поки немає" in message.text
    await agency.services.ticketing.retry_payment(agency.code, duffel.now)
    assert await agency.run_jobs() is TicketStage.ISSUED
    assert_paid_once(duffel)


async def test_staff_accept_only_the_price_that_they_saw(agency, duffel):
    await agency.pay_booking()
    tickets = agency.services.ticketing
    set_airline_price(duffel, "120.00")
    assert await agency.run_jobs() is TicketStage.PRICE_CHANGED
    (first,), (message,) = await agency.take_notices(), await agency.take_messages()
    assert "була 100.00 EUR, а тепер 120.00 EUR" in first.text and "квиток ще не куплено" in message.text
    set_airline_price(duffel, "130.00")
    await tickets.accept_price(agency.code, duffel.now, first.subject)
    assert await agency.run_jobs() is TicketStage.PRICE_CHANGED
    with pytest.raises(BookingStateError, match="ціна знову змінилася"):
        await tickets.accept_price(agency.code, duffel.now, first.subject)
    assert not duffel.calls["create_payment"]
    await tickets.accept_price(agency.code, duffel.now, (await agency.take_notices())[0].subject)
    assert await agency.run_jobs() is TicketStage.ISSUED
    assert_paid_once(duffel, "130.00")
    with pytest.raises(BookingStateError, match="вже недоступна"):
        await tickets.refund_booking(agency.code, duffel.now)


async def test_a_lower_price_is_paid_and_reported(agency, duffel):
    await agency.pay_booking()
    set_airline_price(duffel, "90.00")
    await agency.run_jobs()
    assert_paid_once(duffel, "90.00")
    assert "90\u00a0€" in (await agency.take_notices())[-1].text


async def test_a_refund_releases_the_order(agency, duffel):
    await agency.pay_booking()
    duffel.orders[0]["total_currency"] = "GBP"
    assert await agency.run_jobs() is TicketStage.PRICE_CHANGED
    booking = await agency.services.ticketing.refund_booking(agency.code, duffel.now)
    assert booking.is_refund_due and "поверне вам усю" in (await agency.take_messages())[-1].text
    assert await agency.run_jobs() is TicketStage.CLOSED
    assert duffel.orders[0]["cancelled_at"] and not duffel.payments


async def test_a_cancellation_during_the_payment_tells_staff_that_the_order_is_paid(agency, duffel):
    await agency.pay_booking()
    duffel.payment_answers.clear()
    checks = await agency.worker.start_urgent_checks()
    await wait_until(lambda: duffel.payments)
    await agency.services.booking_service.cancel_booking(agency.code, duffel.now)
    duffel.payment_answers.set()
    await asyncio.gather(*checks)
    assert await agency.run_jobs(minutes=4) is TicketStage.CLOSED
    assert "замовлення в Duffel оплачене" in (await agency.take_notices())[-1].text
    assert not duffel.orders[0]["cancelled_at"] and not await agency.take_messages()


async def test_an_outage_is_reported_once_and_a_lapsed_order_can_only_be_refunded(agency, duffel):
    await agency.pay_booking()
    duffel.refusals["list_orders"] = [build_error(503) for _ in range(4)]
    for _ in range(4):
        assert await agency.run_jobs(minutes=6) is TicketStage.PENDING
    assert ["затримує" in each.text for each in (*await agency.take_messages(), *await agency.take_notices())] == [
        True
    ] * 2
    assert await agency.run_jobs(hours=12) is TicketStage.FAILED
    assert "більше не тримає місць" in (await agency.take_messages())[0].text
    assert list_ticket_actions(await agency.get_booking()) == ("refund_booking",)


async def test_ticket_numbers_that_come_later_are_delivered(agency, duffel):
    duffel.issues_tickets = False
    await agency.pay_booking()
    assert await agency.run_jobs() is TicketStage.PAID
    assert "Номери квитків надішлю" in (await agency.take_messages())[0].text
    await agency.run_jobs(minutes=10)
    assert "номерів квитків ще немає" in (await agency.take_notices())[0].text
    duffel.issue_tickets()
    await agency.run_jobs(hours=1)
    assert [TICKET_NUMBER in message.text for message in await agency.take_messages()] == [True]


async def test_a_test_card_does_not_buy_a_live_ticket(agency, duffel):
    duffel.live_mode = True
    await agency.hold_offer()
    payment = Payment("charge", PaymentMethod.CARD, Decimal(100), "EUR", duffel.now)
    await agency.services.booking_service.payments.record_payment(agency.code, payment, duffel.now)
    assert await agency.run_jobs(agency.create_worker(has_test_cards=True)) is TicketStage.FAILED
    assert not duffel.payments and "тестовий платіжний токен" in (await agency.take_notices())[-1].text
    await agency.services.ticketing.retry_payment(agency.code, duffel.now)
    assert await agency.run_jobs(agency.create_worker(has_test_cards=True)) is TicketStage.ISSUED


async def test_without_a_token_staff_can_attach_a_ticket_bought_elsewhere(agency, duffel):
    await agency.pay_booking()
    assert await agency.run_jobs(TicketingWorker(agency.store, None, lambda: duffel.now)) is TicketStage.FAILED
    await agency.services.ticketing.attach_ticket(agency.code, duffel.now, "566-1234567890")
    assert await agency.run_jobs(days=1) is TicketStage.ATTACHED
    assert "566-1234567890" in (await agency.take_messages())[1].text and not duffel.payments
