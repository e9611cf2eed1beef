"""Tokenizes text against a grammar's word lists, with spelling folding and typo correction.

A file in `words/` has lines of `kind value: forms`; the value may be left out. In a form, `(a|b|)` lists alternatives,
`~` stands for every adjective ending and `_` joins the words of a phrase. A later line wins over an earlier one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from importlib.resources import files
from itertools import product

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nlu_engine.gazetteer.typos import LIKELY, compute_typo_cost


class GrammarToken(Struct, frozen=True):
    kind: str
    name: str = ""  # The value from the word list, or the digits as typed.
    number: Decimal = Decimal(0)


OTHER = GrammarToken("other")  # Kept in the stream, so that «до Рима завтра» is not «до завтра».
AMBIGUOUS = GrammarToken("other", "unclear")  # A typo that could be either of two words.

_AMBIGUOUS_KEY = "?"
_ADJECTIVE_ENDINGS = "(ий|ого|ому|им|а|ої|ій|у|ою|е|і|их|ими|ая|ую|ом|ое|ые|я|ю|яя|ее|его|ем|ей)"
_ALTERNATIVES = re.compile(r"\((.*?)\)")
_LETTERS = str.maketrans("іїйыєэёґ", "ииииееег", "ьъ'ʼ’‘`´ʹ\u0301")
_LOOK_ALIKES = str.maketrans("aceiopxyk", "асеіорхук")
_DIGRAPHS = (("тс", "ц"), ("иа", "я"), ("иу", "ю"), ("ие", "е"), ("шч", "щ"), ("зх", "ж"))
_DOUBLED = re.compile(r"(.)(?=\1)")
_LEXEME = re.compile(
    r"""
    (?P<digits>[0-9]+(?:(?:[.:/][0-9]+)+|(?:(?:,|\ ,\ )[0-9]+(?![.:/]?[0-9]))*))
    (?:(?:\ ?-\ ?|)(?P<ending>[твшгмр]?(?:ого|ому|ий|ій|ої|ой|ое|[аеєуяю])|го|му|й|ї)(?!\w)
      |\ (?P<loose_ending>о?го|му|ий|ій|ої|[тшгм]е)(?!\w))?
    |(?P<word>[^\W\d_]+(?:['’‘`´\u0301][^\W\d_]+)*|[-,+±$€£₴₺₽₸฿₹₩])
    """,
    re.VERBOSE,
)
_BROKEN_APOSTROPHE = re.compile(r"\b(п|дев) ?\W? ?(?=ят)")  # «п"ятниця», «п ятого»
_DASHES = str.maketrans("–—−‑", "----")
_DECIMAL = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_MAX_WORD_LENGTH = 30
_MAX_PHRASE_WORDS = 4
_MIN_TYPO_LENGTH = 5
_MIN_INITIAL_TYPO_LENGTH = 7  # In a shorter word, another first letter makes another word: «банку», «ранку».
_MIN_TWO_TYPO_LENGTH = 10
_FOLDING_EXCEPTIONS = frozenset({"має", "маєм"})  # Not «в мае».


def fold_word(word: str) -> str:
    """One spelling for the Ukrainian, Russian and transliterated forms of a word.

    >>> fold_word("пʼятницю") == fold_word("пятнитсю")
    True
    """
    if not word.isascii():
        word = word.translate(_LOOK_ALIKES)
    word = word.translate(_LETTERS)
    for digraph, letter in _DIGRAPHS:
        word = word.replace(digraph, letter)
    return _DOUBLED.sub("", word)


def is_latin_grammar_word(word: str) -> bool:
    """Whether the lower-case `word` is in Latin letters and belongs to an entry of some word list."""
    return len(word) > 1 and word.isascii() and fold_word(word) in _LATIN_WORDS


class Vocabulary:
    """The words of the named lists. `short_typos` suits a grammar that reads a span alone, with no words around it."""

    def __init__(self, *list_names: str, short_typos: bool = False) -> None:
        self._entries = {_AMBIGUOUS_KEY: AMBIGUOUS}
        for name in list_names:
            self._entries |= _LISTS[name]
        self._phrase_starts = {phrase.split()[0] for phrase in self._entries if " " in phrase}
        self._words = {word for phrase in self._entries for word in phrase.split()}
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        for word in sorted(self._words):
            if len(word) >= _MIN_TYPO_LENGTH - short_typos:
                self._by_length[len(word)].append(word)
        self._correct_cached = lru_cache(maxsize=2048)(self._correct_word)

    def scan_tokens(self, text: str) -> list[GrammarToken]:
        """The text's tokens, the longest phrase first. Words of the kind `filler` are dropped."""
        tokens: list[GrammarToken] = []
        words: list[str] = []
        for lexeme in _LEXEME.finditer(_BROKEN_APOSTROPHE.sub(r"\1", text.translate(_DASHES))):
            if word := lexeme["word"]:
                words += self._correct_cached(word) if len(word) <= _MAX_WORD_LENGTH else ("",)
                continue
            tokens += self._match_phrases(words)
            tokens.append(
                _parse_digit_token(
                    lexeme["digits"].replace(" ", ""), ordinal=bool(lexeme["ending"] or lexeme["loose_ending"])
                )
            )
            words.clear()
        tokens += self._match_phrases(words)
        return [token for token in tokens if token.kind != "filler"]

    def _match_phrases(self, words: list[str]) -> Iterator[GrammarToken]:
        index = 0
        while index < len(words):
            size = min(_MAX_PHRASE_WORDS, len(words) - index) if words[index] in self._phrase_starts else 1
            while size > 1 and " ".join(words[index : index + size]) not in self._entries:
                size -= 1
            yield self._entries.get(" ".join(words[index : index + size]), OTHER)
            index += size

    def _correct_word(self, typed: str) -> tuple[str, ...]:
        """The listed word for `typed`, two listed words that were concatenated, or an empty string."""
        word = fold_word(typed)
        if typed in _FOLDING_EXCEPTIONS:
            return ("",)
        if word in self._words:
            return (word,)
        if any(word in entries for entries in _LISTS.values()):
            return ("",)
        for split_index in range(1, len(word) - 3):
            if len(word) > 5 and word[:split_index] in self._words and word[split_index:] in self._words:
                return word[:split_index], word[split_index:]
        return (self._find_nearest(word),)

    def _find_nearest(self, word: str) -> str:
        """The nearest listed word, or `_AMBIGUOUS_KEY` when two entries («серпня», «червня») are equally near."""
        candidates = self._find_within_distance(word, 1) or (
            self._find_within_distance(word, 2) if len(word) >= _MIN_TWO_TYPO_LENGTH else []
        )
        if len(word) < _MIN_INITIAL_TYPO_LENGTH and all(known[0] != word[0] for known in candidates):
            return ""
        if self._are_ambiguous(candidates):
            costs = {known: compute_typo_cost(word, known, 2) for known in candidates}
            candidates = [known for known in candidates if costs[known] == min(costs.values()) <= LIKELY]
            if not candidates or self._are_ambiguous(candidates):
                return _AMBIGUOUS_KEY
        return max(candidates, key=self._entries.__contains__, default="")

    def _are_ambiguous(self, words: list[str]) -> bool:
        return len({self._entries[word] for word in words if word in self._entries}) > 1

    def _find_within_distance(self, word: str, max_edits: int) -> list[str]:
        return [
            known
            for length in range(len(word) - max_edits, len(word) + max_edits + 1)
            for known, _, _ in process.extract(
                word, self._by_length[length], scorer=OSA.distance, score_cutoff=max_edits, limit=None
            )
        ]


def _parse_digit_token(typed: str, *, ordinal: bool) -> GrammarToken:
    """A `number` or an `ordinal`, or `digits` for a run with separators, which each grammar reads its own way."""
    if len(typed) > _MAX_WORD_LENGTH:
        return OTHER
    number = Decimal(typed.replace(",", ".") if _DECIMAL.fullmatch(typed) else 0)
    if not typed.isdigit():
        return GrammarToken("digits", typed, number)
    return GrammarToken("ordinal" if ordinal else "number", typed, number)


def _parse_word_list(text: str) -> dict[str, GrammarToken]:
    entries = {}
    for line in text.splitlines():
        if not line or line.startswith("#"):
            continue
        head, forms = line.split(": ")
        kind, _, value = head.partition(" ")
        is_number = _DECIMAL.fullmatch(value.lstrip("-"))
        token = GrammarToken(kind, number=Decimal(value)) if is_number else GrammarToken(kind, value)
        for form in forms.replace("~", _ADJECTIVE_ENDINGS).split():
            for parts in product(*(part.split("|") for part in _ALTERNATIVES.split(form))):
                entries[fold_word("".join(parts).replace("_", " "))] = token
    return entries


_LISTS = {
    file.name.removesuffix(".txt"): _parse_word_list(file.read_text(encoding="utf-8"))
    for file in (files(__package__) / "words").iterdir()
}
_LATIN_WORDS = frozenset(
    word for entries in _LISTS.values() for phrase in entries if phrase.isascii() for word in phrase.split()
)
