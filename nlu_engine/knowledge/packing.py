"""A question and all its choices as one token sequence, the same in training and serving.

The question is encoded once instead of once for each choice, which is a third of the work. Each choice's positions
start right after the question, and choices do not attend to each other, so the scores are independent of their order.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlu_engine.knowledge.evidence import Context, Support
from nlu_engine.knowledge.questions import Question
from nlu_engine.labels import Floats
from nlu_engine.tokenizer import Tokenizer

# A longer question is truncated on the left, and any other text on the right.
MAX_SHARED_TOKENS = 128
MAX_QUESTION_TOKENS = 256
MAX_CHOICE_TOKENS = 64
MAX_FACT_TOKENS = 32
POSITION_COUNT = 1 + MAX_SHARED_TOKENS + MAX_QUESTION_TOKENS + MAX_CHOICE_TOKENS + 1 + MAX_FACT_TOKENS
QUESTION_SEGMENT, PADDING_SEGMENT = 0, -1  # Segment ids. Those of the choices start at 1.
MASKED_LOGIT = -1e4


class Row(NamedTuple):
    token_ids: list[int]
    positions: list[int]
    segment_ids: list[int]
    spans: list[slice]  # Of each choice, without its facts.
    support: list[Support]
    facts: list[tuple[str, ...]]  # For each choice, the facts whose tokens it attends to.


class Batch(NamedTuple):
    pieces: NDArray[np.int32]
    positions: NDArray[np.int32]
    attention: Floats  # Rows × 1 × tokens × tokens, added to the attention scores.
    pooling: Floats  # Rows × choices × tokens: a choice's score is the mean over its tokens.
    support: Floats  # Rows × choices × the fields of Support.


def encode_question(question: Question, context: Context, tokenizer: Tokenizer, fact_count: int) -> Row:
    """The encoder reads the first `fact_count` facts of each choice."""

    def tokenize_texts(*texts: str) -> list[int]:
        return [token_id for text in texts for word in text.split() for token_id in tokenizer.get_token_ids(word)]

    def clip_facts(facts: Sequence[str], max_token_count: int) -> tuple[str, ...]:
        """The words of `facts` that begin within `max_token_count` tokens. A clipped fact ends in an ellipsis."""
        clipped, token_count = [], 0
        for fact in facts:
            words = fact.split()
            *starts, token_count = accumulate((len(tokenize_texts(word)) for word in words), initial=token_count)
            if word_count := sum(start < max_token_count for start in starts):
                clipped.append(" ".join(words[:word_count]) + "…" * (word_count < len(words)))
        return tuple(clipped)

    shared_facts = clip_facts(context.shared, MAX_SHARED_TOKENS)
    question_ids = tokenize_texts("Q:", question.text, "A:")[-MAX_QUESTION_TOKENS:]
    token_ids = [tokenizer.bos_id, *tokenize_texts(*context.shared)[:MAX_SHARED_TOKENS], *question_ids]
    prefix_length = len(token_ids)
    row = Row(
        token_ids,
        list(range(prefix_length)),
        [QUESTION_SEGMENT] * prefix_length,
        [],
        [choice.support for choice in context.choices],
        [],
    )
    for segment_id, (choice, evidence) in enumerate(zip(question.choices, context.choices, strict=True), 1):
        choice_ids = [*tokenize_texts(choice)[:MAX_CHOICE_TOKENS], tokenizer.eos_id]
        row.spans.append(slice(len(token_ids), len(token_ids) + len(choice_ids)))
        facts = evidence.facts[:fact_count]
        row.facts.append(shared_facts + clip_facts(facts, MAX_FACT_TOKENS))
        choice_ids += tokenize_texts(*facts)[:MAX_FACT_TOKENS]
        row.token_ids.extend(choice_ids)
        row.positions.extend(range(prefix_length, prefix_length + len(choice_ids)))
        row.segment_ids.extend([segment_id] * len(choice_ids))
    return row


def collate_rows(rows: Sequence[Row]) -> Batch:
    length, choices = max(len(row.token_ids) for row in rows), max(len(row.spans) for row in rows)
    token_ids, positions, segment_ids = np.zeros((3, len(rows), length), np.int32)
    segment_ids[:] = PADDING_SEGMENT
    pooling = np.zeros((len(rows), choices, length), np.float32)
    support = np.zeros((len(rows), choices, len(Support._fields)), np.float32)
    for row_index, row in enumerate(rows):
        unpadded = row_index, slice(len(row.token_ids))
        token_ids[unpadded], positions[unpadded], segment_ids[unpadded] = row.token_ids, row.positions, row.segment_ids
        support[row_index, : len(row.spans)] = row.support
        for choice, span in enumerate(row.spans):
            pooling[row_index, choice, span] = 1 / (span.stop - span.start)
    query_segments, key_segments = segment_ids[:, None, :, None], segment_ids[:, None, None, :]
    is_visible = (
        (key_segments == query_segments)
        | (key_segments == QUESTION_SEGMENT)
        | ((query_segments == QUESTION_SEGMENT) & (key_segments != PADDING_SEGMENT))
    )
    attention = np.where(is_visible, np.float32(0), np.float32(MASKED_LOGIT))
    return Batch(token_ids, positions, attention, pooling, support)
