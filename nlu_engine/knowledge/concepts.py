"""Finding the phrases of a text that may be concepts of the graph."""

from functools import cache
from pathlib import Path

from nlu_engine.knowledge.stems import split_words, stem_word

COMMON_WORDS_FILE = Path(__file__).parent / "data" / "common_words.txt"
MAX_PHRASE_WORD_COUNT = 3


def extract_phrase_keys(text: str) -> list[str]:
    """Return the keys of the n-grams of `text` that end in a content word, longest first."""
    text_words = split_words(text)
    stems = [stem_word(word) for word in text_words]
    common = _load_common_words()
    ends = [end for end, word in enumerate(text_words, 1) if word not in common]
    sizes = range(MAX_PHRASE_WORD_COUNT, 0, -1)
    return list(dict.fromkeys(" ".join(stems[end - size : end]) for size in sizes for end in ends if end >= size))


@cache
def _load_common_words() -> frozenset[str]:
    return frozenset(COMMON_WORDS_FILE.read_text("utf-8").split())
