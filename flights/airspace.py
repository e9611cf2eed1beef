"""Where no flights go, and which airports abroad to use instead."""

from datetime import date
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from common.errors import InputError
from common.yaml_files import read_yaml
from flights.data_files import DATA_DIRECTORY, TextDate, decode_text_value
from flights.gateways import Gateway, find_nearest_gateways
from nlu_engine.gazetteer import Place, load_gazetteer

FILENAME = "airspace.yaml"

_Codes = tuple[str, ...] | str | UnsetType  # A list, or codes on one line.


class Airspace(Struct, frozen=True):
    checked: date
    closed: frozenset[str]  # Countries whose airspace is closed.
    excluded: frozenset[str]  # Countries to which no flights are offered, whatever flies there.
    reopened: frozenset[str]  # Airports that operate in a closed country.

    def is_closed(self, place: Place) -> bool:
        """Whether `place` is in a closed or excluded country, so that no flight is offered."""
        if place.country in self.closed and self.reopened.isdisjoint(place.airports):
            return True
        return place.country in self.excluded

    def list_gateways(self, place: Place) -> tuple[Gateway, ...]:
        """The cities abroad that someone in a Ukrainian place would fly from, nearest first."""
        return find_nearest_gateways(place, self.is_closed) if place.country == "UA" else ()


class _AirspaceFile(Struct, forbid_unknown_fields=True):
    checked: TextDate
    closed: _Codes = UNSET
    excluded: _Codes = UNSET
    reopened: _Codes | None = UNSET
    version: Literal[1] = 1


def load_airspace(home: Path) -> Airspace:
    """Return the shipped airspace, overridden by the keys in the operator's file."""
    path = home / FILENAME
    return _apply_overrides(path, load_shipped_airspace()) if path.exists() else load_shipped_airspace()


@cache
def load_shipped_airspace() -> Airspace:
    return _apply_overrides(DATA_DIRECTORY / FILENAME, Airspace(date.min, frozenset(), frozenset(), frozenset()))


def _apply_overrides(path: Traversable, base: Airspace) -> Airspace:
    file = read_yaml(path, _AirspaceFile, decode_text_value)
    airports = load_gazetteer().airports
    countries = {airport.country for airport in airports.values()}

    def parse_codes(key: str, known: set[str], expected: str) -> frozenset[str]:
        if (value := getattr(file, key)) is UNSET:
            return frozenset(getattr(base, key))
        line = value if isinstance(value, str) else " ".join(value or ())
        given = frozenset(line.upper().replace(",", " ").split())
        if unknown := given - known:
            raise InputError(f"{path}: `{min(unknown)}` is not {expected} - at `{key}`")
        return given

    return Airspace(
        file.checked.value,
        parse_codes("closed", countries, "a known country code like UA"),
        parse_codes("excluded", countries, "a known country code like RU"),
        parse_codes("reopened", set(airports), "a known airport code like LWO"),
    )
