"""Augmenting and encoding each epoch's batches, in worker processes if the model trains on a GPU."""

import math
import multiprocessing
import os
import pickle
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched
from pathlib import Path

from nlu_engine.splitters import get_splitter
from nlu_engine.tokenizer import Tokenizer
from training.nlu.dataset import TrainingDataset, find_unknown_labels
from training.nlu.encoding import Batch, Message, encode_inputs, encode_targets, truncate_words
from training.nlu.run import Run

SHARD_SIZE = 4096  # Examples that one task sorts by length and cuts into batches.
LENGTH_JITTER = 3.0  # Subwords.

type Shard = tuple[list[int], int]  # Indices into the training split, and a seed.


@dataclass(frozen=True)
class BatchBuilder:
    """The batches depend on the run's seed and the epoch, and not on the number of workers."""

    dataset: TrainingDataset
    run: Run
    directory: Path
    teacher_directory: Path | None

    @cached_property
    def _tokenizers(self) -> tuple[Tokenizer, Tokenizer]:
        student, teacher = Tokenizer(self.directory), Tokenizer(self.teacher_directory or self.directory)
        return student, student if student.file.read_bytes() == teacher.file.read_bytes() else teacher

    def sample_shards(self, epoch: int) -> list[Shard]:
        training_config = self.run.config
        rng = random.Random(f"{training_config.seed} {epoch}")
        indices: list[int] = []
        pass_count = math.ceil(training_config.passes)
        for _ in range(pass_count):
            indices += (
                self.dataset.sample_indices(rng) if training_config.augment else range(len(self.dataset.corpus.train))
            )
        rng.shuffle(indices)
        del indices[math.ceil(len(indices) * training_config.passes / pass_count) :]
        shard_size = math.ceil(SHARD_SIZE / training_config.batch_size) * training_config.batch_size
        return [(list(shard), rng.getrandbits(64)) for shard in batched(indices, shard_size, strict=False)]

    def build_batches(self, shard: Shard) -> list[Batch]:
        (indices, seed), (tokenizer, teacher_tokenizer) = shard, self._tokenizers
        rng, split, labels = random.Random(seed), get_splitter(self.run.language), self.run.labels
        samples = []
        for index in indices:
            example = self.dataset.corpus.train[index]
            if self.run.config.augment:
                example = self.dataset.augmenter.augment_example(example, rng)
            words = truncate_words(split(example.text), tokenizer)
            if words and not find_unknown_labels(example, labels):
                length = sum(len(tokenizer.get_token_ids(word.text)) for word in words) + rng.uniform(0, LENGTH_JITTER)
                samples.append((length, example, Message(example.text, words, example.context)))
        samples.sort(key=lambda sample: sample[0])
        batches = []
        for group in batched(samples, self.run.config.batch_size, strict=False):
            _, examples, messages = zip(*group, strict=True)
            inputs = teacher_inputs = encode_inputs(messages, tokenizer, labels)
            if teacher_tokenizer is not tokenizer:
                teacher_inputs = encode_inputs(messages, teacher_tokenizer, labels)
            batches.append(Batch(inputs, teacher_inputs, encode_targets(examples, messages, labels)))
        return batches


def load_epochs(builder: BatchBuilder, epochs: range, worker_count: int) -> Iterator[list[Batch]]:
    """The batches of each of `epochs`. With a `worker_count` above 0, workers build the next epoch in advance."""
    if not worker_count or not epochs:
        for epoch in epochs:
            yield [batch for shard in builder.sample_shards(epoch) for batch in builder.build_batches(shard)]
        return
    # Forking a process that has CUDA's threads is unsafe.
    spawn = multiprocessing.get_context("spawn")
    pickled_builder = pickle.dumps(replace(builder))  # A copy has no cached tokenizers, which cannot be pickled.
    pool = ProcessPoolExecutor(worker_count, spawn, _initialize_worker, (pickled_builder,))
    try:
        pending = pool.map(_build_in_worker, builder.sample_shards(epochs[0]))
        for epoch in epochs:
            batches = [batch for shard_batches in pending for batch in shard_batches]
            if epoch + 1 in epochs:
                pending = pool.map(_build_in_worker, builder.sample_shards(epoch + 1))
            yield batches
    finally:
        pool.shutdown(cancel_futures=True)


_worker_builder: BatchBuilder


def _initialize_worker(pickled_builder: bytes) -> None:
    """Taking bytes lets the workers unpickle the corpus in parallel, after they have all started."""
    global _worker_builder
    _worker_builder = pickle.loads(pickled_builder)
    if hasattr(os, "nice"):
        os.nice(10)  # The process that feeds the GPU has priority.


def _build_in_worker(shard: Shard) -> list[Batch]:
    return _worker_builder.build_batches(shard)
