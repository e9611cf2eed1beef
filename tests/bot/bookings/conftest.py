import pytest
from charters import INBOUND_ROW, OUTBOUND_ROW, import_rows

from bot.bookings.container import create_booking_services


@pytest.fixture
async def services(store_settings, store, tmp_path):
    opened = create_booking_services(store_settings, store)
    await import_rows(opened, tmp_path, OUTBOUND_ROW, INBOUND_ROW)
    return opened
