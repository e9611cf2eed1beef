"""Encoding examples as padded NumPy batches. It imports no torch, so that worker processes start quickly."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlu_engine.context import NluContext
from nlu_engine.labels import OUTSIDE, Labels
from nlu_engine.prediction import Scope, Token
from nlu_engine.tokenizer import Tokenizer
from nlu_engine.windows import WINDOW, build_input_row, encode_text, pad_rows
from training.nlu.example import Example

NO_TARGET = -100

type Arrays = dict[str, NDArray[np.generic]]


class Message(NamedTuple):
    text: str
    words: tuple[Token, ...]
    context: NluContext | None = None


class Batch(NamedTuple):
    inputs: Arrays
    teacher_inputs: Arrays  # The same object as `inputs`, unless the teacher has another tokenizer.
    targets: Arrays


def truncate_words(words: tuple[Token, ...], tokenizer: Tokenizer) -> tuple[Token, ...]:
    """Keep the words that fit one window."""
    ends = accumulate(len(tokenizer.get_token_ids(word.text)) for word in words)
    return words[: sum(end <= WINDOW for end in ends)]


def encode_inputs(messages: Sequence[Message], tokenizer: Tokenizer, labels: Labels) -> Arrays:
    """The ONNX inputs, and `word_lengths`: the subword count of each word, which is 0 in padding."""
    texts = [encode_text(*message, tokenizer, labels) for message in messages]
    word_lengths = np.zeros((len(texts), max(len(text.token_ids) for text in texts)), np.int32)
    for row, text in enumerate(texts):
        word_lengths[row, : len(text.token_ids)] = [len(ids) for ids in text.token_ids]
    return pad_rows([build_input_row(text, tokenizer) for text in texts]) | {"word_lengths": word_lengths}


def encode_targets(examples: Sequence[Example], messages: Sequence[Message], labels: Labels) -> Arrays:
    lengths = np.array([len(message.words) for message in messages])
    word_mask = np.arange(lengths.max()) < lengths[:, None]
    tags = np.full(word_mask.shape, OUTSIDE)
    polarities, scopes = np.full((2, *word_mask.shape), NO_TARGET)
    if Scope.MENTIONED in labels.scopes:
        # Single messages leave a mentioned place untagged. If the tagger finds one, its scope must still be right.
        scopes[word_mask] = labels.scopes.index(Scope.MENTIONED)
    acts = np.zeros((len(examples), len(labels.acts)), np.float32)
    act_mask = np.ones_like(acts)
    for row, (example, message) in enumerate(zip(examples, messages, strict=True)):
        for act in example.acts:
            acts[row, labels.acts.index(act)] = 1
        for act in example.masked_acts.intersection(labels.acts):
            act_mask[row, labels.acts.index(act)] = 0
        for mark in example.marks:
            inside = [
                index for index, word in enumerate(message.words) if word.start < mark.end and mark.start < word.end
            ]
            if inside:
                columns, begin_tag = slice(inside[0], inside[-1] + 1), 2 * labels.slots.index(mark.slot) + 1
                tags[row, columns] = begin_tag + 1
                tags[row, inside[0]] = begin_tag
                polarities[row, columns] = labels.polarities.index(mark.polarity)
                if labels.scopes:
                    scopes[row, columns] = labels.scopes.index(mark.scope)
    intents = np.array([labels.intents.index(example.intent) for example in examples])
    sentence_targets: Arrays = {"intents": intents, "acts": acts, "act_mask": act_mask}
    return {**sentence_targets, "tags": tags, "polarities": polarities, "scopes": scopes, "word_mask": word_mask}
