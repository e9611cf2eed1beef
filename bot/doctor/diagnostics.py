"""Runs every check. A failed check never stops the others."""

from collections.abc import AsyncIterator
from datetime import date

from msgspec.structs import replace

from bot.doctor import files, models, payments, sources, store, telegram
from bot.doctor.findings import Finding, report_failure
from bot.runtime.logs import REDACTED, list_secrets
from bot.settings import Settings
from common.errors import InputError

FILE_FIX = "Correct the file, or move it away to do without it."


async def run_checks(settings: Settings, today: date) -> AsyncIterator[tuple[str, Finding]]:
    """Yield each finding with its subject. An exception becomes a failure with the check's default fix."""
    home = settings.home
    checks: dict[str, tuple[AsyncIterator[Finding], str]] = {
        "Settings": (telegram.check_channels(settings), ""),
        "Telegram": (telegram.check_bot(settings), ""),
        "Staff chat": (telegram.check_staff_chat(settings), "Fix the Telegram token or connection first."),
        "Payments": (payments.check_payments(settings), ""),
        "Store": (store.check_store(settings), store.get_fix(settings)),
        "NLU model": (models.check_nlu(settings), "Correct or unset LELEKA_MODEL, or run `leleka model rollback`."),
        "Device": (models.check_device(settings), "Set LELEKA_DEVICE=cpu to run without a GPU."),
        "Policy": (models.check_policy(settings), "Point LELEKA_POLICY_MODEL at a good bundle, or unset it."),
        "Flights": (
            sources.check_timetable(settings),
            "If the store check passed, run `leleka timetable import FILE`.",
        ),
        "Duffel": (sources.check_duffel(settings), ""),
        "FAQ": (files.check_faq(home), FILE_FIX),
        "Rates": (files.check_rates(home, today), FILE_FIX),
        "Airspace": (files.check_airspace(home, today), FILE_FIX),
        "Actions": (files.check_actions(settings), FILE_FIX),
    }
    for subject, (check, fix) in checks.items():
        async for finding in _catch_errors(check, fix):
            yield subject, _redact_finding(finding, settings)


def _redact_finding(finding: Finding, settings: Settings) -> Finding:
    for secret in list_secrets(settings):
        finding = replace(finding, text=finding.text.replace(secret, REDACTED))
    return finding


async def _catch_errors(check: AsyncIterator[Finding], fix: str) -> AsyncIterator[Finding]:
    try:
        async for finding in check:
            yield finding
    except (InputError, OSError) as error:
        yield report_failure(str(error), fix)
    except Exception as error:  # A corrupt model or an operator's action can raise anything.
        yield report_failure(repr(error), fix)
