"""What the benchmarks of `leleka serve` share: the tests' loopback servers, and a conversation."""

import asyncio
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from bot_api import BotApi, build_error_response
from processes import LELEKA, UNLIMITED, RedisServer, Server, build_environment, find_free_port, wait_until
from stub_handler import StubEventHandler

__all__ = [
    "LELEKA",
    "UNLIMITED",
    "BotApi",
    "RedisServer",
    "Server",
    "StubEventHandler",
    "build_environment",
    "build_error_response",
    "find_free_port",
    "run_leleka",
    "wait_until",
]

WHOLE_TRIP = "з Варшави до Лондона завтра, один дорослий"
ORIGINS = ("Варшави", "Кракова", "Кишинева", "Будапешта", "Бухареста", "Відня", "Праги")
DESTINATIONS = ("Лондона", "Рима", "Парижа", "Барселони", "Стамбула", "Мілана", "Афін", "Лісабона", "Дубліна")
MONTHS = ("березня", "травня", "липня", "вересня", "листопада")


def generate_conversation(rng):
    """From a greeting to a hold. Routes and dates vary, so that searches are not answered from a cache."""
    return [
        "привіт",
        f"потрібен квиток з {rng.choice(ORIGINS)} до {rng.choice(DESTINATIONS)}",
        f"{rng.randint(1, 28)} {rng.choice(MONTHS)}",
        "один дорослий",
        "перший",
        "Olena Koval",
        "+380501234567",
        "так",
    ]


async def run_leleka(directory, settings, *arguments, check=True):
    """Run a `leleka` command as a `Server` with the same `directory` and `settings` would, and return its exit code."""
    command, variables = [sys.executable, *LELEKA, *arguments], build_environment(directory, settings)
    result = await asyncio.to_thread(subprocess.run, command, cwd=directory, env=variables, capture_output=True)
    if check and result.returncode:
        raise RuntimeError(f"leleka {arguments} failed: {result.stderr.decode()}")
    return result.returncode


def read_cpu_seconds(server):
    """Linux only. Of the main thread, which is where Leleka and Redis do their work."""
    return int(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[0]) / 1e9


def read_resident_mib(server, part="VmRSS"):
    """Linux only. `RssAnon` leaves out mapped files, whose pages the kernel drops when it likes."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition(f"{part}:")[2].split()[0]) / 1024
