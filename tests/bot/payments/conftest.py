from functools import partial

import pytest
from paying_agency import open_agency


@pytest.fixture
def start_agency(api, sqlite_settings, tmp_path, assistant, monkeypatch):
    monkeypatch.setattr("bot.bookings.staff_notes.POLL_INTERVAL_SECONDS", 0.02)
    return partial(open_agency, api, sqlite_settings, tmp_path, assistant)
