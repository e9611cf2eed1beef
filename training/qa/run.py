"""The settings of a training run, and its record."""

from pathlib import Path

from msgspec import Struct, field

from common.versioning import VersionedFormat
from nlu_engine.knowledge.evidence import Method
from training.run_files import read_record

RUN_FILE = "qa_run.json"


class QaTrainingConfig(Struct, frozen=True):
    encoder: str = "FacebookAI/roberta-large"  # A hub name or a directory.
    layers: int = 20  # Keep this many, or all when 0.
    frozen: float = 0.5  # The share of the layers, from the bottom, that is not trained.
    attention_only: bool = True  # Leave the feed-forward blocks, two thirds of the weights, as they are.
    method: Method = Method.RANKED
    facts: int = 2  # How many of each choice's facts the encoder reads as text.
    epochs: int = 1
    batch_size: int = 16
    learning_rate: float = field(default=7e-5, name="rate")
    dropout: float = 0.0  # One epoch does not overfit, and a CPU is slow at drawing the masks.
    held_out: int = 500  # Validation questions, for model selection and calibration.
    seed: int = 0


class Epoch(Struct, frozen=True):
    loss: float
    held_out_accuracy: float


class Run(Struct, frozen=True):
    config: QaTrainingConfig = field(name="recipe")
    questions: str  # The training file.
    checksum: int  # Of that file.
    steps: int = 0
    loss_sum: float = 0.0  # In the unfinished epoch.
    cpu_seconds: float = 0.0
    epochs: tuple[Epoch, ...] = ()
    format: int = field(default_factory=lambda: QA_RUN_FORMAT.version)


QA_RUN_FORMAT: VersionedFormat[Run] = VersionedFormat("the QA training run", Run, version_key="format")


def read_run(run_directory: Path) -> Run:
    return read_record(run_directory / RUN_FILE, QA_RUN_FORMAT, "leleka train qa")
