"""Masking personal names in a message. A false positive hides one word from staff, so the rules favour recall."""

import re
from dataclasses import dataclass
from itertools import pairwise

from nlu_engine.aliases import BEFORE_ACCUSATIVE, BEFORE_GENITIVE, PLACE_LABEL_SUFFIXES
from nlu_engine.context import Prompt
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.prediction import NluPrediction
from nlu_engine.resolvers import name_forms
from nlu_engine.ukrainian.lexicon import load_lexicon

MASK = "***"
PERSONAL_SLOTS = frozenset({"given_name", "surname", "patronymic", "phone", "email", "birth_date", "booking_code"})
PLACE_PROMPTS = frozenset({Prompt.ORIGIN, Prompt.DESTINATION})
MIN_COMMON_WORD_COUNT = 3  # Occurrences in the corpus.
MAX_NAME_COUNT = 10  # The corpus has passengers' names too, so a word this infrequent may still be one.
HOMOGRAPH_FREQUENCY_RATIO = 10

_WORD = re.compile(r"[^\W\d_]+(?:['’ʼ`][^\W\d_]+)*")
_APOSTROPHES = str.maketrans("'’`", "ʼʼʼ")
# No common noun or place name has these endings.
_SURNAME_ONLY_ENDING = re.compile(r"..(?:[еє]нк(?:о|ом|ові)|(?:ч|ш)ук(?:а|у|ом|ові)?|юк(?:ом|ові)?|enko|chuk)$")
# Genitive nouns, and adjectives, have these far more often than surnames do.
_ORDINARY_ENDING = re.compile("(?:ів|їв|ого|ої|ові)$")
# Listed surnames that travellers nearly always use as common nouns.
_COMMON_NOUN = re.compile(r"(?:к[іо]т|зим)\w{0,3}")
# Words that open or close the names of resorts, in any case.
_TOPONYM_PREFIX = re.compile(r"коста|санта?|сан|сент|пла[яй]я?|пунта|порто?|кала|свет[иі]|свят(?:ий|ого|ому|а|ої|у|ій)")
_TOPONYM_NOUN = re.compile(r"(?:бере[гз]|бря[гз]|піск|порт|бухт|заток|остр[іо]в|лагун|рівʼєр|долин)\w{0,3}|б[іе][чй]")
_GENITIVE_ENDING = re.compile("(?:[аиїя]|ого)$")
_INSTRUMENTAL_ENDING = re.compile("[оеє][юм]$|им$")


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    text: str  # Lower case, with ʼ for any apostrophe.
    spellings: frozenset[str]  # `text`, and its Cyrillic reading if it is Latin.
    slot: str  # Of the model's span that covers it, or empty.
    is_capitalized: bool

    @property
    def is_rare(self) -> bool:
        return max(map(_count_occurrences, self.spellings)) <= MAX_NAME_COUNT and not self.is_known_place

    @property
    def is_known_place(self) -> bool:
        return any(map(load_gazetteer().is_known_name, self.spellings))

    @property
    def is_given_name(self) -> bool:
        """«коли» is a form of «Коля», but far more frequent than that name."""
        return any(
            _count_occurrences(spelling) < HOMOGRAPH_FREQUENCY_RATIO * (_count_occurrences(form.nominative) + 1)
            for spelling in self.spellings
            for form in name_forms.find_given_name_forms(spelling)
        )

    @property
    def has_surname_suffix(self) -> bool:
        nominatives = {
            name_forms.restore_nominative(spelling, gender, case)
            for spelling in self.spellings
            for gender in "fm"
            for case in name_forms.Case
            if case is not name_forms.Case.GENITIVE  # `is_surname` matches it, with fewer false positives.
        }
        return any(name_forms.is_surname(each) or name_forms.is_patronymic(each) for each in nominatives)


def is_rare_word(word: str) -> bool:
    return _count_occurrences(word) < MIN_COMMON_WORD_COUNT


def mask_names(prediction: NluPrediction) -> str:
    """Return `prediction.text` with `MASK` for each name that the model tagged or the name lexicon recognizes."""
    text, words = prediction.text, _split_words(prediction)
    name_indexes = {index for index in range(len(words)) if _is_name(words, index, text)}
    # The other part of a full name may be in no lexicon. Two adjacent name words are a full name already.
    for index in [index for index in name_indexes if name_indexes.isdisjoint(_list_neighbours(words, index, text))]:
        name_indexes.update(
            other for other in _list_neighbours(words, index, text) if _completes_name(words[other], words[index])
        )
    is_place_prompt = prediction.context is not None and prediction.context.prompt in PLACE_PROMPTS
    place_indexes = _find_place_pairs(words, text, is_place_prompt)
    place_starts = {words[index].start for index in place_indexes}
    name_indexes -= place_indexes
    ranges = [(words[index].start, words[index].end) for index in name_indexes]
    personal_spans = [span for span in prediction.spans if span.slot in PERSONAL_SLOTS]
    ranges += [(span.start, span.end) for span in personal_spans if span.start not in place_starts]
    parts, position = [], 0
    for start, end in sorted(ranges):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join((*parts, text[position:]))


def _count_occurrences(word: str) -> int:
    return load_lexicon().counts.get(word.replace("ʼ", "'"), 0)


def _split_words(prediction: NluPrediction) -> list[_Word]:
    words = []
    for match in _WORD.finditer(prediction.text):
        (start, end), text = match.span(), match[0].lower().translate(_APOSTROPHES)
        readings = [token.text for token in prediction.words if text.isascii() and start <= token.start < end]
        slot = next((span.slot for span in prediction.spans if span.start <= start < span.end), "")
        is_capitalized = match[0][0].isupper() and not prediction.text.isupper()
        words.append(_Word(start, end, text, frozenset({text, *readings}), slot, is_capitalized))
    return words


def _list_neighbours(words: list[_Word], index: int, text: str) -> list[int]:
    """Return the indexes of the words that only spaces or a hyphen separate from `words[index]`."""
    return [
        right if left == index else left
        for left, right in pairwise(range(max(index - 1, 0), min(index + 2, len(words))))
        if text[words[left].end : words[right].start].isspace() or text[words[left].end : words[right].start] == "-"
    ]


def _find_place_pairs(words: list[_Word], text: str, is_place_prompt: bool) -> set[int]:
    """Return the indexes of the words of two-word place names, which look like full names: «Святий Влас»."""
    indexes = set()
    for index, (first, second) in enumerate(pairwise(words)):
        # In answer to "where?", the model tags an unknown resort as a person too.
        is_person = not is_place_prompt and not PERSONAL_SLOTS.isdisjoint({first.slot, second.slot})
        if not is_person and index + 1 in _list_neighbours(words, index, text) and _is_place_pair(first, second):
            indexes |= {index, index + 1}
    return indexes


def _is_place_pair(first: _Word, second: _Word) -> bool:
    if any(_SURNAME_ONLY_ENDING.search(word.text) for word in (first, second)):
        return False
    if _TOPONYM_PREFIX.fullmatch(first.text):
        return not any(map(name_forms.is_listed_surname, second.spellings))
    if first.is_given_name or second.is_given_name:
        return False
    if _TOPONYM_NOUN.fullmatch(second.text) and first.is_capitalized == second.is_capitalized:
        return True
    is_tagged = first.slot == second.slot and first.slot.endswith(PLACE_LABEL_SUFFIXES)
    return is_tagged and not any(map(name_forms.is_listed_surname, first.spellings | second.spellings))


def _is_name(words: list[_Word], index: int, text: str) -> bool:
    word = words[index]
    if word.slot in PERSONAL_SLOTS:
        return True
    if word.is_known_place or ("date" in word.slot and not word.is_rare):  # «Софія» and «15 марта» are homographs.
        return False
    if not word.is_capitalized and any(map(_COMMON_NOUN.fullmatch, word.spellings)):
        return False
    if word.is_given_name or any(
        name_forms.is_listed_surname(each) or _SURNAME_ONLY_ENDING.search(each) for each in word.spellings
    ):
        return True
    if word.is_rare and word.is_capitalized and word.text.endswith(("енка", "єнка", "енку", "єнку")):
        return True
    if not word.is_rare or _follows_place_preposition(words, index):
        return False
    if word.has_surname_suffix and (word.is_capitalized or not _ORDINARY_ENDING.search(word.text)):
        return True
    neighbours = [words[other] for other in _list_neighbours(words, index, text)]
    is_in_pair = any(other.is_capitalized and other.is_rare for other in neighbours)
    # Unknown towns are capitalized too, but the model tags most of them.
    is_untagged_proper_noun = index > 0 and not word.slot and text[: word.start].rstrip()[-1] not in ".!?"
    return word.is_capitalized and (is_in_pair or is_untagged_proper_noun)


def _follows_place_preposition(words: list[_Word], index: int) -> bool:
    """«до Кранева» and «в Срібні Піски» are places. «у Іванова» and «з Івановим» are people."""
    if (
        index > 1
        and words[index - 1].is_capitalized
        and words[index - 1].text not in BEFORE_GENITIVE | BEFORE_ACCUSATIVE
    ):
        index -= 1
    preposition, text = words[index - 1].text if index else "", words[index].text
    if preposition in BEFORE_GENITIVE:
        return not _INSTRUMENTAL_ENDING.search(text)
    return preposition in BEFORE_ACCUSATIVE and not _GENITIVE_ENDING.search(text)


def _completes_name(word: _Word, name: _Word) -> bool:
    """A given name is usually followed by its surname, and a surname by ordinary text."""
    if word.is_given_name or (word.is_rare and (name.is_given_name or word.start < name.start)):
        return True
    return not word.is_known_place and word.start > 0 and (word.is_capitalized or word.has_surname_suffix)
