"""Running an action in this process or on a Rasa action server, with the same call."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from rasa_sdk import Action
from rasa_sdk.executor import ActionExecutor

from bot.actions.base import REQUEST_SLOT, RESULT_SLOT
from bot.messages import Effect, EffectDone

if TYPE_CHECKING:
    import httpx

# Seconds to connect, read, write and wait for a pooled connection.
CUSTOM_ACTION_TIMEOUT = (30, 30, 30, 30)
# An order can take minutes. The timeout of the turn or the effect bounds the wait.
BUILT_IN_ACTION_TIMEOUT = (30, None, 30, 30)


class ActionFailedError(Exception):
    """The action raised, its server did not answer, or it returned what Leleka cannot apply."""


class ActionReply(msgspec.Struct, frozen=True):
    events: list[dict[str, Any]] = []
    responses: list[dict[str, Any]] = []


class ActionRunner:
    def __init__(self, local_actions: Iterable[Action], url: str | None) -> None:
        self._executor = ActionExecutor()
        for action in local_actions:
            self._executor.register_action(action)
        self._url = url

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        import httpx  # A bot with no action server starts without it.

        return httpx.AsyncClient()

    async def run_action(
        self,
        name: str,
        chat: str,
        slots: dict[str, Any],
        message: dict[str, Any],
        is_built_in: bool = False,
    ) -> ActionReply:
        tracker = {"sender_id": chat, "slots": slots, "latest_message": message, "events": []}
        call = {"next_action": name, "sender_id": chat, "tracker": tracker, "domain": {}}
        try:
            if self._url is None or name in self._executor.actions:
                result = await self._executor.run(call)
                assert result is not None
                return ActionReply(result.events, result.responses)
            timeout = BUILT_IN_ACTION_TIMEOUT if is_built_in else CUSTOM_ACTION_TIMEOUT
            response = await self._client.post(self._url, json=call, timeout=timeout)
            return msgspec.json.decode(response.raise_for_status().content, type=ActionReply)
        except Exception as error:
            raise ActionFailedError(f"{name}: {error!r}") from error

    async def run_built_in[T](self, name: str, chat: str, request: object, result_type: type[T]) -> T:
        """Run a built-in action."""
        reply = await self.run_action(name, chat, {REQUEST_SLOT: msgspec.to_builtins(request)}, {}, is_built_in=True)
        (result,) = (event["value"] for event in reply.events if event.get("name") == RESULT_SLOT)
        return msgspec.convert(result, result_type)

    async def run_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        """Run a committed write at `now`, which after an outage is much later than the time in its request."""
        result = await self.run_built_in(effect.action, chat, effect.slots | {"now": now}, dict[str, Any])
        return EffectDone(effect.key, effect.action, result)
