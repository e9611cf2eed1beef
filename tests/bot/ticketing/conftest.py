import pytest
from ticketing_agency import TicketingAgency

from bot.store import open_store


@pytest.fixture
async def agency(duffel, sqlite_settings, monkeypatch, caplog):
    monkeypatch.setattr("bot.ticketing.worker.POLL_SPACING_SECONDS", 0.001)
    async with open_store(sqlite_settings) as store:
        yield TicketingAgency(duffel, store, sqlite_settings.home)
    assert not [record.exc_text for record in caplog.get_records("call") if record.levelname == "ERROR"]
