"""The changes that staff make to the review queue and the corrections. Each returns the id that undoes it."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime

from aiohttp import web
from msgspec.structs import replace

from bot.admin.etags import check_etag
from bot.admin.review import (
    CORRECTIONS_KEY,
    MAX_CORRECTION_COUNT,
    QUEUE_KEY,
    Correction,
    Corrections,
    ReviewItem,
    UndoRecord,
    find_correction,
    read_corrections,
    read_queue,
)
from bot.store.transaction import Transaction
from common.errors import InputError
from common.texts import format_text


async def remove_items(transaction: Transaction, is_removed: Callable[[ReviewItem], bool], now: datetime) -> str:
    return await _apply_change(transaction, now, tuple(filter(is_removed, (await read_queue(transaction)).items)))


async def save_correction(
    transaction: Transaction, correction: Correction, is_own_text: bool, etag: str | None, now: datetime
) -> str:
    """`etag` is that of the correction being replaced, or None for a text that has none."""
    items = tuple(item for item in (await read_queue(transaction)).items if item.text == correction.text)
    corrections = await read_corrections(transaction)
    earlier = find_correction(corrections, correction.text)
    if not (items or earlier or is_own_text):
        raise InputError(format_text("review", "correction.not_queued"))
    check_etag(earlier, etag)
    if not earlier and len(corrections) >= MAX_CORRECTION_COUNT:
        raise InputError(format_text("review", "correction.too_many", max_count=MAX_CORRECTION_COUNT))
    owners = {item.owner for item in items}.union(earlier.owners if earlier else ())
    context = correction.context or (items[-1].context if items else earlier and earlier.context)
    saved = replace(correction, owners=tuple(sorted(owners)), context=context)
    return await _apply_change(transaction, now, items, (earlier,) if earlier else (), (saved,))


async def delete_corrections(transaction: Transaction, etags: Mapping[str, str], now: datetime) -> str:
    """`etags` maps the text of each correction to the state that the sender saw."""
    corrections = await read_corrections(transaction)
    for text, etag in etags.items():
        check_etag(find_correction(corrections, text), etag)
    return await _apply_change(transaction, now, (), tuple(each for each in corrections if each.text in etags))


async def undo_change(transaction: Transaction, undo_id: str, now: datetime) -> None:
    queue = (await read_queue(transaction)).apply_limits(now)
    if (record := next((record for record in queue.undo_records if record.id == undo_id), None)) is None:
        raise web.HTTPConflict(text=format_text("review", "undo.expired"))
    await _replace_corrections(transaction, record.added_corrections, record.removed_corrections)
    others = tuple(other for other in queue.undo_records if other is not record)
    restored = replace(queue, items=(*record.removed_items, *queue.items), undo_records=others)
    transaction.write_value(QUEUE_KEY, restored.apply_limits(now))


async def _apply_change(
    transaction: Transaction,
    now: datetime,
    removed_items: tuple[ReviewItem, ...],
    removed_corrections: tuple[Correction, ...] = (),
    added_corrections: tuple[Correction, ...] = (),
) -> str:
    record = UndoRecord(secrets.token_hex(8), now, removed_items, removed_corrections, added_corrections)
    await _replace_corrections(transaction, removed_corrections, added_corrections)
    queue = await read_queue(transaction)
    items = tuple(item for item in queue.items if item not in removed_items)
    changed = replace(queue, items=items, undo_records=(*queue.undo_records, record))
    transaction.write_value(QUEUE_KEY, changed.apply_limits(now))
    return record.id


async def _replace_corrections(
    transaction: Transaction, removed: tuple[Correction, ...], added: tuple[Correction, ...]
) -> None:
    """Refuse unless the stored corrections of these texts are exactly `removed`."""
    if texts := {correction.text for correction in (*removed, *added)}:
        corrections = await read_corrections(transaction)
        if {correction for correction in corrections if correction.text in texts} != set(removed):
            raise web.HTTPConflict(text=format_text("admin", "stale_row"))
        kept = (correction for correction in corrections if correction.text not in texts)
        transaction.write_value(CORRECTIONS_KEY, Corrections((*kept, *added)))
