"""Getting the large model that the small one learns from."""

from pathlib import Path

from training.fitting import console, select_device
from training.nlu.checkpoint import Checkpoint
from training.nlu.config import CPU_PRESET, CUDA_PRESET, Preset, TrainingConfig
from training.nlu.dataset import TrainingDataset
from training.nlu.loop import train_nlu_model
from training.nlu.run import RUN_FILE, read_run


def select_preset(resumed_directory: Path | None) -> Preset:
    """The preset for this machine's device, or the one with which the run in `resumed_directory` began."""
    for directory in (resumed_directory, resumed_directory / "teacher") if resumed_directory else ():
        if (directory / RUN_FILE).exists():
            return CUDA_PRESET if read_run(directory).config.passes == CUDA_PRESET.student.passes else CPU_PRESET
    return CUDA_PRESET if select_device().type == "cuda" else CPU_PRESET


def prepare_teacher(
    training_config: TrainingConfig, dataset: TrainingDataset, directory: Path, resume: bool
) -> Checkpoint:
    """Train `training_config.encoder`, unless it names a run that is trained already."""
    if (Path(training_config.encoder) / RUN_FILE).exists():
        return Checkpoint.from_directory(Path(training_config.encoder))
    console.print(f"Teacher: {training_config.encoder}")
    teacher = train_nlu_model(training_config, dataset, directory, resume=resume)
    console.print("Student:")
    return teacher
