"""Keeping a running process's exchange rates current. The download runs outside any turn."""

import asyncio
import logging
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

from bot.settings import Settings
from common.errors import InputError
from flights.rates import BANK_FILENAME, FILENAME, load_rates, save_bank_rates

DEFAULT_URL = "https://bank.gov.ua/NBUStatService/v1/statdirectory/exchange"
TELEGRAM_HOST = "api.telegram.org"
UPDATE_INTERVAL_SECONDS = 3600

logger = logging.getLogger(__name__)


class RateReloader:
    """Owns the `Rates` instance that the process shares, and updates it in place."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._paths = [home / FILENAME, home / BANK_FILENAME]
        self._modification_times = self._get_modification_times()
        self.rates = load_rates(home)

    def reload_if_modified(self) -> None:
        """An invalid file is logged once, and the loaded rates stay in use."""
        if (modification_times := self._get_modification_times()) == self._modification_times:
            return
        self._modification_times = modification_times
        try:
            self.rates.by_currency = load_rates(self._home).by_currency
        except InputError as error:
            logger.warning("The exchange rates were not reloaded", extra={"error": error})

    def _get_modification_times(self) -> list[int | None]:
        return [path.stat().st_mtime_ns if path.exists() else None for path in self._paths]


def get_rates_url(settings: Settings) -> str | None:
    """Return None unless `LELEKA_RATES_URL` is set or the bot connects to `TELEGRAM_HOST`."""
    if settings.rates_url:
        return str(settings.rates_url)
    return DEFAULT_URL if settings.telegram_bot_token and settings.telegram_api_url.host == TELEGRAM_HOST else None


async def update_bank_rates(url: str, home: Path, today: date) -> None:
    """Any failure is logged, and the saved rates are kept."""
    import httpx  # A bot that downloads no rates starts without it.

    from flights.national_bank import download_rates

    try:
        await asyncio.to_thread(save_bank_rates, home, await download_rates(url, today))
    except (httpx.HTTPError, OSError, ValueError) as error:
        logger.warning("The National Bank's rates were not updated", extra={"error": repr(error)})


async def poll_bank_rates(url: str, home: Path, clock: Callable[[], datetime]) -> None:
    while True:
        await update_bank_rates(url, home, clock().date())
        await asyncio.sleep(UPDATE_INTERVAL_SECONDS)
