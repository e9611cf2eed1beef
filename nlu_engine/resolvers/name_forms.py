"""The declension of given names and surnames. Words are lower case, with ʼ for any apostrophe."""

import re
from collections import defaultdict
from collections.abc import Iterator, KeysView
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from msgspec import Struct

from nlu_engine.resolvers.passport import romanize_name


class Case(Enum):
    NOMINATIVE = auto()
    GENITIVE = auto()  # Also the accusative, whose endings never conflict with it.
    DATIVE = auto()
    INSTRUMENTAL = auto()


class GivenNameForm(Struct, frozen=True):
    nominative: str
    gender: str
    case: Case


type Rules = tuple[tuple[str, str], ...]  # Pairs of an ending's pattern and its replacement. The first match applies.

# A nominative ending, and the genitive, dative and instrumental endings that replace it, Ukrainian and Russian.
_PARADIGMS = (
    ("ія", "ії ію", "ії", "ією"),
    ("ия", "ии ию", "ии", "ией"),
    ("(?<=[аеоуйʼь])я", "ї ю и", "ї е", "єю ей"),
    ("я", "і ю и", "і е", "ею ей"),
    ("га", "ги гу", "зі ге", "гою гой"),
    ("ка", "ки ку", "ці ке", "кою кой"),
    ("а", "и у ы і", "і е", "ою ой ею ей"),
    ("й", "я", "ю єві", "єм ем"),
    ("ь", "я", "ю еві", "ем"),
    ("о", "а", "у ові", "ом"),
    ("(?<=[ао]р)", "а я", "у ю ові еві", "ом ем"),
    ("(?<=[бвгґджзклмнпрстфхцчш])", "а", "у ові", "ом ем"),
)
_OBLIQUE_STEMS = {
    "лев": "льв", "павел": "павл", "пётр": "петр", "федір": "федор", "сидір": "сидор", "яків": "яков", "кіт": "кот",
    "орел": "орл", "сокіл": "сокол", "вітер": "вітр", "кисіль": "кисель", "півень": "півнь", "заєць": "зайць",
    "коломієць": "коломійць", "швець": "шевць", "кравець": "кравць", "соловей": "соловʼй",
}  # fmt: skip
_IRREGULAR_FORMS = {"любові": "любов", "любовʼю": "любов", "любови": "любовь", "любовью": "любовь"}

_FIRST_DECLENSION: dict[Case, Rules] = {
    Case.GENITIVE: (("(?<=[жчшщ])і", "а"), ("[иыу]", "а"), ("[іїю]", "я")),
    Case.DATIVE: (("оці", "ока"), ("ці", "ка"), ("зі", "га"), ("[іе]", "а")),
    Case.INSTRUMENTAL: (("о[юй]", "а"), ("[еє]ю", "я")),
}
_MALE_STEM_RULES: Rules = (
    ("(?<=[аеиіоуяюї])к", "к"), ("к", "ко"), ("йл", "йло"), ("(?<=[аеиіоуяюї])йць", "єць"), ("(?<![еиі])ьць", "ець"),
    ("(?<![аеиіоуяює])ць", "ець"), ("(?<=[аеиіоуяю])ь", "й"), ("рь", "р"),
)  # fmt: skip
_MALE_ENDINGS: dict[Case, Rules] = {
    Case.GENITIVE: (("ього", "ій"), ("ого", "ий"), ("а", ""), ("я", "ь")),
    Case.DATIVE: (
        ("ьому", "ій"),
        ("ому", "ий"),
        ("ові", ""),
        ("(?<=[жчш])еві", ""),
        ("[еє]ві", "ь"),
        ("ю", "ь"),
        ("у", ""),
    ),
    Case.INSTRUMENTAL: (
        ("(?<=[оеє]в)[иы]м", ""),
        ("(?<=[иі]н)[иы]м", ""),
        ("[иы]м", "ий"),
        ("ом", ""),
        ("(?<=[жчш])ем", ""),
        ("[еє]м", "ь"),
    ),
}
_FEMALE_ENDINGS: dict[Case, Rules] = {
    Case.GENITIVE: (
        ("ьої", "я"),
        ("ої", "а"),
        ("(?<=[оеє]в)ой", "а"),
        ("(?<=ин)ой", "а"),
        ("(?<=...)ой", "ая"),
        ("ую", "ая"),
    ),
    Case.DATIVE: (("(?<=ьк|[оеє]в|[иі]н)ій", "а"), ("(?<=[оеє]в|ин)ой", "а"), ("(?<=ск)ой", "ая")),
    Case.INSTRUMENTAL: (("(?<=ск)ой", "ая"),),
}
_PLURAL_ENDINGS: Rules = (
    ("(?<=[оеє]в|[иі]н)(?:и|ы|і|их|ых)", ""), ("(?<=[сцз]ьк)(?:і|их)", "ий"), ("(?<=[сц]к)(?:ие|их)", "ий"),
    ("(?<=[жчшр]н)(?:і|их)", "ий"), ("(?<=[жчшр])і", ""), ("(?<=[лнц])і", "ь"), ("[иы]", ""),
    ("(?<=[ую]к|нк|ик)(?:ів|ов)", ""),
)  # fmt: skip
# On romanized surnames, so that they also apply to Latin input.
_GENDER_ENDINGS: dict[str, Rules] = {
    "f": (("(?<=SK|CK)[IY]", "A"), ("YI", "A"), ("(?<=...[OE]V)", "A"), ("(?<=...IN)", "A")),
    "m": (("(?<=[SZ]K)A(?:IA)?", "YI"), ("(?<=...[OE]V)A", ""), ("(?<=...IN)A", ""), ("(?<=[ZR]HN|.[RL]N)A", "YI")),
}
_SURNAME_SUFFIX = re.compile(
    r".{2}(?:NKO|[CS]HKO|[IY]KO|[IC]UK|HUK|YUK|[NLR]YK|[CS]HAK|IAK|[SZ]K(?:YI|A|Y|I|AIA|IY)|[OE]VA?|IV|[OE]V[YI]CH|ETS|YSHYN)$"
)
_OBLIQUE_SURNAME = re.compile(r"..(?:[еє]нка|[чнлрт][ую]ка|ника|ого|ої|[сц]ьку|[оеє]ву|[оеє]вича|[вн]ця)$")
_PATRONYMIC = re.compile(
    r".{2}(?:[OE]V[YI]CH(?:A|U|EM)?|(?:[IY]V|[OE]V|[YI]CH)N(?:A|Y|U|I|E|OIU|OI)|(?<=L|Z)[LM][YI]CH)$"
)


@cache
def load_word_list(name: str) -> KeysView[str]:
    """The words of `name_lists/{name}.txt`, in file order."""
    text = (files(__package__) / "name_lists" / f"{name}.txt").read_text(encoding="utf-8")
    lines = (line for line in text.lower().splitlines() if not line.startswith("#"))
    return dict.fromkeys(word for line in lines for word in line.split()).keys()


def _decline_name(nominative: str) -> Iterator[tuple[str, Case]]:
    yield nominative, Case.NOMINATIVE
    for base in dict.fromkeys((nominative, _OBLIQUE_STEMS.get(nominative, nominative))):
        for ending, *endings_by_case in _PARADIGMS:
            if match := re.search(f"{ending}$", base):
                for case, endings in zip(list(Case)[1:], endings_by_case, strict=True):
                    yield from ((base[: match.start()] + oblique, case) for oblique in endings.split())
                break


@cache
def _load_given_name_forms() -> dict[str, list[GivenNameForm]]:
    forms: defaultdict[str, list[GivenNameForm]] = defaultdict(list)
    for gender, list_name in (("f", "female"), ("m", "male")):
        for name in load_word_list(list_name):
            for word, case in _decline_name(name):
                if gender == "m" or case is Case.NOMINATIVE or name.endswith(("а", "я")):
                    forms[word].append(GivenNameForm(name, gender, case))
            if not name.isascii():
                latin = romanize_name(name).lower()
                forms[latin].append(GivenNameForm(latin, gender, Case.NOMINATIVE))
    for word, name in _IRREGULAR_FORMS.items():
        forms[word].append(GivenNameForm(name, "f", Case.GENITIVE))
    return dict(forms)


@cache
def _load_surname_forms() -> dict[str, str]:
    """The oblique and plural forms of the listed surnames, with their nominatives."""
    forms: dict[str, str] = {}
    for name in load_word_list("surnames"):
        if name.endswith(("ий", "ій")) and name != "палій":
            forms |= {name[:-2] + ending: name for ending in ("і", "их")}
        else:
            forms |= {word: name for word, _ in _decline_name(name)}
    return forms | {name: name for name in load_word_list("surnames")}


def find_given_name_forms(word: str) -> list[GivenNameForm]:
    """Every reading of `word` as a listed given name. A double name is read by its last part."""
    return _load_given_name_forms().get(re.split("[ -]", word)[-1], [])


def is_listed_surname(word: str) -> bool:
    return word in _load_surname_forms()


def is_surname(word: str) -> bool:
    """Whether `word` is a listed surname or has a typical surname suffix."""
    return (
        word in _load_surname_forms() or is_oblique_surname(word) or bool(_SURNAME_SUFFIX.search(romanize_name(word)))
    )


def is_oblique_surname(word: str) -> bool:
    return _load_surname_forms().get(word, word) != word or bool(_OBLIQUE_SURNAME.search(word))


def is_nominative_surname(word: str) -> bool:
    """Whether `word` ends like a masculine genitive, but is known not to be one: «Сорока», «Ковальська»."""
    return word in load_word_list("surnames") or word.endswith(("ська", "цька", "зька", "ая"))


def is_patronymic(word: str) -> bool:
    return bool(_PATRONYMIC.search(romanize_name(word)))


def _replace_ending(word: str, rules: Rules) -> str | None:
    for ending, replacement in rules:
        if match := re.search(f"(?:{ending})$", word):
            return word[: match.start()] + replacement
    return None


def restore_nominative(word: str, gender: str, case: Case) -> str:
    """The nominative of a surname or an unlisted given name. An indeclinable `word` is returned as it is."""
    if case is Case.NOMINATIVE:
        return word
    if word in _load_surname_forms() and not word.endswith("их"):
        return _load_surname_forms()[word]
    if gender == "f":
        return _replace_ending(word, _FEMALE_ENDINGS[case] + _FIRST_DECLENSION[case]) or word
    if stem := _replace_ending(word, _MALE_ENDINGS[case]):
        return _replace_ending(stem, _MALE_STEM_RULES) or stem
    return _replace_ending(word, _FIRST_DECLENSION[case]) or word


def restore_singular(word: str) -> str | None:
    """The masculine singular of a family's surname («Ковалі», «Іванови»); None when `word` is not a plural."""
    if word.endswith(("і", "и", "ї", "их")) and word in _load_surname_forms():
        return _load_surname_forms()[word]
    if word.endswith(("швілі", "швили")) or not (stem := _replace_ending(word, _PLURAL_ENDINGS)):
        return None
    return _replace_ending(stem, _MALE_STEM_RULES) or stem


def inflect_for_gender(surname: str, gender: str) -> str:
    """The form of the romanized `surname` for a relative of `gender`: IVANOV and IVANOVA, BILYI and BILA."""
    if gender == "m" and surname.endswith("A") and (adjective := f"{surname[:-1]}YI") in _load_romanized_surnames():
        return adjective
    if surname in _load_romanized_surnames() and not surname.endswith("YI"):
        return surname
    return _replace_ending(surname, _GENDER_ENDINGS[gender]) or surname


@cache
def _load_romanized_surnames() -> frozenset[str]:
    return frozenset(map(romanize_name, load_word_list("surnames")))
