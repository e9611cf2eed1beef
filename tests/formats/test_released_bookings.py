"""Bookings stored by release 0.1.0 have no index, and still are listed and follow their flights."""

from datetime import datetime, time

from charters import import_flights
from msgspec.structs import replace
from released_data import FIXTURE_TIME, copy_sqlite_store

from bot.bookings.conflicts import count_taken_seats
from bot.bookings.container import create_booking_services
from bot.bookings.listing import BookingFilter
from bot.settings import Settings
from bot.store import open_store
from flights.offers import Provenance

NOW = datetime.fromisoformat(FIXTURE_TIME)


async def test_released_bookings_are_indexed_and_follow_an_import(home):
    copy_sqlite_store("agency", home)
    async with open_store(settings := Settings(home=home)) as store:
        services = create_booking_services(settings, store)
        bookings = await services.booking_service.list_bookings(NOW)
        page = await (await services.open_listing(NOW)).read_page(0, BookingFilter.ALL)
        assert set(page.bookings) == set(bookings)

        schedule = await services.timetable.get_schedule()
        days = NOW.date(), NOW.date().replace(year=NOW.year + 1)
        flights = {each.flight for pair in schedule.airport_pairs for each in schedule.iterate_departures(*pair, *days)}
        retimed = [replace(each, number=each.number + 1000, arrives=time(each.arrives.hour, 59)) for each in flights]
        plan = await import_flights(services, retimed, NOW)
        expected = {each.code for each in bookings if each.is_live(NOW) and each.offer.source is Provenance.TIMETABLE}
        assert expected
        assert {change.after.code for change in plan.changes if change.after.is_live(NOW)} == expected
        taken = count_taken_seats(plan.bookings, NOW)
        assert await services.timetable.count_allocated_seats(list(taken), NOW) == list(taken.values())
