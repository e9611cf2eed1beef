"""Dropout that is cheap on a CPU, where torch's own spends a sixth of a small encoder's step on drawing numbers."""

import torch
from torch import Tensor, nn

LEVELS = 256  # Each feature's mask comes from one random byte, so the rate is rounded to 1/256.


class ByteDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p:
            return input
        if input.is_cuda:
            return super().forward(input)  # One fused kernel.
        count, dropped = input.numel(), round(self.p * LEVELS)
        draws = torch.empty(count // 8 + 1, dtype=torch.int64, device=input.device).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[:count].view(input.shape).ge_(dropped)
        return input * kept.to(input.dtype).mul_(LEVELS / (LEVELS - dropped))


def use_byte_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, ByteDropout(module.p).train(module.training))
