"""Chatting with the whole bot in this process."""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime
from threading import Thread
from typing import Any, Self

import msgspec

from bot.channels.terminal.json_lines import build_reply
from bot.messages import ButtonCallback, SharedContact, Text, UserEvent
from bot.settings import load_settings
from leleka.local_chat import open_local_chat

DEFAULT_CHAT = "python"


class TurnError(Exception):
    """The turn failed, and the chat's state is unchanged."""


@dataclass(frozen=True, slots=True)
class Button:
    title: str
    payload: str


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    buttons: tuple[Button, ...]


@dataclass(frozen=True, slots=True)
class Reply:
    """A reply of `leleka chat --json`."""

    messages: tuple[Message, ...]
    intent: str | None
    actions: tuple[str, ...]
    asks: str | None
    trip: dict[str, Any]

    @property
    def text(self) -> str:
        return "\n\n".join(message.text for message in self.messages)

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(button for message in self.messages for button in message.buttons)


class ChatClient:
    """The bot of `leleka chat`, with the same settings and store. Close it, or use it in a `with` statement.

    Its event loop has a thread of its own, so any thread may call it, including one that runs another loop.
    """

    def __init__(self, now: datetime | None = None) -> None:
        """`now` fixes the clock. A naive one is in LELEKA_TIMEZONE."""
        settings = load_settings()
        self._resources = AsyncExitStack()
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="leleka", daemon=True)
        self._thread.start()
        try:
            local_chat = self._run_coroutine(self._resources.enter_async_context(open_local_chat(settings, now)))
        except BaseException:
            self.close()
            raise
        self._channel = local_chat.channel
        self.is_sandbox: bool = local_chat.is_sandbox

    def send_text(self, text: str, chat: str = DEFAULT_CHAT) -> Reply:
        return self._send_event(chat, Text(text))

    def press_button(self, button: Button | str, chat: str = DEFAULT_CHAT) -> Reply:
        """`button` is one of an earlier reply's, or its payload."""
        return self._send_event(chat, ButtonCallback(button if isinstance(button, str) else button.payload))

    def share_contact(self, phone: str, chat: str = DEFAULT_CHAT) -> Reply:
        return self._send_event(chat, SharedContact.from_card(phone))

    def close(self) -> None:
        if self._loop.is_closed():
            return
        try:
            self._run_coroutine(self._resources.aclose())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send_event(self, chat: str, event: UserEvent) -> Reply:
        if self._loop.is_closed():
            raise RuntimeError("the ChatClient is closed")
        reply = build_reply(self._run_coroutine(self._channel.send_event(chat, event)))
        if "error" in reply:
            raise TurnError(reply["error"])
        return msgspec.json.decode(msgspec.json.encode(reply), type=Reply)

    def _run_coroutine[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()
