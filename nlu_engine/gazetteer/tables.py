"""Reading the files in `data/`. Each record comes with its aliases."""

from collections.abc import Iterator, Mapping
from importlib.resources import files

from nlu_engine.gazetteer.records import Airline, Country, Place

Aliases = list[str]


def read_cities() -> Iterator[tuple[Place, Aliases]]:
    for code, name, gen, acc, loc, preposition, country, lat, lon, zone, airports, *_, aliases in _read_rows(
        "cities.tsv"
    ):
        takes_na, served_by = preposition == "на", tuple(airports.split())
        city = Place(code, name, gen, acc, loc, takes_na, country, float(lat), float(lon), zone, code, served_by, False)
        yield city, _split_aliases(aliases)


def read_other_codes() -> dict[str, str]:
    """Former and metropolitan IATA codes, each with the code that the city has here: KIV is RMO."""
    return {other: row[0] for row in _read_rows("cities.tsv") for other in row[-3].split()}


def read_popular_cities() -> set[str]:
    """The cities that Ukrainians ask for most."""
    return {row[0] for row in _read_rows("cities.tsv") if row[-2] == "yes"}


def read_airports(cities: Mapping[str, Place]) -> Iterator[tuple[Place, Aliases]]:
    """The airports that have a name of their own, because their city has several."""
    for code, name, gen, acc, loc, city, lat, lon, aliases in _read_rows("airports.tsv"):
        country, zone = cities[city].country, cities[city].timezone
        airport = Place(code, name, gen, acc, loc, False, country, float(lat), float(lon), zone, city, (code,), True)
        yield airport, _split_aliases(aliases)


def read_countries() -> Iterator[tuple[Country, Aliases]]:
    for code, name, gen, acc, loc, preposition, cities, aliases in _read_rows("countries.tsv"):
        yield Country(code, name, gen, acc, loc, preposition == "на", tuple(cities.split())), _split_aliases(aliases)


def read_airlines() -> Iterator[tuple[Airline, Aliases]]:
    for code, name, aliases in _read_rows("airlines.tsv"):
        yield Airline(code, name), _split_aliases(aliases)


def read_words(filename: str) -> list[str]:
    """A list of words separated by spaces, with `#` comment lines."""
    return [word for line in _read_lines(filename) if not line.startswith("#") for word in line.split()]


def _read_lines(filename: str) -> list[str]:
    return (files("nlu_engine.gazetteer") / "data" / filename).read_text(encoding="utf-8").splitlines()


def _read_rows(filename: str) -> list[list[str]]:
    return [line.split("\t") for line in _read_lines(filename)[1:]]


def _split_aliases(aliases: str) -> Aliases:
    return aliases.split(", ") if aliases else []
