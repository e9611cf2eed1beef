"""`leleka serve` with the real dialogue. Each message ends with an audit line that identifies its turn."""

import asyncio
import json
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from bot import service
from bot.assistant import Assistant
from bot.messages import ButtonCallback, Message, Text
from bot.settings import load_settings
from bot.ticketing import order_check

AUDIT_MARKER = "\naudit "


class AuditedAssistant:
    """Counts turns in the chat's state. Its delays widen the intervals in which a kill does most harm."""

    def __init__(self, settings):
        self._assistant = Assistant.from_settings(settings)

    def __getattr__(self, name):
        return getattr(self._assistant, name)

    async def process_event(self, chat, state, event, now):
        await asyncio.sleep(0.02)
        turn_count, dialogue_state = msgspec.msgpack.decode(state) if state else (0, None)
        result = await self._assistant.process_event(chat, dialogue_state, event, now)
        user_input = event.text if isinstance(event, Text) else None
        audit = {
            "turn": turn_count + 1,
            "input": event.payload if isinstance(event, ButtonCallback) else user_input,
            "asks": result.summary.get("asks"),
            "has_effects": bool(result.effects),
        }
        messages = result.messages or (Message("…"),)
        audited_messages = [
            replace(message, text=message.text + AUDIT_MARKER + json.dumps(audit | {"remaining": remaining_count}))
            for remaining_count, message in zip(reversed(range(len(messages))), messages, strict=True)
        ]
        new_state = msgspec.msgpack.encode([turn_count + 1, result.state])
        return replace(result, state=new_state, messages=tuple(audited_messages))

    async def perform_effect(self, chat, effect, now):
        result = await self._assistant.perform_effect(chat, effect, now)
        await asyncio.sleep(0.2)
        return result


if __name__ == "__main__":
    # The waits after a kill, shortened for a Duffel on loopback.
    order_check.CLAIM_TIME = order_check.SETTLEMENT_TIME = timedelta(seconds=5)
    order_check.RETRY_INTERVAL = timedelta(seconds=1)
    service.run_server(load_settings(), AuditedAssistant)
