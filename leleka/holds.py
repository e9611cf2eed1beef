"""`leleka holds`: what staff do with the travellers' holds."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from common.errors import InputError

if TYPE_CHECKING:
    from bot.bookings.container import BookingServices
    from bot.bookings.records import Booking
    from bot.bookings.service import BookingService

Code = Annotated[str, typer.Argument(help="The hold's code, such as LK-7F3K9QX2.")]
OutputFile = Annotated[Path, typer.Argument(dir_okay=False, help="An .xlsx or .csv file to write.")]
ACTOR = "leleka holds"  # In a booking's audit trail.

app = typer.Typer(
    help="List, confirm, extend, cancel, move and export holds, and manage their payments and tickets.",
    no_args_is_help=True,
)


@app.command("list")
def list_holds(
    includes_finished: Annotated[
        bool, typer.Option("--all", help="Add the expired, cancelled and flown ones.")
    ] = False,
) -> None:
    """Show the live holds, and any with a receipt to review or a refund due. Newest first."""

    async def format_lines(services: BookingServices, now: datetime) -> list[str]:
        return [
            describe_booking(each, now)
            for each in await services.booking_service.list_bookings(now)
            if includes_finished or each.is_live(now) or each.has_unsettled_money
        ]

    typer.echo(
        "\n".join(run_with_services(format_lines, is_read_only=True))
        or ("No holds." if includes_finished else "No live holds.")
    )


@app.command("confirm")
def confirm_hold(code: Code) -> None:
    """Make a hold permanent, and tell the traveller."""
    from flights.source import SourceDown

    try:
        booking = run_with_services(
            lambda services, now: services.booking_service.confirm_booking(
                _normalize_booking_code(code), now, actor=ACTOR
            )
        )
    except SourceDown as error:
        raise InputError(f"{code} is not confirmed, because its payment could not be checked: {error}") from None
    typer.echo(f"{booking.code} is confirmed.")


@app.command("extend")
def extend_hold(code: Code) -> None:
    """Add LELEKA_HOLD_HOURS to a hold's deadline, and tell the traveller."""
    _print_change(lambda service, now: service.extend_hold(_normalize_booking_code(code), now, actor=ACTOR))


@app.command("paid")
def mark_paid(code: Code) -> None:
    """Record that the booking's total was paid outside the bot, and tell the traveller."""
    _print_change(lambda service, now: service.payments.mark_paid(_normalize_booking_code(code), now, actor=ACTOR))


@app.command("refunds")
def list_refunds() -> None:
    """Show the payments that have to be returned."""
    tasks = run_with_services(lambda services, _: services.booking_service.payments.list_refund_tasks())
    for task in tasks:
        payment = task.payment
        provider_id = [f"provider's id {payment.provider_id}"] if payment.provider_id else []
        reason = payment.refund.reason.replace("_", " ") if payment.refund else ""
        typer.echo(
            " · ".join((f"{task.code} {payment.id}", f"{payment.amount} {payment.currency}", reason, *provider_id))
        )
    if not tasks:
        typer.echo("No refund is due.")


@app.command("refunded")
def complete_refund(code: Code, payment: Annotated[str, typer.Argument(help="Its id, from `refunds`.")]) -> None:
    """Record that a payment was returned, and tell the traveller."""
    run_with_services(
        lambda services, now: services.booking_service.payments.complete_refund(
            _normalize_booking_code(code), payment, now, ACTOR
        )
    )
    typer.echo(f"{payment} is recorded as returned.")


@app.command("cancel")
def cancel_hold(code: Code) -> None:
    """Return a hold's seats to sale, and tell the traveller."""
    from flights.source import SourceDown

    try:
        booking = run_with_services(
            lambda services, now: services.booking_service.cancel_booking(
                _normalize_booking_code(code), now, actor=ACTOR
            )
        )
    except SourceDown as error:
        raise InputError(f"{code} is still held, because its source did not cancel it: {error}") from None
    typer.echo(f"{booking.code} is {booking.status}.")
    if booking.is_refund_due:
        typer.echo("Its payment has to be returned: see `leleka holds refunds`.")
    _print_duffel_advice(booking, "If it had been confirmed, cancel its order in Duffel's dashboard too.")


@app.command("move")
def move_booking(
    code: Code,
    flights: Annotated[list[str], typer.Argument(help="The new flight for each leg that changes: PQ7103/05.06.2027.")],
) -> None:
    """Put a booking on another flight of your timetable at the agreed price, and tell the traveller."""
    from flights.timetable.matching import FlightReference

    references = [FlightReference.from_text(flight) for flight in flights]
    _print_change(
        lambda service, now: service.move_booking(_normalize_booking_code(code), references, now, actor=ACTOR)
    )


@app.command("export")
def export_holds(file: OutputFile) -> None:
    """Write every hold, live or finished, to a spreadsheet."""
    from bot.bookings.export import build_export_rows
    from bot.settings import load_settings
    from flights.timetable.writing import encode_table

    bookings = run_with_services(lambda services, now: services.booking_service.list_bookings(now), is_read_only=True)
    content = encode_table(build_export_rows(bookings, load_settings().timezone), file.suffix)
    _write_private_file(file, content)
    typer.echo(f"Holds written to {file}: {len(bookings)}.")


@app.command("passengers")
def export_passengers(
    flight: Annotated[str, typer.Argument(help="The flight and its local date: PQ7101/03.06.2027.")],
    file: OutputFile,
    includes_held: Annotated[bool, typer.Option("--held", help="Add the unconfirmed holds.")] = False,
) -> None:
    """Write a flight's passenger list for the airline."""
    from bot.bookings.passenger_list import build_passenger_list
    from flights.timetable.matching import FlightReference
    from flights.timetable.writing import Cell, encode_table

    reference = FlightReference.from_text(flight)

    async def build_rows(services: BookingServices, now: datetime) -> list[tuple[Cell, ...]]:
        return await build_passenger_list(await services.open_listing(now), reference, includes_held)

    rows = run_with_services(build_rows)
    _write_private_file(file, encode_table(rows, file.suffix))
    typer.echo(f"Passengers written to {file}: {len(rows) - 1}.")


@app.command("ticket")
def attach_ticket(
    code: Code,
    numbers: Annotated[list[str] | None, typer.Argument(help="Ticket numbers. They replace the earlier ones.")] = None,
    file: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A file for the traveller.")] = None,
) -> None:
    """Attach a ticket to a paid or confirmed booking. The running bot delivers it."""
    from bot.bookings.tickets import MAX_FILE_BYTES
    from bot.messages import Attachment

    attachment = None
    if file:
        with file.open("rb") as stream:
            attachment = Attachment(content=stream.read(MAX_FILE_BYTES + 1), file_name=file.name)
    booking = run_with_services(
        lambda services, now: services.ticketing.attach_ticket(
            _normalize_booking_code(code), now, " ".join(numbers or ()), attachment, actor=ACTOR
        )
    )
    typer.echo(f"The ticket is attached to {booking.code}.")


def run_with_services[T](job: Callable[[BookingServices, datetime], Awaitable[T]], is_read_only: bool = False) -> T:
    """Run a job on the bot's own store, whether or not the bot is running."""
    import asyncio

    from bot.bookings.container import create_booking_services
    from bot.settings import load_settings
    from bot.store import open_store

    async def run_job() -> T:
        settings = load_settings()
        async with open_store(settings, is_read_only) as store:
            return await job(create_booking_services(settings, store), datetime.now(settings.timezone))

    return asyncio.run(run_job())


def describe_booking(booking: Booking, now: datetime) -> str:
    from bot.bookings.export import format_flight_numbers
    from bot.bookings.ticket_schedule import needs_ticketing_by_staff
    from policies.state.bookings import BookingStatus

    offer, travellers = booking.offer, booking.travellers
    until = (
        f" until {booking.expires.astimezone(now.tzinfo):%d.%m %H:%M}" if booking.status is BookingStatus.HELD else ""
    )
    legs = (
        f"{format_flight_numbers(leg)} {leg.origin}-{leg.destination} {leg.departs:%d.%m.%Y %H:%M}"
        for leg in offer.legs
    )
    passengers = f"{', '.join(travellers.names)} {travellers.phone}" if travellers else "names erased"
    price = f"{offer.total} {offer.currency}"
    status = "paid" if booking.is_paid else booking.status
    tasks = {
        "receipt to review": booking.pending_receipts,
        "refund due": booking.is_refund_due,
        "ticket needed": needs_ticketing_by_staff(booking),
        "request to answer": booking.pending_requests,
    }
    fields = (f"{booking.code} {status}{until}", *legs, f"seats: {booking.seats}", price, passengers)
    return " · ".join((*fields, *filter(tasks.get, tasks)))


def _print_change(change: Callable[[BookingService, datetime], Awaitable[Booking]]) -> None:
    async def change_and_describe(services: BookingServices, now: datetime) -> str:
        return describe_booking(await change(services.booking_service, now), now)

    typer.echo(run_with_services(change_and_describe))


def _write_private_file(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)  # It holds personal data.
    path.write_bytes(content)


def _normalize_booking_code(code: str) -> str:
    from flights.spelling import normalize_code

    return "-".join(map(normalize_code, code.split("-")))


def _print_duffel_advice(booking: Booking, advice: str) -> None:
    from flights.offers import Provenance

    if booking.offer.source in (Provenance.DUFFEL, Provenance.DUFFEL_TEST):
        typer.echo(advice)
