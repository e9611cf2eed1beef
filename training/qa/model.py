"""An encoder that scores each choice from its tokens, plus a weighted sum of its graph features."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from nlu_engine.knowledge.evidence import Support
from nlu_engine.knowledge.packing import MASKED_LOGIT, Row, collate_rows
from training.fitting import get_first_position
from training.qa.run import QaTrainingConfig


class ChoiceModel(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        # Starting from zero, the first updates train the head and leave the encoder as it is.
        self.head = nn.Parameter(torch.zeros(encoder.config.hidden_size))
        self.support_weights = nn.Parameter(torch.zeros(len(Support._fields)))

    def freeze_layers(self, training_config: QaTrainingConfig, half_precision: bool) -> None:
        """The lowest layers then need no backward pass, which is two thirds of their cost."""
        layers = self.encoder.encoder.layer
        self.encoder.embeddings.requires_grad_(False)
        layers[: int(training_config.frozen * len(layers))].requires_grad_(False)
        for layer in layers if training_config.attention_only else ():
            layer.intermediate.dense.requires_grad_(False)
            layer.output.dense.requires_grad_(False)
        for module in layers.modules():
            if half_precision and isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.bfloat16()  # Once, instead of at every step.

    def forward(self, rows: Sequence[Row], half_precision: bool = False) -> Tensor:
        device = self.head.device
        token_ids, positions, attention, pooling, support = (
            torch.as_tensor(part, device=device) for part in collate_rows(rows)
        )
        embeddings = self.encoder.embeddings
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision):
            states = embeddings(
                input_ids=token_ids,
                position_ids=positions + get_first_position(embeddings),
                token_type_ids=torch.zeros_like(token_ids),
            )
            for layer in self.encoder.encoder.layer:
                states = layer(states, attention)
        scores: Tensor = pooling @ states.float() @ self.head + support @ self.support_weights
        return scores.masked_fill(pooling.sum(dim=-1) == 0, MASKED_LOGIT)
