"""The demo's airlines."""

from enum import StrEnum
from importlib.resources import files

from msgspec import Struct

from flights.data_files import read_rows
from nlu_engine.values import Cabin

DATA_DIRECTORY = files("flights.demo") / "data"

REGIONAL_KM = 900
LONG_HAUL_KM = 4000


class CarrierType(StrEnum):
    NETWORK = "network"
    HYBRID = "hybrid"
    LOWCOST = "lowcost"


class Carrier(Struct, frozen=True, eq=False):
    """`data/carriers.tsv` explains the fields."""

    code: str
    kind: CarrierType
    partners: str
    bases: frozenset[str]
    range_km: int
    reach: float
    price: float
    top_cabin: Cabin
    fleet: tuple[str, ...]

    def select_aircraft(self, km: float, is_thin: bool) -> str:
        if km > LONG_HAUL_KM:
            return self.fleet[-1]
        return self.fleet[0 if is_thin and km < REGIONAL_KM else 1]

    def sells_cabin(self, cabin: Cabin, km: float) -> bool:
        if cabin is Cabin.ECONOMY or self.kind is not CarrierType.NETWORK:
            return cabin is Cabin.ECONOMY
        if cabin is Cabin.BUSINESS:
            return True
        has_wide_body = km > LONG_HAUL_KM and len(self.fleet) > 2
        return has_wide_body and cabin in (Cabin.PREMIUM_ECONOMY, self.top_cabin)


def load_carriers() -> list[Carrier]:
    return [
        Carrier(
            code=code,
            kind=CarrierType(kind),
            partners=partners,
            bases=frozenset(bases.split()),
            range_km=int(km),
            reach=float(reach),
            price=float(price),
            top_cabin=Cabin(cabin),
            fleet=tuple(fleet.split()),
        )
        for code, kind, partners, bases, km, reach, price, cabin, fleet in read_rows(DATA_DIRECTORY / "carriers.tsv")
    ]
