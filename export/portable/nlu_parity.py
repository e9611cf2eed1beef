"""Checking a portable NLU model against its bundle's fp16 graph and Leleka's decoder.

The sample texts are the packaged dev split's. A model of another domain finds many near ties in them, so the check
compares probabilities and path scores, and not labels.
"""

from collections.abc import Iterator, Sequence
from itertools import batched, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from export.portable.nlu_graph import ENCODER_INPUTS, read_transitions
from nlu_engine.bundle import Manifest
from nlu_engine.decoder import compute_softmax
from nlu_engine.labels import OUTSIDE, Floats, Labels
from nlu_engine.prediction import NluPrediction
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import CPU, HalfSession, open_graph
from nlu_engine.tokenizer import Tokenizer
from nlu_engine.windows import WINDOW, build_input_row, encode_text, pad_rows
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.example import list_messages
from training.nlu.formats import read_corpus

TEXT_COUNT = 48  # A CPU emulates fp16 slowly.
BATCH_SIZE = 8
PROBABILITY_TOLERANCE = 0.02
PATH_SCORE_TOLERANCE = 0.2
OUTPUT_NAMES = ("intent_probabilities", "act_probabilities", "tag_probabilities", "tags")


def check_nlu_parity(model_path: Path, bundle_directory: Path, manifest: Manifest) -> int:
    """Return the number of texts compared. Raise `InputError` at the first difference."""
    labels, tokenizer = manifest.labels, Tokenizer(bundle_directory)
    recognizer = Recognizer(bundle_directory, manifest, HalfSession(bundle_directory, CPU))
    session, transitions = open_graph(model_path, CPU), read_transitions(bundle_directory, labels)
    samples = list(_predict_samples(recognizer, tokenizer))
    for batch in batched(samples, BATCH_SIZE, strict=False):
        outputs = session.run(OUTPUT_NAMES, build_inputs([prediction for prediction, _ in batch], tokenizer, labels))
        for (prediction, emissions), intents, acts, tag_probabilities, tags in zip(batch, *outputs, strict=True):
            word_count = len(prediction.words)
            differences = [
                *(intents[labels.intents.index(name)] - probability for name, probability in prediction.intents),
                *(acts - [prediction.act_probabilities[name] for name in labels.acts]),
                *(tag_probabilities[:word_count] - compute_softmax(emissions)).ravel(),
            ]
            if not np.abs(differences).max() <= PROBABILITY_TOLERANCE:
                raise _build_parity_error("probabilities", prediction)
            # Leleka's decoder prunes its search, so the graph's path may be the better one.
            expected_score = _score_path(_list_tags(prediction, labels), emissions, transitions)
            if _score_path(tags[:word_count], emissions, transitions) < expected_score - PATH_SCORE_TOLERANCE:
                raise _build_parity_error("tags", prediction)
    return len(samples)


def build_inputs(
    predictions: Sequence[NluPrediction], tokenizer: Tokenizer, labels: Labels
) -> dict[str, NDArray[np.generic]]:
    """One padded batch of the words and contexts of `predictions`, keyed by the portable graph's input names."""
    texts = [encode_text(item.text, item.words, item.context, tokenizer, labels) for item in predictions]
    batch = pad_rows([build_input_row(text, tokenizer) for text in texts])
    word_ids = np.full(batch["pieces"].shape, -1, np.int64)
    for row, text in zip(word_ids, texts, strict=True):
        indices = [index for index, token_ids in enumerate(text.token_ids) for _ in token_ids]
        row[1 : len(indices) + 1] = indices
    inputs = {portable_name: batch[name].astype(np.int64) for name, portable_name in ENCODER_INPUTS.items()}
    return {**inputs, "word_ids": word_ids, "context": batch["context"]}


def _predict_samples(recognizer: Recognizer, tokenizer: Tokenizer) -> Iterator[tuple[NluPrediction, Floats]]:
    """The prediction and the tag logits of each sample text that fits one window."""
    examples = read_corpus(PACKAGED_CORPUS / "dev").train
    messages = list_messages(examples[:: len(examples) // TEXT_COUNT])
    tag_count = len(recognizer.manifest.labels.tags)
    results = zip(recognizer.predict_batch(*messages), recognizer.compute_logits(*messages), strict=True)
    for prediction, (words, logits) in results:
        if sum(len(tokenizer.get_token_ids(word.text)) for word in words) <= WINDOW:
            yield prediction, logits.words[:, :tag_count]


def _list_tags(prediction: NluPrediction, labels: Labels) -> list[int]:
    tags = [OUTSIDE] * len(prediction.words)
    for span in prediction.spans:
        begin_tag = labels.tags.index(f"B-{span.slot}")
        indices = [index for index, word in enumerate(prediction.words) if span.start <= word.start < span.end]
        for index in indices:
            tags[index] = begin_tag + (index > indices[0])
    return tags


def _score_path(tags: Sequence[int], emissions: Floats, transitions: Floats) -> float:
    edge = len(transitions) - 1
    moves = sum(transitions.item(tag, previous) for previous, tag in pairwise((edge, *tags, edge)))
    return moves + sum(emissions.item(index, tag) for index, tag in enumerate(tags))


def _build_parity_error(output: str, prediction: NluPrediction) -> InputError:
    return InputError(
        f"the portable model and its bundle differ in their {output} for {prediction.text!r}, so nothing was exported"
    )
