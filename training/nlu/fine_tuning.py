"""A short fine-tuning of an exported model on staff corrections, anchored to its own outputs on a replay sample."""

import copy
import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, chain, count
from pathlib import Path

import torch

from common.errors import InputError
from nlu_engine.bundle import read_manifest
from nlu_engine.splitters import get_splitter
from training.fitting import keep_freed_memory, set_learning_rates
from training.nlu.augment import Augmenter
from training.nlu.batches import Inputs, Targets, load_inputs, load_targets
from training.nlu.checkpoint import Checkpoint
from training.nlu.config import TrainingConfig
from training.nlu.dataset import TrainingDataset, find_unknown_labels
from training.nlu.encoding import Message, encode_inputs, encode_targets, truncate_words
from training.nlu.example import Example
from training.nlu.losses import compute_distillation_loss, compute_label_loss
from training.nlu.run import Run

LEARNING_RATE = 4e-4
TRAINED_LAYER_SHARE = 1 / 3  # The top layers. The others keep their int8 weights exactly.
EXPOSURE_COUNT = 20  # How many times the model sees each correction.
CORRECTION_BATCH_SIZE, REPLAY_BATCH_SIZE = 4, 16
EXTRA_STEP_COUNT, MAX_STEP_COUNT = 25, 1000
VARIATION_PROBABILITY = 0.3  # Of augmenting a correction.
REPLAY_WEIGHT = 4.0


def fine_tune_bundle(
    bundle_directory: Path,
    dataset: TrainingDataset,
    corrections: Sequence[Example],
    run_directory: Path,
    report_progress: Callable[[float], None],
) -> Checkpoint:
    """`dataset` supplies the replay sample. `report_progress` gets the finished fraction after each step."""
    keep_freed_memory()
    manifest, rng = read_manifest(bundle_directory), random.Random(0)
    config = TrainingConfig(initial_bundle=str(bundle_directory), dropout=0.0, share_intent_parts=True)
    run = Run(config, manifest.labels, manifest.language, dataset.path, corpus_hash="")
    checkpoint = Checkpoint.from_bundle(run_directory, run, bundle_directory)
    model = checkpoint.model.requires_grad_(False)
    teacher, layers = copy.deepcopy(model), list(model.encoder.get_submodule("encoder.layer").children())
    modules = [*layers[-math.ceil(len(layers) * TRAINED_LAYER_SHARE) :], model.sentence_head, model.word_head]
    parameters = [parameter for module in modules for parameter in module.requires_grad_(True).parameters()]
    optimizer = torch.optim.Adam([{"params": parameters, "peak": LEARNING_RATE}], betas=(0.9, 0.98), fused=True)

    steps = list(_sample_batches(dataset, corrections, run, rng))
    for step, (corrected, replayed) in enumerate(steps):
        set_learning_rates(optimizer, (step + 0.5) / len(steps))
        inputs, targets = _encode_examples(corrected, checkpoint)
        compute_label_loss(model, model(inputs), targets, config).backward()
        inputs, targets = _encode_examples(replayed, checkpoint)
        (REPLAY_WEIGHT * compute_distillation_loss(model, model(inputs), teacher(inputs), targets, config)).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        report_progress((step + 1) / len(steps))
    return checkpoint


def _sample_batches(
    dataset: TrainingDataset, corrections: Sequence[Example], run: Run, rng: random.Random
) -> Iterator[tuple[Sequence[Example], Sequence[Example]]]:
    """Each step's corrections and its replayed examples. Those have similar lengths, which saves padding."""
    sample_count = len(corrections) * EXPOSURE_COUNT
    step_count = min(math.ceil(sample_count / CORRECTION_BATCH_SIZE) + EXTRA_STEP_COUNT, MAX_STEP_COUNT)
    batch_size = max(min(CORRECTION_BATCH_SIZE, len(corrections)), math.ceil(sample_count / step_count))
    examples = dataset.add_corrections(corrections).corpus.train[: -len(corrections)]
    examples = [example for example in examples if not find_unknown_labels(example, run.labels)]
    if not examples:
        raise InputError(f"{dataset.path or 'our corpus'} has no example with the labels of this model")
    replay_batch_size = min(REPLAY_BATCH_SIZE, len(examples))
    sample = rng.choices(examples, k=step_count * replay_batch_size)
    augmenter = Augmenter([*sample, *corrections], run.language == "ukrainian")

    def vary_example(example: Example, probability: float) -> Example:
        varied = augmenter.augment_example(example, rng) if rng.random() < probability else example
        return example if find_unknown_labels(varied, run.labels) else varied

    replay = sorted((vary_example(example, 1.0) for example in sample), key=lambda example: len(example.text))
    replay_batches = list(batched(replay, replay_batch_size, strict=True))
    rng.shuffle(replay_batches)
    shuffled = chain.from_iterable(rng.sample(corrections, len(corrections)) for _ in count())
    varied = (vary_example(example, VARIATION_PROBABILITY) for example in shuffled)
    return zip(batched(varied, batch_size, strict=True), replay_batches, strict=False)


def _encode_examples(examples: Sequence[Example], checkpoint: Checkpoint) -> tuple[Inputs, Targets]:
    tokenizer, labels, split = checkpoint.tokenizer, checkpoint.run.labels, get_splitter(checkpoint.run.language)
    messages = [Message(each.text, truncate_words(split(each.text), tokenizer), each.context) for each in examples]
    device = torch.device("cpu")
    return (
        load_inputs(encode_inputs(messages, tokenizer, labels), device),
        load_targets(encode_targets(examples, messages, labels), device),
    )
