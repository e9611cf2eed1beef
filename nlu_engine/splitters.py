"""The ways of cutting a text into words that a model can be trained with."""

from collections.abc import Callable
from typing import Literal

from nlu_engine.prediction import Token
from nlu_engine.words import split_words

Language = Literal["ukrainian", "any"]
Splitter = Callable[[str], tuple[Token, ...]]


def get_splitter(language: Language) -> Splitter:
    if language == "any":
        return split_words
    from nlu_engine.ukrainian import read_words  # Loads word lists that other languages have no use for.

    return read_words


def load_keywords(language: Language) -> frozenset[str]:
    """The names of places and days, which mark the clauses of a long message that may hold a request."""
    if language == "any":
        return frozenset()
    from nlu_engine.ukrainian.lexicon import load_lexicon

    return load_lexicon().names
