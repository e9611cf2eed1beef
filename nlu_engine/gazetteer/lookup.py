"""The gazetteer: its records by code, and finding them in a span of a message."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from msgspec.structs import replace

from nlu_engine.gazetteer import tables
from nlu_engine.gazetteer.folding import fold_spelling
from nlu_engine.gazetteer.index import EntityCandidates, Name, NameIndex
from nlu_engine.gazetteer.inflection import strip_derivation
from nlu_engine.gazetteer.records import Airline, Country, Declined, Match, Place
from nlu_engine.gazetteer.spans import SpanMatcher

MAX_SPAN_CHARS = 80
MAX_PAIR_WORDS = 6
MIN_CLIPPED_CHARS = 3
CLIPPED_SCORE = 0.85  # Low enough for the dialogue to confirm the city.

_CODE = re.compile(r"\b[A-Z0-9]{2,3}\b(?:-[A-Z]{3}\b)?")
_WORD_BREAK = re.compile(r"[\s,()/–—-]+")
_LATIN = re.compile("[a-z]")


class Gazetteer:
    """`places` has every city and airport, a city winning a shared code; `airports` has airports only."""

    def __init__(self) -> None:
        cities = list(tables.read_cities())
        by_code = {city.code: city for city, _ in cities}
        airports = list(tables.read_airports(by_code))
        countries = list(tables.read_countries())
        airlines = list(tables.read_airlines())

        named = {airport.code: airport for airport, _ in airports}
        self.places: Mapping[str, Place] = by_code | {code: named[code] for code in named if code not in by_code}
        self.airports: Mapping[str, Place] = {
            code: named.get(code) or replace(city, is_airport=True) for city, _ in cities for code in city.airports
        }
        self.countries: Mapping[str, Country] = {country.code: country for country, _ in countries}
        self.airlines: Mapping[str, Airline] = {airline.code: airline for airline, _ in airlines}

        popular = tables.read_popular_cities()
        self._place_codes = {code: code for code in self.places} | tables.read_other_codes()
        self._spans = SpanMatcher(tables.read_words("fillers.txt"), tables.read_words("lookalikes.txt"))
        self._place_names = NameIndex(
            [name for place, aliases in cities + airports for name in _generate_names(place, aliases, (place.code,))]
            + [name for country, aliases in countries for name in _generate_names(country, aliases, country.cities)],
            popular=[place.code for place in self.places.values() if place.city in popular],
        )
        self._country_names = NameIndex(
            [name for country, aliases in countries for name in _generate_names(country, aliases, (country.code,))],
            popular=[self.places[city].country for city in popular],
        )
        self._airline_names = NameIndex(
            [(text, (airline.code,), True) for airline, aliases in airlines for text in (airline.name, *aliases)],
            popular=self.airlines,
        )

    def find_place(self, text: str) -> Match:
        """The cities or airports that a span names. A country stands for its main cities."""
        if len(text) > MAX_SPAN_CHARS:
            return Match()
        whole = self._find_one_place(text)
        if whole.score == 1.0:
            return whole
        return max(whole, *self._find_pairs(text), Match(), key=lambda match: match.score)

    def find_airline(self, text: str) -> Match:
        if len(text) > MAX_SPAN_CHARS:
            return Match()
        if (code := self._extract_code(text)) in self.airlines:
            return Match((code,), 1.0)
        match = self._spans.find_match(self._airline_names, text)
        if match.score < 1 and (codes := self._find_derived_airline(text)):
            return Match(codes, 1.0)
        return match

    def find_clipped_place(self, text: str) -> Match:
        """The one popular city whose name starts with `text` («варш», «стамб»), or whose code it spells («тлв»)."""
        prefix = fold_spelling(text)
        if len(prefix) < MIN_CLIPPED_CHARS or self._spans.is_lookalike(prefix):
            return Match()
        codes = tuple(
            code for code, keys in self._clipping_keys.items() if keys[0].startswith(prefix) or prefix in keys[1:]
        )
        return Match(codes, CLIPPED_SCORE) if len(codes) == 1 else Match()

    def find_airport_by_suffix(self, text: str) -> Match:
        """The airports that are named after their city and `text`: «Сіті» for «Лондон-Сіті»."""
        suffix = f" {fold_spelling(text)}"
        codes = tuple(
            place.code
            for place in self.places.values()
            if place.is_airport and fold_spelling(place.name).endswith(suffix)
        )
        return Match(codes, 1.0) if codes else Match()

    @cached_property
    def _clipping_keys(self) -> dict[str, tuple[str, ...]]:
        """The folded name and code of each popular city. A code's C is typed as к or ц."""
        return {
            code: tuple(map(fold_spelling, (self.places[code].name, code, code.replace("C", "Ц"))))
            for code in tables.read_popular_cities()
        }

    def find_country(self, text: str) -> Country | None:
        codes = self._spans.find_match(self._country_names, text).codes if len(text) <= MAX_SPAN_CHARS else ()
        return self.countries[codes[0]] if len(codes) == 1 else None

    def is_known_name(self, word: str) -> bool:
        """Whether this is an exact form of the name of a place, a country or an airline."""
        indexes = (self._place_names, self._airline_names)
        return len(word) <= MAX_SPAN_CHARS and any(self._spans.find_exact(index, word) for index in indexes)

    def _find_derived_airline(self, text: str) -> EntityCandidates:
        """A suffix may replace the final vowel of the name: «люфтганзовский»."""
        base = strip_derivation(fold_spelling(text))
        return self._spans.find_exact(self._airline_names, base) or self._spans.find_exact(
            self._airline_names, f"{base}а"
        )

    def _extract_code(self, text: str) -> str:
        """The span's only word, excluding fillers, if that has the shape of a code."""
        found = _CODE.findall(text.upper())
        return next((code for code in found if self._spans.has_only_fillers(text.upper().replace(code, "", 1))), "")

    def _find_one_place(self, text: str) -> Match:
        if code := self._place_codes.get(self._extract_code(text)):
            # "goa" is Genoa's code and Goa's name.
            return Match(tuple(dict.fromkeys((code, *self._spans.find_exact(self._place_names, text)))), 1.0)
        return self._spans.find_match(self._place_names, text)

    def _find_pairs(self, text: str) -> Iterator[Match]:
        """Read the span as two names for one place: «лондон лутон», «брест, франція»."""
        words = _WORD_BREAK.split(text)
        for cut in range(1, len(words) if len(words) <= MAX_PAIR_WORDS else 0):
            left, right = " ".join(words[:cut]), " ".join(words[cut:])
            if not (first := self._find_one_place(left)).codes:
                continue
            second = self._find_one_place(right)
            codes = self._intersect_places(first.codes, second.codes)
            if (
                codes := codes
                or self._filter_by_country(first.codes, right)
                or self._filter_by_country(second.codes, left)
            ):
                yield Match(codes, min(first.score, second.score))

    def _intersect_places(self, first: EntityCandidates, second: EntityCandidates) -> EntityCandidates:
        """The places on both sides; of a city and its airport, the airport."""
        pairs = [(self.places[a], self.places[b]) for a in first for b in second]
        return tuple(b.code if a.code == b.city else a.code for a, b in pairs if a.code == b.city or b.code == a.city)

    def _filter_by_country(self, codes: EntityCandidates, country_name: str) -> EntityCandidates:
        country = self.find_country(country_name)
        return tuple(code for code in codes if country and self.places[code].country == country.code)


@cache
def load_gazetteer() -> Gazetteer:
    return Gazetteer()


def _generate_names(record: Declined, aliases: Iterable[str], codes: EntityCandidates) -> Iterator[Name]:
    yield record.name, codes, record.name != record.genitive
    for form in dict.fromkeys(record.forms[1:]):
        yield form, codes, False
    if record.genitive.endswith(("а", "я")) and not record.name.startswith(stem := record.genitive[:-1]):
        yield stem, codes, True  # Other cases share the genitive's stem: Відень, Відня, Віднем.
    for alias in aliases:
        yield alias, codes, not _LATIN.search(alias)
