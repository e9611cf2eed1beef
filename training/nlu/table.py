"""The thesis's table: four heads on BERT-base, in English and Ukrainian, beside the published figures."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import replace as change

from common.errors import InputError
from training.fitting import console
from training.nlu.config import SlotInput, TrainingConfig
from training.nlu.dataset import TrainingDataset
from training.nlu.example import Example
from training.nlu.loop import train_nlu_model
from training.nlu.markdown import format_headline, format_table
from training.nlu.metrics import score_examples
from training.nlu.subsets import REQUESTS, get_subset

UKRAINIAN_SIZE = 2000  # As many as the thesis trained on.
BASE = TrainingConfig(mean_pooling=False, share_slot_parts=False, augment=False, head_learning_rate=1e-3)


@dataclass(frozen=True)
class Head:
    name: str
    slot_input: SlotInput
    crf: bool
    published: dict[str, str]  # By language: intent accuracy / slot F1 / sentence accuracy.


HEADS = (
    Head("hᵢ", SlotInput.TOKEN, False, {"en": "97.87 / 95.59 / 88.24", "uk": "95.25 / 92.38 / 86.05"}),
    Head("hᵢ with CRF", SlotInput.TOKEN, True, {"en": "97.98 / 95.93 / 88.58", "uk": "95.98 / 93.79 / 86.52"}),
    Head("h₀ ⊙ hᵢ", SlotInput.SENTENCE_PRODUCT, False, {"en": "98.35 / 96.78 / 88.85", "uk": "96.92 / 93.45 / 86.37"}),
    Head("cᵢ ⊙ hᵢ", SlotInput.INTENT_PRODUCT, False, {"en": "98.45 / 97.03 / 89.55", "uk": "95.62 / 92.91 / 85.98"}),
)
ENCODERS = {"en": "google-bert/bert-base-uncased", "uk": "google-bert/bert-base-multilingual-uncased"}
EPOCHS = {"en": 5, "uk": 8}  # The Ukrainian set is half the size.
HEADER = ("Language", "Slot head", "Dev sentence", "Intent", "Slot F1", "Sentence", "Thesis")


def make_table(english: Path | None, epochs: int | None, learning_rate: float, directory: Path) -> str:
    materials = {"en": TrainingDataset.from_path(english)} if english else {}
    materials["uk"] = select_ukrainian_requests(TrainingDataset.from_path(None))
    cells: list[list[str]] = []
    for language, dataset in materials.items():
        training_config = change(
            BASE, encoder=ENCODERS[language], epochs=epochs or EPOCHS[language], learning_rate=learning_rate
        )
        cells += train_table_rows(language, dataset, training_config, directory)
    return format_table(HEADER, cells)


def select_ukrainian_requests(dataset: TrainingDataset) -> TrainingDataset:
    """Only the ATIS-style requests of our corpus."""

    def select_requests(examples: list[Example]) -> list[Example]:
        return [example for example in examples if get_subset(example) == REQUESTS]

    corpus = dataset.corpus
    chosen = random.Random(0).sample(select_requests(corpus.train), UKRAINIAN_SIZE)
    return replace(
        dataset,
        corpus=replace(corpus, train=chosen, dev=select_requests(corpus.dev), test=select_requests(corpus.test)),
    )


def train_table_rows(
    language: str, dataset: TrainingDataset, training_config: TrainingConfig, directory: Path
) -> Iterator[list[str]]:
    """Train each head, unless `directory` already holds it, and give its row of the table."""
    test = dataset.corpus.test
    if not test:
        raise InputError(f"{dataset.path} has no test split")
    for head in HEADS:
        console.print(f"{language}, {head.name}")
        cell = directory / f"{language}-{head.slot_input}{'-crf' if head.crf else ''}"
        model = train_nlu_model(
            change(training_config, slot_input=head.slot_input, crf=head.crf), dataset, cell, resume=True
        )
        example_scores = score_examples(test, model.predict_batch([example.text for example in test]))
        dev = f"{model.run.epochs[-1].dev.sentence:.1f}"
        yield [language, head.name, dev, *format_headline(example_scores), head.published[language]]
