"""Sending queued messages to the bot again, to see what an alias, an answer or a correction changes."""

import asyncio
import dataclasses
from collections.abc import Sequence
from copy import copy
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from bot.admin.error_detection import ReviewReason, detect_error
from bot.admin.review import Correction, ReviewItem
from bot.dialogue.orchestrator import process_event
from bot.dialogue.services import Services
from bot.dialogue.session import decode_session, encode_session
from bot.dialogue.trace import Trace
from bot.messages import Text
from bot.registry.overrides import NluOverrides
from nlu_engine.batching import BatchPredictor
from nlu_engine.faq.entries import Entry, FaqMatch
from nlu_engine.frame import Act
from nlu_engine.ukrainian import read_words
from policies.actions import REQUESTS
from policies.state.trip import Trip
from policies.tracking.transitions import set_pending_action

REPLAY_CHAT = "trial:replay"
REQUEST_ACTIONS = {slot.value: action for action, slot in REQUESTS.items()}


class Replay(NamedTuple):
    reply: str
    error: ReviewReason | None
    entry: Entry | None  # The FAQ entry that answered.
    has_alias: bool  # An alias was read as a place.

    @property
    def is_understood(self) -> bool:
        return self.error in (None, ReviewReason.LOW_CONFIDENCE)


class Replayer:
    """The bot as it would be with `overrides`. It stores nothing and runs no effect."""

    def __init__(self, services: Services, overrides: NluOverrides, now: datetime) -> None:
        self._now = now
        self._matcher = overrides.build_alias_matcher()
        recognizer, faq = copy(services.predictor.recognizer), copy(services.faq)
        recognizer.replace_aliases = self._matcher.replace_aliases if self._matcher else None
        faq.set_staff_entries(overrides.answers)
        self._services = dataclasses.replace(services, predictor=BatchPredictor(recognizer), faq=faq)
        self._answers = overrides.answers

    async def replay_item(self, item: ReviewItem) -> Replay:
        """The dialogue has the item's route and the prompt that it answered, and nothing else."""
        session = decode_session(None, self._now)
        state = replace(session.dialogue, trip=Trip(item.origin, item.destination))
        session.dialogue = set_pending_action(state, REQUEST_ACTIONS.get(item.prompt_name or ""))
        session.reply_count = 1
        result = await process_event(self._services, REPLAY_CHAT, encode_session(session), Text(item.text), self._now)
        trace: Trace = result.summary["trace"]
        has_replaced_words = trace.prediction is not None and trace.prediction.words != read_words(item.text.strip())
        return Replay(
            "\n".join(message.text for message in result.messages),
            detect_error(trace),
            trace.faq_entry,
            has_replaced_words and self._contains_alias(item.text),
        )

    async def match_texts(self, texts: Sequence[str]) -> list[FaqMatch]:
        """What the FAQ alone makes of `texts`. The dialogue may not consult it."""
        return await asyncio.to_thread(self._services.faq.preview_matches, self._answers, texts)

    async def find_fixed_items(
        self, items: Sequence[ReviewItem], corrections: Sequence[Correction]
    ) -> list[ReviewItem]:
        """Only an answer, an alias or a learnt correction fixes an item, because a replay lacks most of the state."""
        corrections_by_text = {correction.text: correction for correction in corrections}
        matches = await self.match_texts([item.text for item in items])
        fixed_items = []
        for item, match in zip(items, matches, strict=True):
            is_learnt = False
            if correction := corrections_by_text.get(item.text):
                prediction = await self._services.predictor.predict_text(item.text, item.context)
                is_learnt = correction.matches_prediction(prediction)
            if is_learnt or match.entry or self._contains_alias(item.text):
                replay = await self.replay_item(item)
                is_off_topic = correction is not None and correction.act == Act.OUT_OF_SCOPE
                if is_fixed(item, replay) or (is_learnt and (is_off_topic or replay.is_understood)):
                    fixed_items.append(item)
        return fixed_items

    def _contains_alias(self, text: str) -> bool:
        return self._matcher is not None and any(self._matcher.find_matches(read_words(text)))


def is_fixed(item: ReviewItem, replay: Replay) -> bool:
    is_taught = replay.entry is not None or replay.has_alias
    return is_taught and item.reason is not ReviewReason.CORRECTED and replay.is_understood
