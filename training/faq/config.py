"""The hyperparameters of the FAQ model."""

from msgspec import Struct


class FaqTrainingConfig(Struct, frozen=True):
    seed: int = 0
    ngram_count: int = 68_000
    dimension: int = 160
    ridge_penalty: float = 0.03  # In fitting the n-gram vectors to the teachers' word vectors.
    ridge_step_count: int = 25

    step_count: int = 200
    learning_rate: float = 0.002
    temperature: float = 0.1
    word_dropout: float = 0.15
    topics_per_batch: int = 128
    texts_per_topic: int = 3
    synonym_sets_per_batch: int = 128
    synonym_loss_weight: float = 0.5
    negatives_per_batch: int = 96

    split_count: int = 3  # The last split is the dev set, and the others fit the ranker.
    agencies_per_split: int = 90
    ranker_width: int = 16
    ranker_step_count: int = 400
