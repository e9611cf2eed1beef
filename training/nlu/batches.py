"""Ordering encoded batches, and moving them to a device as tensors."""

import random
from itertools import zip_longest
from typing import NamedTuple

import torch
from torch import Tensor

from training.fitting import split_chunks
from training.nlu.encoding import Arrays, Batch

LENGTHS_PER_GROUP, BATCHES_PER_LENGTH = 4, 6


class Inputs(NamedTuple):
    token_ids: Tensor
    token_mask: Tensor
    shapes: Tensor
    context: Tensor
    pooling: Tensor  # Messages × words × subwords: a word is the mean of its subwords.


class Targets(NamedTuple):
    intents: Tensor
    acts: Tensor  # Multi-hot.
    act_mask: Tensor
    tags: Tensor
    polarities: Tensor  # NO_TARGET outside spans.
    scopes: Tensor
    word_mask: Tensor


def group_by_length(batches: list[Batch], rng: random.Random) -> list[Batch]:
    """`batches` in an order that alternates among a few lengths at a time.

    oneDNN compiles a kernel for each shape and caches the last 1,024. Pruned layers all differ, so with lengths in
    random order compiling would take as long as training.
    """
    runs = split_chunks(sorted(batches, key=lambda batch: batch.inputs["pieces"].shape[1]), BATCHES_PER_LENGTH)
    rng.shuffle(runs)
    return [
        batch
        for group in split_chunks(runs, LENGTHS_PER_GROUP)
        for row in zip_longest(*group)
        for batch in row
        if batch
    ]


def load_inputs(arrays: Arrays, device: torch.device) -> Inputs:
    tensors = _load_tensors(arrays, device)
    lengths = tensors["word_lengths"][..., None]
    ends = lengths.cumsum(dim=1) + 1
    positions = torch.arange(tensors["pieces"].shape[1], device=device)
    pooling = ((positions >= ends - lengths) & (positions < ends)) / lengths.clamp(min=1)
    return Inputs(tensors["pieces"].long(), tensors["mask"].bool(), tensors["shapes"], tensors["context"], pooling)


def load_targets(arrays: Arrays, device: torch.device) -> Targets:
    return Targets(**_load_tensors(arrays, device))


def _load_tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in arrays.items()}
