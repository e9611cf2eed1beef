"""Running a `leleka` command as a job's subprocess."""

import asyncio
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

import msgspec

from bot.settings import Settings
from common.errors import InputError

MAX_LINE_BYTES = 4 * 1024 * 1024
MAX_ERROR_LENGTH = 500

type CommandEvent = dict[str, Any]


async def run_json_command(
    settings: Settings, arguments: Sequence[str], on_event: Callable[[CommandEvent], None]
) -> CommandEvent:
    """Pass each JSON line of the output to `on_event`, and return the last. Cancellation kills the subprocess."""
    redis_url = settings.redis_url.get_secret_value() if settings.redis_url else ""
    environment = os.environ | {"LELEKA_HOME": str(settings.home), "REDIS_URL": redis_url, "PYTHONUTF8": "1"}
    with TemporaryFile() as error_output:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", "from leleka.main import main; main()", *arguments),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=error_output,
            env=environment,
            limit=MAX_LINE_BYTES,
        )
        assert process.stdout is not None
        last_event = None
        try:
            async for line in process.stdout:
                if line.startswith(b"{"):
                    on_event(last_event := msgspec.json.decode(line, type=dict[str, Any]))
            await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        if process.returncode == 0 and last_event is not None:
            return last_event
        error_output.seek(0)
        last_line = error_output.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(last_line[:MAX_ERROR_LENGTH] or f"leleka {arguments[0]} exited with {process.returncode}")
