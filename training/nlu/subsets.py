"""Our corpus holds three kinds of message, which are scored apart."""

from pathlib import PurePath

from training.nlu.example import Example

REQUESTS = "requests"
CHAT = "chat"
DIALOGUES = "dialogues"
SINGLE_MESSAGES = "single messages"  # `REQUESTS` and `CHAT` together.


def get_subset(example: Example) -> str | None:
    """`DIALOGUES` for a turn with a context. Otherwise the kind that the example's file is named for, if any."""
    if example.context:
        return DIALOGUES
    file = PurePath(example.source).name
    return next((kind for kind in (REQUESTS, CHAT) if file.startswith(kind)), None)
