"""`leleka agency`: the settings that staff also edit in the admin console."""

from typing import TYPE_CHECKING, Annotated

import typer

from common.errors import InputError
from leleka.holds import run_with_services

if TYPE_CHECKING:
    from bot.agency import AgencySettings
    from bot.bookings.container import BookingServices


def configure_agency(
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Such as markup_percent=5.")
    ] = None,
) -> None:
    """Show the agency's settings, or change them. A running bot follows within a second."""
    from msgspec.structs import asdict

    from bot.agency import read_agency_settings, update_agency_settings

    if malformed := [each for each in assignments or () if "=" not in each]:
        raise InputError(f"A setting is given as NAME=VALUE, got {malformed[0]!r}. Quote a value that has spaces.")
    changes = dict(each.split("=", 1) for each in assignments or ())

    async def apply_changes(services: BookingServices, _: object) -> AgencySettings:
        store = await services.lazy_store.get_store()
        return (await update_agency_settings(store, changes)).current if changes else await read_agency_settings(store)

    for name, value in asdict(run_with_services(apply_changes, is_read_only=not changes)).items():
        typer.echo(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
