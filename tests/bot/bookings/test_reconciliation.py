"""A Duffel hold is confirmed or expired according to its order's payment."""

from datetime import date, timedelta

import pytest
from duffel_api import build_error

from bot.bookings.container import create_booking_services
from bot.bookings.repository import scan_bookings
from bot.bookings.service import UnpaidOrderError
from bot.settings import Settings
from flights.details import Details, Gender
from flights.offers import Query
from flights.source import Travellers
from policies.state.bookings import BookingStatus

CHAT = "chat"
QUERY = Query(("KRK",), ("BCN",), date(2027, 6, 14), date(2027, 6, 14))
TRAVELLERS = Travellers(
    ("IHOR KOVAL",), "+380670000000", Details((date(1990, 5, 14),), (Gender.MALE,), "i@example.com")
)


@pytest.fixture
def services(duffel, store, tmp_path):
    return create_booking_services(Settings(home=tmp_path, **duffel.settings), store)


@pytest.fixture
async def booking(duffel, services):
    offer, *_ = await services.search_service.source.search(QUERY, duffel.now)
    guarantee = {"price_guarantee_expires_at": (duffel.now + timedelta(hours=3)).isoformat()}
    duffel.offers[offer.id]["payment_requirements"] |= guarantee
    return await services.booking_service.create_hold(CHAT, offer, QUERY, TRAVELLERS, "key", duffel.now)


async def get_status(services, now):
    (booking,) = await services.booking_service.list_chat_bookings(CHAT, now)
    return booking.status


async def test_a_booking_has_both_deadlines(duffel, booking):
    assert (booking.price_expires - duffel.now, booking.expires - duffel.now) == (
        timedelta(hours=3),
        timedelta(hours=12),
    )


async def test_only_a_paid_order_can_be_confirmed(duffel, services, booking):
    with pytest.raises(UnpaidOrderError, match="dashboard"):
        await services.booking_service.confirm_booking(booking.code, duffel.now)
    assert await get_status(services, duffel.now) is BookingStatus.HELD
    duffel.pay_order()
    assert (
        await services.booking_service.confirm_booking(booking.code, booking.expires)
    ).status is BookingStatus.CONFIRMED


async def test_a_paid_order_is_confirmed_instead_of_expiring(duffel, services, store, booking):
    duffel.pay_order()
    assert [each.status for each in await services.booking_service.list_bookings(booking.expires)] == [
        BookingStatus.CONFIRMED
    ]
    assert await scan_bookings(store) == [booking]
    assert await get_status(services, booking.expires) is BookingStatus.CONFIRMED
    assert [each.status for each in await scan_bookings(store)] == [BookingStatus.CONFIRMED]


async def test_a_paid_order_is_confirmed_with_no_turn_in_its_chat(duffel, services, store, booking):
    duffel.pay_order()
    await services.booking_service.reconciler.reconcile_overdue(booking.expires)
    assert [each.status for each in await scan_bookings(store)] == [BookingStatus.CONFIRMED]


async def test_a_lapsed_order_expires_and_is_read_once(duffel, services, booking):
    duffel.orders[0]["payment_status"]["awaiting_payment"] = False
    duffel.calls.clear()
    assert await get_status(services, duffel.now) is BookingStatus.HELD
    for _ in range(2):
        assert await get_status(services, booking.expires) is BookingStatus.EXPIRED
    assert len(duffel.calls["list_orders"]) == 1


async def test_an_extended_deadline_extends_the_hold(duffel, services, booking):
    deadline = booking.expires + timedelta(hours=5)
    duffel.orders[0]["payment_status"]["payment_required_by"] = deadline.isoformat()
    (extended,) = await services.booking_service.list_chat_bookings(CHAT, booking.expires)
    assert (extended.status, extended.expires) == (BookingStatus.HELD, deadline)


async def test_a_hold_does_not_expire_while_its_payment_status_is_unknown(duffel, services, booking):
    duffel.pay_order()
    duffel.refusals["list_orders"] = [build_error(503)]
    (unverified,) = await services.booking_service.list_chat_bookings(CHAT, booking.expires)
    assert unverified.status is BookingStatus.HELD and unverified.is_live(booking.expires)
    assert await get_status(services, unverified.ends) is BookingStatus.CONFIRMED


async def test_forgetting_a_chat_keeps_the_travellers_of_its_paid_order(duffel, services, booking):
    duffel.pay_order()
    (kept,) = await services.booking_service.forget_chat(CHAT, duffel.now)
    assert (kept.status, kept.travellers, kept.chat) == (BookingStatus.CONFIRMED, TRAVELLERS, None)
