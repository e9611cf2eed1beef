"""Bounding the encoder's work: a long message is reduced to the clauses that most likely hold the request."""

from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, groupby

from nlu_engine.prediction import Token
from nlu_engine.tokenizer import Tokenizer

MAX_SUBWORD_COUNT = 256  # About 750 characters of Ukrainian.
MAX_CLAUSE_WORD_COUNT = 12
ELLIPSIS = "…"

_CLAUSE_ENDINGS = frozenset(".!?")


def select_words(words: tuple[Token, ...], tokenizer: Tokenizer, keywords: Container[str]) -> tuple[Token, ...]:
    """`words` if they fit `MAX_SUBWORD_COUNT`. Otherwise an excerpt, with an `ELLIPSIS` token for each omitted range.

    It has the first and the last clause, then those with most `keywords` and numbers, then those nearest the end.
    """
    totals = accumulate(len(tokenizer.get_token_ids(word.text)) for word in words)
    if all(total <= MAX_SUBWORD_COUNT for total in totals):
        return words
    clauses = list(_split_clauses(words))

    def compute_priority(index: int) -> tuple[bool, int, int]:
        keyword_count = sum(2 * (word.text in keywords) + word.text[:1].isdigit() for word in clauses[index])
        return index in (0, len(clauses) - 1), keyword_count, index

    selected, capacity = set(), MAX_SUBWORD_COUNT
    for index in sorted(range(len(clauses)), key=compute_priority, reverse=True):
        capacity -= 1 + sum(len(tokenizer.get_token_ids(word.text)) for word in clauses[index])
        if capacity < 0:
            break
        selected.add(index)
    excerpt: list[Token] = []
    for is_selected, indices in groupby(range(len(clauses)), selected.__contains__):
        run = [word for index in indices for word in clauses[index]]
        excerpt += run if is_selected else [Token(run[0].start, run[-1].end, ELLIPSIS)]
    return tuple(excerpt)


def _split_clauses(words: Sequence[Token]) -> Iterator[Sequence[Token]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.text in _CLAUSE_ENDINGS or end - start == MAX_CLAUSE_WORD_COUNT or end == len(words):
            yield words[start:end]
            start = end
