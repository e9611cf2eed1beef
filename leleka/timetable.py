"""`leleka timetable`: loading the operator's own flights."""

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from common.errors import InputError
from leleka.holds import describe_booking, run_with_services

if TYPE_CHECKING:
    from bot.bookings.container import BookingServices
    from bot.bookings.schedule_changes import ImportPlan
    from flights.timetable.schedule import Schedule

MAX_LISTED_LINES = 200

app = typer.Typer(help="Load your own flights.", no_args_is_help=True)


@app.command("import")
def import_timetable(
    file: Annotated[Path, typer.Argument(help="An .xlsx or .csv file.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and change nothing.")] = False,
    match: Annotated[
        list[str] | None,
        typer.Option(help="What became of a booked flight: PQ7101/03.06.2027=PQ7103/04.06.2027, or …=none."),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="What a column means, by its heading or letter: 'Наш тариф=Ціна, EUR'.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column, a note's text, a cell or a sheet to leave out, or 'колір'.")
    ] = None,
    hidden_rows: Annotated[
        Literal["import", "skip"] | None, typer.Option(help="What to do with flights in hidden rows.")
    ] = None,
) -> None:
    """Replace the timetable with this file's. A running bot sells it at once, and bookings follow their flights."""
    from bot.bookings.import_report import ImportSummary, iterate_warnings
    from bot.bookings.schedule_changes import import_schedule, parse_overrides, preview_import
    from flights.timetable.messages import format_message
    from flights.timetable.options import ImportOptions
    from flights.timetable.reading import read_timetable
    from flights.timetable.schedule import Schedule, encode_schedule

    reading = read_timetable(file, ImportOptions(column or (), ignore or (), hidden_rows))
    if reading.errors:
        _print_lines(reading.errors, err=True)
        raise InputError(format_message("nothing_imported", path=file, count=len(reading.errors)))
    encoded_schedule, summary = (
        encode_schedule(row.flight for row in reading.rows),
        ImportSummary.from_rows(reading.rows),
    )
    period = f"{summary.first_day:%d.%m.%Y} to {summary.last_day:%d.%m.%Y}"

    async def apply_import(services: BookingServices, now: datetime) -> None:
        run_import = preview_import if dry_run else import_schedule
        plan = await run_import(
            await services.lazy_store.get_store(), encoded_schedule, now, parse_overrides(match or ())
        )
        _print_lines(list(iterate_warnings(reading, services.search_service, now.date())))
        result = "Checked, and nothing was changed" if dry_run else "Imported"
        typer.echo(f"{result}. Rows: {summary.row_count}. Routes: {summary.route_count}. Dates: {period}.")
        _print_lines(list(_describe_plan(plan, Schedule(encoded_schedule), now, dry_run)))

    run_with_services(apply_import, is_read_only=dry_run)


@app.command("template")
def write_template(
    file: Annotated[Path, typer.Argument(help="A new .xlsx or .csv file.")] = Path("timetable.xlsx"),
) -> None:
    """Write a sheet with every column and a few sample rows to replace."""
    from flights.timetable.template import build_template_rows
    from flights.timetable.writing import encode_table

    if file.exists():
        raise InputError(f"{file} already exists. Give another name.")
    file.write_bytes(encode_table(build_template_rows(date.today()), file.suffix))
    typer.echo(f"Wrote {file}. Replace its sample rows, then run: leleka timetable import {file}")


def _describe_plan(plan: ImportPlan, schedule: Schedule, now: datetime, is_dry_run: bool) -> Iterator[str]:
    from bot.bookings.import_report import iterate_affected_bookings
    from bot.bookings.notices import format_text

    if plan.changes:
        yield format_text("import.would_change" if is_dry_run else "import.changed", count=len(plan.changes))
    for booking, notes in iterate_affected_bookings(plan, schedule, now):
        yield "\n    ".join((describe_booking(booking, now), *notes))


def _print_lines(lines: list[str], err: bool = False) -> None:
    for line in lines[:MAX_LISTED_LINES]:
        typer.echo(line, err=err)
    if len(lines) > MAX_LISTED_LINES:
        typer.echo(f"…and {len(lines) - MAX_LISTED_LINES} more.", err=err)
