"""Checks of the flight sources: the demo, the operator's timetable, Duffel."""

from collections.abc import AsyncIterator

from bot.bookings.timetable import StoredTimetable
from bot.doctor.findings import Finding, report_failure, report_ok, report_warning
from bot.settings import Settings
from bot.store import open_store
from bot.store.link import LazyStore
from flights.duffel.client import DuffelClient, RequestRejectedError
from flights.source import SourceBusy, SourceDown

TOKEN_FIX = "Copy a read-write token from Duffel's dashboard to DUFFEL_ACCESS_TOKEN."


async def check_timetable(settings: Settings) -> AsyncIterator[Finding]:
    async with open_store(settings, is_read_only=True) as store:
        is_imported = await StoredTimetable(LazyStore(settings, store)).get_schedule() is not None
    if is_imported:
        yield report_ok("your timetable, and Duffel" if settings.duffel_access_token else "your timetable")
    elif settings.duffel_access_token:
        yield report_ok("Duffel")
    else:
        fix = "Run `leleka timetable import FILE`, or set DUFFEL_ACCESS_TOKEN."
        yield report_warning("the demo timetable, whose flights are made up", fix)


async def check_duffel(settings: Settings) -> AsyncIterator[Finding]:
    if (token := settings.duffel_access_token) is None:
        return
    duffel = DuffelClient(token.get_secret_value(), str(settings.duffel_api_url))
    try:
        await duffel.check_token()
    except SourceBusy as error:
        yield report_warning(str(error), "Try again in a minute. If it lasts, lower LELEKA_DUFFEL_SEARCHES_PER_HOUR.")
    except SourceDown as error:
        is_token = isinstance(error, RequestRejectedError) and error.status in (401, 403)
        yield report_failure(
            str(error), TOKEN_FIX if is_token else "Check the network and DUFFEL_API_URL, or try later."
        )
    else:
        if duffel.is_test:
            yield report_warning("a test token works, so flights and holds are not real", "Use a live token to sell.")
        else:
            yield report_ok("the token works")
