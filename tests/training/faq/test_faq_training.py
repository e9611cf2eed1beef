from dataclasses import replace
from random import Random

import pytest
import torch

from nlu_engine.faq.model import load_faq_model
from training.faq.config import FaqTrainingConfig
from training.faq.dataset import load_dataset, split_dataset
from training.faq.embeddings import fit_table, quantize_table, select_ngrams
from training.faq.train import MODEL_DIRECTORY_NAME, train_faq_model
from training.nlu.dataset import PACKAGED_CORPUS

CONFIG = FaqTrainingConfig(
    ngram_count=8000, dimension=32, step_count=10, split_count=2, agencies_per_split=4, ranker_step_count=40
)


@pytest.fixture(scope="module")
def dataset():
    return load_dataset(corpus=PACKAGED_CORPUS / "train" / "chat_remarks.tsv")


def test_a_split_keeps_held_out_questions_and_unseen_topics_out_of_training(dataset):
    training, held_out = split_dataset(dataset, Random(0))
    training_texts = {topic.name: set(topic.texts) for topic in training.topics}
    assert {topic.is_unseen for topic in held_out.topics} == {True, False}
    for topic in held_out.topics:
        assert topic.is_unseen == (topic.name not in training_texts)
        assert training_texts.get(topic.name, set()).isdisjoint([*topic.questions, topic.answer])


def test_the_serving_encoder_reproduces_the_vectors_that_the_table_was_fitted_to():
    words = ["валіза", "валізи", "віза", "квиток", "у"]
    targets = torch.randn(len(words), 8, generator=torch.Generator().manual_seed(0))
    hashes = select_ngrams(set(words), set(), 1000)
    table = fit_table(hashes, words, targets, FaqTrainingConfig(ridge_penalty=1e-3, ridge_step_count=8))
    assert quantize_table(hashes, table).encode_words(words) == pytest.approx(targets.numpy(), abs=0.05)


def test_a_run_writes_a_model_and_a_rerun_reuses_its_stages(dataset, tmp_path, monkeypatch):
    """Random vectors stand in for the teachers, which are a download of 1 GB."""
    torch.manual_seed(0)
    monkeypatch.setattr("training.faq.train.list_general_words", set)
    monkeypatch.setattr(
        "training.faq.train.compute_word_targets", lambda words, size, _: torch.randn(len(words), size) / 6
    )
    small = replace(
        dataset,
        topics=dataset.topics[:240:8],
        synonyms=dataset.synonyms[:20],
        dialogue_turns=dataset.dialogue_turns[:50],
    )
    scores = train_faq_model(small, CONFIG, tmp_path)
    assert scores["seen_topic"]["answered"] > scores["unrelated"]["answered"]
    assert load_faq_model(tmp_path / MODEL_DIRECTORY_NAME).encoder.dimension == CONFIG.dimension

    monkeypatch.delattr("training.faq.train.compute_word_targets")
    monkeypatch.delattr("training.faq.train.fine_tune_table")
    assert train_faq_model(small, CONFIG, tmp_path) == scores
