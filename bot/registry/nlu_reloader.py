"""The NLU model, aliases and answers that a worker uses. They are replaced with no restart."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path

from bot.registry.faq import Faq
from bot.registry.models import CorruptHistoryError, ModelRegistry, load_bot_model
from bot.registry.overrides import OVERRIDES_FORMAT, OVERRIDES_KEY
from bot.registry.reloader import Reloader
from bot.settings import Settings
from nlu_engine.batching import BatchPredictor

logger = logging.getLogger(__name__)


class NluReloader(Reloader):
    def __init__(self, settings: Settings) -> None:
        super().__init__(OVERRIDES_KEY)
        self._settings = settings
        self._registry = ModelRegistry(settings)
        self._bundle: Path | None = None
        try:
            self._bundle = self._registry.get_active_bundle()
        except CorruptHistoryError as error:  # The console, which repairs it, must still start.
            logger.error("Using the shipped model: %s", error)
        self.predictor = BatchPredictor(load_bot_model(self._bundle, settings))
        self.faq = Faq(settings.home)

    def _apply_content(self, content: bytes | None) -> None:
        overrides = OVERRIDES_FORMAT.decode(content or b"{}")
        matcher = overrides.build_alias_matcher()
        self.predictor.recognizer.replace_aliases = matcher.replace_aliases if matcher else None
        self.faq.set_staff_entries(overrides.answers)

    async def _reload_files(self) -> None:
        bundle = self._bundle
        with suppress(CorruptHistoryError):  # The console and `leleka doctor` report it.
            bundle = self._registry.get_active_bundle()
        if bundle == self._bundle:
            return
        self._bundle = bundle
        # In a thread, so that other chats are answered meanwhile.
        recognizer = await asyncio.to_thread(load_bot_model, bundle, self._settings)
        if bundle == self._bundle:
            recognizer.replace_aliases = self.predictor.recognizer.replace_aliases
            self.predictor.recognizer = recognizer
            logger.info("Model changed", extra={"model": bundle.name if bundle else "shipped"})
