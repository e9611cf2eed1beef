"""The console's API for the review queue and the corrections."""

from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct, to_builtins

from bot.admin import review_changes
from bot.admin.context import ConsoleContext, read_query
from bot.admin.etags import compute_etag
from bot.admin.privacy import MAX_TEXT_LENGTH, has_contact
from bot.admin.replay import Replayer
from bot.admin.review import (
    MAX_ITEM_COUNT,
    RETENTION_PERIOD,
    Correction,
    ReviewItem,
    ReviewRepository,
    find_correction,
)
from bot.admin.sandbox import describe_prediction, get_place_name
from bot.channels.http.app import json_response, read_json
from bot.registry.overrides import read_overrides
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.texts import format_text
from nlu_engine.bundle import Manifest
from nlu_engine.context import NluContext
from nlu_engine.frame import Act
from nlu_engine.prediction import Scope
from nlu_engine.splitters import get_splitter

PAGE_SIZE = 20


class PredictionRequest(Struct, frozen=True):
    text: str
    context: NluContext | None = None  # By default, that of the queued message or of the saved correction.


class SaveCorrectionRequest(Struct, frozen=True):
    correction: Correction
    is_own_text: bool = False
    etag: str | None = None


class DiscardRequest(Struct, frozen=True):
    # Each text, with the time of its latest item that the sender saw.
    rows: Annotated[dict[str, Annotated[datetime, Meta(tz=True)]], Meta(min_length=1)]


class DeleteCorrectionsRequest(Struct, frozen=True):
    etags: Annotated[dict[str, str], Meta(min_length=1)]  # By text.


class UndoRequest(Struct, frozen=True):
    undo_id: str


class CorrectionsQuery(Struct, frozen=True):
    search: str = ""
    page: Annotated[int, Meta(ge=0)] = 0


class ReviewApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._services = context.assistant.services
        self._review = ReviewRepository(context.store)

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/queue", self._get_queue),
            web.post("/api/queue/recheck", self._recheck_queue),
            web.post("/api/discard", self._discard_items),
            web.post("/api/undo", self._undo_change),
            web.post("/api/read", self._predict_text),
            web.post("/api/correct", self._save_correction),
            web.get("/api/corrections", self._list_corrections),
            web.post("/api/corrections/delete", self._delete_corrections),
        ]

    async def _get_queue(self, _: web.Request) -> web.Response:
        """List each text once, the most frequent and newest first, without its owners."""
        items = await self._review.purge_items(self._context.clock())
        corrected_texts = {correction.text for correction in await self._review.list_corrections()}
        await reload_nlu(self._context)
        items_by_text: dict[str, list[ReviewItem]] = {}
        for item in items:
            items_by_text.setdefault(item.text, []).append(item)
        rows = [
            self._describe_items(items_by_text[text]) | {"has_correction": text in corrected_texts}
            for text, _ in Counter(item.text for item in reversed(items)).most_common()
        ]
        return json_response({"items": rows, "max_count": MAX_ITEM_COUNT, "retention_days": RETENTION_PERIOD.days})

    def _describe_items(self, items: list[ReviewItem]) -> dict[str, Any]:
        """`items` share a text, and are oldest first."""
        latest = items[-1]
        shown = next((item for item in reversed(items) if item.next_message), latest)
        entry_key = next((item.entry_key for item in reversed(items) if item.entry_key), None)
        return {
            "text": latest.text,
            "count": len(items),
            "reason": latest.reason,
            "until": latest.queued_at,
            "prompt": shown.prompt_name,
            "route": [code and get_place_name(code) for code in (shown.origin, shown.destination)],
            "reply": shown.reply,
            "next_message": shown.next_message,
            "proposed_entry": entry_key and self._services.faq.get_entry(entry_key),
        }

    async def _recheck_queue(self, _: web.Request) -> web.Response:
        """A new model or an edit of faq.yaml may have fixed some messages."""
        return json_response(await remove_fixed_items(self._context))

    async def _discard_items(self, request: web.Request) -> web.Response:
        rows = (await read_json(request, DiscardRequest)).rows

        def is_displayed(item: ReviewItem) -> bool:
            return item.text in rows and item.queued_at <= rows[item.text]

        return await self._apply_change(
            request,
            format_text("review", "audit.discard", count=len(rows)),
            lambda transaction, now: review_changes.remove_items(transaction, is_displayed, now),
        )

    async def _undo_change(self, request: web.Request) -> web.Response:
        undo_id = (await read_json(request, UndoRequest)).undo_id
        return await self._apply_change(
            request,
            format_text("review", "audit.undo"),
            lambda transaction, now: review_changes.undo_change(transaction, undo_id, now),
        )

    async def _predict_text(self, request: web.Request) -> web.Response:
        """The model's prediction and any saved correction, for the editor to start from."""
        body, predictor = await read_json(request, PredictionRequest), self._services.predictor
        await reload_nlu(self._context)
        saved = find_correction(await self._review.list_corrections(), body.text)
        items = [item for item in await self._review.purge_items(self._context.clock()) if item.text == body.text]
        context = body.context or (items[-1].context if items else saved.context if saved else None)
        manifest = predictor.recognizer.manifest
        return json_response(
            describe_prediction(await predictor.predict_text(body.text, context))
            | {
                "words": [(word.start, word.end) for word in get_splitter(manifest.language)(body.text)],
                "labels": manifest.labels,
                "saved": saved and describe_correction(saved),
            }
        )

    async def _save_correction(self, request: web.Request) -> web.Response:
        body = await read_json(request, SaveCorrectionRequest)
        _check_correction(body.correction, self._services.predictor.recognizer.manifest)
        return await self._apply_change(
            request,
            format_text("review", "audit.correct"),
            lambda transaction, now: review_changes.save_correction(
                transaction, body.correction, body.is_own_text, body.etag, now
            ),
        )

    async def _list_corrections(self, request: web.Request) -> web.Response:
        query, corrections = read_query(request, CorrectionsQuery), await self._review.list_corrections()
        await reload_nlu(self._context)
        matches = [each for each in reversed(corrections) if query.search.casefold() in each.text.casefold()]
        start, rows = query.page * PAGE_SIZE, []
        for correction in matches[start : start + PAGE_SIZE]:
            prediction = await self._services.predictor.predict_text(correction.text, correction.context)
            rows.append(describe_correction(correction) | {"is_learnt": correction.matches_prediction(prediction)})
        return json_response({"rows": rows, "total": len(corrections), "has_more": len(matches) > start + PAGE_SIZE})

    async def _delete_corrections(self, request: web.Request) -> web.Response:
        etags = (await read_json(request, DeleteCorrectionsRequest)).etags
        return await self._apply_change(
            request,
            format_text("review", "audit.delete_corrections", count=len(etags)),
            lambda transaction, now: review_changes.delete_corrections(transaction, etags, now),
        )

    async def _apply_change(
        self, request: web.Request, audit_text: str, change: Callable[[Transaction, datetime], Awaitable[str | None]]
    ) -> web.Response:
        async def apply_and_record(transaction: Transaction) -> str | None:
            await self._context.record_change(request, audit_text, transaction)
            return await change(transaction, self._context.clock())

        return json_response({"undo_id": await run_transaction(self._context.store, apply_and_record)})


async def reload_nlu(context: ConsoleContext) -> None:
    """Skip the reload interval, so that a request sees the changes made before it."""
    context.assistant.services.nlu.attach_store(context.store)
    await context.assistant.services.nlu.reload_if_changed()


async def remove_fixed_items(context: ConsoleContext) -> dict[str, Any]:
    """Return the texts that the bot now handles, and the id that returns them to the queue."""
    await reload_nlu(context)
    review, now = ReviewRepository(context.store), context.clock()
    replayer = Replayer(context.assistant.services, await read_overrides(Transaction(context.store)), now)
    fixed = set(await replayer.find_fixed_items(await review.purge_items(now), await review.list_corrections()))
    undo_id = None
    if fixed:
        undo_id = await run_transaction(
            context.store, lambda transaction: review_changes.remove_items(transaction, fixed.__contains__, now)
        )
    return {"fixed_texts": sorted({item.text for item in fixed}), "undo_id": undo_id}


def describe_correction(correction: Correction) -> dict[str, Any]:
    return {**to_builtins(correction), "owners": (), "etag": compute_etag(correction)}


def _check_correction(correction: Correction, manifest: Manifest) -> None:
    text, spans, acts, labels = correction.text, correction.spans, correction.act.split("+"), manifest.labels
    if not any(map(str.isalnum, text)) or len(text) > MAX_TEXT_LENGTH or has_contact(text):
        raise InputError(format_text("review", "correction.invalid_text", max_length=MAX_TEXT_LENGTH))
    has_known_acts = set(acts) <= set(labels.acts) and (labels.multi_label_acts or len(acts) == 1)
    has_known_spans = all(span.slot in labels.slots and span.scope in (Scope.TRIP, *labels.scopes) for span in spans)
    if not (correction.intent in labels.intents and has_known_acts and has_known_spans):
        raise InputError(format_text("review", "correction.unknown_label"))
    if spans and correction.act == Act.OUT_OF_SCOPE:
        raise InputError(format_text("review", "correction.out_of_scope_spans"))
    words, previous_end = get_splitter(manifest.language)(text), 0
    starts, ends = {word.start for word in words}, {word.end for word in words}
    for span in spans:
        if not (previous_end <= span.start < span.end and span.start in starts and span.end in ends):
            raise InputError(format_text("review", "correction.invalid_spans"))
        previous_end = span.end
