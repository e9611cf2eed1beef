"""The city pairs that a source has on sale."""

from datetime import datetime
from typing import Protocol, runtime_checkable

from msgspec import Struct

from flights.source import FlightSource


class Route(Struct, frozen=True):
    origin: str  # A gazetteer city code, as is `destination`.
    destination: str


class RouteList(Struct, frozen=True):
    routes: tuple[Route, ...] = ()
    is_complete: bool = False  # False when routes that are not listed may be on sale too.


@runtime_checkable
class RouteProvider(Protocol):
    """An optional extension of `FlightSource`."""

    async def list_routes(self, now: datetime, origin: str | None = None) -> RouteList:
        """Return the routes with a seat on sale at `now`, from the city `origin` if it is given."""


async def list_source_routes(source: FlightSource, now: datetime, origin: str | None) -> RouteList:
    return await source.list_routes(now, origin) if isinstance(source, RouteProvider) else RouteList()
