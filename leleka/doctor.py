"""`leleka doctor`."""

import sys
from datetime import datetime

import typer

LEVEL_COLORS = {"ok": "green", "warning": "yellow", "failed": "red"}


def run_doctor() -> None:
    """Check the token, store, models, device, flights and your files, and suggest fixes. Changes nothing."""
    import asyncio

    from bot.doctor.diagnostics import run_checks
    from bot.doctor.findings import Level
    from bot.settings import load_settings

    settings = load_settings()
    sys.dont_write_bytecode = True  # The operator's actions are imported from LELEKA_HOME.

    async def count_failures() -> int:
        failures = 0
        async for subject, finding in run_checks(settings, datetime.now(settings.timezone).date()):
            level = typer.style(f"{finding.level:8}", fg=LEVEL_COLORS[finding.level])
            typer.echo(f"{level} {subject:11} {finding.text}")
            if finding.fix:
                typer.echo(f"{'':20} {finding.fix}")
            failures += finding.level is Level.FAILURE
        return failures

    if failures := asyncio.run(count_failures()):
        sys.exit(f"leleka: {failures} of the checks failed")
