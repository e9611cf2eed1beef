"""The operator's files in `LELEKA_HOME`, read by the loaders that the bot uses."""

from collections.abc import AsyncIterator
from datetime import date, timedelta
from pathlib import Path

import httpx

from bot.actions.bindings import FILE_NAME as ACTIONS_FILE
from bot.actions.bindings import load_bindings
from bot.doctor.findings import Finding, report_failure, report_ok, report_warning
from bot.registry.faq import FILE_NAME as FAQ_FILE
from bot.registry.faq import Faq
from bot.registry.models import ModelRegistry
from bot.settings import Settings
from flights import airspace, rates
from nlu_engine.bundle import SHIPPED, read_manifest
from nlu_engine.faq.model import load_faq_model

MAX_AIRSPACE_AGE = timedelta(days=90)
SERVER_TIMEOUT_SECONDS = 5


async def check_faq(home: Path) -> AsyncIterator[Finding]:
    Faq(home)
    load_faq_model()
    yield report_ok(str(path) if (path := home / FAQ_FILE).exists() else "the shipped answers only")


async def check_rates(home: Path, today: date) -> AsyncIterator[Finding]:
    fix = (
        "`leleka serve` downloads them from the National Bank. "
        f"To set your own, put today's `date` and the hryvnias for one `EUR` in {home / rates.FILENAME}."
    )
    yield _check_age(rates.load_rates(home).dated, today, rates.MAX_RATE_AGE, fix)


async def check_airspace(home: Path, today: date) -> AsyncIterator[Finding]:
    fix = f"See whether any airport has reopened, and put today's date as `checked` in {home / airspace.FILENAME}."
    yield _check_age(airspace.load_airspace(home).checked, today, MAX_AIRSPACE_AGE, fix)


async def check_actions(settings: Settings) -> AsyncIterator[Finding]:
    if not (settings.home / ACTIONS_FILE).exists():
        yield report_ok("none of your own")
        return
    labels = read_manifest(ModelRegistry(settings).get_active_bundle() or SHIPPED).labels
    bindings, _ = load_bindings(settings.home, labels)
    yield report_ok(f"bound intents: {len(bindings.intents)}, commands: {len(bindings.commands)}")
    if bindings.url:
        yield await _check_action_server(httpx.URL(bindings.url))


def _check_age(dated: date, today: date, stale_after: timedelta, fix: str) -> Finding:
    if dated > today:
        return report_warning(f"dated {dated}, which is in the future", fix)
    if today - dated > stale_after:
        return report_warning(f"dated {dated}, {(today - dated).days} days ago", fix)
    return report_ok(f"dated {dated}")


async def _check_action_server(url: httpx.URL) -> Finding:
    server = f"the action server at {url.netloc.decode()}"
    try:
        async with httpx.AsyncClient(timeout=SERVER_TIMEOUT_SECONDS) as http:
            (await http.get(url.join("health"))).raise_for_status()
    except httpx.HTTPError as error:
        return report_failure(
            f"{server} is unhealthy ({type(error).__name__})", f"Start it, or correct `url` in {ACTIONS_FILE}."
        )
    return report_ok(f"{server} answers")
