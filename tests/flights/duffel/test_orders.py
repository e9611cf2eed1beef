import asyncio
from datetime import date, timedelta

import pytest
from duffel_api import build_error, build_validation_error
from duffel_offers import build_flight
from msgspec.structs import replace
from processes import wait_until

from flights.details import Details, Gender
from flights.duffel.client import Timeouts
from flights.offers import Query
from flights.source import DetailsRefused, OfferGone, PriceChanged, SourceDown, Travellers

DAY = date(2027, 6, 14)
QUERY = Query(("JFK",), ("EWR",), DAY, DAY)
OLENA = Travellers(("OLENA KOVAL",), "+380670000000", Details((date(1990, 5, 14),), (Gender.FEMALE,), "o@example.com"))
IRYNA = replace(OLENA, names=("IRYNA MELNYK",))
SHORT_POLL_INTERVALS = (0.02,) * 3000


@pytest.fixture
def source(duffel):
    return duffel.create_source()


@pytest.fixture
async def offer(duffel, source):
    return (await source.search(QUERY, duffel.now))[0]


@pytest.fixture
def hold(duffel, source, offer):
    def hold_offer(key="key", offer=offer, travellers=OLENA, source=source):
        return source.hold(offer, QUERY, travellers, key, duffel.now)

    return hold_offer


async def test_a_hold_is_repriced_ordered_and_cancelled(duffel, source, offer, hold):
    held = await hold()
    assert (held.code, held.offer, held.expires) == ("PNR0001", offer, duffel.now + timedelta(hours=12))
    assert len(duffel.calls["get_offer"]) == 1
    for _ in range(2):
        await source.cancel(held.code, "cancel")
    assert duffel.orders[0]["cancelled_at"]
    assert len(duffel.calls["quote_cancellation"]) == 1


async def test_travellers_in_any_order_get_their_own_seats_and_an_infant_a_lap(duffel, source):
    query = replace(QUERY, adults=2, child_ages=(7, 1), stay=10)
    births = (date(2026, 1, 1), date(1990, 5, 14), date(2020, 6, 20), date(1988, 2, 29))
    names = ("LEV KOVAL", "ANNA MARIIA KOVAL", "ZOIA KOVAL", "IHOR KOVAL")
    family = replace(OLENA, names=names, details=Details(births, tuple(map(Gender, "mffm")), "o@example.com"))
    await source.hold((await source.search(query, duffel.now))[0], query, family, "key", duffel.now)
    lev, zoia, anna, ihor = duffel.orders[0]["passengers"]
    assert [person["title"] for person in (lev, zoia, anna, ihor)] == ["mr", "miss", "ms", "mr"]
    assert (anna["given_name"], anna["family_name"], anna["infant_passenger_id"]) == ("ANNA MARIIA", "KOVAL", lev["id"])


async def test_a_new_price_orders_nothing(duffel, offer, hold):
    duffel.offers[offer.id]["total_amount"] = "111.00"
    with pytest.raises(PriceChanged) as change:
        await hold()
    assert (change.value.offer.total, duffel.orders) == (111, [])
    assert (await hold("second", change.value.offer)).offer.total == 111


async def test_an_expired_offer_is_searched_again(duffel, offer, hold):
    duffel.now += timedelta(minutes=31)
    with pytest.raises(PriceChanged) as change:
        await hold()
    assert replace(change.value.offer, id=offer.id) == offer
    assert await hold("second", change.value.offer)


async def test_an_expired_offer_whose_flight_is_no_longer_sold_is_gone(duffel, hold):
    duffel.now += timedelta(minutes=31)
    duffel.routes["JFK-EWR"] = [build_flight(hour=18)]
    with pytest.raises(OfferGone):
        await hold()


async def test_two_people_who_shared_a_search_get_an_order_each(duffel, hold):
    await hold()
    with pytest.raises(PriceChanged) as change:
        await hold("second", travellers=IRYNA)
    assert (await hold("third", change.value.offer, IRYNA)).code == "PNR0002"


@pytest.mark.parametrize("key", ["key", "the key of a second yes"])
async def test_after_a_restart_the_order_is_found_even_when_its_offer_has_expired(duffel, hold, key):
    first = await hold()
    duffel.now += timedelta(hours=1)
    assert await hold(key, source=duffel.create_source()) == first
    assert len(duffel.calls["create_order"]) == 1


async def test_after_a_crash_an_order_still_in_progress_is_waited_for(duffel, hold):
    duffel.airline_answers.clear()
    crashed = asyncio.create_task(hold())
    await wait_until(lambda: duffel.calls["create_order"])
    crashed.cancel()
    again = asyncio.create_task(hold(source=duffel.create_source(poll_intervals=SHORT_POLL_INTERVALS)))
    await wait_until(lambda: len(duffel.calls["create_order"]) == 2)
    duffel.airline_answers.set()
    assert ((await again).code, len(duffel.orders)) == ("PNR0001", 1)


async def test_after_a_time_out_the_order_is_looked_for_and_not_repeated(duffel, hold):
    duffel.airline_answers.clear()
    slow = asyncio.create_task(
        hold(source=duffel.create_source(timeouts=Timeouts(order=0.5), poll_intervals=SHORT_POLL_INTERVALS))
    )
    await wait_until(lambda: len(duffel.calls["list_orders"]) > 1)
    duffel.airline_answers.set()
    assert ((await slow).code, len(duffel.calls["create_order"])) == ("PNR0001", 1)


@pytest.mark.parametrize("status", [200, 202, 500, 502])
async def test_an_order_that_was_made_behind_an_unclear_reply_is_found(duffel, hold, status):
    duffel.order_replies = [build_error(status)]
    assert ((await hold()).code, len(duffel.calls["create_order"])) == ("PNR0001", 1)


async def test_a_500_is_never_repeated_and_a_503_may_be(duffel, hold):
    duffel.refusals["create_order"] = [build_error(503), build_error(500)]
    for _ in range(4):
        with pytest.raises(SourceDown):
            await hold()
    assert (len(duffel.calls["create_order"]), duffel.orders) == (2, [])


async def test_nothing_is_ordered_while_earlier_orders_cannot_be_listed(duffel, hold):
    duffel.refusals["list_orders"] = [build_error(503)]
    with pytest.raises(SourceDown):
        await hold()
    assert not duffel.calls["create_order"]


async def test_refusals_name_their_cause(duffel, hold):
    duffel.refusals["create_order"] = [build_validation_error("invalid_phone_number")]
    with pytest.raises(DetailsRefused) as phone:
        await hold()
    with pytest.raises(DetailsRefused) as name:
        await hold(travellers=replace(OLENA, names=("李 明",)))
    with pytest.raises(DetailsRefused):
        await hold(travellers=replace(OLENA, details=Details()))
    assert (phone.value.is_phone, name.value.is_phone, duffel.orders) == (True, False, [])


async def test_a_paid_order_and_other_peoples_orders_are_never_cancelled(duffel, source, hold):
    code = (await hold()).code
    (ours,) = duffel.orders
    duffel.orders[:0] = [ours | {"id": f"ord_{number}", "metadata": None} for number in range(3)]
    unpaid, ours["payment_status"] = (
        ours["payment_status"],
        {"awaiting_payment": False, "paid_at": "2027-03-10T11:00:00Z"},
    )
    with pytest.raises(SourceDown, match="paid"):
        await source.cancel(code, "cancel")
    ours["payment_status"] = unpaid
    await source.cancel(code, "cancel")
    assert [order["id"] for order in duffel.orders if order["cancelled_at"]] == [ours["id"]]


@pytest.mark.parametrize(
    ("name", "surnames", "expected"),
    [
        ("ANA MARIA DE LA CRUZ", ("DE LA CRUZ",), ("ANA MARIA", "DE LA CRUZ")),
        ("ANNA MARIIA PAVLOVYCH", ("PAVLOVYCH",), ("ANNA MARIIA", "PAVLOVYCH")),
        ("ANNA PAVLOVYCH", (), ("ANNA", "PAVLOVYCH")),
    ],
)
async def test_the_given_name_and_the_surname_are_sent_separately(duffel, hold, name, surnames, expected):
    await hold(travellers=replace(OLENA, names=(name,), surnames=surnames))
    (passenger,) = duffel.orders[0]["passengers"]
    assert (passenger["given_name"], passenger["family_name"]) == expected


@pytest.mark.parametrize("name", ["BONDAR OKSANA PETRIVNA", "IHOR STEPANOVYCH BONDAR"])
async def test_an_unlabelled_name_with_a_patronymic_is_refused(duffel, hold, name):
    with pytest.raises(DetailsRefused):
        await hold(travellers=replace(OLENA, names=(name,)))
    assert not duffel.calls["create_order"]


async def test_surnames_do_not_change_the_order_fingerprint(duffel, hold):
    first = await hold()
    assert await hold("second", travellers=replace(OLENA, surnames=("KOVAL",))) == first


async def test_a_hold_has_the_price_guarantee_deadline(duffel, offer, hold):
    deadline = duffel.now + timedelta(hours=3)
    duffel.offers[offer.id]["payment_requirements"]["price_guarantee_expires_at"] = deadline.isoformat()
    assert (await hold()).price_expires == deadline


@pytest.mark.parametrize("handler", ["get_offer", "create_order"])
async def test_an_unavailable_offer_is_searched_again(duffel, offer, hold, handler):
    duffel.refusals[handler] = [build_error(422, "offer_no_longer_available", "airline_error")]
    duffel.routes["JFK-EWR"] = [
        build_flight("90.00", bags=[{"type": "carry_on", "quantity": 1}]),
        build_flight("130.00"),
    ]
    with pytest.raises(PriceChanged) as change:
        await hold()
    assert (change.value.offer.total, change.value.offer.baggage) == (130, offer.baggage)


@pytest.mark.parametrize(
    ("code", "expected_error", "expected_argument"),
    [
        ("invalid_phone_number", DetailsRefused, True),
        ("duplicate_passenger_name", DetailsRefused, False),
        ("duplicate_booking", SourceDown, "Duffel answered 422 duplicate_booking"),
        (4711, SourceDown, "Duffel answered 422 4711"),
    ],
)
async def test_an_airline_error_is_classified_by_its_code(duffel, hold, code, expected_error, expected_argument):
    duffel.airline_errors = [build_error(422, code, "airline_error")]
    with pytest.raises(expected_error) as raised:
        await hold()
    assert raised.value.args == (expected_argument,)


async def test_an_airline_failure_is_neither_polled_for_nor_repeated(duffel, hold):
    source = duffel.create_source(poll_intervals=(0,) * 20)
    duffel.airline_errors = [build_error(502, "airline_unknown", "airline_error")]
    for _ in range(2):
        with pytest.raises(SourceDown):
            await hold(source=source)
    assert len(duffel.calls["create_order"]) == 1
    with pytest.raises(PriceChanged) as change:
        await hold("second", source=source)
    assert len(duffel.calls["list_orders"]) < 20
    assert await hold("third", change.value.offer, source=source)
