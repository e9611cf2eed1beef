"""The words that repairs may lead to, and how likely any string is as a word. `leleka train words` writes the list."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cache, cached_property
from math import log
from pathlib import Path

from nlu_engine.ukrainian.characters import CYRILLIC

_DATA = Path(__file__).parent / "data"
WORDS_FILE = _DATA / "words.tsv"
UNLISTED = -4.0  # Every score here is a log-probability. This one is that of a word missing from the list.

_ALPHABET_SIZE = 38
_TRIGRAM_TRUST = 4.0  # A pair of letters seen this often is trusted half-way about the letter after it.
_IS_CYRILLIC = re.compile(f"[{CYRILLIC}]").match
_UNSPOKEN = re.compile("[ьъ']")


class Lexicon:
    """What only Latin text needs is derived on first use."""

    def __init__(self, table: str) -> None:
        rows = [line.split("\t") for line in table.splitlines()[1:]]
        self.counts = {word: int(count) for word, count, _ in rows}
        self.names = frozenset(word for word, _, is_name in rows if is_name == "1")  # Of places and days.
        self._total = sum(self.counts.values())

    def score_word(self, word: str) -> float:
        if count := self.counts.get(word):
            return log(count / self._total)
        return UNLISTED + self.score_letters("  ", f"{word} ")

    def score_letters(self, before: str, letters: str) -> float:
        """How well these letters follow the last two of `before`. Spaces stand at both ends of a word."""
        text, grams, score = before[-2:] + letters, self._grams, 0.0
        for at in range(len(letters)):
            by_bigram = (grams.get(text[at + 1 : at + 3], 0) + 0.1) / (grams.get(text[at + 1], 0) + _ALPHABET_SIZE)
            seen = grams.get(text[at : at + 3], 0) + _TRIGRAM_TRUST * by_bigram
            score += log(seen / (grams.get(text[at : at + 2], 0) + _TRIGRAM_TRUST))
        return score

    def find_by_sound(self, letters: str) -> list[str]:
        """The words that have these letters once soft signs and apostrophes are left out."""
        return self._by_spoken.get(letters, [])

    def has_sound_prefix(self, letters: str) -> bool:
        at = bisect_left(self._spoken, letters)
        return at < len(self._spoken) and self._spoken[at].startswith(letters)

    @cached_property
    def _cyrillic(self) -> list[str]:
        return list(filter(_IS_CYRILLIC, self.counts))

    @cached_property
    def _by_spoken(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word, spoken in zip(self._cyrillic, drop_unspoken("\n".join(self._cyrillic)).split("\n"), strict=True):
            words[spoken].append(word)
        return words

    @cached_property
    def _spoken(self) -> list[str]:
        return sorted(self._by_spoken)

    @cached_property
    def _grams(self) -> dict[str, int]:
        text = f"  {'  '.join(self._cyrillic)}  "
        grams = Counter(text[at : at + 3] for at in range(len(text) - 2))
        for trigram, count in list(grams.items()):
            grams[trigram[:2]] += count
            grams[trigram[0]] += count
        return grams


def drop_unspoken(letters: str) -> str:
    return _UNSPOKEN.sub("", letters)


def read_data(filename: str) -> str:
    return (_DATA / filename).read_text(encoding="utf-8")


@cache
def load_lexicon() -> Lexicon:
    return Lexicon(read_data(WORDS_FILE.name))
