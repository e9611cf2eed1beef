"""Narrowing an encoder while it trains, by cutting the attention heads and neurons that the loss misses least.

For the same arithmetic, twelve thin layers keep more of what the encoder knows than four full ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from common.errors import InputError
from training.fitting import BERT_LIKE

PRUNING_FRACTION = 0.3  # The share of the run over which the encoder reaches its final width.
PRUNING_INTERVAL_STEPS = 25
NEURON_BLOCK = 32  # Matrix kernels work on whole blocks.


@dataclass
class Block:
    """The heads, or the neurons, of one layer: `producers` compute them and `reader` adds them to the hidden state."""

    producers: list[nn.Linear]
    reader: nn.Linear
    unit: int  # Features in one head or neuron.
    prune_step: int  # How many stay or go together.
    importance: Tensor | float = 0.0

    def accumulate_importance(self) -> None:
        """To first order, removing a unit changes the loss by its outgoing weights times their gradients."""
        weight = self.reader.weight
        assert weight.grad is not None
        self.importance += (weight.detach() * weight.grad).sum(dim=0).view(-1, self.unit).sum(dim=1).abs()

    def keep_units(self, units: Tensor, optimizer: torch.optim.Optimizer) -> None:
        features = (units.sort().values[:, None] * self.unit + torch.arange(self.unit, device=units.device)).flatten()
        for maker in self.producers:
            _slice_parameter(maker, "weight", 0, features, optimizer)
            _slice_parameter(maker, "bias", 0, features, optimizer)
        _slice_parameter(self.reader, "weight", 1, features, optimizer)
        self.importance = 0.0


class Pruner:
    def __init__(self, encoder: Any, width: float, optimizer: torch.optim.Optimizer) -> None:
        config = encoder.config
        if config.model_type not in BERT_LIKE:
            raise InputError(f"only {', '.join(BERT_LIKE)} encoders can be narrowed; pass --width 1 for this one")
        head = config.hidden_size // config.num_attention_heads
        layers = encoder.encoder.layer
        heads = [Block(get_projections(layer), layer.attention.output.dense, head, 1) for layer in layers]
        neurons = [Block([layer.intermediate.dense], layer.output.dense, 1, NEURON_BLOCK) for layer in layers]
        self._kinds = [(heads, config.hidden_size), (neurons, config.intermediate_size)]
        self._width = width
        self._optimizer = optimizer
        self._observed = 0
        self._finished = False

    def prune_step(self, progress: float) -> None:
        """Call after each update, while the gradients are still there. Most goes early, when there is most to spare."""
        if self._finished:
            return
        self._observed += 1
        left = max(1 - progress / PRUNING_FRACTION, 0)
        for blocks, full_size in self._kinds:
            for block in blocks:
                block.accumulate_importance()
            if self._observed % PRUNING_INTERVAL_STEPS == 0 or not left:
                _prune_blocks(blocks, self._width ** (1 - left**2) * full_size * len(blocks), self._optimizer)
        self._finished = not left


def get_projections(layer: Any) -> list[nn.Linear]:
    return [layer.attention.self.query, layer.attention.self.key, layer.attention.self.value]


def resize_parameters(model: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Make room in a fresh encoder for weights that were narrowed."""
    for name, parameter in model.named_parameters():
        if name.startswith("encoder.") and name in weights and weights[name].shape != parameter.shape:
            parameter.data = torch.empty_like(weights[name])


def _prune_blocks(blocks: list[Block], features: float, optimizer: torch.optim.Optimizer) -> None:
    """Layers compete for the features that are left, and each keeps at least its best step."""
    ranked = [torch.as_tensor(block.importance).sort(descending=True) for block in blocks]
    offers = [
        (worth.sum().item(), index)
        for index, block in enumerate(blocks)
        for worth in ranked[index].values.split(block.prune_step)[1:]
    ]
    spare = max(round(features / (blocks[0].unit * blocks[0].prune_step)) - len(blocks), 0)
    winners = [index for _, index in sorted(offers, reverse=True)[:spare]]
    for index, block in enumerate(blocks):
        block.keep_units(ranked[index].indices[: block.prune_step * (1 + winners.count(index))], optimizer)


def _slice_parameter(linear: nn.Linear, name: str, axis: int, kept: Tensor, optimizer: torch.optim.Optimizer) -> None:
    """Replace a parameter by a part of it, and carry its Adam moments over."""
    old = linear.get_parameter(name)
    new = nn.Parameter(old.detach().index_select(axis, kept))
    setattr(linear, name, new)
    moments = optimizer.state.pop(old)
    optimizer.state[new] = {
        key: value.index_select(axis, kept) if value.dim() else value for key, value in moments.items()
    }
    for group in optimizer.param_groups:
        group["params"] = [new if parameter is old else parameter for parameter in group["params"]]
