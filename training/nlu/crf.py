"""A CRF that stays cheap with hundreds of tags."""

import torch
import torchcrf
from torch import Tensor

from nlu_engine.labels import Floats


class Crf(torchcrf.CRF):  # type: ignore[misc]
    def __init__(self, tag_count: int) -> None:
        super().__init__(tag_count, batch_first=True)
        for scores in self.parameters():
            torch.nn.init.zeros_(scores)

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The library's path score without its loop over positions."""
        emitted = emissions.gather(2, tags[..., None])[..., 0] * mask
        moves = self.transitions.flatten().gather(0, (tags[:-1] * self.num_tags + tags[1:]).flatten())
        last_tags = tags.gather(0, mask.sum(dim=0, keepdim=True) - 1)[0]
        edges = self.start_transitions[tags[0]] + self.end_transitions[last_tags]
        scores: Tensor = edges + emitted.sum(dim=0) + (moves.view(mask[1:].shape) * mask[1:]).sum(dim=0)
        return scores

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The library's forward algorithm as matrix products. Its own takes longer than the small encoder."""
        moves = self.transitions.exp()
        totals = self.start_transitions + emissions[0]
        for emission, present in zip(emissions[1:], mask[1:], strict=True):
            peak = totals.detach().amax(dim=1, keepdim=True)
            totals = torch.where(present[:, None], ((totals - peak).exp() @ moves).log() + peak + emission, totals)
        return torch.logsumexp(totals + self.end_transitions, dim=1)

    def build_transition_table(self) -> Floats:
        """All scores in the one matrix that `Viterbi` takes."""
        table = torch.zeros(self.num_tags + 1, self.num_tags + 1)
        table[:-1, :-1], table[-1, :-1], table[:-1, -1] = self.transitions, self.start_transitions, self.end_transitions
        return table.detach().numpy()
