from datetime import date, timedelta

import pytest
from charters import (
    INBOUND_ROW,
    OLENA,
    OUTBOUND_ROW,
    SINGLE_ADULT_QUERY,
    THURSDAY,
    hold_first,
    import_flights,
    import_rows,
    read_flights,
    write_sheet,
)
from demo_queries import NOW
from duffel_api import build_validation_error
from msgspec.structs import replace

from bot.actions.holds import HoldOffer, HoldRequest, HoldResult, UpdateTravellers, UpdateTravellersRequest
from bot.actions.search import ListRoutes, RoutesRequest, SearchFlights, TripRequest
from bot.bookings.container import create_booking_services
from bot.bookings.notices import read_notices
from bot.bookings.records import CancellationReason
from bot.settings import Settings
from bot.store.transaction import Transaction
from flights.demo import DemoSource
from flights.details import Details, Gender
from flights.offers import Query
from flights.routes import Route, RouteList
from flights.source import Travellers
from nlu_engine.values import DateRange
from policies.state.bookings import BookingStatus
from policies.state.trip import Trip

PAIR = replace(SINGLE_ADULT_QUERY, adults=2)
INBOUND = replace(SINGLE_ADULT_QUERY, origins=("AYT",), destinations=("RMO",))
CORRECTED = Travellers(("OLENA KOWAL",), "+380670000001", surnames=("KOWAL",))


async def build_move_request(services, booking, query, key="move"):
    offer, *_ = await services.search_service.source.search(replace(query, replaces=booking.code), NOW)
    return HoldRequest(offer, query, OLENA, key, NOW, booking.chat, booking.code)


async def get_live_codes(services, chat):
    return [
        booking.code for booking in await services.booking_service.list_chat_bookings(chat, NOW) if booking.is_live(NOW)
    ]


async def test_move_at_the_hold_limit_is_idempotent_and_frees_the_old_seats(services):
    old = await hold_first(services, "a", "1", PAIR)
    others = [(await hold_first(services, "a", key, INBOUND)).code for key in "23"]
    request = await build_move_request(services, old, INBOUND)
    result = await HoldOffer(services).handle_request(request)
    assert await HoldOffer(services).handle_request(request) == result
    assert await get_live_codes(services, "a") == [*others, result.booking.code]
    assert (await services.booking_service.list_chat_bookings("a", NOW))[
        0
    ].cancellation_reason is CancellationReason.REPLACED
    assert await services.search_service.source.search(PAIR, NOW)


async def test_move_on_a_full_flight_reuses_its_own_seats(services):
    old = await hold_first(services, "a", search=PAIR)
    request = TripRequest(Trip(origin="RMO", destination="AYT", date=DateRange(THURSDAY, THURSDAY)), NOW)
    assert not (await SearchFlights(services).handle_request(request)).offers
    assert (await SearchFlights(services).handle_request(replace(request, replaces=old.code))).offers
    moved = (
        await HoldOffer(services).handle_request(await build_move_request(services, old, SINGLE_ADULT_QUERY))
    ).booking
    assert (moved.seats, await get_live_codes(services, "a")) == (1, [moved.code])


async def test_failed_move_keeps_the_old_hold_and_its_seat(services):
    old = await hold_first(services, "a")
    request = await build_move_request(services, old, PAIR)
    await hold_first(services, "b")
    assert await HoldOffer(services).handle_request(request) == HoldResult()
    assert await get_live_codes(services, "a") == [old.code]
    assert not await services.search_service.source.search(SINGLE_ADULT_QUERY, NOW)


async def test_move_never_cancels_a_confirmed_booking_or_that_of_another_chat(services):
    old = await hold_first(services, "a")
    request = await build_move_request(services, old, INBOUND)
    assert (await HoldOffer(services).handle_request(replace(request, chat="b", key="other"))).booking.replaces is None
    await services.booking_service.confirm_booking(old.code, NOW)
    assert await HoldOffer(services).handle_request(request) == HoldResult(is_already_confirmed=True)
    assert await get_live_codes(services, "a") == [old.code]


async def test_travellers_are_updated_only_on_an_unconfirmed_hold(services):
    code, action = (await hold_first(services, "a")).code, UpdateTravellers(services)
    assert (await action.handle_request(UpdateTravellersRequest(code, CORRECTED, NOW))).travellers == CORRECTED
    larger_party = replace(OLENA, names=("A B", "C D"))
    assert (await action.handle_request(UpdateTravellersRequest(code, larger_party, NOW))).travellers == CORRECTED
    await services.booking_service.confirm_booking(code, NOW)
    booking = await action.handle_request(UpdateTravellersRequest(code, OLENA, NOW))
    assert (booking.status, booking.travellers) == (BookingStatus.CONFIRMED, CORRECTED)


@pytest.mark.parametrize(("inbound_baggage", "expected"), [("20+7 кг", "20+7 кг"), ("23 кг", None)])
async def test_offer_has_a_baggage_text_when_its_legs_agree(services, tmp_path, inbound_baggage, expected):
    outbound, inbound = read_flights(write_sheet(tmp_path, OUTBOUND_ROW, INBOUND_ROW))
    await import_flights(services, ([replace(outbound, baggage="20+7 кг"), replace(inbound, baggage=inbound_baggage)]))
    (offer,) = await services.search_service.source.search(replace(SINGLE_ADULT_QUERY, stay=0), NOW)
    assert (offer.baggage, [leg.baggage for leg in offer.legs]) == (expected, ["20+7 кг", inbound_baggage])


async def test_routes_exclude_sold_out_and_finished_flights(services, tmp_path):
    await import_rows(
        services, tmp_path, OUTBOUND_ROW.replace("01.03.2027;30.09.2027", "03.06.2027;07.06.2027"), INBOUND_ROW
    )
    outbound, inbound, action = Route("RMO", "AYT"), Route("AYT", "RMO"), ListRoutes(services)
    await hold_first(services, "a", search=PAIR)
    assert await action.handle_request(RoutesRequest(NOW)) == RouteList((outbound, inbound), is_complete=True)
    assert (await action.handle_request(RoutesRequest(NOW, "RMO"))).routes == (outbound,)
    await hold_first(services, "b", search=replace(PAIR, last_day=THURSDAY + timedelta(4)))
    assert (await action.handle_request(RoutesRequest(NOW))).routes == (inbound,)
    assert await action.handle_request(RoutesRequest(NOW + timedelta(365))) == RouteList(is_complete=True)


async def test_source_without_list_routes_gives_an_incomplete_list(store_settings, store):
    services = create_booking_services(store_settings, store, DemoSource())
    assert await ListRoutes(services).handle_request(RoutesRequest(NOW)) == RouteList(is_complete=False)


@pytest.mark.parametrize("failing_call", [None, "create_order", "quote_cancellation"])
async def test_duffel_move_cancels_the_old_order_only_after_the_new_one_exists(
    duffel, store_settings, store, failing_call
):
    services = create_booking_services(Settings(home=store_settings.home, **duffel.settings), store)
    travellers = replace(OLENA, details=Details((date(1990, 5, 14),), (Gender.FEMALE,), "o@example.com"))

    async def hold_on(day, replaces=None):
        query = Query(("JFK",), ("EWR",), day, day)
        offer, *_ = await services.search_service.source.search(query, duffel.now)
        return await HoldOffer(services).handle_request(
            HoldRequest(offer, query, travellers, str(day), duffel.now, "a", replaces)
        )

    old = (await hold_on(THURSDAY)).booking
    request = UpdateTravellersRequest(old.code, CORRECTED, duffel.now)
    assert await UpdateTravellers(services).handle_request(request) == old
    if failing_call:
        duffel.refusals[failing_call].append(build_validation_error("invalid_phone_number"))
    new = (await hold_on(THURSDAY + timedelta(1), old.code)).booking
    live = [
        each for each in await services.booking_service.list_chat_bookings("a", duffel.now) if each.is_live(duffel.now)
    ]
    assert live == [old if failing_call == "create_order" else new]
    assert bool(duffel.orders[0]["cancelled_at"]) is (failing_call is None)
    notices = await read_notices(Transaction(store))
    assert [old.code in notice.text for notice in notices] == [True] * (failing_call == "quote_cancellation")
