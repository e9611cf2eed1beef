"""Index keys shared by a term's inflected forms: "reading letters" finds "read letter", and «у печі» finds «піч».

The index stores these keys, so a change here needs a new index format.
"""

import re
import unicodedata
from functools import lru_cache

from nlu_engine.knowledge.languages import Language, detect_language
from nlu_engine.ukrainian.characters import unify_apostrophes

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_STRESS_MARK = "\u0301"
_STOP_WORDS = frozenset("a an the to your his her their its my our у в на з із зі до для по за".split())  # noqa: SIM905

_ENGLISH_PLURAL = re.compile(r"'s$|(?<=..[^siu])s$")
_ENGLISH_VERB = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_ENGLISH_TAIL = re.compile(r"(?<=...)e$|(?<=.([^aeiouls]))\1$")
_UKRAINIAN_ENDING = re.compile(
    "(?<=..)(?:(?<=...)(?:(?:[аяиі]|[ую]ва)(?:ти|л[аио])|[аяу]?ють|[аяиіїу]ть|[аяую]є(?:мо|те|ш|ть)?)|"
    "[ая]ми|[ая][хм]|[оеє]ві|ь?о(?:го|му)|[иі]ми|[иі][мхй]|ь?о[юїм]|[еє][юймї]|[ії]в|[аеєиіїоуюяьй])(?:с[яь])?$"
)
# In a closed syllable о and е become і (стола, стіл; печі, піч) or appear from nowhere (квитка, квиток).
_FLEETING_VOWEL = re.compile("(?<=...)[ое](?=[кцн]$)")
_ALTERNATING_VOWEL = re.compile("[ое](?=[^аеєиіїоуюя]$)")
# Before -і, г, к and х become з, ц and с: книга, книзі; річка, річці.
_HARDENED = {"з": "г", "ц": "к", "с": "х"}


def split_words(text: str) -> list[str]:
    """In lower case, without the articles and prepositions that terms include inconsistently."""
    plain = text if text.isascii() else unify_apostrophes(unicodedata.normalize("NFC", text).replace(_STRESS_MARK, ""))
    return [word for word in _WORD.findall(plain.lower()) if word not in _STOP_WORDS]


def build_term_key(term: str) -> str:
    return " ".join(map(stem_word, split_words(term)))


@lru_cache(maxsize=1 << 15)
def stem_word(word: str) -> str:
    return _stem_ukrainian(word) if detect_language(word) is Language.UKRAINIAN else _stem_english(word)


def _stem_english(word: str) -> str:
    word = _ENGLISH_PLURAL.sub("", word)
    if (verb := _ENGLISH_VERB.fullmatch(word)) and len(verb[1]) > 2:
        word = verb[1]
    word = _ENGLISH_TAIL.sub("", word)
    return word[:-1] + "i" if len(word) > 2 and word.endswith("y") else word


def _stem_ukrainian(word: str) -> str:
    word = _UKRAINIAN_ENDING.sub("", word).replace("ь", "")
    word = _ALTERNATING_VOWEL.sub("і", _FLEETING_VOWEL.sub("", word))
    return word[:-1] + _HARDENED.get(word[-1], word[-1]) if len(word) > 2 else word
