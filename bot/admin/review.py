"""The review queue, and the corrections that staff make from it. /forget erases a chat's data in both."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from bot.admin.error_detection import ReviewReason
from bot.store.base import Store
from bot.store.transaction import Transaction, run_transaction
from common.versioning import VersionedFormat
from nlu_engine.context import NluContext
from nlu_engine.prediction import NluPrediction, Polarity, Scope, Span

QUEUE_KEY, CORRECTIONS_KEY = "desk:queue", "desk:corrections"
MAX_ITEM_COUNT, MAX_ITEMS_PER_CHAT, MAX_CORRECTION_COUNT = 200, 10, 2000
RETENTION_PERIOD = timedelta(days=14)
# Another worker may still hold a message of a chat that has just been forgotten.
TOMBSTONE_TTL = timedelta(minutes=10)
MAX_UNDO_COUNT, UNDO_TTL = 10, timedelta(minutes=30)


class ReviewItem(Struct, frozen=True):
    text: str
    reason: ReviewReason
    prompt_name: str | None = field(name="asked")  # The prompt that the message answers.
    queued_at: datetime = field(name="at")
    owner: str
    context: NluContext | None = None
    origin: str | None = None  # Of the trip before the message.
    destination: str | None = None
    reply: str | None = None  # None if it may hold a booking's data.
    next_message: str | None = None
    entry_key: str | None = None  # Of the FAQ suggestion that the sender pressed.

    @property
    def identity(self) -> tuple[str, str]:
        return self.owner, self.text


class Label(Struct, frozen=True):
    start: int  # In code points, like the model's spans.
    end: int
    slot: str
    polarity: Polarity = field(default=Polarity.AFFIRMED, name="stance")
    scope: Scope = Scope.TRIP


class Correction(Struct, frozen=True):
    text: str
    intent: str
    act: str  # Several acts are joined with "+".
    spans: tuple[Label, ...] = ()
    owners: tuple[str, ...] = ()  # Empty when staff wrote the text themselves.
    context: NluContext | None = None  # Of the latest message with this text.

    def matches_prediction(self, prediction: NluPrediction) -> bool:
        def index_spans(spans: Iterable[Label | Span]) -> set[object]:
            return {(s.start, s.end, s.slot, s.polarity, s.scope) for s in spans if s.scope is not Scope.MENTIONED}

        has_same_acts = set(self.act.split("+")) == {act for act, _ in prediction.acts}
        has_same_spans = index_spans(self.spans) == index_spans(prediction.spans)
        return self.intent == prediction.intent and has_same_acts and has_same_spans


class UndoRecord(Struct, frozen=True):
    """What one change removed and added."""

    id: str
    created: datetime
    removed_items: tuple[ReviewItem, ...] = ()
    removed_corrections: tuple[Correction, ...] = ()
    added_corrections: tuple[Correction, ...] = ()

    @property
    def owners(self) -> set[str]:
        corrections = (*self.removed_corrections, *self.added_corrections)
        return {item.owner for item in self.removed_items}.union(*(each.owners for each in corrections))


class Queue(Struct, frozen=True):
    items: tuple[ReviewItem, ...] = field(default=(), name="doubts")  # Oldest first.
    forgotten: dict[str, datetime] = {}
    undo_records: tuple[UndoRecord, ...] = ()
    version: Literal[1] = 1

    def apply_limits(self, now: datetime) -> Queue:
        """Drop expired items and undo records, those of erased owners, and those over the count limits."""
        forgotten = {owner: at for owner, at in self.forgotten.items() if now - at < TOMBSTONE_TTL}
        newest = {item.identity: item for item in self.items}
        kept, counts_by_owner = [], Counter[str]()
        for item in sorted(newest.values(), key=lambda item: item.queued_at)[::-1]:
            counts_by_owner[item.owner] += 1
            if (
                now - item.queued_at < RETENTION_PERIOD
                and item.owner not in forgotten
                and counts_by_owner[item.owner] <= MAX_ITEMS_PER_CHAT
            ):
                kept.append(item)
        undo_records = [
            record
            for record in self.undo_records
            if now - record.created < UNDO_TTL and record.owners.isdisjoint(forgotten)
        ]
        return Queue(tuple(reversed(kept[:MAX_ITEM_COUNT])), forgotten, tuple(undo_records[-MAX_UNDO_COUNT:]))

    def update_items(self, updated_items: Iterable[ReviewItem]) -> Queue:
        """An item that staff have removed meanwhile is not added again."""
        updates = {(item.identity, item.queued_at): item for item in updated_items}
        return replace(self, items=tuple(updates.get((item.identity, item.queued_at), item) for item in self.items))


class Corrections(Struct, frozen=True):
    items: tuple[Correction, ...] = ()
    version: Literal[1] = 1


QUEUE_FORMAT = VersionedFormat("the review queue", Queue)
CORRECTIONS_FORMAT = VersionedFormat("the correction list", Corrections)


def find_correction(corrections: Sequence[Correction], text: str) -> Correction | None:
    return next((correction for correction in corrections if correction.text == text), None)


def hash_chat_id(chat: str) -> str:
    return blake2b(chat.encode(), digest_size=8).hexdigest()


class ReviewRepository:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add_items(
        self, items: Sequence[ReviewItem], now: datetime, updated_items: Sequence[ReviewItem] = ()
    ) -> tuple[ReviewItem, ...]:
        """Append `items`, apply `updated_items` and the limits, and return the whole queue."""

        async def apply_changes(transaction: Transaction) -> tuple[ReviewItem, ...]:
            queue = await read_queue(transaction)
            after = replace(queue, items=(*queue.items, *items)).update_items(updated_items).apply_limits(now)
            if after != queue:
                transaction.write_value(QUEUE_KEY, after)
            return after.items

        return await run_transaction(self._store, apply_changes)

    async def purge_items(self, now: datetime) -> tuple[ReviewItem, ...]:
        return await self.add_items((), now)

    async def list_corrections(self) -> tuple[Correction, ...]:
        return await read_corrections(Transaction(self._store))

    async def erase_owner(self, owner: str, now: datetime) -> None:
        async def apply_changes(transaction: Transaction) -> None:
            queue, known = await read_queue(transaction), await read_corrections(transaction)
            transaction.write_value(
                QUEUE_KEY, replace(queue, forgotten=queue.forgotten | {owner: now}).apply_limits(now)
            )
            if (kept := tuple(correction for correction in known if owner not in correction.owners)) != known:
                transaction.write_value(CORRECTIONS_KEY, Corrections(kept))

        await run_transaction(self._store, apply_changes)


async def read_queue(transaction: Transaction) -> Queue:
    return await transaction.read_value(QUEUE_KEY, QUEUE_FORMAT) or Queue()


async def read_corrections(transaction: Transaction) -> tuple[Correction, ...]:
    return (await transaction.read_value(CORRECTIONS_KEY, CORRECTIONS_FORMAT) or Corrections()).items
