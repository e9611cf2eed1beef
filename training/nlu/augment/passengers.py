"""Generating passenger details: names, phones, e-mail addresses, birth dates and booking codes."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nlu_engine.prediction import Scope
from training.nlu.augment.mistyping import ROMANIZATIONS
from training.nlu.augment.paradigms import MONTHS
from training.nlu.example import Example
from training.nlu.segments import TextSegment, split_example

NAME_SLOTS = ("given_name", "surname", "patronymic")
SWAP_PROBABILITY = 0.85
LATIN_PROBABILITY, LOWERCASE_PROBABILITY = 0.15, 0.2  # For all the names of a message.
CORPUS_NAME_PROBABILITY, SYNTHETIC_SURNAME_PROBABILITY = 0.25, 0.25

_DATA_DIRECTORY = Path(__file__).parent / "data"
_SURNAME_SUFFIXES = ("енко", "ук", "чук", "юк", "ський", "ська", "ов", "ова", "ін", "ишин", "ко", "ак", "ець", "ик")
_GENITIVE_ENDINGS = {"ія": "ії", "ій": "ія", "а": "и", "я": "і", "о": "а", "ь": "я"}
_PHONE_TEMPLATES = (
    *("0@#######", "+380@#######") * 4, "380@#######", "80@#######", "0@ ### ## ##", "0@ ### ## ##", "0@-###-##-##",
    "0@ ### ####", "0@ #######", "(0@) ###-##-##", "(0@)#######", "+38 0@ ### ## ##", "+38 (0@) ###-##-##",
    "+38(0@)#######", "+380 @ ### ## ##", "+380 @ ### ####", "+380-@-###-##-##", "0@.###.##.##", "0@ ## ## ###",
    "+48 ### ### ###", "+48#########", "48#########", "### ### ###", "#########", "0048 ### ### ###",
    "+49 1## ########", "+491#########", "+420 ### ### ###", "+44 7### ######", "+1 (###) ###-####",
    "+1 ### ### ####", "+39 3## ### ####", "+34 6## ## ## ##", "+33 6 ## ## ## ##", "+373 ## ### ###", "+3##########",
)  # fmt: skip
_OPERATOR_CODES = ("50", "63", "66", "67", "68", "73", "93", "95", "96", "97", "98", "99", "44")
_EMAIL_DOMAINS = (
    "gmail.com",
    "gmail.com",
    "ukr.net",
    "i.ua",
    "meta.ua",
    "outlook.com",
    "icloud.com",
    "wp.pl",
    "gmx.de",
)
_BOOKING_CODE = re.compile("[A-Za-z0-9]{6}")


class PassengerSwapper:
    def __init__(self, examples: Sequence[Example]) -> None:
        stems = _read_names("patronymic_stems.txt")
        self._listed_names = {
            "given_name": _read_names("given_names.txt"),
            "surname": _read_names("surnames.txt"),
            "patronymic": [name for stem in stems for name in (f"{stem}ич", _build_female_patronymic(stem))],
        }
        corpus_names: dict[str, dict[str, None]] = defaultdict(dict)
        for example in examples:
            for segment in split_example(example):
                if segment.is_value and segment.slot in NAME_SLOTS and segment.scope is Scope.TRIP:
                    corpus_names[segment.slot][segment.text.title()] = None
        self._corpus_names = {slot: list(names) for slot, names in corpus_names.items()}

    def swap_details(self, segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
        use_latin, use_lowercase = rng.random() < LATIN_PROBABILITY, rng.random() < LOWERCASE_PROBABILITY
        swapped = list(segments)
        for index, segment in enumerate(segments):
            if not segment.is_value:
                continue
            text, is_swapped = segment.text, rng.random() < SWAP_PROBABILITY
            if segment.slot in NAME_SLOTS:
                if is_swapped:
                    text = _copy_case(self._sample_name(segment, use_latin or _is_latin(text), rng), text)
                text = text.lower() if use_lowercase else text
            elif is_swapped:
                text = self._generate_detail(segment, rng)
            swapped[index] = segment.replace_text(text)
        return swapped

    def _sample_name(self, segment: TextSegment, use_latin: bool, rng: random.Random) -> str:
        name = rng.choice(self._listed_names[segment.slot])
        if rng.random() < CORPUS_NAME_PROBABILITY:
            name = rng.choice(self._corpus_names.get(segment.slot, [name]))
        elif segment.slot == "surname" and not _is_latin(name) and rng.random() < SYNTHETIC_SURNAME_PROBABILITY:
            name = name[: rng.randint(3, 6)].rstrip("аеєиіїоуюяьй'-") + rng.choice(_SURNAME_SUFFIXES)
        if use_latin:
            return _romanize_name(name, rng).title()
        # A recorded passenger is mostly named in the genitive: «у Олени».
        is_genitive = segment.scope is Scope.BOOKING and segment.text.lower().endswith(("и", "і", "ї", "ы"))
        return _inflect_genitive(name) if is_genitive else name

    def _generate_detail(self, segment: TextSegment, rng: random.Random) -> str:
        match segment.slot:
            case "phone" if sum(map(str.isdigit, segment.text)) >= 9:
                template = rng.choice(_PHONE_TEMPLATES).replace("@", rng.choice(_OPERATOR_CODES))
                return "".join(rng.choice(string.digits) if symbol == "#" else symbol for symbol in template)
            case "email" if "@" in segment.text:
                names = [_romanize_name(rng.choice(self._listed_names[slot]), rng) for slot in NAME_SLOTS[:2]]
                local_part = rng.choice((".", "_", "", "-")).join(rng.sample(names, rng.randint(1, 2)))
                return f"{local_part}{rng.choice(('', '', rng.randint(1, 2010)))}@{rng.choice(_EMAIL_DOMAINS)}"
            case "birth_date" if len(segment.text) >= len("1.1.2000") and segment.text[-1].isdigit():
                day, month, year = rng.randint(1, 28), rng.randint(1, 12), rng.randint(1940, 2026)
                numeric = rng.choice("..../- ").join((f"{day:02}", f"{month:02}", str(year)))
                spelled = f"{day} {MONTHS[month - 1][1]} {year}"
                return rng.choice((numeric, numeric, spelled, spelled, f"{year}-{month:02}-{day:02}"))
            case "booking_code" if _BOOKING_CODE.fullmatch(segment.text):
                return _copy_case("".join(rng.choices(string.ascii_uppercase + "23456789", k=6)), segment.text)
            case _:
                return segment.text


def _read_names(filename: str) -> list[str]:
    return (_DATA_DIRECTORY / filename).read_text("utf-8").split()


def _build_female_patronymic(stem: str) -> str:
    return re.sub("ь?ов$", "івна", re.sub("йов$", "ївна", stem))


def _inflect_genitive(name: str) -> str:
    for ending, genitive in _GENITIVE_ENDINGS.items():
        if name.endswith(ending):
            return name.removesuffix(ending) + genitive
    return name if _is_latin(name) else f"{name}а"


def _romanize_name(name: str, rng: random.Random) -> str:
    return name.lower().translate(ROMANIZATIONS[rng.choice(("official", "official", "home-made"))])


def _is_latin(name: str) -> bool:
    return name[0] < "\u0250"


def _copy_case(text: str, original: str) -> str:
    return text.upper() if original.isupper() else text.lower() if original.islower() else text
