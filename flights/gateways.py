"""Rough road distances from any place in Ukraine to the airports across the border."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from heapq import heappop, heappush
from math import cos, hypot, radians

from msgspec import Struct

from flights.data_files import DATA_DIRECTORY, read_rows
from nlu_engine.gazetteer import Place, load_gazetteer

MAX_GATEWAY_COUNT = 4
KM_PER_DEGREE = 111.2
ROAD_DETOUR_FACTOR = 1.3  # Road distance divided by straight-line distance.
MAX_ACCESS_TOWN_COUNT = 3  # A route from an unlisted town passes through one of this many nearest listed towns.


class Gateway(Struct, frozen=True):
    code: str  # A city in the gazetteer.
    road_km: int


class _Town(Struct, frozen=True):
    lat: float
    lon: float
    road_km: dict[str, int]  # To each gateway.


class _GatewayProfile(Struct, frozen=True):
    penalty_km: int  # How much further people drive for a better choice of flights.
    is_large: bool


def find_nearest_gateways(place: Place, is_closed: Callable[[Place], bool]) -> tuple[Gateway, ...]:
    """The nearest open one, a large one and the most useful others, nearest first."""
    places, profiles, road_km = load_gazetteer().places, _load_gateway_profiles(), _compute_road_distances(place)
    ranked = sorted(
        (code for code in profiles if not is_closed(places[code])),
        key=lambda code: road_km[code] + profiles[code].penalty_km,
    )
    large = [code for code in ranked if profiles[code].is_large][:1]
    nearest = sorted(ranked, key=road_km.__getitem__)[:1]
    chosen = list(dict.fromkeys(large + nearest + ranked))[:MAX_GATEWAY_COUNT]
    return tuple(Gateway(code, round(road_km[code], -1)) for code in sorted(chosen, key=road_km.__getitem__))


@lru_cache(maxsize=256)
def _compute_road_distances(place: Place) -> dict[str, int]:
    towns = _load_towns()
    if listed := towns.get(place.city):
        return listed.road_km

    def estimate_access_km(town: _Town) -> float:
        return (
            ROAD_DETOUR_FACTOR
            * KM_PER_DEGREE
            * hypot(town.lat - place.lat, (town.lon - place.lon) * cos(radians(place.lat)))
        )

    nearest = sorted(towns.values(), key=estimate_access_km)[:MAX_ACCESS_TOWN_COUNT]
    return {
        code: round(min(estimate_access_km(town) + town.road_km[code] for town in nearest))
        for code in _load_gateway_profiles()
    }


@cache
def _load_gateway_profiles() -> dict[str, _GatewayProfile]:
    return {
        code: _GatewayProfile(int(km), size == "large") for code, km, size in read_rows(DATA_DIRECTORY / "gateways.tsv")
    }


@cache
def _load_towns() -> dict[str, _Town]:
    rows = read_rows(DATA_DIRECTORY / "roads.tsv")
    roads: dict[str, dict[str, int]] = defaultdict(dict)
    for town, _, _, links in rows:
        for neighbour, km in map(str.split, links.split(", ")):
            roads[town][neighbour] = roads[neighbour][town] = int(km)
    from_gateway = {code: _compute_shortest_paths(roads, code) for code in _load_gateway_profiles()}
    return {
        town: _Town(float(lat), float(lon), {code: km[town] for code, km in from_gateway.items()})
        for town, lat, lon, _ in rows
        if lat
    }


def _compute_shortest_paths(roads: dict[str, dict[str, int]], start: str) -> dict[str, int]:
    reached: dict[str, int] = {}
    frontier = [(0, start)]
    while frontier:
        km, town = heappop(frontier)
        if town not in reached:
            reached[town] = km
            for neighbour, length in roads[town].items():
                heappush(frontier, (km + length, neighbour))
    return reached
