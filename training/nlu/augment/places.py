"""Swapping a place for any other, in the grammatical case that the sentence needs."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum

from nlu_engine.gazetteer import load_gazetteer, tables
from nlu_engine.gazetteer.records import Declined
from training.nlu.example import Example
from training.nlu.segments import TextSegment, split_example


class Case(IntEnum):
    """In the order of `Declined.forms`."""

    NOMINATIVE = 0
    GENITIVE = 1
    ACCUSATIVE = 2
    LOCATIVE = 3


_GOVERNED = {
    **dict.fromkeys(("з", "із", "зі", "с", "из", "до", "від", "от", "біля", "для", "замість"), (Case.GENITIVE,)),
    **dict.fromkeys(("в", "у", "на", "во"), (Case.ACCUSATIVE, Case.LOCATIVE)),
    **dict.fromkeys(("через", "про"), (Case.ACCUSATIVE,)),
}
_LAST_WORD = re.compile(r"(\w+)\s*$")
_WORD_AFTER_ANOTHER = re.compile(r"(?<=\w )[^\W\d]+(?:[-'’ʼ]\w+)*")
_OBLIQUE_ENDINGS = ("ом", "ою", "ем", "ею", "ами", "ах", "ого", "ому")
_MAX_ENDING_LENGTH = 2  # Letters at the end of a name that a case may change: Львів, Львова.
_ACTS_WITH_IDLE_PLACES = ("out_of_scope", "question")
_NAME_KINDS = ("city_name", "airport_name", "state_name")

# Shares of swapped cities. Invented towns teach the model to find a place by its context, so a bare name gets none.
_INVENTED, _LATIN, _CODE, _COUNTRY, _AIRPORT = 0.1, 0.04, 0.03, 0.02, 0.02
_COMPOUND = 0.08  # Names like Клуж-Напока are few, and easily taken for a route.
_FROM_CORPUS = 0.3  # The corpus has the colloquial, Russian and ungrammatical forms that the gazetteer lacks.


class PlaceSwapper:
    def __init__(self, examples: Sequence[Example]) -> None:
        gazetteer = load_gazetteer()
        self._cities = [place for place in gazetteer.places.values() if not place.is_airport]
        self._compounds = [city for city in self._cities if "-" in city.name]
        self._records: dict[str, Sequence[Declined]] = {
            "city_name": self._cities,
            "airport_name": [place for place in gazetteer.places.values() if place.is_airport],
            "state_name": list(gazetteer.countries.values()),
        }
        self._codes = [code for code in gazetteer.airports if code.isalpha()]
        self._latin_names = [name for _, aliases in tables.read_cities() for name in aliases if name.isascii()]
        self._cases: dict[str, set[Case]] = defaultdict(set)
        for records in self._records.values():
            for record in records:
                for case in Case:
                    self._cases[record.forms[case].lower()].add(case)
        self._slots = {mark.slot for example in examples for mark in example.marks}
        self._seen = self._collect_names(examples)

    def swap_places(
        self, segments: list[TextSegment], example: Example, probability: float, rng: random.Random
    ) -> list[TextSegment]:
        swapped = list(segments)
        for index, segment in enumerate(segments):
            if segment.slot:
                if segment.is_value and rng.random() < probability:
                    swapped[index] = self._sample_replacement(segment, segments[index - 1].text, example, rng)
            elif example.act in _ACTS_WITH_IDLE_PLACES and rng.random() < probability:
                swapped[index] = TextSegment(
                    _WORD_AFTER_ANOTHER.sub(lambda word: self._sample_unlabelled_place(word, rng), segment.text)
                )
        return swapped

    def _sample_replacement(
        self, segment: TextSegment, before: str, example: Example, rng: random.Random
    ) -> TextSegment:
        if segment.kind == "airport_code":
            return segment.replace_text(rng.choice(self._codes))
        if segment.kind not in _NAME_KINDS or (case := self._infer_case(segment.text, before)) is None:
            return segment
        if segment.kind == "city_name" and (unusual := self._sample_unusual_place(segment, case, example, rng)):
            return unusual
        if rng.random() < _FROM_CORPUS and (seen := self._seen.get((segment.kind, case))):
            return segment.replace_text(rng.choice(seen))
        return segment.replace_text(rng.choice(self._records[segment.kind]).forms[case])

    def _sample_unusual_place(
        self, city: TextSegment, case: Case, example: Example, rng: random.Random
    ) -> TextSegment | None:
        """Now and then, another kind of name where a city stood. Questions about places depend on the kind."""
        if rng.random() < _INVENTED and city.text != example.text:
            return city.replace_text(self._invent_city(case, rng))
        if rng.random() < _COMPOUND:
            return city.replace_text(rng.choice(self._compounds).forms[case].replace("-", rng.choice("--- ")))
        if rng.random() < _LATIN:
            return city.replace_text(rng.choice(self._latin_names))
        if example.act == "inform" and city.slot == city.kind:
            return None
        for kind, probability in (("airport_code", _CODE), ("state_name", _COUNTRY), ("airport_name", _AIRPORT)):
            if rng.random() < probability and (slot := city.slot.replace(city.kind, kind)) in self._slots:
                records = self._records.get(kind)
                return TextSegment(
                    rng.choice(records).forms[case] if records else rng.choice(self._codes),
                    slot,
                    city.polarity,
                    city.scope,
                )
        return None

    def _invent_city(self, case: Case, rng: random.Random) -> str:
        """The head of one name on the tail of another, which brings its endings along."""
        head, tail = rng.choice(self._cities), rng.choice(self._cities)
        stem = tail.name[:-_MAX_ENDING_LENGTH]
        opening = re.match(r"\w+?[аеиіоуюя]|\w", head.name)
        joints = [joint.start() for joint in re.finditer("(?<=[аеиіоуюя])[^аеиіоуюяьй -]", stem)]
        return opening[0] + tail.forms[case][rng.choice(joints) :] if opening and joints else tail.forms[case]

    def _sample_unlabelled_place(self, word: re.Match[str], rng: random.Random) -> str:
        """A place that is no part of a trip: «погода в Неаполі»."""
        before = word.string[: word.start()]
        is_place = word[0].lower() in self._cases and (word[0].istitle() or _get_last_word(before) in _GOVERNED)
        case = self._infer_case(word[0], before) if is_place else None
        return word[0] if case is None else rng.choice(self._cities).forms[case]

    def _infer_case(self, name: str, before: str) -> Case | None:
        """None when the form and the preposition leave it open, or it is a case that the gazetteer does not list."""
        name = name.lower()
        possible = self._cases.get(name, set())
        if governed := _GOVERNED.get(_get_last_word(before)):
            fitting = [case for case in governed if case in possible] or list(governed)
            return fitting[0] if len(fitting) == 1 else None
        if possible:
            return min(possible)
        return None if _get_last_word(before) or name.endswith(_OBLIQUE_ENDINGS) else Case.NOMINATIVE

    def _collect_names(self, examples: Sequence[Example]) -> dict[tuple[str, Case], list[str]]:
        seen: dict[tuple[str, Case], dict[str, None]] = defaultdict(dict)
        for segments in map(split_example, examples):
            for before, segment in zip(segments[::2], segments[1::2], strict=False):
                is_name = segment.is_value and segment.kind in _NAME_KINDS
                if is_name and (case := self._infer_case(segment.text, before.text)) is not None:
                    seen[segment.kind, case][segment.text] = None
        return {key: list(names) for key, names in seen.items()}


def _get_last_word(before: str) -> str:
    return word[1].lower() if (word := _LAST_WORD.search(before)) else ""
