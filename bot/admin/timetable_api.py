"""The console's API for the timetable. The browser sends the file with each preview, so no upload is stored."""

import asyncio
import io
import os
from datetime import datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from aiohttp import web
from msgspec import Struct

from bot.admin.context import ConsoleContext
from bot.admin.etags import compute_etag
from bot.admin.threads import run_in_thread
from bot.admin.timetable_preview import describe_flight, describe_sheets, list_field_titles, split_error
from bot.admin.uploads import read_upload
from bot.bookings.export import describe_leg, get_status_name
from bot.bookings.import_report import ImportSummary, iterate_affected_bookings, iterate_warnings
from bot.bookings.schedule_changes import (
    AmbiguousMatchError,
    ImportPlan,
    import_schedule,
    parse_overrides,
    preview_import,
)
from bot.channels.http.app import json_response
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.texts import format_text
from common.versioning import VersionedFormat
from flights.timetable.matching import FlightReference
from flights.timetable.options import ImportOptions
from flights.timetable.reading import read_sheets
from flights.timetable.report import TimetableImport
from flights.timetable.schedule import Schedule, encode_schedule
from flights.timetable.sheets import MAX_FILE_MEGABYTES, load_sheets
from flights.timetable.template import build_template_rows
from flights.timetable.writing import encode_table

COLUMNS_KEY = "desk:timetable-columns"
MAX_LISTED_COUNT = 200


class ImportRequest(Struct, frozen=True):
    columns: dict[str, str] = {}  # The field title that each column maps to. An empty one skips the column.
    ignored: list[str] = []
    hidden_rows: Literal["import", "skip"] | None = None
    matches: dict[str, str] = {}  # What became of each booked flight, as in `--match`.
    etag: str | None = None  # Of the previewed changes to bookings.

    def build_options(self) -> ImportOptions:
        mappings = (f"{name}={field_title}" for name, field_title in self.columns.items() if field_title)
        skipped = (name for name, field_title in self.columns.items() if not field_title)
        options = ImportOptions(mappings, (*skipped, *self.ignored), self.hidden_rows)
        options.unused_mappings.clear()  # Remembered mappings may name the columns of another file.
        return options


class SavedColumns(Struct, frozen=True):
    """The last import's mappings by heading, which the next upload starts from."""

    field_titles: dict[str, str] = {}


COLUMNS_FORMAT = VersionedFormat("the timetable's column mappings", SavedColumns)


class TimetableApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/timetable", self._get_timetable),
            web.get("/api/timetable/template.xlsx", self._get_template),
            web.post("/api/timetable/{mode:preview|import}", self._process_upload),
        ]

    async def _get_timetable(self, _: web.Request) -> web.Response:
        try:
            schedule = await self._context.booking_services.timetable.get_schedule()
        except ValueError:  # An import is how a corrupt timetable is repaired.
            schedule = None
        today = self._context.clock().date()
        flights = (each for each in (schedule.iterate_flights() if schedule else ()) if each.last >= today)
        listed = list(map(describe_flight, islice(flights, MAX_LISTED_COUNT + 1)))
        saved = COLUMNS_FORMAT.decode(await self._context.store.get_value(COLUMNS_KEY) or b"{}")
        return json_response(
            {
                "flights": listed[:MAX_LISTED_COUNT],
                "has_more": len(listed) > MAX_LISTED_COUNT,
                "columns": saved.field_titles,
                "field_titles": list_field_titles(),
                "max_megabytes": MAX_FILE_MEGABYTES,
            }
        )

    async def _get_template(self, _: web.Request) -> web.Response:
        return web.Response(body=encode_table(build_template_rows(self._context.clock().date()), ".xlsx"))

    async def _process_upload(self, request: web.Request) -> web.Response:
        upload = await read_upload(request, ImportRequest, content := io.BytesIO(), MAX_FILE_MEGABYTES)
        if upload.file_name is None:
            raise web.HTTPBadRequest(text=format_text("admin", "upload.empty"))
        reading, sheets = await asyncio.to_thread(_read_file, upload.file_name, content.getvalue(), upload.fields)
        response = {
            "sheets": sheets,
            "errors": list(map(split_error, reading.errors[:MAX_LISTED_COUNT])),
            "error_count": len(reading.errors),
        }
        if reading.errors:
            return json_response(response)
        is_preview, now = request.match_info["mode"] == "preview", self._context.clock()
        summary = ImportSummary.from_rows(reading.rows)
        response |= {"summary": summary} | await run_in_thread(
            self._context.settings, lambda store: self._apply_reading(store, reading, upload.fields, is_preview, now)
        )
        if response.get("is_imported"):
            values = {"row_count": summary.row_count, "change_count": response["change_count"]}
            text = format_text("admin", "audit.timetable", name=upload.file_name, **values)
            titles = {column["title"] for sheet in sheets for column in sheet["columns"]}
            field_titles = {name: field_title for name, field_title in upload.fields.columns.items() if name in titles}

            async def write_records(transaction: Transaction) -> None:
                await transaction.read_bytes(COLUMNS_KEY)
                transaction.write_value(COLUMNS_KEY, SavedColumns(field_titles))
                await self._context.record_change(request, text, transaction)

            await run_transaction(self._context.store, write_records)
        return json_response(response)

    async def _apply_reading(
        self, store: Store, reading: TimetableImport, fields: ImportRequest, is_preview: bool, now: datetime
    ) -> dict[str, Any]:
        """An import that would change other bookings than its preview showed is answered with a new preview."""
        encoded_schedule = encode_schedule(row.flight for row in reading.rows)
        overrides = parse_overrides(f"{old}={new}" for old, new in fields.matches.items())

        def is_approved(plan: ImportPlan) -> bool:
            return not is_preview and _compute_plan_etag(plan) == fields.etag

        try:
            if is_preview:
                plan = await preview_import(store, encoded_schedule, now, overrides)
            else:
                plan = await import_schedule(store, encoded_schedule, now, overrides, is_approved)
        except AmbiguousMatchError as error:
            return {"ambiguities": _describe_ambiguities(error)}
        affected = iterate_affected_bookings(plan, Schedule(encoded_schedule), now)
        warnings = iterate_warnings(reading, self._context.booking_services.search_service, now.date())
        return {
            "is_imported": is_approved(plan),
            "etag": _compute_plan_etag(plan),
            "flights": [describe_flight(row.flight) for row in reading.rows[:MAX_LISTED_COUNT]],
            "warnings": list(islice(warnings, MAX_LISTED_COUNT)),
            "change_count": len(plan.changes),
            "cancellation_count": sum(any(new is None for _, new in change.legs) for change in plan.changes),
            "bookings": [
                {
                    "code": booking.code,
                    "status_name": get_status_name(booking),
                    "names": booking.travellers.names if booking.travellers else (),
                    "notes": notes,
                }
                for booking, notes in islice(affected, MAX_LISTED_COUNT)
            ],
        }


def _read_file(name: str, content: bytes, fields: ImportRequest) -> tuple[TimetableImport, list[dict[str, Any]]]:
    """Return what was read, and the sheets' columns. An error in the whole file is reported like a cell's."""
    options, sheets = fields.build_options(), []
    with TemporaryDirectory() as directory:
        (path := Path(directory, name)).write_bytes(content)
        try:
            sheets = load_sheets(path)
            reading = read_sheets(sheets, path, options)
        except InputError as error:
            reading = TimetableImport(errors=[str(error).replace(f"{directory}{os.sep}", "")])
    return reading, list(describe_sheets(sheets, options))


def _compute_plan_etag(plan: ImportPlan) -> str | None:
    return compute_etag(
        {change.before.code: change.legs for change in sorted(plan.changes, key=lambda each: each.before.code)}
    )


def _describe_ambiguities(error: AmbiguousMatchError) -> list[dict[str, Any]]:
    return [
        {
            "id": str(FlightReference.from_leg(flight.leg)),
            "title": describe_leg(flight.leg),
            "codes": flight.codes,
            "candidates": [(str(FlightReference.from_leg(leg)), describe_leg(leg)) for leg in flight.candidates],
        }
        for flight in error.flights
    ]
