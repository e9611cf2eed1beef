"""The console's API for the agency's settings."""

from typing import Any

from aiohttp import web
from msgspec import Struct
from msgspec.structs import asdict

from bot import agency
from bot.admin.auth import restrict_to_admins
from bot.admin.context import ConsoleContext
from bot.channels.http.app import json_response, read_json
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.texts import format_text

MAX_AUDITED_VALUE_LENGTH = 60


class SettingsRequest(Struct, frozen=True):
    changes: dict[str, str | bool]  # Only the edited fields, so that two tabs do not undo each other's changes.


class SettingsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return restrict_to_admins(
            [web.get("/api/settings", self._get_settings), web.post("/api/settings", self._save_settings)]
        )

    async def _get_settings(self, _: web.Request) -> web.Response:
        """A corrupt value is reported beside the defaults, since saving the form repairs it."""
        try:
            values, error = await agency.read_agency_settings(self._context.store), None
        except InputError as corruption:
            values, error = agency.AgencySettings(), str(corruption)
        labels = {name: agency.format_text(f"field.{name}") for name in asdict(values)}
        return json_response(
            {"values": values, "labels": labels, "currencies": agency.MARKUP_CURRENCIES, "error": error}
        )

    async def _save_settings(self, request: web.Request) -> web.Response:
        changes = (await read_json(request, SettingsRequest)).changes

        async def write_settings(transaction: Transaction) -> None:
            change = await agency.write_agency_settings(transaction, changes)
            previous = asdict(change.previous)
            for name, value in asdict(change.current).items():
                if value != previous[name]:
                    values = {"old": _format_value(previous[name]), "new": _format_value(value)}
                    text = format_text("admin", "audit.setting", label=agency.format_text(f"field.{name}"), **values)
                    await self._context.record_change(request, text, transaction)

        try:
            await run_transaction(self._context.store, write_settings)
        except agency.InvalidSettingsError as error:
            return json_response({"error": str(error), "errors": error.errors}, 400)
        return json_response({})


def _format_value(value: Any) -> str:
    text = format_text("admin", f"flag.{value}".lower()) if isinstance(value, bool) else str(value)
    return text if len(text) <= MAX_AUDITED_VALUE_LENGTH else f"{text[:MAX_AUDITED_VALUE_LENGTH]}…"
