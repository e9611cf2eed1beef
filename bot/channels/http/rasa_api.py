"""`/model/parse` and the REST channel, in the shapes that Rasa's clients expect."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct

from bot.channels.http.app import json_response, read_json
from bot.messages import ButtonCallback, EventHandler, Message, Text
from bot.runtime.direct import DirectChannel, RateLimitError
from nlu_engine.recognizer import MAX_TEXT_LENGTH

MAX_SENDER_LENGTH = 256
DEFAULT_SENDER = "default"
# A Rasa client presses a button by sending its payload as the message.
CALLBACK_PREFIX = "/press "

Parser = Callable[[str], Awaitable[dict[str, Any]]]


class ParseRequest(Struct, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]


class RestRequest(Struct, frozen=True):
    message: str
    sender: Annotated[str, Meta(min_length=1, max_length=MAX_SENDER_LENGTH)] | int | None = None


def build_rasa_routes(channel: DirectChannel, handler: EventHandler, parse: Parser) -> list[web.RouteDef]:
    async def parse_text(request: web.Request) -> web.Response:
        return json_response(await parse((await read_json(request, ParseRequest)).text))

    async def handle_message(request: web.Request) -> web.Response:
        body = await read_json(request, RestRequest)
        sender, text = DEFAULT_SENDER if body.sender is None else str(body.sender), body.message
        event = ButtonCallback(text.removeprefix(CALLBACK_PREFIX)) if text.startswith(CALLBACK_PREFIX) else Text(text)
        try:
            results = await channel.send_event(sender, event)
        except RateLimitError:
            return json_response([_build_item(sender, handler.render_notice("too_fast"))], 429)
        return json_response([_build_item(sender, message) for result in results for message in result.messages])

    return [web.post("/model/parse", parse_text), web.post("/webhooks/rest/webhook", handle_message)]


def _build_item(sender: str, message: Message) -> dict[str, object]:
    item: dict[str, object] = {"recipient_id": sender, "text": message.text}
    if message.buttons:
        item["buttons"] = [
            {"title": button.title, "payload": CALLBACK_PREFIX + button.payload}
            for row in message.buttons
            for button in row
        ]
    return item
