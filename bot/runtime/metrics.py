"""Prometheus metrics. No label holds a chat or anything a user typed."""

from datetime import datetime
from functools import cache
from time import perf_counter

from prometheus_client import Counter, Gauge, Histogram

from bot.messages import Effect, EffectDone, Event, EventHandler, Message, TurnResult

SECONDS = (0.001, 0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30)

TURNS = Histogram("leleka_turn_seconds", "Time the dialogue takes for a turn.", ["event"], buckets=SECONDS)
INTENTS = Counter("leleka_intents", "Turns by predicted intent.", ["intent"])
NOTICES = Counter("leleka_notices", "Events refused or failed, by the notice they got.", ["notice"])
EFFECTS = Counter("leleka_effects", "Attempts to run effects.", ["action", "result"])
UPDATES = Counter("leleka_updates", "Telegram updates received, repeats included.", ["result"])
SENDS = Counter("leleka_sends", "Attempts to send to Telegram.", ["result"])
STORE_ERRORS = Counter("leleka_store_errors", "Calls that the store did not answer.")
JOBS = Gauge("leleka_jobs", "Queues that this worker holds.")
POLLING = Gauge("leleka_polling", "1 in the process that polls Telegram.")


class MetricsMiddleware:
    """An `EventHandler` wrapper that records metrics."""

    def __init__(self, handler: EventHandler) -> None:
        self._handler = handler
        self._turns, self._intents = cache(TURNS.labels), cache(INTENTS.labels)

    async def process_event(self, chat: str, state: bytes | None, event: Event, now: datetime) -> TurnResult:
        started = perf_counter()
        result = await self._handler.process_event(chat, state, event, now)
        self._turns(type(event).__name__).observe(perf_counter() - started)
        if intent := result.summary.get("intent"):
            self._intents(intent).inc()
        return result

    async def perform_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        with EFFECTS.labels(effect.action, "failed").count_exceptions():
            done = await self._handler.perform_effect(chat, effect, now)
        EFFECTS.labels(effect.action, "done").inc()
        return done

    def render_notice(self, name: str) -> Message:
        NOTICES.labels(name).inc()
        return self._handler.render_notice(name)
