from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from charters import HEADER, INBOUND_ROW, OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, THURSDAY, hold_first, import_rows
from controllable_source import ControllableSource
from demo_queries import NOW, build_query
from msgspec.structs import replace

from bot.bookings.container import create_booking_services
from common.files import write_atomically
from flights.coverage import get_coverage
from flights.demo import DemoSource
from flights.offers import Provenance
from flights.source import OfferGone, PriceChanged, SourceDown
from flights.sources import CompositeSource
from flights.timetable.source import TimetableSource
from nlu_engine.values import Cabin, DateRange
from policies.state.trip import Trip


async def test_a_weekly_row_flies_on_its_days_in_local_time(services):
    offers = await services.search_service.source.search(build_query("AYT", "RMO", date(2027, 3, 22), days=8), NOW)
    assert [(offer.legs[0].arrives.isoformat(), offer.legs[0].duration) for offer in offers] == [
        ("2027-03-23T00:20:00+02:00", timedelta(minutes=130)),
        ("2027-03-26T00:20:00+02:00", timedelta(minutes=130)),
        ("2027-03-30T00:20:00+03:00", timedelta(minutes=70)),
    ]
    assert {offer.source for offer in offers} == {Provenance.TIMETABLE}


@pytest.mark.parametrize(
    "search",
    [
        build_query("WAW", "LON"),
        build_query("RMO", "AYT", date(2027, 10, 4)),
        replace(SINGLE_ADULT_QUERY, adults=3),
        replace(SINGLE_ADULT_QUERY, cabin=Cabin.BUSINESS),
        replace(SINGLE_ADULT_QUERY, via=("IST",)),
        replace(SINGLE_ADULT_QUERY, stay=1),
    ],
)
async def test_what_the_timetable_lacks_is_not_made_up(services, search):
    assert not await services.search_service.source.search(search, NOW)


async def test_the_sale_and_the_hold_end_before_departure(services):
    departs = datetime(2027, 6, 3, 3, 40, tzinfo=UTC)
    assert not await services.search_service.source.search(SINGLE_ADULT_QUERY, departs - timedelta(minutes=59))
    assert (await hold_first(services, "a", now=departs - timedelta(hours=3))).expires == departs - timedelta(
        minutes=45
    )


async def test_a_family_pays_by_age_and_a_lap_infant_takes_no_seat(services, tmp_path):
    await import_rows(
        services, tmp_path, f"{OUTBOUND_ROW};100;20", header=f"{HEADER};Ціна для дитини;Ціна для немовляти"
    )
    booking = await hold_first(services, "a", search=replace(SINGLE_ADULT_QUERY, child_ages=(1, 5)))
    assert (booking.offer.total, booking.seats) == (Decimal("309.50"), 2)


async def test_currencies_are_ranked_and_added_as_one(services, store_settings, tmp_path):
    write_atomically(store_settings.home / "rates.yaml", f"date: {NOW.date()}\nEUR: 50".encode())
    services.rate_reloader.reload_if_modified()
    cheaper = OUTBOUND_ROW.replace("7101", "7103").replace("189,50;EUR", "5000;UAH")
    await import_rows(services, tmp_path, OUTBOUND_ROW, cheaper, INBOUND_ROW)
    results = await services.search_service.search_trip(
        Trip(origin="RMO", destination="AYT", date=DateRange(THURSDAY, THURSDAY), stay=7), NOW
    )
    in_hryvnias = 5000 + services.search_service.rates.convert_amount(Decimal(175), "EUR", "UAH")
    assert [(offer.total, offer.currency) for offer in results.offers] == [(in_hryvnias, "UAH"), (364.5, "EUR")]


async def test_an_import_reaches_a_running_worker_and_outdates_its_offers(services, store_settings, store, tmp_path):
    (offer,) = await services.search_service.source.search(SINGLE_ADULT_QUERY, NOW)
    staff = create_booking_services(store_settings, store)
    for row, refusal in (
        (OUTBOUND_ROW.replace("189", "199"), PriceChanged),
        (OUTBOUND_ROW.replace("6:", "7:"), OfferGone),
        (INBOUND_ROW, OfferGone),
    ):
        await import_rows(staff, tmp_path, row)
        with pytest.raises(refusal):
            await services.booking_service.create_hold("a", offer, SINGLE_ADULT_QUERY, OLENA, "key", NOW)
    assert await services.booking_service.list_bookings(NOW) == []


async def test_the_demo_ends_with_the_first_import(store_settings, store, tmp_path):
    services = create_booking_services(store_settings, store)
    demo = await hold_first(services, "a")
    assert await services.booking_service.list_bookings(NOW) == [demo]
    await import_rows(services, tmp_path, OUTBOUND_ROW)
    assert (
        await services.booking_service.list_bookings(NOW)
        == await services.booking_service.list_chat_bookings("a", NOW)
        == []
    )
    with pytest.raises(OfferGone):
        await services.booking_service.create_hold("b", demo.offer, SINGLE_ADULT_QUERY, OLENA, "key", NOW)


async def test_a_live_source_joins_the_timetable_and_its_outage_is_never_hidden(services):
    live, rates = ControllableSource(), services.search_service.rates
    sources = CompositeSource(DemoSource(), TimetableSource(services.timetable, rates, timedelta(1)), live, rates)
    *theirs, own = await sources.search(SINGLE_ADULT_QUERY, NOW)
    assert ({offer.total for offer in theirs}, own.source) == ({100}, Provenance.TIMETABLE)
    live.is_down = True
    offers = await sources.search(SINGLE_ADULT_QUERY, NOW)
    assert (offers, get_coverage(offers).failed) == ([own], True)
    with pytest.raises(SourceDown):
        await sources.search(build_query("WAW", "LON"), NOW)
