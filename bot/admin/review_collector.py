"""Building review items from a worker's turns: a failed message, the bot's reply, and the sender's next message."""

from collections import deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from bot.admin.error_detection import ReviewReason, detect_error, is_user_correction
from bot.admin.privacy import MAX_TEXT_LENGTH, get_reviewable_prediction, get_storable_reply, get_storable_text
from bot.admin.review import MAX_ITEM_COUNT, ReviewItem, hash_chat_id
from bot.dialogue.parser import parse_command
from bot.dialogue.trace import Trace
from bot.messages import ButtonCallback, Event, Message, Text
from nlu_engine.prediction import NluPrediction
from policies.summary import get_prompt_name

# The longest delay before a follow-up. Twice this is under `TOMBSTONE_TTL`, so erased text cannot return.
FOLLOW_UP_WINDOW = timedelta(minutes=4)
MAX_RECENT_COUNT = 2000


class RecentTurn(NamedTuple):
    trace: Trace
    messages: Sequence[Message]
    received_at: datetime
    item: ReviewItem | None = None  # If it is queued.


class ReviewCollector:
    def __init__(self) -> None:
        self._items: deque[ReviewItem] = deque(maxlen=MAX_ITEM_COUNT)
        self._updated_items: deque[ReviewItem] = deque(maxlen=MAX_ITEM_COUNT)
        self._recent_turns: dict[str, RecentTurn] = {}  # By chat.

    def add_turn(self, chat: str, event: Event, trace: Trace, messages: Sequence[Message], now: datetime) -> None:
        if not isinstance(event, Text | ButtonCallback):
            return
        turn, previous = RecentTurn(trace, messages, now), self._recent_turns.pop(chat, None)
        if proposal := trace.proposal:
            self._queue_message(chat, proposal.prediction, turn, ReviewReason.PROPOSED)
        elif previous and now - previous.received_at < FOLLOW_UP_WINDOW:
            self._add_follow_up(chat, previous, event, turn)
        if prediction := get_reviewable_prediction(trace):
            if reason := detect_error(trace):
                turn = turn._replace(item=self._queue_message(chat, prediction, turn, reason))
            if len(self._recent_turns) < MAX_RECENT_COUNT:
                self._recent_turns[chat] = turn

    def forget_chat(self, chat: str) -> None:
        self._recent_turns.pop(chat, None)

    def pop_items(self, now: datetime) -> tuple[list[ReviewItem], list[ReviewItem]]:
        """Return the new items, and the earlier ones that have got a next message."""
        items = [item for item in self._items if now - item.queued_at < 2 * FOLLOW_UP_WINDOW]
        updated_items = list(self._updated_items)
        self._items.clear()
        self._updated_items.clear()
        self._recent_turns = {
            chat: turn for chat, turn in self._recent_turns.items() if now - turn.received_at < FOLLOW_UP_WINDOW
        }
        return items, updated_items

    def _add_follow_up(self, chat: str, previous: RecentTurn, event: Text | ButtonCallback, turn: RecentTurn) -> None:
        item = previous.item
        if item is None and previous.trace.prediction and is_user_correction(turn.trace):
            item = self._queue_message(chat, previous.trace.prediction, previous, ReviewReason.CORRECTED)
        if item and (text := _describe_follow_up(previous, event, turn)):
            self._updated_items.append(replace(item, next_message=text))

    def _queue_message(
        self, chat: str, prediction: NluPrediction, turn: RecentTurn, reason: ReviewReason
    ) -> ReviewItem | None:
        """Masking is slow, so only a message that is queued pays for it."""
        if (text := _mask_message(prediction, turn.received_at)) is None:
            return None
        before, owner = turn.trace.before, hash_chat_id(chat)
        if proposal := turn.trace.proposal:
            item = ReviewItem(text, reason, None, turn.received_at, owner, entry_key=proposal.entry_key)
        else:
            item = ReviewItem(
                text,
                reason,
                get_prompt_name(before),
                turn.received_at,
                owner,
                prediction.context,
                before.trip.origin,
                before.trip.destination,
                get_storable_reply(turn.messages, turn.trace, text),
            )
        self._items.append(item)
        return item


def _mask_message(prediction: NluPrediction, received_at: datetime) -> str | None:
    return get_storable_text(prediction, received_at.date()) if len(prediction.text) <= MAX_TEXT_LENGTH else None


def _describe_follow_up(previous: RecentTurn, event: Text | ButtonCallback, turn: RecentTurn) -> str | None:
    """Return the title of a pressed button in brackets, a command, or the masked text."""
    if isinstance(event, ButtonCallback):
        buttons = (button for message in previous.messages for row in message.buttons for button in row)
        title = next((button.title for button in buttons if button.payload == event.payload), None)
        return f"[{title}]" if title and not previous.trace.before.bookings else None
    if command := parse_command(event.text.strip()):
        return f"/{command.name}" if command.name.isalpha() else None
    prediction = get_reviewable_prediction(turn.trace)
    return _mask_message(prediction, turn.received_at) if prediction else None
