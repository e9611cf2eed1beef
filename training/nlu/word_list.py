"""Deriving the word list that the Ukrainian repairs use, from the training split and the gazetteer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from nlu_engine.gazetteer import tables
from nlu_engine.ukrainian.characters import CYRILLIC, simplify_characters, unify_apostrophes
from nlu_engine.words import split_words
from training.nlu.example import Example
from training.nlu.segments import split_example

_NAME_SLOTS = ("city_name", "airport_name", "state_name", "day_name", "month_name", "today_relative")
_FOREIGN_SLOTS = ("airline_name", "_code")
_PERSONAL_SLOTS = ("given_name", "surname", "patronymic", "email", "booking_code")  # In Latin letters, not words.
_MIN_NAME_LENGTH = 4  # From the corpus, which also has abbreviations: «Довер» is not «до вер».
_STRETCHED_RATIO = 50  # «такк» is this many times rarer than «так», so it is no word.
_GAZETTEER_COUNT = 2  # A name that the corpus lacks counts as a rare word.

_CYRILLIC = re.compile(f"[{CYRILLIC}]")
_ONE_ALPHABET = re.compile(f"[{CYRILLIC}']+|[a-zà-ž']+")
_MISTYPED = re.compile(r"(.)\1\1|[а-яіїєґ][А-ЯІЇЄҐ]")


def derive_word_list(examples: Sequence[Example]) -> str:
    """A TSV table: each word, how often it occurs, and whether it names a place or a day by itself."""
    counts: Counter[str] = Counter()
    names = set()
    for example in examples:
        # Without Cyrillic around them, Latin letters are mostly the very mistyping that the list is to repair.
        mostly_cyrillic = 2 * len(_CYRILLIC.findall(example.text)) > sum(map(str.isalpha, example.text))
        for segment in split_example(example):
            foreign_allowed = segment.slot.endswith(_FOREIGN_SLOTS) or mostly_cyrillic
            foreign_allowed &= segment.slot not in _PERSONAL_SLOTS
            words = [word for word in _extract_words(segment.text) if foreign_allowed or _CYRILLIC.match(word)]
            counts.update(words)
            is_name = segment.slot.endswith(_NAME_SLOTS) and segment.is_value
            if is_name and len(words) == 1 and len(words[0]) >= _MIN_NAME_LENGTH:
                names.add(words[0])
    for word in [word for word in counts if word[-2:] == word[-1] * 2]:
        if counts[word[:-1]] > _STRETCHED_RATIO * counts[word]:
            del counts[word]
    for name, is_place in _list_gazetteer_names():
        words = _extract_words(name)
        for word in words:
            if len(word) > 2:  # The «Da» of «Da Nang» is far more often «да».
                counts[word] = max(counts[word], _GAZETTEER_COUNT)
        if is_place and len(words) == 1 and words[0] in counts:
            names.add(words[0])
    rows = (f"{word}\t{counts[word]}\t{word in names:d}\n" for word in sorted(counts))
    return "word\tcount\tis_name\n" + "".join(rows)


def _extract_words(text: str) -> list[str]:
    plain = unify_apostrophes(simplify_characters(text).text)
    return [
        word.text
        for word in split_words(plain)
        if word.text[0].isalpha()
        and _ONE_ALPHABET.fullmatch(word.text)
        and not _MISTYPED.search(plain, word.start, word.end)
    ]


def _list_gazetteer_names() -> Iterator[tuple[str, bool]]:
    cities = list(tables.read_cities())
    airports = tables.read_airports({city.code: city for city, _ in cities})
    for place, aliases in (*cities, *airports, *tables.read_countries()):
        yield from ((name, True) for name in (*place.forms, *aliases))
    for airline, aliases in tables.read_airlines():
        yield from ((name, False) for name in (airline.name, *aliases))
