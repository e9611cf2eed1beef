"""Retrieving the entries that are nearest to a question, each with the features that the ranker reads."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from nlu_engine.decoder import compute_softmax
from nlu_engine.faq.encoder import Prototypes, Vectors, WordEncoder, normalize_vectors, select_content_words
from nlu_engine.faq.entries import Entry
from nlu_engine.prediction import Token
from nlu_engine.ukrainian import read_words

NEAREST_COUNT = 5
MAX_KEYWORD_CANDIDATE_COUNT = 2  # Beside the nearest entries.
MAX_TEXT_LENGTH = 300  # The characters of an example or an answer that are encoded.
MAX_ENTRY_WORD_COUNT = 80  # For comparing word by word. Every example counts as a whole.
STEM_LENGTH = 5
ANSWER_WEIGHT, KEYWORD_WEIGHT = 0.7, 0.7  # In an entry's centroid, where each example weighs 1.
TOPIC_TEMPERATURE = 0.07
FEATURE_COUNT = 25


class EncodedText(NamedTuple):
    stems: list[str]
    weights: Vectors  # Each word's importance.
    directions: Vectors  # Each word's unit vector.
    vector: Vectors


class EncodedEntry(NamedTuple):
    entry: Entry
    keywords: frozenset[str]  # In the form of `join_tokens`.
    normalized_examples: list[tuple[str, ...]]
    example_vectors: Vectors
    question: EncodedText  # The words of the examples and the keywords.
    answer: EncodedText
    centroid: Vectors


class Retrieval(NamedTuple):
    entries: list[Entry]
    features: Vectors  # A row for each entry.
    keyword_counts: list[int]
    exact_match: Entry | None  # The first entry that has the question among its examples.


def encode_text(words: Sequence[str], encoder: WordEncoder) -> EncodedText:
    vectors = encoder.encode_words(words)
    stems = [word[:STEM_LENGTH] for word in words]
    return EncodedText(
        stems, np.linalg.norm(vectors, axis=1), normalize_vectors(vectors), normalize_vectors(vectors.sum(0))
    )


def encode_entry(entry: Entry, encoder: WordEncoder) -> EncodedEntry:
    keyword_tokens = [tokens for keyword in entry.list_keywords() if (tokens := read_words(keyword))]
    keyword_words = [word for tokens in keyword_tokens for word in select_content_words(tokens)]
    examples = [words for example in entry.list_examples() if (words := tuple(_read_content_words(example)))]
    example_vectors: Vectors = np.array(
        [encode_text(words, encoder).vector for words in examples or [tuple(keyword_words)]]
    )
    question_words = dict.fromkeys(word for words in (keyword_words, *examples) for word in words)
    answer = encode_text(_read_content_words(entry.answer), encoder)
    total = example_vectors.sum(0) + ANSWER_WEIGHT * answer.vector
    total += KEYWORD_WEIGHT * encode_text(keyword_words, encoder).vector
    return EncodedEntry(
        entry=entry,
        keywords=frozenset(map(_join_tokens, keyword_tokens)),
        normalized_examples=examples,
        example_vectors=example_vectors,
        question=encode_text(list(question_words)[:MAX_ENTRY_WORD_COUNT], encoder),
        answer=answer,
        centroid=normalize_vectors(total),
    )


class FaqIndex:
    """Of entries that score the same, the earlier comes first."""

    def __init__(self, entries: Sequence[EncodedEntry], encoder: WordEncoder, prototypes: Prototypes) -> None:
        self._entries = entries
        self._encoder = encoder
        self._centroids = np.array([each.centroid for each in entries], np.float32).reshape(-1, encoder.dimension)
        self._prototypes = prototypes
        self._topic_similarities = self._centroids @ prototypes.topics.T
        self._stem_counts = Counter(stem for each in entries for stem in set(each.question.stems))
        self._rows_by_example: dict[tuple[str, ...], int] = {}
        self._rows_by_keyword: defaultdict[str, list[int]] = defaultdict(list)
        for row, encoded in enumerate(entries):
            for words in encoded.normalized_examples:
                self._rows_by_example.setdefault(words, row)
            for keyword in encoded.keywords:
                self._rows_by_keyword[keyword].append(row)
        self._keyword_lengths = set(map(len, self._rows_by_keyword))

    def retrieve_entries(self, tokens: Sequence[Token]) -> Retrieval:
        words = select_content_words(tokens)
        question = encode_text(words, self._encoder)
        similarities = self._centroids @ question.vector
        keyword_counts = self._count_keywords(tokens)
        nearest = np.argsort(-similarities, kind="stable")[:NEAREST_COUNT].tolist() if words else []
        by_keywords = sorted(keyword_counts, key=lambda row: (-keyword_counts[row], row))
        rows = list(dict.fromkeys(nearest + by_keywords[:MAX_KEYWORD_CANDIDATE_COUNT]))
        if not rows:
            return Retrieval([], np.empty((0, FEATURE_COUNT), np.float32), [], None)
        rarities = np.array([1 / max(self._stem_counts[stem], 1) for stem in question.stems], np.float32)
        features = [
            (similarities[row], min(keyword_counts[row], 3), *_compare_texts(question, rarities, self._entries[row]))
            for row in rows
        ]
        exact_row = self._rows_by_example.get(tuple(words))
        return Retrieval(
            entries=[self._entries[row].entry for row in rows],
            features=np.hstack([features, self._compare_prototypes(question.vector, rows)], dtype=np.float32),
            keyword_counts=[keyword_counts[row] for row in rows],
            exact_match=None if exact_row is None else self._entries[exact_row].entry,
        )

    def _compare_prototypes(self, vector: Vectors, rows: list[int]) -> Vectors:
        """For each of `rows`, whether it and the question's `vector` are nearest to the same known topics."""
        question, entries = self._prototypes.topics @ vector, self._topic_similarities[rows]
        question_topics = compute_softmax(question / TOPIC_TEMPERATURE)
        entry_topics = compute_softmax(entries / TOPIC_TEMPERATURE)
        columns = (
            np.log(np.sqrt(entry_topics) @ np.sqrt(question_topics)),
            entries @ question_topics,
            entry_topics @ question,
            entries.max(1),
            question.max(),
            (self._prototypes.negatives @ vector).max(),
        )
        return np.column_stack(np.broadcast_arrays(*columns))

    def _count_keywords(self, tokens: Sequence[Token]) -> Counter[int]:
        """How many keywords of each row start a word of `tokens`."""
        text = _join_tokens(tokens)
        starts = [index for index, character in enumerate(text) if character == " "]
        prefixes = {text[start : start + length] for start in starts for length in self._keyword_lengths}
        return Counter(
            row for keyword in self._rows_by_keyword.keys() & prefixes for row in self._rows_by_keyword[keyword]
        )


def _compare_texts(question: EncodedText, rarities: Vectors, entry: EncodedEntry) -> tuple[float, ...]:
    """Sentence similarities, how well each side's words are covered by the other's, and the sizes of both."""
    example_similarities = (entry.example_vectors @ question.vector).tolist()
    word_similarities = question.directions @ entry.question.directions.T
    coverage = word_similarities.max(1, initial=0)
    answer_coverage = (question.directions @ entry.answer.directions.T).max(1, initial=0)
    reverse_coverage = word_similarities.max(0, initial=0)
    shares, entry_shares = _compute_shares(question.weights), _compute_shares(entry.question.weights)
    shared_stems = np.array([stem in entry.question.stems for stem in question.stems], np.float32)
    return (
        max(example_similarities),
        min(example_similarities),
        entry.answer.vector @ question.vector,
        shares @ coverage,
        shares @ np.maximum(coverage, answer_coverage),
        entry_shares @ reverse_coverage,
        (question.weights * coverage**2).max(initial=0),  # The most important word that is matched.
        (question.weights * (1 - coverage)).max(initial=0),  # The most important word that is not.
        (entry.question.weights * (1 - reverse_coverage)).max(initial=0),
        shares @ shared_stems,
        shares @ (shared_stems * rarities),
        float(shared_stems @ rarities) / max(len(shared_stems), 1),
        log1p(len(question.stems)),
        log1p(question.weights.sum()),
        log1p(min(len(entry.normalized_examples), 6)),
        bool(entry.keywords),
        entry.centroid @ entry.answer.vector,
    )


def _compute_shares(weights: Vectors) -> Vectors:
    squares = weights * weights
    shares: Vectors = squares / (squares.sum() + np.float32(1e-9))
    return shares


def _read_content_words(text: str) -> list[str]:
    return select_content_words(read_words(text[:MAX_TEXT_LENGTH]))


def _join_tokens(tokens: Sequence[Token]) -> str:
    """With a space before each word, a keyword can only match at a word's start."""
    return "".join(f" {token.text}" for token in tokens)
