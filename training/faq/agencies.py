"""Simulated agencies: an FAQ drawn from held-out topics, with questions that it does and does not answer."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from random import Random
from typing import NamedTuple

from nlu_engine.faq.encoder import Prototypes, WordEncoder
from nlu_engine.faq.entries import Entry
from nlu_engine.faq.index import FaqIndex, Retrieval, encode_entry
from nlu_engine.ukrainian import read_words
from training.faq.dataset import EXAMPLE_COUNT, FaqDataset, Topic

ENTRY_COUNTS = (5, 10, 20, 20, 30, 60)
EXAMPLE_COUNTS = (0, 1, 2, 2, 2, 2, 3, 5)
KEYWORDS_PROBABILITY = 0.7
PLAIN_ANSWER_PROBABILITY = 0.1
PLAIN_ANSWER = "Так, запитайте про це менеджера."  # It says nothing of the subject.
QUERIES_PER_ENTRY = 3
NEGATIVES_PER_KIND = 20


class QueryKind(StrEnum):
    SEEN_TOPIC = "seen_topic"
    UNSEEN_TOPIC = "unseen_topic"
    OTHER_TOPIC = "other_topic"  # A travel question that the FAQ lacks, which may be a near miss.
    UNRELATED = "unrelated"
    DIALOGUE_TURN = "dialogue_turn"


class Query(NamedTuple):
    kind: QueryKind
    retrieval: Retrieval
    expected: Entry | None


def simulate_queries(
    dataset: FaqDataset, encoder: WordEncoder, prototypes: Prototypes, agency_count: int, rng: Random, is_varied: bool
) -> Iterator[Query]:
    """Unless `is_varied`, each agency has 20 entries, each with two examples, keywords and an answer."""
    read_cached = cache(read_words)
    for _ in range(agency_count):
        topics = rng.sample(dataset.topics, len(dataset.topics))
        entry_count = min(rng.choice(ENTRY_COUNTS) if is_varied else 20, len(topics) // 2)
        entries = [_vary_entry(topic, rng) if is_varied else _build_entry(topic) for topic in topics[:entry_count]]
        index = FaqIndex([encode_entry(entry, encoder) for entry in entries], encoder, prototypes)
        for topic, entry in zip(topics, entries, strict=False):
            kind = QueryKind.UNSEEN_TOPIC if topic.is_unseen else QueryKind.SEEN_TOPIC
            questions = [text for text in topic.questions[EXAMPLE_COUNT:] if text not in entry.examples]
            for text in rng.sample(questions, len(questions))[:QUERIES_PER_ENTRY]:
                yield Query(kind, index.retrieve_entries(read_cached(text)), entry)
        negatives = {
            QueryKind.OTHER_TOPIC: [text for topic in topics[entry_count:] for text in topic.questions],
            QueryKind.UNRELATED: dataset.unrelated,
            QueryKind.DIALOGUE_TURN: dataset.dialogue_turns,
        }
        for kind, texts in negatives.items():
            for text in rng.choices(texts, k=NEGATIVES_PER_KIND):
                yield Query(kind, index.retrieve_entries(read_cached(text)), None)


def _build_entry(topic: Topic) -> Entry:
    return Entry(keywords=topic.keywords, examples=topic.questions[:EXAMPLE_COUNT], answer=topic.answer)


def _vary_entry(topic: Topic, rng: Random) -> Entry:
    examples = topic.questions[: rng.choice(EXAMPLE_COUNTS)]
    return Entry(
        keywords=topic.keywords if not examples or rng.random() < KEYWORDS_PROBABILITY else "",
        examples=examples,
        answer=PLAIN_ANSWER if rng.random() < PLAIN_ANSWER_PROBABILITY else topic.answer,
    )
