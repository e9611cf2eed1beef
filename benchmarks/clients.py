"""Leleka's interfaces, each started on its own core. Each gives its process and a `send_text(chat, text)`."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple

import aiohttp
from harness import LELEKA, UNLIMITED, BotApi, Server, build_environment, find_free_port
from timing import SERVER_CORES, pin_to_cores

SECRET = "a-secret-for-the-benchmark"
OFFER = ":offer:"  # In the payload of a button that picks a flight.


class Interface(NamedTuple):
    process: subprocess.Popen
    send: Callable[[int, str], Awaitable[str]]


@contextmanager
def open_pipe(directory, arguments, settings=None, python=sys.executable):
    """Yield a line-oriented subprocess, and a function that sends a line and returns the response."""
    command, pipe = [python, *arguments], subprocess.PIPE
    with pin_to_cores(SERVER_CORES):
        process = subprocess.Popen(
            command, cwd=directory, env=build_environment(directory, settings or {}), stdin=pipe, stdout=pipe
        )

    def send_line(line):
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
        if answer := process.stdout.readline():
            return answer.decode()
        raise RuntimeError(f"{command} has ended")

    with process:
        yield process, send_line


@asynccontextmanager
async def serve_http(server, port, cores=SERVER_CORES):
    """Start a server, and give an HTTP session once its port is open."""
    with pin_to_cores(cores):
        server.start_process()
    try:
        while not await _is_open(port):
            assert server.process.poll() is None, server.output
            await asyncio.sleep(0.01)
        headers = {"Authorization": f"Bearer {SECRET}", "X-Telegram-Bot-Api-Secret-Token": SECRET}
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=headers, raise_for_status=True) as session:
            yield session
    finally:
        server.kill_process()


async def _is_open(port):
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except ConnectionRefusedError:
        return False
    writer.close()
    return True


async def post_json(session, path, body):
    async with session.post(path, json=body) as response:
        return await response.text()


@asynccontextmanager
async def open_rest_channel(server, port, cores=SERVER_CORES):
    """Leleka's or Rasa's."""
    async with serve_http(server, port, cores) as session:
        yield Interface(
            server.process,
            lambda chat, text: post_json(session, "/webhooks/rest/webhook", {"sender": str(chat), "message": text}),
        )


def open_http(directory, settings=None, cores=SERVER_CORES):
    port = find_free_port()
    return open_rest_channel(
        Server(directory, UNLIMITED | {"LELEKA_HTTP_PORT": str(port)} | (settings or {})), port, cores
    )


@asynccontextmanager
async def _open_command(directory, arguments, line):
    with open_pipe(directory, [*LELEKA, *arguments]) as (process, send_line):

        async def send_text(chat, text):
            return send_line(line(chat, text))

        yield Interface(process, send_text)


def open_parser(directory):
    return _open_command(directory, ["parse"], lambda _, text: text)


def open_chat(directory):
    return _open_command(directory, ["chat", "--json"], lambda chat, text: json.dumps({"chat": chat, "text": text}))


class ReplyNotifyingApi(BotApi):
    """Resolves a waiting client's future with the first reply to its chat."""

    def __init__(self):
        super().__init__()
        self._waiting = {}

    def wait_for_first_reply(self, chat):
        self._waiting[chat] = asyncio.get_running_loop().create_future()
        return self._waiting[chat]

    async def handle_method(self, method, parameters):
        if method == "sendMessage" and (waiting := self._waiting.pop(int(parameters["chat_id"]), None)):
            waiting.set_result(str(parameters))
        return await super().handle_method(method, parameters)


@asynccontextmanager
async def open_telegram(directory, by_webhook):
    port = find_free_port()
    settings = UNLIMITED | {"LELEKA_HTTP_PORT": str(port)}
    if by_webhook:  # The fake API never calls this URL; `send_text` posts the updates.
        settings |= {"LELEKA_WEBHOOK_URL": f"https://127.0.0.1:{port}/", "LELEKA_WEBHOOK_SECRET": SECRET}
    async with (
        ReplyNotifyingApi() as api,
        serve_http(server := Server(directory, settings | api.settings), port) as session,
    ):

        async def send_text(chat, text):
            reply = api.wait_for_first_reply(chat)
            if by_webhook:
                await post_json(
                    session, "/webhooks/telegram", {"update_id": chat, "message": api.build_message(chat, text)}
                )
            else:
                api.send_text(chat, text)
            return await reply

        yield Interface(server.process, send_text)


@asynccontextmanager
async def open_admin_console(directory):
    port = find_free_port()
    server = Server(directory, {"LELEKA_DESK_SECRET": SECRET}, [*LELEKA, "desk", "--port", str(port)])
    async with serve_http(server, port) as session:
        yield server.process, session


@asynccontextmanager
async def open_sandbox_chat(directory):
    async with open_admin_console(directory) as (process, session):
        yield Interface(
            process,
            lambda chat, text: post_json(
                session, "/api/trial", {"chat": str(chat), "event": {"type": "text", "text": text}}
            ),
        )
