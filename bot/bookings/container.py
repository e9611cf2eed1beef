"""The search and booking services, constructed for the bot, an action server or a staff tool."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.agency import read_agency_settings
from bot.bookings.exchange_rates import RateReloader
from bot.bookings.listing import BookingListing
from bot.bookings.sandbox import SandboxSource
from bot.bookings.search import FlightSearchService
from bot.bookings.service import BookingService
from bot.bookings.tickets import TicketService
from bot.bookings.timetable import StoredTimetable
from bot.settings import Settings
from bot.store.base import Store
from bot.store.link import LazyStore
from flights.agency_terms import AgencySource, AgencyTerms
from flights.airspace import Airspace, load_airspace
from flights.demo import DemoSource
from flights.source import FlightSource
from flights.sources import CompositeSource
from flights.timetable.source import TimetableSource


@dataclass(frozen=True)
class BookingServices:
    lazy_store: LazyStore
    search_service: FlightSearchService
    timetable: StoredTimetable
    booking_service: BookingService
    rate_reloader: RateReloader
    is_sandbox: bool = False

    @property
    def ticketing(self) -> TicketService:
        return TicketService(self.lazy_store)

    async def open_listing(self, now: datetime) -> BookingListing:
        return BookingListing(
            await self.lazy_store.get_store(), now, includes_demo=await self.booking_service.is_demo()
        )


def create_booking_services(
    settings: Settings,
    store: Store | None = None,
    source: FlightSource | None = None,
    *,
    is_sandbox: bool = False,
    real_clock: Callable[[], datetime] | None = None,
) -> BookingServices:
    """`source` overrides the sources that `settings` and the store configure.

    `is_sandbox` simulates holds at the live source. `real_clock` is for callers that pass a simulated `now`.
    """
    rate_reloader = RateReloader(settings.home)
    airspace, rates, lazy_store = load_airspace(settings.home), rate_reloader.rates, LazyStore(settings, store)
    timetable = StoredTimetable(lazy_store, real_clock)
    timetable_source = TimetableSource(timetable, rates, timedelta(hours=settings.hold_hours))
    live_source = _create_live_source(settings, airspace)
    if live_source and is_sandbox:
        live_source = SandboxSource(live_source, timedelta(hours=settings.hold_hours))
    sources = CompositeSource(DemoSource(airspace), timetable_source, live_source, rates)

    async def read_terms() -> AgencyTerms:
        return (await read_agency_settings(await lazy_store.get_store())).terms

    search_service = FlightSearchService(AgencySource(source or sources, read_terms, rates), airspace, rates)
    return BookingServices(
        lazy_store,
        search_service,
        timetable,
        BookingService(lazy_store, search_service.source, timetable, sources.is_demo, settings),
        rate_reloader,
        is_sandbox,
    )


def _create_live_source(settings: Settings, airspace: Airspace) -> FlightSource | None:
    if settings.duffel_access_token is None:
        return None
    from flights.duffel import DuffelClient, DuffelSource  # A bot with no token starts without it.

    duffel = DuffelClient(settings.duffel_access_token.get_secret_value(), str(settings.duffel_api_url))
    return DuffelSource(duffel, airspace, settings.duffel_searches_per_hour)
