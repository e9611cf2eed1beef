"""Running an operator's own action and applying what it returns."""

import logging
from contextlib import suppress
from typing import Any

import msgspec

from bot.actions.runner import ActionFailedError, ActionReply, ActionRunner
from bot.dialogue.parser import COMMAND_PATTERN
from bot.dialogue.session import SessionState
from bot.messages import MAX_PAYLOAD_BYTES
from nlu_engine.rasa_response import build_rasa_response
from policies.callbacks import CallbackData
from policies.flows.operator_actions import CALLBACK_TYPE
from policies.queries import RunOperatorAction
from policies.summary import SERIALIZED_TRIP_FIELDS, serialize_trip

MAX_FOLLOWUP_COUNT = 5
UNSUPPORTED_PARTS = ("response", "template", "elements", "attachment", "custom")

type Response = tuple[str, list[tuple[str, str]]]

logger = logging.getLogger(__name__)


async def run_operator_action(
    query: RunOperatorAction, runner: ActionRunner, chat: str, session: SessionState
) -> list[Response] | None:
    """Either everything that the action and its follow-ups return is applied, or nothing."""
    message = (
        _build_command_message(query.message) if isinstance(query.message, str) else build_rasa_response(query.message)
    )
    slots, responses, pending_actions = dict(session.slots), [], [query.name]
    try:
        for index, action in enumerate(pending_actions):
            if index > MAX_FOLLOWUP_COUNT:
                raise ActionFailedError(f"{query.name}: more than {MAX_FOLLOWUP_COUNT} follow-up actions")
            reply = await runner.run_action(action, chat, slots | serialize_trip(query.trip), message)
            pending_actions += _apply_events(action, reply, slots)
            responses += [_parse_response(action, response) for response in reply.responses]
    except ActionFailedError:
        logger.exception("An action failed")
        return None
    session.slots = slots
    return responses


def _build_command_message(text: str) -> dict[str, Any]:
    """As in Rasa, `/intent{"city": "Рим"}` carries entities."""
    _, name, arguments = COMMAND_PATTERN.split(text, maxsplit=1)
    entities = []
    with suppress(msgspec.DecodeError):
        entities = [{"entity": key, "value": value} for key, value in msgspec.json.decode(arguments, type=dict).items()]
    return {"text": text, "intent": {"name": name.lower(), "confidence": 1.0}, "entities": entities}


def _apply_events(action: str, reply: ActionReply, slots: dict[str, Any]) -> list[str]:
    """Set `slots`, and return the follow-up actions."""
    followups = []
    for event in reply.events:
        match event:
            case {"event": "slot", "name": str(slot)} if slot not in SERIALIZED_TRIP_FIELDS:
                slots[slot] = event.get("value")
            case {"event": "slot", "name": slot}:
                raise ActionFailedError(f"{action}: the slot `{slot}` is the trip's, which only the user sets")
            case {"event": "reset_slots"}:
                slots.clear()
            case {"event": "followup", "name": str(followup)}:
                followups.append(followup)
            case _:
                raise ActionFailedError(f"{action}: the event `{event.get('event')}` is not supported")
    return followups


def _parse_response(action: str, response: dict[str, Any]) -> Response:
    if part := next((part for part in UNSUPPORTED_PARTS if response.get(part)), None):
        raise ActionFailedError(
            f"{action}: `{part}` in a response is not supported; send text, buttons or an image link"
        )
    buttons = [(str(button.get("title")), str(button.get("payload"))) for button in response.get("buttons") or ()]
    if any(len(CallbackData(CALLBACK_TYPE, payload).payload.encode()) > MAX_PAYLOAD_BYTES for _, payload in buttons):
        raise ActionFailedError(f"{action}: a button's payload is too long for Telegram")
    return "\n".join(str(response[part]) for part in ("text", "image") if response.get(part)), buttons
