"""A small dialogue for testing the runtime. Its state is the list of all its inputs."""

import asyncio
import json
from datetime import datetime, timedelta

from bot.messages import (
    Button,
    ButtonCallback,
    Effect,
    EffectDone,
    Message,
    SharedContact,
    Text,
    TimerEvent,
    TurnResult,
    UnsupportedMedia,
)


class StubEventHandler:
    provider = "no provider"

    def __init__(self):
        self.commands = {"start": "Почати"}
        self.performed = []
        self.effect_failures = 0
        self.gate = asyncio.Event()  # "slow" turns and effects wait for it.
        self.waiting = 0

    async def process_event(self, chat, state, event, now):
        history, timer_due_at = json.loads(state) if state else ([], None)
        timer_due_at = timer_due_at and datetime.fromisoformat(timer_due_at)
        match event:
            case Text(text_input):
                pass
            case ButtonCallback(payload):
                text_input = f"pressed {payload}"
            case SharedContact(phone, given_name, surname):
                text_input = f"contact {phone} {given_name}/{surname}"
            case UnsupportedMedia(kind):
                text_input = f"unreadable {kind}"
            case TimerEvent():
                text_input, timer_due_at = "woke", None
            case EffectDone(key, _, result):
                text_input = f"done {key}" if result else f"gave up {key}"
        verb, _, argument = text_input.partition(" ")
        if verb == "crash":
            raise RuntimeError("this turn always fails")
        if verb == "slow":
            await self._wait_for_gate()
        if verb == "wake":
            timer_due_at = now + timedelta(seconds=float(argument))
        history = [*history, text_input]
        buttons = ((Button("Так", "yes"), Button("Ні", "no")),) if verb in ("ask", "/ask") else ()
        text = "я" * int(argument) if verb == "long" else f"{len(history)}: {text_input}"
        return TurnResult(
            json.dumps([history, timer_due_at and timer_due_at.isoformat()]).encode(),
            (Message(text, buttons, "Мій номер" if verb == "/phone" else None),),
            effects=(Effect(argument, "hold", {}),) if verb == "hold" else (),
            log=(json.dumps({"turn": len(history)}).encode(),),
            timer_due_at=timer_due_at,
            is_forgotten=text_input == "/forget",
            summary={"intent": verb, "actions": ["echo"]},
        )

    async def perform_effect(self, chat, effect, now):
        self.performed.append(effect.key)
        if effect.key == "slow":
            await self._wait_for_gate()
        if len(self.performed) <= self.effect_failures:
            raise ConnectionError("the airline is down")
        return EffectDone(effect.key, effect.action, {"held": True})

    def render_notice(self, name):
        return Message(f"notice {name}")

    def attach_store(self, store):
        """It has no policy to keep up to date."""

    async def parse_text(self, text):
        return {"text": text, "intent": {"name": "echo", "confidence": 1.0}, "entities": []}

    async def _wait_for_gate(self):
        self.waiting += 1
        await self.gate.wait()
