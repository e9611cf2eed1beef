"""Static word vectors built from character n-grams. A text's vector is the sum of its words' vectors."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlu_engine.prediction import Token

NGRAM_LENGTHS = (3, 4, 5)
PREFIX_LENGTHS = (6, 7, 8)  # They approximate the stem.
MAX_WORD_LENGTH = 24
WORD_CACHE_SIZE = 2048

type Vectors = NDArray[np.float32]


def select_content_words(tokens: Sequence[Token]) -> list[str]:
    return [token.text[:MAX_WORD_LENGTH] for token in tokens if token.text[:1].isalnum()]


def hash_ngrams(word: str) -> list[int]:
    """The CRC-32 of the whole word, of its prefixes and of its n-grams, with its boundaries marked."""
    text = f"<{word}>"
    ngrams = {text, *(text[:length] for length in PREFIX_LENGTHS)}
    ngrams.update(text[start : start + length] for length in NGRAM_LENGTHS for start in range(len(text) - length + 1))
    return sorted(zlib.crc32(ngram.encode(errors="replace")) for ngram in ngrams)


def find_ngram_rows(hashes: NDArray[np.uint32], word: str) -> tuple[NDArray[np.intp], float]:
    """The indexes of the n-grams of `word` in the sorted `hashes`, and the weight of each in the word's vector."""
    word_hashes = np.array(hash_ngrams(word), np.uint32)
    rows = hashes.searchsorted(word_hashes) % len(hashes)
    return rows[hashes[rows] == word_hashes], len(word_hashes) ** -0.5


def normalize_vectors(vectors: Vectors) -> Vectors:
    """A zero vector stays zero."""
    normalized: Vectors = vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True) + np.float32(1e-12))
    return normalized


class Prototypes(NamedTuple):
    """Unit vectors of what the encoder was trained on. They show when a question is on a subject that an FAQ lacks."""

    topics: Vectors  # The centroid of each paraphrase group.
    negatives: Vectors  # Messages that no FAQ answers.


class WordEncoder:
    """Each of the sorted `hashes` has a row in the int8 `table`, and that row's scale in `scales`."""

    def __init__(self, hashes: NDArray[np.uint32], table: NDArray[np.int8], scales: Vectors) -> None:
        self.hashes, self.table, self.scales = hashes, table, scales
        self.dimension: int = table.shape[1]
        self._get_word_vector = lru_cache(WORD_CACHE_SIZE)(self._encode_word)

    def encode_words(self, words: Sequence[str]) -> Vectors:
        """A row for each word. Its norm is the word's importance."""
        vectors = np.array([self._get_word_vector(word) for word in words], np.float32)
        return vectors.reshape(len(words), self.dimension)

    def _encode_word(self, word: str) -> Vectors:
        rows, weight = find_ngram_rows(self.hashes, word)
        vector: Vectors = (self.scales[rows] * weight) @ self.table[rows].astype(np.float32)
        return vector
