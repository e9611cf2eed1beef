"""What a chat remembers for its staff."""

from datetime import datetime

from msgspec import Struct

from bot.messages import Manager, Message


class Transcript(Struct, frozen=True):
    entries: tuple[str, ...] = ()
    titles: dict[str, str] = {}  # Recent buttons by payload, since a press does not say what the button read.
    shared: bool = False  # Staff have been sent a copy, which /forget cannot reach.


class Handoff(Struct, frozen=True):
    ticket: str  # Tells this handoff's messages from those of the chat's earlier ones.
    ends: datetime  # Unless a manager acts first.
    manager: Manager | None = None
    answered: bool = False  # The manager had the last word.
    withheld: tuple[Message, ...] = ()  # The bot's own news, kept until it may speak again.
