"""The record of a training run: its settings, its corpus and how it went."""

from pathlib import Path

from msgspec import Struct, field

from common.versioning import VersionedFormat
from nlu_engine.labels import Labels
from nlu_engine.splitters import Language
from training.nlu.config import TrainingConfig
from training.nlu.metrics import Metrics
from training.run_files import read_record

RUN_FILE = "run.json"


class Epoch(Struct, frozen=True):
    loss: float
    dev: Metrics
    cpu_seconds: float


class Run(Struct, frozen=True):
    config: TrainingConfig = field(name="recipe")
    labels: Labels
    language: Language
    corpus: str | None  # None is the corpus in the package.
    corpus_hash: str
    teacher: TrainingConfig | None = None
    epochs: tuple[Epoch, ...] = ()
    format: int = field(default_factory=lambda: NLU_RUN_FORMAT.version)

    @property
    def finished(self) -> bool:
        return len(self.epochs) >= self.config.epochs

    @property
    def cpu_minutes(self) -> float:
        return sum(epoch.cpu_seconds for epoch in self.epochs) / 60


# Version 2 added weights. The defaults of `Labels` and `TrainingConfig` describe version 1, so `dict` migrates it.
NLU_RUN_FORMAT: VersionedFormat[Run] = VersionedFormat("the NLU training run", Run, [dict], version_key="format")


def read_run(directory: Path) -> Run:
    return read_record(directory / RUN_FILE, NLU_RUN_FORMAT, "leleka train nlu")
