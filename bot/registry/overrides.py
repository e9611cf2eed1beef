"""Place aliases and FAQ answers that staff add in the console. They are kept in the store, not in faq.yaml."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.store.transaction import Transaction
from common.errors import InputError
from common.texts import format_text
from common.versioning import VersionedFormat
from nlu_engine.aliases import Aliases
from nlu_engine.faq.entries import Entry
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.gazetteer.declension import decline_name
from nlu_engine.gazetteer.folding import fold_spelling
from nlu_engine.ukrainian.lexicon import load_lexicon

OVERRIDES_KEY = "desk:lessons"
MAX_ALIAS_COUNT, MAX_ALIAS_LENGTH, MAX_ALIAS_WORD_COUNT, MAX_FORM_COUNT = 500, 40, 5, 10
MAX_ANSWER_COUNT, MAX_ANSWER_LENGTH, MAX_KEYWORDS_LENGTH = 300, 1000, 300
MAX_EXAMPLE_COUNT, MAX_EXAMPLE_LENGTH = 30, 300
MIN_KEY_LENGTH = 3
COMMON_WORD_COUNT = 10  # An alias must not match a word that occurs this often in the corpus.

_ALIAS_PATTERN = re.compile(rf"\w+(?:['’ʼ`]\w+)?(?:\.?[ .–-]\w+(?:['’ʼ`]\w+)?){{0,{MAX_ALIAS_WORD_COUNT - 1}}}")


class Alias(Struct, frozen=True):
    name: str
    place: str  # A code. In input, also the name of a city or an airport.
    forms: tuple[str, ...] = ()  # Spellings that the declension rules do not give.


class NluOverrides(Struct, frozen=True):
    aliases: dict[str, str] = {}  # To place codes.
    answers: tuple[Entry, ...] = ()
    alias_forms: dict[str, tuple[str, ...]] = {}
    version: Literal[1] = 1

    def list_aliases(self) -> list[Alias]:
        return [Alias(name, code, self.alias_forms.get(name, ())) for name, code in sorted(self.aliases.items())]

    def build_alias_matcher(self) -> Aliases | None:
        return Aliases(self.aliases, self.alias_forms) if self.aliases else None

    def replace_alias(self, old: Alias | None, new: Alias | None) -> NluOverrides:
        """`old` is None to add, and `new` is None to delete. `new` comes from `normalize_alias`."""
        kept = [alias for alias in self.list_aliases() if alias != old]
        if new:
            if len(kept) >= MAX_ALIAS_COUNT:
                raise InputError(format_text("review", "alias.too_many", max_count=MAX_ALIAS_COUNT))
            matcher = Aliases({new.name: new.place}, {new.name: new.forms})
            for other in kept:
                if any(map(matcher.find_alias, (other.name, *other.forms))):
                    place = describe_place(other.place)
                    raise InputError(format_text("review", "alias.exists", alias=other.name, place=place))
            kept.append(new)
        forms = {alias.name: alias.forms for alias in kept if alias.forms}
        return replace(self, aliases={alias.name: alias.place for alias in kept}, alias_forms=forms)

    def replace_answer(self, old: Entry | None, new: Entry | None) -> NluOverrides:
        """As `replace_alias`. `new` takes the position of `old`, or the first one."""
        index = self.answers.index(old) if old in self.answers else 0
        kept = [entry for entry in self.answers if entry != old]
        if new:
            if len(kept) >= MAX_ANSWER_COUNT:
                raise InputError(format_text("review", "answer.too_many", max_count=MAX_ANSWER_COUNT))
            if other := next((entry for entry in kept if _list_triggers(entry) & _list_triggers(new)), None):
                raise InputError(format_text("review", "answer.exists", title=other.title))
            kept.insert(index, new)
        return replace(self, answers=tuple(kept))


OVERRIDES_FORMAT = VersionedFormat("the staff aliases and answers", NluOverrides)


async def read_overrides(transaction: Transaction) -> NluOverrides:
    return await transaction.read_value(OVERRIDES_KEY, OVERRIDES_FORMAT) or NluOverrides()


def normalize_alias(alias: Alias) -> Alias:
    """Raise `InputError` for an `alias` that is malformed, or that would change the meaning of other messages."""
    name, *forms = _normalize_texts([alias.name.lower(), *map(str.lower, alias.forms)]) or [""]
    if len(forms) > MAX_FORM_COUNT:
        raise InputError(format_text("review", "alias.too_many_forms", max_count=MAX_FORM_COUNT))
    if not alias.name.strip() or not all(map(_is_valid_spelling, (name, *forms))):
        limits = {"max_word_count": MAX_ALIAS_WORD_COUNT, "min_length": MIN_KEY_LENGTH, "max_length": MAX_ALIAS_LENGTH}
        raise InputError(format_text("review", "alias.invalid", **limits))
    code, gazetteer = _resolve_place_code(alias.place), load_gazetteer()
    if known := next(filter(gazetteer.is_known_name, (name, *forms, *decline_name(name))), None):
        raise InputError(format_text("review", "alias.known", alias=known))
    matcher = Aliases({name: code}, {name: forms})
    for word, count in load_lexicon().counts.items():
        if count >= COMMON_WORD_COUNT and matcher.find_alias(word):
            raise InputError(format_text("review", "alias.common_word", word=word))
    return Alias(name, code, tuple(forms))


def normalize_answer(entry: Entry) -> Entry:
    """Raise `InputError` for an `entry` that is past a limit, or that would match every message or none."""
    stems = sorted(_normalize_texts(stem.lower() for stem in entry.list_keywords() if any(map(str.isalnum, stem))))
    examples, keywords = _normalize_texts(entry.list_examples()), ", ".join(stems)
    if not (stems or examples):
        raise InputError(format_text("review", "answer.no_questions"))
    if len(keywords) > MAX_KEYWORDS_LENGTH or any(len(stem) < MIN_KEY_LENGTH for stem in stems):
        limits = {"min_length": MIN_KEY_LENGTH, "max_length": MAX_KEYWORDS_LENGTH}
        raise InputError(format_text("review", "answer.invalid_keywords", **limits))
    is_valid = all(len(text) <= MAX_EXAMPLE_LENGTH and _count_letters(text) >= MIN_KEY_LENGTH for text in examples)
    if len(examples) > MAX_EXAMPLE_COUNT or not is_valid:
        limits = {"max_count": MAX_EXAMPLE_COUNT, "min_length": MIN_KEY_LENGTH, "max_length": MAX_EXAMPLE_LENGTH}
        raise InputError(format_text("review", "answer.invalid_examples", **limits))
    if not 0 < len(entry.answer.strip()) <= MAX_ANSWER_LENGTH:
        raise InputError(format_text("review", "answer.invalid_length", max_length=MAX_ANSWER_LENGTH))
    return Entry(keywords=keywords, examples=examples or "", answer=entry.answer.strip())


def _normalize_texts(texts: Iterable[str]) -> list[str]:
    """Collapse whitespace, and drop blank and repeated `texts`."""
    return list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, fold_spelling(text)))


def _is_valid_spelling(text: str) -> bool:
    is_well_formed = len(text) <= MAX_ALIAS_LENGTH and _ALIAS_PATTERN.fullmatch(text) is not None
    return is_well_formed and _count_letters(text) >= MIN_KEY_LENGTH


def _list_triggers(entry: Entry) -> set[object]:
    """Two entries that share one of these would compete for the same message."""
    triggers: set[object] = {fold_spelling(example).strip() for example in entry.list_examples()}
    return triggers | {frozenset(keywords)} if (keywords := entry.list_keywords()) else triggers


def describe_place(code: str) -> str:
    place = load_gazetteer().places.get(code)
    return f"{place.name} ({code})" if place else code


def _resolve_place_code(place: str) -> str:
    gazetteer = load_gazetteer()
    if place in gazetteer.places:
        return place
    match = gazetteer.find_place(place.strip().lower())
    if len(match.codes) == 1 and match.score == 1:
        return match.codes[0]
    candidates = ", ".join(map(describe_place, match.codes))
    raise InputError(
        format_text("review", "alias.ambiguous_place" if candidates else "alias.unknown_place", candidates=candidates)
    )
