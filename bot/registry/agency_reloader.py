"""The agency's settings as a worker's replies use them."""

from bot.agency import SETTINGS_KEY, AgencySettings, decode_agency_settings
from bot.registry.reloader import Reloader


class AgencyReloader(Reloader):
    def __init__(self) -> None:
        super().__init__(SETTINGS_KEY)
        self.current = AgencySettings()

    def _apply_content(self, content: bytes | None) -> None:
        self.current = decode_agency_settings(content)
