"""The retrained models in LELEKA_HOME. The last promoted one is active, or else the shipped one."""

import shutil
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from bot.registry.compatibility import check_labels
from bot.settings import Settings
from common.errors import InputError
from common.files import write_atomically
from common.versioning import VersionedFormat
from nlu_engine.bundle import MANIFEST_FILE, SHIPPED, read_manifest
from nlu_engine.recognizer import Recognizer

MAX_DEV_LOSS = 0.01  # The share of dev messages that a new model may lose.
MAX_INACTIVE_COUNT, MAX_FINE_TUNED_COUNT = 3, 3
FINE_TUNING_KEY = "fine_tuning"  # In the provenance of a bundle that `leleka train corrections` made.


class Score(Struct, frozen=True):
    """Counts of exact matches on intent, act, spans and polarities."""

    total: int
    current: int
    candidate: int


class Comparison(Struct, frozen=True):
    dev: Score
    corrections: Score

    @property
    def regression(self) -> str | None:
        """The name of the score on which the candidate is worse than allowed."""
        if self.dev.current - self.dev.candidate > MAX_DEV_LOSS * self.dev.total:
            return "dev"
        return "corrections" if self.corrections.candidate < self.corrections.current else None


class StoredModel(Struct, frozen=True):
    name: str  # Of its directory.
    created: datetime = field(name="at")
    comparison: Comparison | None = None  # With the model that was active at `created`. None if the history was lost.
    author: str = ""
    is_fine_tuned: bool = False


class History(Struct, frozen=True):
    promotions: tuple[StoredModel, ...] = ()  # A stack.
    inactive: tuple[StoredModel, ...] = ()  # Rolled back, or not yet promoted. Oldest first.

    @property
    def active_name(self) -> str | None:
        return self.promotions[-1].name if self.promotions else None

    def find_model(self, name: str) -> StoredModel | None:
        return next((model for model in (*self.promotions, *self.inactive) if model.name == name), None)


MODEL_HISTORY_FORMAT = VersionedFormat("the model promotion history", History)


class CorruptHistoryError(InputError):
    pass


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self.pinned = settings.model  # LELEKA_MODEL overrides any promotion.
        self._directory = settings.home / "models"
        self._history_path = self._directory / "history.json"

    def read_history(self) -> History:
        try:
            return MODEL_HISTORY_FORMAT.decode(self._history_path.read_bytes())
        except FileNotFoundError:
            return History()
        except ValueError as error:
            raise CorruptHistoryError(
                f"{self._history_path} is corrupt ({error}). Rebuild it in the admin console, or delete it."
            ) from None

    def get_bundle_directory(self, name: str | None) -> Path:
        return self._directory / name if name else SHIPPED

    def get_active_bundle(self) -> Path | None:
        """Return None for the shipped model."""
        return self.pinned or (self._directory / name if (name := self.read_history().active_name) else None)

    def get_base_bundle(self) -> Path:
        """The model that corrections are learnt on. Starting from it each time, a deleted correction is unlearnt."""
        names = [model.name for model in self.read_history().promotions if not model.is_fine_tuned]
        return self.pinned or self.get_bundle_directory(names[-1] if names else None)

    def add_bundle(self, bundle: Path, comparison: Comparison, now: datetime, author: str = "") -> StoredModel:
        """Store a copy of `bundle` as an inactive model."""
        history, manifest = self.read_history(), read_manifest(bundle)
        model = StoredModel(f"{now:%Y%m%d-%H%M%S-%f}", now, comparison, author, FINE_TUNING_KEY in manifest.provenance)
        copy = self._directory / model.name
        copy.mkdir(parents=True)
        for name in (MANIFEST_FILE, *manifest.checksums):
            shutil.copyfile(bundle / name, copy / name)
        self._write_history(replace(history, inactive=(*history.inactive, model)))
        return model

    def promote_model(self, name: str) -> None:
        history = self.read_history()
        if (model := history.find_model(name)) is None:
            raise InputError(f"{self._directory} has no model named {name}")
        promotions = tuple(other for other in history.promotions if other != model)
        self._write_history(History((*promotions, model), tuple(other for other in history.inactive if other != model)))

    def roll_back(self) -> StoredModel:
        """Return the model that was active. It is kept, so `promote_model` undoes the rollback."""
        if not (history := self.read_history()).promotions:
            raise InputError("there is nothing to roll back: no model has been promoted")
        self._write_history(History(history.promotions[:-1], (*history.inactive, history.promotions[-1])))
        return history.promotions[-1]

    def rebuild_history(self, now: datetime) -> None:
        """Replace a corrupt history with one in which every intact stored model is inactive."""
        models = []
        for path in sorted(self._directory.glob(f"*/{MANIFEST_FILE}")):
            try:
                is_fine_tuned = FINE_TUNING_KEY in read_manifest(path.parent).provenance
            except InputError:
                continue
            created = datetime.fromtimestamp(path.stat().st_mtime, now.tzinfo)
            models.append(StoredModel(path.parent.name, created, is_fine_tuned=is_fine_tuned))
        shutil.copyfile(self._history_path, self._history_path.with_suffix(".corrupt"))
        write_atomically(self._history_path, MODEL_HISTORY_FORMAT.encode(History(inactive=tuple(models))))

    def _write_history(self, history: History) -> None:
        """Delete the oldest inactive and fine-tuned models. A promoted model of any other kind is never deleted."""
        expired = [model for model in history.promotions if model.is_fine_tuned][:-MAX_FINE_TUNED_COUNT]
        expired += [model for model in history.inactive if model.comparison][:-MAX_INACTIVE_COUNT]
        promotions, inactive = (
            tuple(model for model in models if model not in expired)
            for models in (history.promotions, history.inactive)
        )
        write_atomically(self._history_path, MODEL_HISTORY_FORMAT.encode(History(promotions, inactive)))
        for model in expired:
            # Windows keeps the files that a worker still has open.
            shutil.rmtree(self._directory / model.name, ignore_errors=True)


def load_bot_model(bundle_directory: Path | None, settings: Settings) -> Recognizer:
    recognizer = Recognizer.from_bundle(bundle_directory, settings.device)
    check_labels(recognizer.manifest.labels, bundle_directory)
    return recognizer
