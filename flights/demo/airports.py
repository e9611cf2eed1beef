"""The demo's airports: the gazetteer's open ones, each with a size and the airlines based there."""

from collections import defaultdict
from enum import IntEnum

from msgspec import Struct

from common.yaml_files import read_yaml
from flights.airspace import Airspace
from flights.demo.carriers import DATA_DIRECTORY, Carrier, load_carriers
from nlu_engine.gazetteer import Place, load_gazetteer


class Size(IntEnum):
    SMALL = 0
    MEDIUM = 1
    LARGE = 2
    HUB = 3
    WORLD_HUB = 4


_SIZE_LISTS = {"medium": Size.MEDIUM, "large": Size.LARGE, "hubs": Size.HUB, "world_hubs": Size.WORLD_HUB}


class Airport(Struct, frozen=True, eq=False):
    """`data/airports.yaml` explains the flags."""

    code: str
    place: Place
    size: Size
    based: tuple[Carrier, ...]
    is_secondary: bool
    is_exclusive: bool
    in_lowcost_market: bool


def load_airport_lists() -> dict[str, set[str]]:
    return {
        name: set(words.split()) for name, words in read_yaml(DATA_DIRECTORY / "airports.yaml", dict[str, str]).items()
    }


def build_open_airports(airspace: Airspace, lists: dict[str, set[str]]) -> dict[str, Airport]:
    based = defaultdict(list)
    for carrier in load_carriers():
        for code in carrier.bases:
            based[code].append(carrier)
    sizes = {code: Size.LARGE if code in based else Size.MEDIUM for code in lists["secondary"]}
    sizes |= {code: size for name, size in _SIZE_LISTS.items() for code in lists[name]}
    return {
        code: Airport(
            code=code,
            place=place,
            size=sizes.get(code, Size.SMALL),
            based=tuple(based.get(code, ())),
            is_secondary=code in lists["secondary"],
            is_exclusive=code in lists["exclusive"],
            in_lowcost_market=place.timezone.startswith("Europe/") or place.country in lists["lowcost_countries"],
        )
        for code, place in load_gazetteer().airports.items()
        if not airspace.is_closed(place)
    }
