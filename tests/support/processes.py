"""Servers that tests and benchmarks start on loopback, and ways to wait for them."""

import asyncio
import os
import socket
import subprocess
import sys
import time

import redis

TIMEOUT_SECONDS = 60
LELEKA = ("-c", "from leleka.main import main; main()")
UNLIMITED = {
    "LELEKA_REDIS_ALLOW_DATA_LOSS": "true",
    "LELEKA_CHAT_SENDS_PER_SECOND": "10000",
    "LELEKA_SENDS_PER_SECOND": "10000",
    "LELEKA_USER_MESSAGES_PER_MINUTE": "1000000",
    "LELEKA_HTTP_MESSAGES_PER_MINUTE": "1000000",
}


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def wait_until(condition, timeout=TIMEOUT_SECONDS):
    """Wait for `condition()` to be true, and return its result."""
    async with asyncio.timeout(timeout):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


class RedisServer:
    """A real redis-server, as durable as the one in the Compose file unless options say otherwise."""

    def __init__(self, directory, *options):
        port = find_free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", str(directory)]
        self._command += ["--save", "", "--appendonly", "yes", "--appendfsync", "always", *options]

    def start_process(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                self.client.ping()
                return self
            except redis.ConnectionError:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def kill_process(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start_process

    def __exit__(self, *_):
        self.client.close()
        self.kill_process()


def is_setting(variable):
    return variable.startswith(("LELEKA_", "TELEGRAM_", "REDIS_", "DUFFEL_"))


def build_environment(directory, settings):
    inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
    return inherited | {"LELEKA_HOME": str(directory / "home")} | settings


class Server:
    """A Python process that has only the given settings, with its output in a file."""

    def __init__(self, directory, settings, arguments=(*LELEKA, "serve"), python=sys.executable):
        self._directory = directory
        self._command = [python, *arguments]
        self._environment = build_environment(directory, settings)
        self._output = directory / f"server-{id(self)}.log"

    def start_process(self):
        with self._output.open("ab") as output:
            self.process = subprocess.Popen(
                self._command, cwd=self._directory, env=self._environment, stdout=output, stderr=output
            )
        return self

    @property
    def output(self):
        return self._output.read_text("utf-8")

    async def wait_for_exit(self):
        await wait_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    async def wait_until_ready(self):
        await wait_until(lambda: '"Serving"' in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def kill_process(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start_process

    def __exit__(self, *_):
        self.kill_process()
