"""Training the n-gram table: ridge regression on the teachers' word vectors, then a contrastive loss on paraphrases."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from nlu_engine.faq.encoder import (
    Prototypes,
    Vectors,
    WordEncoder,
    find_ngram_rows,
    hash_ngrams,
    normalize_vectors,
    select_content_words,
)
from nlu_engine.ukrainian import read_words
from training.faq.config import FaqTrainingConfig
from training.faq.dataset import FaqDataset

DOMAIN_WORD_WEIGHT = 3  # A word of the paraphrases counts this many times in the choice of n-grams.
DIALOGUE_PROTOTYPE_COUNT = 300
MASKED_LOGIT = -1e4


@cache
def split_content_words(text: str) -> list[str]:
    return select_content_words(read_words(text))


def select_ngrams(general_words: set[str], domain_words: set[str], ngram_count: int) -> NDArray[np.uint32]:
    """The sorted hashes of the n-grams that most words have."""
    words = sorted(general_words) + sorted(domain_words) * DOMAIN_WORD_WEIGHT
    counts = Counter(ngram for word in words for ngram in hash_ngrams(word))
    return np.sort(np.array([ngram for ngram, _ in counts.most_common(ngram_count)], np.uint32))


def fit_table(hashes: NDArray[np.uint32], words: Sequence[str], targets: Tensor, config: FaqTrainingConfig) -> Tensor:
    """Solve for the table that gives `words` the vectors `targets`, by conjugate gradients on each column."""
    rows, offsets, weights = _pack_bags([find_ngram_rows(hashes, word) for word in words])
    order = rows.argsort(stable=True)
    word_indexes = torch.searchsorted(offsets, order, right=True) - 1
    ngram_offsets = torch.searchsorted(rows[order], torch.arange(len(hashes)))

    def sum_by_ngram(vectors: Tensor) -> Tensor:
        return embedding_bag(word_indexes, vectors, ngram_offsets, mode="sum", per_sample_weights=weights[order])

    diagonal = torch.zeros(len(hashes)).index_add_(0, rows, weights**2)[:, None] + config.ridge_penalty
    residual = sum_by_ngram(targets.contiguous())
    table, direction = torch.zeros_like(residual), residual / diagonal
    error = (residual * direction).sum(0)
    for _ in range(config.ridge_step_count):
        product = sum_by_ngram(embedding_bag(rows, direction, offsets, mode="sum", per_sample_weights=weights))
        product.add_(direction, alpha=config.ridge_penalty)
        step = error / (direction * product).sum(0)
        table.addcmul_(direction, step)
        residual.addcmul_(product, -step)
        preconditioned = residual / diagonal
        previous_error, error = error, (residual * preconditioned).sum(0)
        direction = preconditioned.addcmul_(direction, error / previous_error)
    return table


def fine_tune_table(
    hashes: NDArray[np.uint32], table: Tensor, dataset: FaqDataset, config: FaqTrainingConfig
) -> Tensor:
    rng, table = Random(config.seed), table.clone().requires_grad_()
    optimizer = torch.optim.SparseAdam([table], lr=config.learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, config.step_count)
    get_bag = cache(lambda word: find_ngram_rows(hashes, word))

    def encode_texts(texts: list[str]) -> Tensor:
        sentences = [_drop_words(split_content_words(text), config.word_dropout, rng) for text in texts]
        indexes = {word: index for index, word in enumerate(dict.fromkeys(w for words in sentences for w in words))}
        rows, offsets, weights = _pack_bags([get_bag(word) for word in indexes])
        used_rows, rows = rows.unique(return_inverse=True)
        used_table = torch.nn.functional.embedding(used_rows, table, sparse=True)
        word_vectors = embedding_bag(rows, used_table, offsets, mode="sum", per_sample_weights=weights)
        rows, offsets, _ = _pack_bags([(np.array([indexes[w] for w in words], np.intp), 1) for words in sentences])
        return normalize(embedding_bag(rows, word_vectors, offsets, mode="sum"), eps=1e-3)

    groups = [topic.texts for topic in dataset.topics]
    for _ in range(config.step_count):
        paraphrases = _sample_groups(groups, config.topics_per_batch, config.texts_per_topic, rng)
        synonyms = _sample_groups(dataset.synonyms, config.synonym_sets_per_batch, 2, rng)
        negatives = [
            rng.choice(rng.choice([dataset.unrelated, dataset.dialogue_turns]))
            for _ in range(config.negatives_per_batch)
        ]
        question_vectors, synonym_vectors = encode_texts(paraphrases + negatives + synonyms).tensor_split(
            [-len(synonyms)]
        )
        loss = _compute_contrastive_loss(question_vectors, len(paraphrases), config.texts_per_topic, config.temperature)
        synonym_loss = _compute_contrastive_loss(synonym_vectors, len(synonyms), 2, config.temperature)
        optimizer.zero_grad()
        (loss + config.synonym_loss_weight * synonym_loss).backward()
        optimizer.step()
        schedule.step()
    return table.detach()


def quantize_table(hashes: NDArray[np.uint32], table: Tensor) -> WordEncoder:
    scales = table.abs().amax(1).clamp(min=1e-9) / 127
    return WordEncoder(hashes, (table / scales[:, None]).round().to(torch.int8).numpy(), scales.numpy())


def compute_prototypes(encoder: WordEncoder, dataset: FaqDataset) -> Prototypes:
    def encode_texts(texts: list[str]) -> Vectors:
        return normalize_vectors(np.array([encoder.encode_words(split_content_words(text)).sum(0) for text in texts]))

    turns = dataset.dialogue_turns[:: max(len(dataset.dialogue_turns) // DIALOGUE_PROTOTYPE_COUNT, 1)]
    centroids = normalize_vectors(np.array([encode_texts(topic.texts).sum(0) for topic in dataset.topics]))
    return Prototypes(centroids, encode_texts(dataset.unrelated + turns))


def _pack_bags(bags: Sequence[tuple[NDArray[np.intp], float]]) -> tuple[Tensor, Tensor, Tensor]:
    """The indexes, offsets and weights that `embedding_bag` takes."""
    sizes = torch.tensor([len(rows) for rows, _ in bags])
    weights = torch.tensor([float(weight) for _, weight in bags]).repeat_interleave(sizes)
    return torch.from_numpy(np.concatenate([rows for rows, _ in bags])), sizes.cumsum(0) - sizes, weights


def _sample_groups(groups: Sequence[list[str]], group_count: int, size: int, rng: Random) -> list[str]:
    return [text for group in rng.sample(groups, min(group_count, len(groups))) for text in rng.sample(group, size)]


def _drop_words(words: list[str], probability: float, rng: Random) -> list[str]:
    return [word for word in words if rng.random() > probability] or words


def _compute_contrastive_loss(vectors: Tensor, anchor_count: int, group_size: int, temperature: float) -> Tensor:
    """The first `anchor_count` rows form consecutive groups of `group_size` paraphrases. The others are negatives."""
    logits = (vectors[:anchor_count] @ vectors.T / temperature).fill_diagonal_(MASKED_LOGIT)
    labels = torch.arange(anchor_count) // group_size
    is_paraphrase = (labels[:, None] == labels).fill_diagonal_(False)
    return -logits.log_softmax(1)[:, :anchor_count][is_paraphrase].mean()
