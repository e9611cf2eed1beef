"""The training loop."""

import random
import time
from pathlib import Path

import torch
from msgspec.structs import replace

from common.errors import InputError
from nlu_engine.bundle import compute_checksum
from nlu_engine.knowledge.index import Index
from training.fitting import (
    OPTIMIZER_FILE,
    batch_by_length,
    console,
    has_bfloat16,
    save_optimizer,
    select_device,
    set_learning_rates,
)
from training.qa.checkpoint import Checkpoint
from training.qa.dataset import split_questions
from training.qa.model import ChoiceModel
from training.qa.run import RUN_FILE, Epoch, QaTrainingConfig, Run
from training.qa.scoring import compute_accuracy, compute_correct_mask

HEAD_LEARNING_RATE = 1e-3
SUPPORT_LEARNING_RATE = 3e-2
STEPS_BETWEEN_REPORTS = 50
CPU_SECONDS_BETWEEN_SAVES = 300  # An epoch of a large encoder is too long to lose.


def train_qa_model(
    training_config: QaTrainingConfig, questions: Path, index: Index, run_directory: Path, resume: bool = False
) -> Checkpoint:
    train_questions, held_out = split_questions(questions, training_config.held_out)
    checkpoint = _open_checkpoint(
        Run(training_config, str(questions.resolve()), compute_checksum(questions)), run_directory, resume
    )
    if len(checkpoint.run.epochs) == training_config.epochs:
        return checkpoint
    device = select_device()
    model, half_precision = checkpoint.model.to(device), has_bfloat16(device)
    model.freeze_layers(training_config, half_precision)
    optimizer = _create_optimizer(model, training_config)
    if checkpoint.run.steps:
        optimizer.load_state_dict(torch.load(run_directory / OPTIMIZER_FILE))
    examples = list(zip(checkpoint.encode_questions(train_questions, index), train_questions, strict=True))
    saved_at = time.process_time()

    def save_progress(**progress: object) -> None:
        nonlocal saved_at
        spent = round(checkpoint.run.cpu_seconds + time.process_time() - saved_at, 1)
        checkpoint.run, saved_at = replace(checkpoint.run, cpu_seconds=spent, **progress), time.process_time()
        if len(checkpoint.run.epochs) < training_config.epochs:
            save_optimizer(optimizer, run_directory)
        checkpoint.save_state()

    for epoch in range(len(checkpoint.run.epochs), training_config.epochs):
        rng = random.Random(f"{training_config.seed} {epoch}")
        batches = batch_by_length(examples, lambda example: len(example[0].token_ids), training_config.batch_size, rng)
        step_offset, loss_sum = epoch * len(batches), checkpoint.run.loss_sum
        model.train()
        for step in range(checkpoint.run.steps - step_offset, len(batches)):
            set_learning_rates(optimizer, (epoch + (step + 0.5) / len(batches)) / training_config.epochs)
            torch.manual_seed(training_config.seed << 24 | step_offset + step)  # A resumed run draws the same masks.
            answers = torch.tensor([question.answer for _, question in batches[step]], device=device)
            loss = torch.nn.functional.cross_entropy(model([row for row, _ in batches[step]], half_precision), answers)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            loss_sum += loss.item()
            if (step + 1) % STEPS_BETWEEN_REPORTS == 0:
                console.print(f"epoch {epoch + 1}, step {step + 1}/{len(batches)}: loss {loss_sum / (step + 1):.3f}")
            if time.process_time() - saved_at > CPU_SECONDS_BETWEEN_SAVES:
                save_progress(steps=step_offset + step + 1, loss_sum=loss_sum)
        score = compute_accuracy(
            compute_correct_mask(held_out, checkpoint.score_rows(checkpoint.encode_questions(held_out, index)))
        )
        record = Epoch(round(loss_sum / len(batches), 4), score)
        save_progress(steps=step_offset + len(batches), loss_sum=0.0, epochs=(*checkpoint.run.epochs, record))
        console.print(f"epoch {epoch + 1}/{training_config.epochs}: loss {record.loss:.3f}; held-out accuracy {score}")
    (run_directory / OPTIMIZER_FILE).unlink(missing_ok=True)
    model.float().cpu()
    return checkpoint


def _open_checkpoint(run: Run, run_directory: Path, resume: bool) -> Checkpoint:
    if not (resume and (run_directory / RUN_FILE).exists()):
        return Checkpoint.from_hub(run_directory, run)
    saved = Checkpoint.from_directory(run_directory)
    if (saved.run.config, saved.run.checksum) != (run.config, run.checksum):
        raise InputError(f"{run_directory} was started with other settings or questions; see its {RUN_FILE} to resume")
    return saved


def _create_optimizer(model: ChoiceModel, training_config: QaTrainingConfig) -> torch.optim.Optimizer:
    groups = [
        {"params": [*model.encoder.parameters()], "peak": training_config.learning_rate},
        {"params": [model.head], "peak": HEAD_LEARNING_RATE},
        {"params": [model.support_weights], "peak": SUPPORT_LEARNING_RATE},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
