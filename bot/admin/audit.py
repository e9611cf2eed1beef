"""The audit trail: an append-only list of changes, stored in chunks. It holds no traveller's personal data."""

from datetime import datetime

from msgspec import Struct

from bot.admin.staff import Actor
from bot.bookings.records import decode_record
from bot.store.base import Store
from bot.store.transaction import Transaction
from common.versioning import VersionedFormat

AUDIT_PREFIX = "desk:audit:"  # Followed by the chunk's index.
HEAD_KEY = AUDIT_PREFIX + "head"
CHUNK_SIZE = 100
MAX_CHUNK_COUNT = 1000  # The oldest chunk is dropped first.


class AuditRecord(Struct, frozen=True):
    created: datetime
    login: str
    name: str
    text: str


class AuditHead(Struct, frozen=True):
    record_count: int = 0


class AuditChunk(Struct, frozen=True):
    records: tuple[AuditRecord, ...] = ()


HEAD_FORMAT = VersionedFormat("the audit trail's head", AuditHead)
CHUNK_FORMAT = VersionedFormat("the audit trail's chunk", AuditChunk)


async def append_audit_record(transaction: Transaction, actor: Actor, text: str, now: datetime) -> None:
    record_count = (await transaction.read_value(HEAD_KEY, HEAD_FORMAT) or AuditHead()).record_count
    key, expired_key = (f"{AUDIT_PREFIX}{record_count // CHUNK_SIZE - age}" for age in (0, MAX_CHUNK_COUNT))
    chunk = decode_record(CHUNK_FORMAT, key, await transaction.read_bytes(key) or b"{}")
    if chunk is None:  # A corrupt chunk is left as it is, and must block no change.
        transaction.write_value(HEAD_KEY, AuditHead((record_count // CHUNK_SIZE + 1) * CHUNK_SIZE))
        await append_audit_record(transaction, actor, text, now)
        return
    transaction.write_value(key, AuditChunk((*chunk.records, AuditRecord(now, actor.login, actor.name, text))))
    transaction.write_value(HEAD_KEY, AuditHead(record_count + 1))
    if not chunk.records and await transaction.read_bytes(expired_key):
        transaction.write_value(expired_key, None)


async def find_audit_records(store: Store, search: str, limit: int) -> list[AuditRecord]:
    """Return the latest `limit` records whose text or author contains every word of `search`, newest first."""
    head, words = HEAD_FORMAT.decode(await store.get_value(HEAD_KEY) or b"{}"), search.casefold().split()
    matches: list[AuditRecord] = []
    for index in range((head.record_count - 1) // CHUNK_SIZE, -1, -1):
        key = f"{AUDIT_PREFIX}{index}"
        if len(matches) >= limit or (content := await store.get_value(key)) is None:
            break
        for record in reversed((decode_record(CHUNK_FORMAT, key, content) or AuditChunk()).records):
            text = f"{record.login} {record.name} {record.text}".casefold()
            if all(word in text for word in words):
                matches.append(record)
    return matches[:limit]
