"""`leleka chat --json`: one request a line in, one reply a line out."""

from collections.abc import Sequence
from typing import Annotated, Any, BinaryIO

import msgspec

from bot.messages import ButtonCallback, SharedContact, Text, TurnResult, UserEvent
from bot.runtime.direct import DirectChannel

# A longest message with every character escaped still fits.
MAX_LINE_BYTES = 64 * 1024
MAX_CHAT_LENGTH = 128


class Request(msgspec.Struct, frozen=True):
    chat: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_CHAT_LENGTH)] | int
    text: str | None = None
    press: str | None = None
    contact: str | None = None

    def list_events(self) -> list[UserEvent]:
        fields = ((Text, self.text), (ButtonCallback, self.press), (SharedContact.from_card, self.contact))
        return [build_event(value) for build_event, value in fields if value is not None]


async def serve_lines(channel: DirectChannel, requests: BinaryIO, replies: BinaryIO) -> None:
    while line := requests.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = requests.readline(MAX_LINE_BYTES)
            reply = {"error": f"the line is longer than {MAX_LINE_BYTES} bytes"}
        else:
            reply = await _handle_request(channel, line)
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()


async def _handle_request(channel: DirectChannel, line: bytes) -> dict[str, Any]:
    try:
        request = msgspec.json.decode(line.decode("utf-8-sig"), type=Request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return {"error": f"not a request: {error}"}
    events = request.list_events()
    if len(events) != 1:
        return {"error": "a request needs exactly one of `text`, `press` and `contact`"}
    return {"chat": request.chat} | build_reply(await channel.send_event(str(request.chat), events[0]))


def build_reply(results: Sequence[TurnResult]) -> dict[str, Any]:
    """One message may take several turns, as a hold does."""
    summaries = [result.summary for result in results]
    if notice := summaries[-1].get("notice"):
        return {"error": f"the turn {notice}; the trip is as it was, and the log has the cause"}
    return {
        "intent": next((summary["intent"] for summary in summaries if summary.get("intent")), None),
        "actions": [action for summary in summaries for action in summary.get("actions", ())],
        "asks": summaries[-1]["asks"],
        "trip": summaries[-1]["trip"],
        "messages": [
            {"text": message.text, "buttons": [button for row in message.buttons for button in row]}
            for result in results
            for message in result.messages
        ],
    }
