"""A training run of the FAQ model. Each finished stage is cached in the run's directory, so a rerun resumes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path
from random import Random
from statistics import fmean

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from common.files import replace_atomically
from nlu_engine.faq.encoder import Prototypes, WordEncoder
from nlu_engine.faq.matcher import rank_candidates, select_match
from nlu_engine.faq.model import FaqModel, Ranker, write_faq_model
from training.faq.agencies import Query, simulate_queries
from training.faq.config import FaqTrainingConfig
from training.faq.dataset import FaqDataset, split_dataset
from training.faq.embeddings import (
    compute_prototypes,
    fine_tune_table,
    fit_table,
    quantize_table,
    select_ngrams,
    split_content_words,
)
from training.faq.ranker import fit_ranker
from training.faq.teachers import compute_word_targets, list_general_words
from training.fitting import console

MODEL_DIRECTORY_NAME = "model"

type Scores = dict[str, dict[str, float]]


def train_faq_model(dataset: FaqDataset, config: FaqTrainingConfig, run_directory: Path) -> Scores:
    """Write the model to `run_directory / MODEL_DIRECTORY_NAME`, and return its scores on the dev split."""
    hashes, table = pretrain_table(dataset, config, run_directory)

    def train_encoder(part: FaqDataset) -> tuple[WordEncoder, Prototypes]:
        tuned = _run_stage(
            "fine-tuning", (part, config), run_directory, lambda: fine_tune_table(hashes, table, part, config)
        )
        encoder = quantize_table(hashes, tuned)
        return encoder, compute_prototypes(encoder, part)

    # The ranker must learn from questions that the encoder has not seen, so each split has its own encoder.
    rng, queries_by_split = Random(config.seed), []
    for split_number in range(1, config.split_count + 1):
        training, held_out = split_dataset(dataset, rng)
        is_varied = split_number < config.split_count
        queries = simulate_queries(held_out, *train_encoder(training), config.agencies_per_split, rng, is_varied)
        queries_by_split.append(list(queries))
    *ranker_splits, dev_queries = queries_by_split
    ranker = fit_ranker([query for queries in ranker_splits for query in queries], config)
    scores = score_queries(dev_queries, ranker)
    model = FaqModel(*train_encoder(dataset), ranker)
    write_faq_model(run_directory / MODEL_DIRECTORY_NAME, model, {"config": config, "dev_scores": scores})
    return scores


def pretrain_table(
    dataset: FaqDataset, config: FaqTrainingConfig, run_directory: Path
) -> tuple[NDArray[np.uint32], Tensor]:
    general_words = list_general_words()
    domain_words = {word for text in dataset.list_texts() for word in split_content_words(text)}
    hashes, words = select_ngrams(general_words, domain_words, config.ngram_count), sorted(general_words | domain_words)

    def distill_teachers() -> Tensor:
        return fit_table(hashes, words, compute_word_targets(words, config.dimension, run_directory), config)

    inputs = (words, config.ngram_count, config.dimension, config.ridge_penalty, config.ridge_step_count)
    return hashes, _run_stage("distillation", inputs, run_directory, distill_teachers)


def score_queries(queries: Iterable[Query], ranker: Ranker) -> Scores:
    """For each kind of query, the shares that get the expected answer, or any if none is expected, and a suggestion."""
    outcomes = defaultdict(list)
    for kind, retrieval, expected in queries:
        match = select_match(rank_candidates(retrieval, ranker))
        is_answered = match.entry is expected if expected else match.entry is not None
        outcomes[kind.value].append(
            (is_answered, expected in match.suggestions if expected else bool(match.suggestions))
        )
    return {
        kind: {
            name: round(fmean(column), 3)
            for name, column in zip(("answered", "suggested"), zip(*rows, strict=True), strict=True)
        }
        for kind, rows in sorted(outcomes.items())
    }


def _run_stage(name: str, inputs: object, run_directory: Path, compute_table: Callable[[], Tensor]) -> Tensor:
    file = run_directory / f"{name}-{sha256(msgspec.json.encode(inputs)).hexdigest()[:12]}.pt"
    console.print(f"{file.stem}: {'cached' if file.exists() else 'running'}")
    if not file.exists():
        with replace_atomically(file) as staged_file:
            torch.save(compute_table(), staged_file)
    table: Tensor = torch.load(file)
    return table
