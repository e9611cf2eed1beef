"""Fitting the ranker to simulated queries, by maximum likelihood over the candidates and "no entry"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence

from nlu_engine.faq.index import FEATURE_COUNT
from nlu_engine.faq.model import Ranker, RankerWeights
from training.faq.agencies import Query
from training.faq.config import FaqTrainingConfig

LEARNING_RATE = 0.03
WEIGHT_DECAY = 0.01
BATCH_SIZE = 2048


def fit_ranker(queries: Sequence[Query], config: FaqTrainingConfig) -> Ranker:
    torch.manual_seed(config.seed)
    rows = [torch.from_numpy(query.retrieval.features) for query in queries]
    mean, deviation = torch.cat(rows).mean(0), torch.cat(rows).std(0).clamp(min=1e-3)
    features = (pad_sequence(rows, batch_first=True) - mean) / deviation
    is_padding = torch.arange(features.shape[1]) >= torch.tensor([len(row) for row in rows])[:, None]
    labels = torch.tensor([_get_label(query) for query in queries])

    hidden, output = nn.Linear(FEATURE_COUNT, config.ranker_width), nn.Linear(config.ranker_width, 1)
    network = nn.Sequential(hidden, nn.Tanh(), output)
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, config.ranker_step_count)
    for _ in range(config.ranker_step_count):
        batch = torch.randint(len(queries), [BATCH_SIZE])
        logits: Tensor = network(features[batch])[..., 0].masked_fill(is_padding[batch], -torch.inf)
        optimizer.zero_grad()
        cross_entropy(pad(logits, (1, 0)), labels[batch]).backward()
        optimizer.step()
        schedule.step()

    hidden_weights = hidden.weight / deviation  # The standardization is folded into the first layer.
    hidden_biases = hidden.bias - hidden_weights @ mean
    return Ranker(
        RankerWeights(hidden_weights.T.tolist(), hidden_biases.tolist(), output.weight[0].tolist(), output.bias.item())
    )


def _get_label(query: Query) -> int:
    """0 stands for "no entry", which is also the label when retrieval missed the expected one."""
    return next((index for index, entry in enumerate(query.retrieval.entries, 1) if entry is query.expected), 0)
