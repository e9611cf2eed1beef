"""Computing logits for texts of any length with an encoder that takes a short window at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlu_engine.context import NluContext
from nlu_engine.features import compute_shapes, encode_context
from nlu_engine.labels import OUTSIDE, Labels, Logits
from nlu_engine.prediction import Token
from nlu_engine.tokenizer import MAX_WORD_SUBWORD_COUNT, Tokenizer

WINDOW = 96  # Subwords.
OVERLAP = (
    3  # Words that a window includes on each side of those that it labels, within `MAX_WORD_SUBWORD_COUNT` subwords.
)


class EncodedText(NamedTuple):
    token_ids: list[tuple[int, ...]]  # For each word.
    shapes: list[int]  # For each word.
    context: list[bool]


class InputRow(NamedTuple):
    """One input sequence of the encoder, with its BOS and EOS."""

    token_ids: list[int]
    shapes: list[int]  # For each subword.
    context: list[bool]


class Window(NamedTuple):
    text: EncodedText
    labelled: slice


Encoder = Callable[[list[InputRow]], list[Logits]]  # `Logits.words` has a row for each subword.


def encode_text(
    text: str, words: Sequence[Token], context: NluContext | None, tokenizer: Tokenizer, labels: Labels
) -> EncodedText:
    token_ids = [tokenizer.get_token_ids(word.text) for word in words]
    return EncodedText(token_ids, compute_shapes(text, words), encode_context(context, labels.context_features))


def build_input_row(text: EncodedText, tokenizer: Tokenizer) -> InputRow:
    shapes = [shape for ids, shape in zip(text.token_ids, text.shapes, strict=True) for _ in ids]
    token_ids = [tokenizer.bos_id, *chain.from_iterable(text.token_ids), tokenizer.eos_id]
    return InputRow(token_ids, [0, *shapes, 0], text.context)


def pad_rows(rows: Sequence[InputRow]) -> dict[str, NDArray[np.generic]]:
    """`rows` as one zero-padded batch, keyed by ONNX input name."""
    lengths = np.array([len(row.token_ids) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    token_ids, shapes = np.zeros((2, *mask.shape), np.int32)
    token_ids[mask] = list(chain.from_iterable(row.token_ids for row in rows))
    shapes[mask] = list(chain.from_iterable(row.shapes for row in rows))
    context = np.array([row.context for row in rows], np.float32)
    return {"pieces": token_ids, "mask": mask.astype(np.int32), "shapes": shapes, "context": context}


def compute_logits(texts: Sequence[EncodedText], tokenizer: Tokenizer, encode: Encoder, tag_count: int) -> list[Logits]:
    """Pass all windows to `encode` at once, and return logits with a row for each word."""
    windows_by_text = [list(_split_windows(text)) for text in texts]
    windows = list(chain.from_iterable(windows_by_text))
    rows = [build_input_row(window.text, tokenizer) for window in windows]
    pooled = map(_pool_subwords, windows, encode(rows), strict=True)
    return [_merge_windows(list(islice(pooled, len(group))), tag_count) for group in windows_by_text]


def _split_windows(text: EncodedText) -> Iterator[Window]:
    token_ids, labelled_end = text.token_ids, 0
    while True:
        start = end = labelled_end - _count_overlap_words(token_ids[:labelled_end])
        capacity = WINDOW
        while end < len(token_ids) and len(token_ids[end]) <= capacity:
            capacity -= len(token_ids[end])
            end += 1
        part = EncodedText(token_ids[start:end], text.shapes[start:end], text.context)
        if end == len(token_ids):
            yield Window(part, slice(labelled_end - start, None))
            return
        # A window holds at least eight words, so `labelled_end` always advances.
        overlap = _count_overlap_words(part.token_ids)
        yield Window(part, slice(labelled_end - start, -overlap))
        labelled_end = end - overlap


def _count_overlap_words(token_ids: list[tuple[int, ...]]) -> int:
    """How many of the last words of `token_ids` overlap the next window."""
    return sum(total <= MAX_WORD_SUBWORD_COUNT for total in accumulate(map(len, reversed(token_ids[-OVERLAP:]))))


def _pool_subwords(window: Window, logits: Logits) -> Logits:
    """A word's logits are the mean over its subwords."""
    counts = [len(ids) for ids in window.text.token_ids]
    starts = list(accumulate(counts, initial=1))
    sums = np.add.reduceat(logits.words, starts)[:-1]
    sums /= np.array(counts, np.float32)[:, None]
    return Logits(logits.sentence, sums[window.labelled])


def _merge_windows(parts: list[Logits], tag_count: int) -> Logits:
    """The window with most words in spans gives the sentence logits, since the request may follow a long story."""
    if len(parts) == 1:
        return parts[0]
    densest = max(parts, key=lambda part: int((part.words[:, :tag_count].argmax(axis=1) != OUTSIDE).sum()))
    return Logits(densest.sentence, np.concatenate([part.words for part in parts]))
