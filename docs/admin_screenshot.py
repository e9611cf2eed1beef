"""Remakes desk.png: python docs/admin_screenshot.py. It needs the dev extra and Chromium."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests" / "support"))

from admin_browser import open_page, sign_in  # noqa: E402
from admin_data import seed_bookings  # noqa: E402
from admin_site import PASSWORD, open_site  # noqa: E402

from bot.settings import Settings  # noqa: E402


async def take_screenshot(home: Path) -> bytes:
    settings = Settings(_env_file=None, home=home, exploration=0, REDIS_URL=None, DUFFEL_ACCESS_TOKEN=None)
    async with open_site(settings) as site:
        await seed_bookings(site, home)
        await site.sign_in_as("Оксана", is_admin=True)
        async with open_page(site, 1280, 780) as page:
            await sign_in(page, PASSWORD, "Оксана")
            await page.locator(".hold").first.wait_for()
            return await page.screenshot()


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        (DOCS / "desk.png").write_bytes(asyncio.run(take_screenshot(Path(directory))))
