"""The training loop, with or without a teacher."""

import os
import random
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import torch
from msgspec.structs import replace
from rich.progress import track

from common.errors import InputError
from training.fitting import (
    OPTIMIZER_FILE,
    console,
    has_bfloat16,
    keep_freed_memory,
    prefetch_results,
    save_optimizer,
    select_device,
    set_learning_rates,
)
from training.nlu.batches import group_by_length, load_inputs, load_targets
from training.nlu.checkpoint import Checkpoint
from training.nlu.config import TrainingConfig
from training.nlu.dataset import TrainingDataset, find_unknown_labels
from training.nlu.encoding import Batch
from training.nlu.example import list_messages
from training.nlu.loader import BatchBuilder, load_epochs
from training.nlu.losses import compute_distillation_loss, compute_label_loss, compute_state_loss
from training.nlu.metrics import compute_metrics, score_examples
from training.nlu.model import JointModel, Outputs
from training.nlu.pruning import Pruner
from training.nlu.run import RUN_FILE, Epoch, Run

CRF_LEARNING_RATE = 2e-2
MAX_WORKER_COUNT = 12


def train_nlu_model(
    training_config: TrainingConfig,
    dataset: TrainingDataset,
    directory: Path,
    teacher: Checkpoint | None = None,
    resume: bool = False,
) -> Checkpoint:
    """Train into `directory`, saving after each epoch. A resumed run reads the corpus as it is now."""
    keep_freed_memory()
    torch.manual_seed(training_config.seed)
    student = (
        _resume_run(training_config, directory)
        if resume and (directory / RUN_FILE).exists()
        else _start_run(training_config, dataset, directory, teacher)
    )
    for example in dataset.corpus.train:
        if unknown := find_unknown_labels(example, student.run.labels):
            console.print(f"Skipped {example.source}: only a run from the start can learn the new label {unknown[0]}")
    device = select_device()
    student.model.to(device)
    if teacher:
        teacher.model.to(device).eval()
    optimizer = _build_optimizer(student.model, training_config)
    if student.run.epochs and not student.run.finished:
        optimizer.load_state_dict(torch.load(directory / OPTIMIZER_FILE))

    dev = dataset.corpus.dev
    dev_messages = list_messages(dev)
    epochs = range(len(student.run.epochs), training_config.epochs)
    builder = BatchBuilder(dataset, student.run, directory, teacher.directory if teacher else None)
    worker_count = min((os.process_cpu_count() or 1) - 1, MAX_WORKER_COUNT) if device.type == "cuda" else 0
    start_time = time.process_time()
    for epoch, batches in zip(epochs, load_epochs(builder, epochs, worker_count), strict=True):
        loss = _train_epoch(student, teacher, batches, optimizer, epoch)
        scores = compute_metrics(score_examples(dev, student.predict_batch(*dev_messages, has_bfloat16(device))))
        record = Epoch(round(loss, 4), scores, round(time.process_time() - start_time, 1))
        start_time = time.process_time()
        student.run = replace(student.run, epochs=(*student.run.epochs, record), corpus_hash=dataset.hash)
        if not student.run.finished:
            save_optimizer(optimizer, student.directory)
        student.save_state()
        console.print(
            f"epoch {epoch + 1}/{training_config.epochs}: loss {loss:.3f}; "
            f"dev intent {scores.intent}, slots {scores.slot_f1}, "
            f"sentence {scores.sentence}, complete {scores.complete}",
        )
    (directory / OPTIMIZER_FILE).unlink(missing_ok=True)
    student.model.cpu()
    return student


def _start_run(
    training_config: TrainingConfig, dataset: TrainingDataset, directory: Path, teacher: Checkpoint | None
) -> Checkpoint:
    directory.mkdir(parents=True, exist_ok=True)
    (directory / RUN_FILE).unlink(missing_ok=True)
    run = Run(training_config, dataset.labels, dataset.language, dataset.path, dataset.hash)
    if teacher:
        run = replace(run, labels=teacher.run.labels, teacher=teacher.run.config)
    if training_config.initial_bundle:
        return Checkpoint.from_bundle(directory, run, Path(training_config.initial_bundle))
    if teacher and teacher.run.config.encoder == training_config.encoder:
        return Checkpoint.from_teacher(directory, run, teacher)
    return Checkpoint.from_hub(directory, run, dataset.count_words())


def _resume_run(training_config: TrainingConfig, directory: Path) -> Checkpoint:
    saved = Checkpoint.from_directory(directory)
    if saved.run.config != training_config:
        raise InputError(
            f"{directory} was begun with other settings, listed in its {RUN_FILE}; give the same to resume"
        )
    return saved


def _train_epoch(
    student: Checkpoint, teacher: Checkpoint | None, batches: list[Batch], optimizer: torch.optim.Optimizer, epoch: int
) -> float:
    model, training_config = student.model.train(), student.run.config
    device = model.encoder.device
    rng = random.Random(f"{training_config.seed} {epoch}")
    torch.manual_seed(rng.getrandbits(32))
    rng.shuffle(batches)
    teacher_outputs: Iterable[Outputs | None] = [None] * len(batches)
    if device.type == "cpu" and (training_config.width < 1 or training_config.initial_bundle):
        batches = group_by_length(batches, rng)
    if teacher:
        map_batches = prefetch_results if device.type == "cpu" else map
        teacher_outputs = map_batches(partial(_compute_teacher_outputs, teacher), batches)

    pruner = Pruner(model.encoder, training_config.width, optimizer) if training_config.width < 1 else None
    total_loss = torch.zeros((), device=device)
    half_precision = has_bfloat16(device)
    title = f"epoch {epoch + 1}/{training_config.epochs}"
    tracked = track(batches, title, console=console, transient=True, disable=not console.is_terminal)
    for step, (batch, teacher_output) in enumerate(zip(tracked, teacher_outputs, strict=True)):
        progress = (epoch + (step + 0.5) / len(batches)) / training_config.epochs
        set_learning_rates(optimizer, progress)
        inputs, targets = load_inputs(batch.inputs, device), load_targets(batch.targets, device)
        outputs = model(inputs, half_precision)
        loss = compute_label_loss(model, outputs, targets, training_config)
        total_loss += loss.detach()
        if teacher and teacher_output:
            loss = loss + compute_distillation_loss(model, outputs, teacher_output, targets, training_config)
            if teacher.run.config.encoder == training_config.encoder:
                loss = loss + compute_state_loss(outputs, teacher_output, targets, inputs.token_mask)
        loss.backward()
        torch.nn.utils.clip_grad_norm_([p for group in optimizer.param_groups for p in group["params"]], 1.0)
        optimizer.step()
        if pruner:
            pruner.prune_step(progress)
        optimizer.zero_grad()
    return total_loss.item() / len(batches)


@torch.no_grad()
def _compute_teacher_outputs(teacher: Checkpoint, batch: Batch) -> Outputs:
    device = teacher.model.encoder.device
    return teacher.model.forward(load_inputs(batch.teacher_inputs, device), has_bfloat16(device))


def _build_optimizer(model: JointModel, training_config: TrainingConfig) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [*model.encoder.parameters(), model.intent_vectors, *model.feature_embeddings.values()],
            "peak": training_config.learning_rate,
        },
        {
            "params": [*model.sentence_head.parameters(), *model.word_head.parameters()],
            "peak": training_config.head_learning_rate,
        },
        {"params": [*model.crf.parameters()], "peak": CRF_LEARNING_RATE},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
