import asyncio
from datetime import date, timedelta
from decimal import Decimal

import pytest
from aiohttp import web
from duffel_api import TOKEN, build_error, build_rate_limit_error
from duffel_offers import build_flight, build_instant_payment_flight
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from flights.coverage import Coverage
from flights.duffel import DuffelClient
from flights.duffel.client import Timeouts
from flights.duffel.sampling import MAX_SEARCH_COUNTS, compute_coverage, sample_requests
from flights.offers import Carrier, HoldRestriction, Provenance, Purpose, Query
from flights.requester import REQUESTER_ID
from flights.source import SourceBusy, SourceDown

DAY = date(2027, 6, 14)
LONDON = ("LHR", "LGW", "STN", "LTN", "LCY", "SEN")


def build_query(route="KRK-BCN", days=1, **fields):
    origins, destinations = (tuple(end.split()) for end in route.split("-"))
    return Query(origins, destinations, DAY, DAY + timedelta(days=days - 1), **fields)


async def search_offers(duffel, *arguments, **fields):
    return await duffel.create_source().search(build_query(*arguments, **fields), duffel.now)


async def test_a_family_round_trip_is_asked_for_in_duffels_terms(duffel):
    offers = await search_offers(duffel, "KRK-" + " ".join(LONDON), stay=7, adults=2, child_ages=(7, 1))
    assert duffel.calls["create_offer_request"] == [
        {
            "slices": [
                {"origin": "KRK", "destination": "LON", "departure_date": "2027-06-14"},
                {"origin": "LON", "destination": "KRK", "departure_date": "2027-06-21"},
            ],
            "passengers": [{"type": "adult"}, {"type": "adult"}, {"age": 1}, {"age": 7}],
            "cabin_class": "economy",
            "max_connections": 2,
        }
    ]
    assert [offer.total for offer in offers] == [100, Decimal("150.50")]
    assert offers.coverage == Coverage()
    there = offers[0].legs[0]
    assert (there.departs.isoformat(), there.arrives.isoformat()) == (
        "2027-06-14T09:00:00+02:00",
        "2027-06-14T10:26:00+01:00",
    )
    assert (there.duration, there.segments[0].number, offers[0].checked_bags) == (timedelta(minutes=146), 90, 1)


async def test_the_documented_test_routes(duffel):
    assert await search_offers(duffel, "PVD-RAI") == []
    assert (await search_offers(duffel, "JFK-EWR"))[0].hold_restriction is None
    assert [offer.legs[0].stops for offer in await search_offers(duffel, "LHR-DXB")] == [("IST",), ("FRA", "DOH")]
    assert (await search_offers(duffel, "BTS-MRU"))[0].checked_bags is None
    (leg,) = (await search_offers(duffel, "DXB-AMS"))[0].legs
    assert (leg.stops, leg.landings, leg.is_direct) == ((), ("ATH",), False)
    with pytest.raises(SourceDown, match="did not answer"):
        await duffel.create_source(timeouts=Timeouts(request=0.05)).search(build_query("STN-LHR"), duffel.now)


async def test_terms_operator_and_mode_are_read(duffel):
    duffel.default_flights = [
        build_instant_payment_flight(price="10", airline="LO", operator="Q9"),
        build_flight("20", passenger_identity_documents_required=True, live_mode=True),
        build_flight("30", bags=[{"type": "carry_on", "quantity": 1}]),
        build_flight("40", via=["SVO"]),
    ]
    paid, documented, light = await search_offers(duffel)
    assert (paid.hold_restriction, paid.source) == (HoldRestriction.PAYMENT, Provenance.DUFFEL_TEST)
    assert paid.legs[0].segments[0].operator == Carrier("Q9", "Nowhere Air")
    assert (documented.hold_restriction, documented.source, light.checked_bags) == (
        HoldRestriction.DOCUMENTS,
        Provenance.DUFFEL,
        0,
    )


async def test_via_filters_the_answer(duffel):
    assert [offer.total for offer in await search_offers(duffel, "LHR-DXB", via=("DOH",))] == [120]


async def test_a_month_from_several_cities_is_sampled_and_says_how(duffel):
    offers = await search_offers(duffel, "RZE LUZ KRK WAW WMI-BCN", days=30)
    assert len(duffel.searched) == 8
    assert offers.coverage == Coverage((date(2027, 6, 21), date(2027, 7, 6)), ("RZE", "LUZ", "KRK", "WAW"))


AIRPORTS = st.lists(st.sampled_from([*LONDON, "WAW", "WMI", "KRK", "RZE", "IST", "SAW", "FCO"]), min_size=1).map(tuple)


@settings(derandomize=True, deadline=None)
@given(AIRPORTS, AIRPORTS, st.integers(-400, 400), st.integers(0, 400), st.sampled_from(Purpose))
def test_any_query_takes_few_searches_and_its_coverage_is_exact(origins, destinations, ahead, length, purpose):
    first = DAY + timedelta(days=ahead)
    asked = Query(origins, destinations, first, first + timedelta(days=length), purpose=purpose)
    searches = sample_requests(asked, DAY)
    assert len(set(searches)) == len(searches) <= MAX_SEARCH_COUNTS[purpose]
    assert all(max(first, DAY) <= search.day <= asked.last_day for search in searches)
    if searches:
        checked = compute_coverage(asked, DAY, searches)
        assert set(checked.origins or origins) == {code for search in searches for code in search.origin.airports}


async def test_equal_searches_share_one_request_for_ten_minutes(duffel):
    source = duffel.create_source()
    first, second = await asyncio.gather(
        source.search(build_query(), duffel.now), source.search(build_query(), duffel.now)
    )
    duffel.now += timedelta(minutes=9)
    assert first == second == await source.search(build_query(), duffel.now)
    assert len(duffel.searched) == 1
    duffel.now += timedelta(minutes=2)
    assert await source.search(build_query(), duffel.now) != first


async def test_the_oldest_answers_make_room(duffel, monkeypatch):
    monkeypatch.setattr("flights.duffel.search_cache.MAX_CACHED_OFFER_COUNT", 4)
    source = duffel.create_source()
    for route in ("KRK-BCN", "KRK-MAD", "KRK-LIS", "KRK-MAD", "KRK-BCN"):
        await source.search(build_query(route), duffel.now)
    assert [text[4:7] for text in duffel.searched] == ["BCN", "MAD", "LIS", "BCN"]


async def test_watches_and_extras_leave_half_the_hourly_budget(duffel):
    source = duffel.create_source(per_hour=4)
    await source.search(build_query(days=2), duffel.now)
    for purpose in (Purpose.WATCH, Purpose.EXTRA):
        with pytest.raises(SourceBusy):
            await source.search(build_query("KRK-MAD", purpose=purpose), duffel.now)
    assert (await source.search(build_query("KRK-MAD", days=3), duffel.now)).coverage.failed
    assert len(duffel.searched) == 4
    duffel.now += timedelta(hours=1)
    assert await source.search(build_query("KRK-LIS"), duffel.now)


async def test_a_429_stops_searches_until_its_reset(duffel):
    source = duffel.create_source()
    duffel.refusals["create_offer_request"] = [build_rate_limit_error(duffel.now + timedelta(seconds=20))]
    for _ in range(2):
        with pytest.raises(SourceBusy):
            await source.search(build_query(), duffel.now)
    assert len(duffel.searched) == 1
    duffel.now += timedelta(seconds=21)
    assert await source.search(build_query(), duffel.now)


@pytest.mark.parametrize("status", [202, 400, 403, 422, 500, 502, 503, 504])
async def test_an_error_is_an_outage_and_is_neither_repeated_nor_kept(duffel, status):
    source = duffel.create_source()
    duffel.refusals["create_offer_request"] = [build_error(status)]
    with pytest.raises(SourceDown, match=str(status)):
        await source.search(build_query(), duffel.now)
    assert len(duffel.searched) == 1
    assert await source.search(build_query(), duffel.now)


async def test_a_page_that_is_not_duffels_is_an_outage(duffel):
    duffel.refusals["create_offer_request"] = [web.Response(text="<html>")]
    with pytest.raises(SourceDown, match="cannot be decoded"):
        await search_offers(duffel)


async def test_a_partial_failure_is_marked_and_never_looks_like_no_flights(duffel):
    duffel.refusals["create_offer_request"] = [build_error(503)]
    offers = await search_offers(duffel, days=2)
    assert offers.coverage == Coverage((offers[0].legs[0].departs.date(),), failed=True)
    duffel.refusals["create_offer_request"] = [build_error(503)]
    with pytest.raises(SourceDown):
        await search_offers(duffel, "PVD-RAI", days=2)


async def test_a_malformed_offer_does_not_lose_the_others(duffel):
    duffel.default_flights = [build_flight(), build_flight(slices=[]), build_flight("NaN")]
    offers = await search_offers(duffel)
    assert (len(offers), offers.coverage.failed) == (1, True)


async def test_no_error_or_log_holds_the_token(duffel, caplog):
    caplog.set_level("DEBUG")
    duffel.refusals["create_offer_request"] = [build_error(401, f"bad {TOKEN}")]
    with pytest.raises(SourceDown, match="401") as refused:
        await search_offers(duffel)
    with pytest.raises(InputError, match="DUFFEL_ACCESS_TOKEN") as malformed:
        DuffelClient(TOKEN + "\n", duffel.url)
    assert TOKEN not in f"{refused.value!r} {malformed.value!r} {caplog.text}"


async def test_baggage_and_fare_conditions_are_parsed(duffel):
    conditions = {"refund_before_departure": {"allowed": False}, "change_before_departure": {"allowed": True}}
    duffel.default_flights = [
        build_flight("10", bags=[{"type": "checked", "quantity": 0}], conditions=conditions),
        build_flight("20", bags=[{"type": "checked", "quantity": 2}, {"type": "carry_on", "quantity": 1}]),
        build_flight("30", bags=[], conditions=None),
    ]
    offers = await search_offers(duffel, child_ages=(1,))
    assert [(offer.baggage, offer.is_refundable, offer.is_changeable) for offer in offers] == [
        ("не включено", False, True),
        ("2 × валіза + 1 × ручна поклажа", None, None),
        (None, None, None),
    ]


async def test_all_pages_of_a_small_search_are_read(duffel):
    duffel.max_offer_page_size = 2
    duffel.default_flights = [build_flight(str(price)) for price in range(10, 16)]
    offers = await search_offers(duffel)
    assert (len(offers), offers.coverage) == (6, Coverage())


async def test_a_large_search_downloads_only_the_cheapest_and_the_direct_offers(duffel):
    duffel.max_offer_page_size = 4
    duffel.default_flights = [*(build_flight(str(price), via=["FRA"]) for price in range(10, 60)), build_flight("900")]
    offers = await search_offers(duffel)
    assert [offer.total for offer in offers] == [*range(10, 22), 900]
    assert (duffel.sent_offer_count, offers.coverage) == (13, Coverage(is_truncated=True))


async def test_a_failed_page_keeps_the_earlier_pages_and_is_not_cached(duffel):
    duffel.max_offer_page_size = 1
    duffel.refusals["list_offers"] = [None, build_error(503)]
    source = duffel.create_source()
    offers = await source.search(build_query(), duffel.now)
    assert ([offer.total for offer in offers], offers.coverage.failed) == ([100], True)
    assert len(await source.search(build_query(), duffel.now)) == 2


async def test_a_search_has_one_timeout_for_all_of_its_requests(duffel):
    with pytest.raises(SourceDown, match="took over"):
        await duffel.create_source(timeouts=Timeouts(search=0.05)).search(build_query("STN-LHR"), duffel.now)


async def test_a_user_over_their_share_still_gets_cached_results(duffel):
    source = duffel.create_source(per_hour=4)
    with REQUESTER_ID.set("first"):
        offers = await source.search(build_query(days=2), duffel.now)
        with pytest.raises(SourceBusy, match="user's share"):
            await source.search(build_query("KRK-MAD"), duffel.now)
        assert await source.search(build_query(days=2), duffel.now) == offers
