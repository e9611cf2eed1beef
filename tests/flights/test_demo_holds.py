import re
from datetime import timedelta

import msgspec
import pytest
from demo_queries import NOW, build_query

from flights.demo import DemoSource
from flights.offers import Offer
from flights.source import OfferGone, PriceChanged, Travellers

TRAVELLERS = Travellers(("Test Passenger",), "+380000000000")
QUERY = build_query("WAW", "LON")


@pytest.fixture
def source():
    return DemoSource()


@pytest.mark.parametrize("asked", [QUERY, build_query("RZE KRK", "LON ROM", days=30, stay=7, child_ages=(1, 6))])
async def test_a_stored_offer_is_held_for_a_day_by_any_worker(source, asked):
    for index, offer in enumerate((await DemoSource().search(asked, NOW))[::19]):
        stored = msgspec.json.decode(msgspec.json.encode(offer), type=Offer)
        hold = await source.hold(stored, asked, TRAVELLERS, str(index), NOW)
        assert re.fullmatch("DEMO-[A-Z2-9]{8}", hold.code)
        assert (hold.offer, hold.expires) == (offer, NOW + timedelta(hours=24))


async def test_one_key_makes_one_hold(source):
    offer = (await source.search(QUERY, NOW))[0]
    hold = await source.hold(offer, QUERY, TRAVELLERS, "a", NOW)
    assert await source.hold(offer, QUERY, TRAVELLERS, "a", NOW + timedelta(hours=1)) == hold
    assert await DemoSource().hold(offer, QUERY, TRAVELLERS, "a", NOW) == hold
    assert (await source.hold(offer, QUERY, TRAVELLERS, "b", NOW)).code != hold.code


async def test_a_hold_ends_before_its_flight_leaves(source):
    departs = (await source.search(QUERY, NOW))[0].legs[0].departs
    now = departs - timedelta(hours=2)
    offer = next(offer for offer in await source.search(QUERY, now) if offer.legs[0].departs == departs)
    assert (await source.hold(offer, QUERY, TRAVELLERS, "a", now)).expires == departs - timedelta(minutes=45)


async def test_a_changed_price_is_reported_and_can_then_be_held(source):
    offer = (await source.search(QUERY, NOW))[0]
    later = offer.legs[0].departs - timedelta(days=1)
    with pytest.raises(PriceChanged) as raised:
        await source.hold(offer, QUERY, TRAVELLERS, "a", later)
    fresh = raised.value.offer
    assert (fresh.id, fresh.legs) == (offer.id, offer.legs)
    assert fresh in await source.search(QUERY, later)
    assert (await source.hold(fresh, QUERY, TRAVELLERS, "b", later)).offer.total != offer.total


async def test_a_flight_about_to_leave_is_gone(source):
    offer = (await source.search(QUERY, NOW))[0]
    with pytest.raises(OfferGone):
        await source.hold(offer, QUERY, TRAVELLERS, "a", offer.legs[0].departs - timedelta(minutes=30))


async def test_cancelling_releases_the_hold_and_can_be_repeated(source):
    offer = (await source.search(QUERY, NOW))[0]
    hold = await source.hold(offer, QUERY, TRAVELLERS, "a", NOW)
    await source.cancel(hold.code, "b")
    await source.cancel(hold.code, "b")
    assert (await source.hold(offer, QUERY, TRAVELLERS, "a", NOW + timedelta(hours=1))).expires > hold.expires
