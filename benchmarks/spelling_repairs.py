"""How many words the Ukrainian repairs bring back, and how many correct ones they change.

Usage: python benchmarks/spelling_repairs.py [FILE...], where each file holds well-spelled Ukrainian text.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from nlu_engine.prediction import Token
from nlu_engine.ukrainian import read_words
from nlu_engine.ukrainian.characters import unify_apostrophes
from nlu_engine.ukrainian.latin import has_latin
from nlu_engine.words import split_words
from training.nlu.augment.mistyping import ROMANIZATIONS, TO_US_KEYS
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.formats import read_corpus


def count_spellings(words: tuple[Token, ...]) -> Counter[str]:
    return Counter(word.text for word in words if word.text[0].isalpha())


def count_lost(expected: list[Counter[str]], typed: list[str]) -> tuple[int, int]:
    """How many of the meant words are missing from the repaired texts, and how many were meant."""
    lost = sum((words - count_spellings(read_words(text))).total() for words, text in zip(expected, typed, strict=True))
    return lost, sum(words.total() for words in expected)


def main(files: list[Path]) -> None:
    texts = [example.text.lower() for example in read_corpus(PACKAGED_CORPUS).test if not has_latin(example.text)]
    expected = [count_spellings(read_words(text)) for text in texts]
    tables: dict[str, Mapping[int, str | int]] = {**ROMANIZATIONS, "wrong layout": TO_US_KEYS}
    for name, letters in tables.items():
        lost, total = count_lost(expected, [text.translate(letters) for text in texts])
        print(f"{name}: {1 - lost / total:.1%} of {total} words come back exactly")
    for file in files:
        lines = file.read_text(encoding="utf-8").splitlines()
        lost, total = count_lost([count_spellings(split_words(unify_apostrophes(line))) for line in lines], lines)
        print(f"{file.name}: {lost} of {total} words are changed")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
