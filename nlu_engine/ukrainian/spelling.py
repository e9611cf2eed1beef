"""Repairs within one word: letters from the other alphabet, stretched letters and missing spaces."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from nlu_engine.prediction import Token
from nlu_engine.ukrainian.characters import CYRILLIC, unify_apostrophes
from nlu_engine.ukrainian.keyboard import TO_UKRAINIAN
from nlu_engine.ukrainian.lexicon import load_lexicon
from nlu_engine.ukrainian.spacing import split_joined_words
from nlu_engine.words import split_words

MAX_REPAIRED_WORD_LENGTH = 48  # Characters. It bounds the work on a word, and the memory of the caches.

LATIN_TWINS = "aceiopxykmtïëáéíóúýàèòABCEHIKMOPTXYÏ"
CYRILLIC_TWINS = "асеіорхукмтїёаеіоиуаеоАВСЕНІКМОРТХУЇ"
_TO_CYRILLIC = str.maketrans(LATIN_TWINS, CYRILLIC_TWINS)
_TO_LATIN = str.maketrans("асеіорхукАВСЕНІКМОРТХУ", "aceiopxykABCEHIKMOPTXY")

_ONE_ALPHABET = re.compile(f"[{CYRILLIC}]+(?:'[{CYRILLIC}]+)*|[^{CYRILLIC}']+(?:'[^{CYRILLIC}']+)*")
_CYRILLIC_WORD = re.compile(f"[{CYRILLIC}']+")
_REPEATED = re.compile(r"([^\W\d])\1+")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_COMMON = 10  # Times in the corpus.


def tokenize_and_repair(text: str) -> tuple[Token, ...]:
    text = unify_apostrophes(text)
    listed = load_lexicon().counts
    words: list[Token] = []
    for word in split_words(text):
        if word.text in listed or not word.text[0].isalpha() or len(word.text) > MAX_REPAIRED_WORD_LENGTH:
            words.append(word)
        else:
            words += shift_tokens(_repair_word(text[word.start : word.end]), word.start)
    return tuple(words)


def shift_tokens(words: Iterable[Token], by: int) -> Iterator[Token]:
    return (Token(word.start + by, word.end + by, word.text) for word in words)


def collapse_repeats(word: str) -> str:
    """«даааа» is «да» and «ніццца» is «ніцца». A mere pair is shortened only at the end of a common word: «такк»."""
    counts = load_lexicon().counts
    if word in counts:
        return word
    if not _STRETCHED.search(word):
        return word[:-1] if word[-2:] == word[-1] * 2 and counts.get(word[:-1], 0) >= _COMMON else word
    shorter = _STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word), _REPEATED.sub(r"\1", word)
    return max(shorter, key=lambda spelling: counts.get(spelling, 0))


@lru_cache(maxsize=4096)
def _repair_word(typed: str) -> tuple[Token, ...]:
    words = []
    for run in _ONE_ALPHABET.finditer(_unify_script(typed)):
        start = run.start()
        for part in split_joined_words(run[0]):
            spelling = part.lower()
            words.append(
                Token(start, start + len(part), collapse_repeats(spelling) if _is_cyrillic(part) else spelling)
            )
            start += len(part)
    return tuple(words)


def _unify_script(typed: str) -> str:
    """Put a word of two alphabets into one, letter for letter. «LOTом» cannot be, and is left to be cut in two."""
    if _ONE_ALPHABET.fullmatch(typed):
        return typed
    cyrillic, latin = typed.translate(_TO_CYRILLIC), typed.translate(_TO_LATIN)
    switched_midway = "'".join(part.translate(TO_UKRAINIAN) for part in typed.split("'"))
    for spelling in (cyrillic, latin, switched_midway):
        if spelling.lower() in load_lexicon().counts:
            return spelling
    if _is_cyrillic(cyrillic):
        return cyrillic
    # In «уLondon» the first letter is a preposition, though it has a Latin twin.
    return latin if latin.isascii() and typed[1:].lower() not in load_lexicon().names else typed


def _is_cyrillic(word: str) -> bool:
    return _CYRILLIC_WORD.fullmatch(word) is not None
