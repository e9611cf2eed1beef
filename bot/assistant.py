"""The dialogue, as channels and workers see it."""

from datetime import date, datetime
from typing import Any, Self

from bot.dialogue.orchestrator import process_event
from bot.dialogue.services import Services, load_services
from bot.messages import Effect, EffectDone, Event, Message, TurnResult
from bot.nlg.templates import TemplateRenderer
from bot.settings import Settings
from bot.store.base import Store
from nlu_engine.rasa_response import build_rasa_response


class Assistant:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.provider = services.predictor.recognizer.provider
        self.templates = TemplateRenderer(services.templates, date.min)
        is_available = {"manager": services.settings.staff_chat is not None, "ask": services.answerer is not None}
        takes_payments = bool(services.settings.telegram_payment_token or services.settings.payment_details)
        is_available |= dict.fromkeys(("pay", "terms", "support"), takes_payments)
        names = [name.removeprefix("command.") for name in services.templates if name.startswith("command.")]
        self.commands = {
            name: self.templates.render_template(f"command.{name}") for name in names if is_available.get(name, True)
        } | {name: command.description for name, command in services.bindings.commands.items()}

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(load_services(settings))

    def attach_store(self, store: Store) -> None:
        """Use the policy, NLU overrides, agency settings and timetable of `store`."""
        self.services.booking_services.lazy_store.store = store
        self.services.policy.attach_store(store)
        self.services.nlu.attach_store(store)
        self.services.agency.attach_store(store)

    async def process_event(self, chat: str, state: bytes | None, event: Event, now: datetime) -> TurnResult:
        await self.services.policy.reload_if_changed()
        await self.services.nlu.reload_if_changed()
        await self.services.agency.reload_if_changed()
        return await process_event(self.services, chat, state, event, now)

    async def perform_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        return await self.services.actions.run_effect(chat, effect, now)

    def render_notice(self, name: str) -> Message:
        return Message(self.templates.render_template(f"notice.{name}"))

    async def parse_text(self, text: str) -> dict[str, Any]:
        await self.services.nlu.reload_if_changed()
        predictor = self.services.predictor
        return build_rasa_response(await predictor.predict_text(text), predictor.recognizer.manifest.synonyms)
