"""The console's API for a day's booked flights and their passenger lists."""

from collections import Counter, defaultdict
from datetime import date
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.booking_rows import describe_route_leg
from bot.admin.context import ConsoleContext, read_query
from bot.bookings.passenger_list import build_passenger_list
from bot.channels.http.app import json_response
from common.texts import format_text
from flights.offers import Leg
from flights.timetable.matching import FlightReference
from flights.timetable.writing import encode_table

MIN_YEAR = 2000


class DayQuery(Struct, frozen=True):
    day: date | None = None


class PassengerListQuery(Struct, frozen=True):
    flight: Annotated[str, Meta(max_length=40)]
    includes_held: bool = False
    format: Literal["xlsx", "csv"] | None = None


class FlightsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return [web.get("/api/flights", self._list_flights), web.get("/api/passengers", self._get_passenger_list)]

    async def _list_flights(self, request: web.Request) -> web.Response:
        now = self._context.clock()
        day = read_query(request, DayQuery).day or now.date()
        listing = await self._context.booking_services.open_listing(now)
        legs: dict[FlightReference, Leg] = {}
        passenger_counts: defaultdict[FlightReference, Counter[str]] = defaultdict(Counter)
        for booking in await listing.list_departing(day) if day.year >= MIN_YEAR else ():
            for segment in (each for leg in booking.offer.legs for each in leg.segments if each.departs.date() == day):
                reference = FlightReference.from_leg(Leg((segment,)))
                legs[reference] = Leg((segment,))
                passenger_counts[reference][booking.status] += booking.party_size
        rows = [
            describe_route_leg(leg) | {"id": str(reference), "passenger_counts": passenger_counts[reference]}
            for reference, leg in sorted(legs.items(), key=lambda item: item[1].departs)
        ]
        return json_response({"day": day, "flights": rows})

    async def _get_passenger_list(self, request: web.Request) -> web.Response:
        query = read_query(request, PassengerListQuery)
        flight = FlightReference.from_text(query.flight)
        listing = await self._context.booking_services.open_listing(self._context.clock())
        rows = await build_passenger_list(listing, flight, query.includes_held)
        if query.format is None:
            return json_response(rows)
        await self._context.record_change(request, format_text("admin", "audit.passenger_list", flight=flight))
        return web.Response(body=encode_table(rows, f".{query.format}"))
