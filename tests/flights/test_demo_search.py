import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import msgspec
import pytest
from demo_queries import DAY, NOW, build_query

from flights.aircraft import AIRCRAFT
from flights.airspace import load_airspace, load_shipped_airspace
from flights.demo import DemoSource
from flights.demo.airports import load_airport_lists
from flights.demo.carriers import load_carriers
from flights.offers import Offer, Provenance, Query
from nlu_engine.gazetteer import distance_km, load_gazetteer
from nlu_engine.values import Cabin

AIRPORTS = load_gazetteer().airports
search = DemoSource().search


def get_airlines(offer):
    return {segment.airline for leg in offer.legs for segment in leg.segments}


def is_direct(offer):
    return not any(leg.stops for leg in offer.legs)


def get_totals(offers):
    return {offer.id: offer.total for offer in offers}


def test_the_data_names_only_known_airlines_airports_and_aircraft():
    carriers, lists = load_carriers(), load_airport_lists()
    assert {carrier.code for carrier in carriers} <= set(load_gazetteer().airlines)
    assert {code for carrier in carriers for code in carrier.fleet} <= set(AIRCRAFT)
    assert {code for carrier in carriers for code in carrier.bases} <= set(AIRPORTS)
    assert lists["world_hubs"] | lists["hubs"] | lists["large"] | lists["medium"] | lists["secondary"] <= set(AIRPORTS)


@pytest.mark.parametrize("origin", ["WAW", "RZE", "RMO"])
async def test_every_open_airport_beyond_a_drive_is_reached_by_sane_journeys(origin):
    unreached = []
    for code, airport in AIRPORTS.items():
        km = distance_km(AIRPORTS[origin], airport)
        if load_shipped_airspace().is_closed(airport) or km < 600:
            continue
        offers = await search(Query((origin,), (code,), DAY, DAY + timedelta(6)), NOW)
        if not offers:
            unreached.append(code)
        for offer in offers[::9]:
            (leg,) = offer.legs
            assert (leg.origin, leg.destination) == (origin, code)
            assert len(leg.stops) <= 2
            assert sum(distance_km(AIRPORTS[s.origin], AIRPORTS[s.destination]) for s in leg.segments) < 1.4 * km + 751
            for landed, onward in pairwise(leg.segments):
                assert landed.destination == onward.origin
                assert timedelta(minutes=55) <= onward.departs - landed.arrives <= timedelta(hours=20)
    assert unreached == []


@pytest.mark.parametrize("offset", range(7))
async def test_warsaw_to_london_has_a_real_choice_every_day(offset):
    offers = await search(build_query("WAW", "LON", DAY + timedelta(offset)), NOW)
    direct = [offer for offer in offers if is_direct(offer)]
    assert {"W6", "FR", "LO", "BA"} <= {code for offer in direct for code in get_airlines(offer)}
    assert {offer.legs[0].departs.hour // 6 for offer in direct} >= {1, 2, 3}
    assert len(direct) < len(offers) == len(get_totals(offers))
    assert [offer.total for offer in offers] == sorted(offer.total for offer in offers)
    assert {(offer.source, offer.currency) for offer in offers} == {(Provenance.DEMO, "EUR")}


@pytest.mark.parametrize(
    ("origin", "destination", "day"),
    [
        ("WAW", "NYC", date(2027, 3, 12)),  # America changes its clocks two weeks before Europe.
        ("NYC", "RMO", date(2027, 3, 26)),
        ("KRK", "LIS", date(2027, 10, 29)),
        ("SYD", "WAW", date(2027, 4, 2)),
        ("AKL", "SIN", date(2027, 9, 24)),
        ("DEL", "KTM", DAY),
    ],
)
async def test_times_are_local_and_flights_take_as_long_when_clocks_change(origin, destination, day):
    offers = await search(build_query(origin, destination, day, days=4), NOW)
    assert {offer.legs[0].departs.date() for offer in offers} == {day + timedelta(n) for n in range(4)}
    durations = {}
    for segment in (segment for offer in offers for segment in offer.legs[0].segments):
        for moment, code in ((segment.departs, segment.origin), (segment.arrives, segment.destination)):
            assert moment.isoformat() == moment.astimezone(ZoneInfo(AIRPORTS[code].timezone)).isoformat()
        duration = segment.arrives - segment.departs
        assert durations.setdefault((segment.origin, segment.destination), duration) == duration


async def test_a_flight_east_over_the_date_line_lands_before_it_leaves_by_the_clock():
    leg = next(offer.legs[0] for offer in await search(build_query("TYO", "LAX", days=7), NOW) if is_direct(offer))
    assert leg.arrives.replace(tzinfo=None) < leg.departs.replace(tzinfo=None)
    assert timedelta(hours=10) < leg.duration < timedelta(hours=12)


async def test_nothing_leaves_within_the_hour():
    first = min(offer.legs[0].departs for offer in await search(build_query("WAW", "LON"), NOW))
    for minutes, is_sold in ((61, True), (59, False)):
        offers = await search(build_query("WAW", "LON", DAY - timedelta(3), days=4), first - timedelta(minutes=minutes))
        assert (min(offer.legs[0].departs for offer in offers) <= first) == is_sold


@pytest.mark.parametrize(("ahead", "is_sold"), [(-1, False), (0, True), (365, True), (366, False)])
async def test_sales_run_from_today_for_a_year(ahead, is_sold):
    assert bool(await search(build_query("WAW", "LON", NOW.date() + timedelta(ahead)), NOW)) == is_sold


@pytest.mark.parametrize(
    ("origin", "destination"), [("LWO", "BCN"), ("WAW", "KBP"), ("IST", "SVO"), ("WAW", "WMI"), ("WAW", "???")]
)
async def test_closed_unknown_and_neighbouring_airports_have_no_flights(origin, destination):
    assert await search(Query((origin,), (destination,), DAY, DAY + timedelta(6)), NOW) == []


async def test_a_reopened_airport_gets_flights(tmp_path):
    (tmp_path / "airspace.yaml").write_text("checked: 2027-05-01\nreopened: [KBP]")
    offers = await DemoSource(load_airspace(tmp_path)).search(build_query("IEV", "BCN"), NOW)
    assert {offer.legs[0].origin for offer in offers} == {"KBP"}


@pytest.mark.parametrize(("origin", "destination", "via"), [("WAW", "LON", "VIE"), ("RZE", "BKK", "DOH")])
async def test_via_is_passed_through_both_ways(origin, destination, via):
    offers = await search(build_query(origin, destination, via=(via,), stay=7), NOW)
    assert offers
    assert all(via in leg.stops for offer in offers for leg in offer.legs)


async def test_long_flights_use_large_aircraft():
    offers = await search(build_query("RZE", "NYC"), NOW)
    assert offers
    assert all(AIRCRAFT[offer.legs[0].segments[-1].aircraft].max_seats > 280 for offer in offers)


async def test_higher_cabins_cost_more_and_are_not_sold_by_low_cost_carriers():
    economy = get_totals(await search(build_query("WAW", "LON"), NOW))
    business = await search(build_query("WAW", "LON", cabin=Cabin.BUSINESS), NOW)
    assert {code for offer in business for code in get_airlines(offer)}.isdisjoint({"W6", "FR", "U2"})
    assert all(offer.total > 3 * economy[offer.id] for offer in business if is_direct(offer))
    assert await search(build_query("WAW", "LON", cabin=Cabin.FIRST), NOW) == []
    assert await search(build_query("WAW", "DXB", cabin=Cabin.FIRST), NOW)


@pytest.mark.parametrize(
    ("airline", "party", "fares", "fee"),
    [
        ("LO", {"adults": 2}, 2, 0),
        ("LO", {"child_ages": (12,)}, 2, 0),
        ("LO", {"child_ages": (2,)}, 1.75, 0),
        ("LO", {"child_ages": (1,)}, 1.1, 0),
        ("LO", {"child_ages": (0, 1)}, 1.85, 0),  # One lap, so the second infant takes a seat.
        ("W6", {"child_ages": (5,)}, 2, 0),
        ("W6", {"child_ages": (1,)}, 1, 30),
    ],
)
async def test_children_and_infants_are_priced_apart(airline, party, fares, fee):
    alone = next(
        o for o in await search(build_query("WAW", "LON"), NOW) if get_airlines(o) == {airline} and is_direct(o)
    )
    together = get_totals(await search(build_query("WAW", "LON", **party), NOW))[alone.id]
    assert float(together) == pytest.approx(float(alone.total) * fares + fee, abs=2)


async def test_prices_follow_the_season_and_the_days_left():
    async def compute_mean_price(day, now):
        offers = await search(build_query("WAW", "BCN", day, days=7), now)
        return sum(offer.total for offer in offers) / len(offers)

    july, november = date(2027, 7, 5), date(2027, 11, 8)
    assert (
        await compute_mean_price(november, NOW)
        < await compute_mean_price(july, NOW)
        < await compute_mean_price(july, datetime(2027, 7, 4, tzinfo=UTC))
    )


async def test_some_prices_fall_as_time_passes():
    before = get_totals(await search(build_query("WAW", "LON"), NOW))
    after = get_totals(await search(build_query("WAW", "LON"), NOW + timedelta(3)))
    assert any(after[name] < total for name, total in before.items())


async def test_baggage_is_included_absent_or_unknown():
    assert {offer.checked_bags for offer in await search(build_query("WAW", "LON"), NOW)} == {0, 1, None}


async def test_a_season_is_bounded_yet_keeps_each_days_cheapest_and_every_airline():
    season = await search(build_query("RZE LUZ KRK WAW", "BCN", days=92), NOW)
    assert len(season) <= 1200
    assert len({offer.legs[0].departs.date() for offer in season}) == 92
    one_day = await search(build_query("RZE LUZ KRK WAW", "BCN"), NOW)
    assert one_day[0] in season
    assert next(filter(is_direct, one_day)) in season
    single = {frozenset(get_airlines(offer)) for offer in one_day if len(get_airlines(offer)) == 1}
    assert single <= {frozenset(get_airlines(offer)) for offer in season}


async def test_round_trips_keep_every_flight_without_every_pair():
    back_day = DAY + timedelta(7)
    there, back = await search(build_query("WAW", "LON"), NOW), await search(build_query("LON", "WAW", back_day), NOW)
    trips = await search(build_query("WAW", "LON", return_day=back_day), NOW)
    assert len(trips) == len(get_totals(trips)) < len(there) * len(back) / 2
    assert trips[0].total == there[0].total + back[0].total
    for index, one_ways in enumerate((there, back)):
        direct = {offer.legs[0] for offer in one_ways if is_direct(offer)}
        assert {trip.legs[index] for trip in trips if is_direct(trip)} == direct
    assert all({code} in map(get_airlines, trips) for code in ("W6", "FR", "LO", "BA"))
    assert len({tuple(leg.departs.hour >= 14 for leg in trip.legs) for trip in trips if is_direct(trip)}) == 4


async def test_a_stay_follows_each_departure_and_returns_to_the_same_city():
    trips = await search(build_query("KRK RZE", "ROM", days=10, stay=5), NOW)
    assert len({trip.legs[0].departs.date() for trip in trips}) == 10
    for there, back in (trip.legs for trip in trips):
        assert (back.departs.date() - there.departs.date()).days == 5
        assert back.destination == there.origin


async def test_the_way_back_leaves_after_the_way_there_lands():
    trips = await search(build_query("WAW", "VIE", days=5, return_day=DAY), NOW)
    assert trips
    assert all(trip.legs[1].departs - trip.legs[0].arrives >= timedelta(hours=3) for trip in trips)


async def test_another_process_finds_the_same_offers():
    script = (
        "import asyncio, sys, msgspec; from demo_queries import NOW, build_query; from flights.demo import DemoSource;"
        "search = DemoSource().search(build_query('RZE WAW', 'LIS', days=30, stay=7), NOW);"
        "sys.stdout.buffer.write(msgspec.json.encode(asyncio.run(search)))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, check=True).stdout
    assert msgspec.json.decode(printed, type=list[Offer]) == await search(
        build_query("RZE WAW", "LIS", days=30, stay=7), NOW
    )
