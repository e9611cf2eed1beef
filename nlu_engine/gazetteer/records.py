"""What the gazetteer holds and what a look-up returns."""

from math import asin, cos, radians, sin, sqrt

from msgspec import Struct

EARTH_RADIUS_KM = 6371.0


class Declined(Struct, frozen=True):
    """A name in the cases that replies need: Львів, до Львова, у Львів, у Львові."""

    code: str
    name: str
    genitive: str
    accusative: str
    locative: str
    takes_na: bool  # «на Кіпр», «на Тенеріфе», where others take «в» or «у».

    @property
    def forms(self) -> tuple[str, ...]:
        return self.name, self.genitive, self.accusative, self.locative


class Place(Declined, frozen=True):
    """A city, an island or an airport. A town with no IATA code has a made-up one that starts with "UA-"."""

    country: str
    lat: float
    lon: float
    timezone: str
    city: str  # A city's own code, or the code of the city that an airport serves.
    airports: tuple[str, ...]  # The main one first.
    is_airport: bool


class Country(Declined, frozen=True):
    cities: tuple[str, ...]  # Those worth offering, the likeliest first.


class Airline(Struct, frozen=True):
    code: str
    name: str


class Match(Struct, frozen=True):
    """No codes: unknown. One: sure enough to take. Several: the user has to choose."""

    codes: tuple[str, ...] = ()
    score: float = 0.0  # 1.0 for an exact form, less for a misspelt one.
    alternatives: tuple[tuple[str, float], ...] = ()  # Codes of more distant spellings, each with its probability.


def distance_km(a: Place, b: Place) -> float:
    """The great-circle distance."""
    north, east = radians(b.lat - a.lat), radians(b.lon - a.lon)
    haversine = sin(north / 2) ** 2 + cos(radians(a.lat)) * cos(radians(b.lat)) * sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(sqrt(haversine))
