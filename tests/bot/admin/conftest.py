import pytest
from admin_site import open_site


@pytest.fixture
async def site(sqlite_settings):
    async with open_site(sqlite_settings) as opened:
        yield opened
