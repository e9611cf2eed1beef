"""The read-only actions: offers for a trip, and facts about a route."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from bot.actions.base import BuiltInAction
from flights.coverage import get_coverage
from flights.offers import Hold, Offer, Purpose, Query
from flights.routes import RouteList, list_source_routes
from flights.source import FlightSource, Travellers
from nlu_engine.gazetteer import load_gazetteer
from policies.ranking import filter_by_constraints
from policies.route_facts import RouteFacts, summarize_offers
from policies.state.offers import Results
from policies.state.trip import Trip


class TripRequest(Struct, frozen=True):
    trip: Trip
    now: datetime
    purpose: Purpose = Purpose.ASKED
    replaces: str | None = None  # The code of a hold that is being moved. Its seats count as available.


class RoutesRequest(Struct, frozen=True):
    now: datetime
    origin: str | None = None  # A gazetteer code. An airport stands for its city.


class _ReplacementSource(Struct, frozen=True):
    """Sets `Query.replaces` on every search, including those for the nearest options."""

    source: FlightSource
    code: str | None

    async def search(self, query: Query, now: datetime) -> Sequence[Offer]:
        return await self.source.search(replace(query, replaces=self.code), now)

    async def hold(self, offer: Offer, query: Query, travellers: Travellers, key: str, now: datetime) -> Hold:
        return await self.source.hold(offer, query, travellers, key, now)

    async def cancel(self, code: str, key: str) -> None:
        await self.source.cancel(code, key)


class SearchFlights(BuiltInAction):
    NAME = "action_search_flights"
    REQUEST_TYPE = TripRequest

    async def handle_request(self, request: TripRequest) -> Results:
        search_service = replace(
            self.search_service, source=_ReplacementSource(self.search_service.source, request.replaces)
        )
        return await search_service.search_trip(request.trip, request.now, request.purpose)


class DescribeRoute(BuiltInAction):
    NAME = "action_describe_route"
    REQUEST_TYPE = TripRequest

    async def handle_request(self, request: TripRequest) -> RouteFacts:
        offers = await self.search_service.fetch_offers(request.trip, request.now, request.purpose)
        return replace(
            summarize_offers(filter_by_constraints(request.trip, offers, self.search_service.rates)),
            coverage=get_coverage(offers),
        )


class ListRoutes(BuiltInAction):
    NAME = "action_list_routes"
    REQUEST_TYPE = RoutesRequest

    async def handle_request(self, request: RoutesRequest) -> RouteList:
        places, is_closed = load_gazetteer().places, self.search_service.airspace.is_closed
        origin = places[request.origin].city if request.origin else None
        route_list = await list_source_routes(self.search_service.source, request.now, origin)
        routes = (
            each
            for each in route_list.routes
            if not (is_closed(places[each.origin]) or is_closed(places[each.destination]))
        )
        return replace(route_list, routes=tuple(routes))
