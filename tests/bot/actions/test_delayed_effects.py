"""A worker stops between the traveller's yes and the hold, and runs the effect after a restart."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from charters import OLENA, OUTBOUND_ROW, SINGLE_ADULT_QUERY, import_rows

from bot.actions.holds import HoldOffer, HoldRequest, HoldResult
from bot.assistant import Assistant
from bot.messages import Effect

REQUEST_TIME = datetime(2027, 6, 3, 0, 0, tzinfo=UTC)  # 3 h 40 min before the departure.


@pytest.fixture
async def run_hold_effect(store_settings, store, tmp_path):
    assistant = Assistant.from_settings(store_settings)
    assistant.attach_store(store)
    await import_rows(assistant.services.booking_services, tmp_path, OUTBOUND_ROW)
    (offer,) = await assistant.services.search_service.source.search(SINGLE_ADULT_QUERY, REQUEST_TIME)
    request = HoldRequest(offer, SINGLE_ADULT_QUERY, OLENA, "key", REQUEST_TIME, "a")

    async def run_after(delay):
        effect = Effect("key", HoldOffer.NAME, msgspec.to_builtins(request))
        return msgspec.convert((await assistant.perform_effect("a", effect, REQUEST_TIME + delay)).result, HoldResult)

    return run_after


async def test_hold_starts_when_the_effect_runs(run_hold_effect):
    assert (await run_hold_effect(timedelta(hours=1))).booking.created == REQUEST_TIME + timedelta(hours=1)


async def test_departed_flight_is_not_held(run_hold_effect):
    assert await run_hold_effect(timedelta(hours=4)) == HoldResult()


async def test_repeated_effect_does_not_report_an_expired_hold(run_hold_effect):
    assert (await run_hold_effect(timedelta())).booking
    assert await run_hold_effect(timedelta(hours=4)) == HoldResult()
