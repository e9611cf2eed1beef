"""The console's API for place aliases and FAQ answers. Sending a change with its sides swapped undoes it."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.context import ConsoleContext
from bot.admin.error_detection import ReviewReason
from bot.admin.privacy import MAX_TEXT_LENGTH
from bot.admin.replay import Replayer, is_fixed
from bot.admin.review import ReviewItem, ReviewRepository
from bot.admin.review_api import reload_nlu, remove_fixed_items
from bot.channels.http.app import json_response, read_json
from bot.registry.overrides import (
    OVERRIDES_KEY,
    Alias,
    NluOverrides,
    describe_place,
    normalize_alias,
    normalize_answer,
    read_overrides,
)
from bot.store.transaction import Transaction, run_transaction
from common.texts import format_text
from nlu_engine.aliases import Aliases, is_ambiguous_word
from nlu_engine.faq.entries import Entry
from nlu_engine.gazetteer.declension import decline_name
from nlu_engine.ukrainian import read_words

MAX_AUDIT_TITLE_LENGTH = 60
MAX_CAPTURED_COUNT = 10


class Change[T](Struct, frozen=True):
    old: T | None = None  # As the sender saw it. None adds.
    new: T | None = None  # None deletes.


class ChangesRequest[T](Struct, frozen=True):
    changes: Annotated[list[Change[T]], Meta(min_length=1)]
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)] = ""  # A message to try the changes on.


class PreviewRequest[T](Struct, frozen=True):
    new: T
    old: T | None = None
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)] = ""


class OverridesApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._services = context.assistant.services
        self._review = ReviewRepository(context.store)

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/lessons", self._list_overrides),
            web.post("/api/lessons/alias", self._change_aliases),
            web.post("/api/lessons/alias/preview", self._preview_alias),
            web.post("/api/lessons/answer", self._change_answers),
            web.post("/api/lessons/answer/preview", self._preview_answer),
        ]

    async def _list_overrides(self, _: web.Request) -> web.Response:
        overrides = await self._read_overrides()
        return json_response(
            {
                "aliases": [{"value": each, "place": describe_place(each.place)} for each in overrides.list_aliases()],
                "answers": [self._describe_answer(entry) for entry in overrides.answers],
            }
        )

    def _describe_answer(self, entry: Entry) -> dict[str, Any]:
        """An entry of faq.yaml with the same first example supplies the answer."""
        used = (self._services.faq.get_entry(entry.key) if entry.examples else None) or entry
        return {"value": entry, "file_answer": used.answer if used.answer != entry.answer else None}

    async def _change_aliases(self, request: web.Request) -> web.Response:
        body = await read_json(request, ChangesRequest[Alias])
        changes = await asyncio.to_thread(_normalize_changes, body.changes, normalize_alias)
        return await self._save_changes(request, changes, body.text)

    async def _change_answers(self, request: web.Request) -> web.Response:
        body = await read_json(request, ChangesRequest[Entry])
        return await self._save_changes(request, _normalize_changes(body.changes, normalize_answer), body.text)

    async def _save_changes(self, request: web.Request, changes: Sequence[Change[Any]], text: str) -> web.Response:
        async def write_changes(transaction: Transaction) -> NluOverrides:
            overrides = await read_overrides(transaction)
            for change in changes:
                overrides = _apply_change(overrides, change)
                await self._context.record_change(request, _describe_change(change), transaction)
            transaction.write_value(OVERRIDES_KEY, overrides)
            return overrides

        overrides = await run_transaction(self._context.store, write_changes)
        trial = await self._try_text(self._create_replayer(overrides), text, changes[0].new)
        return json_response({"changes": changes, "trial": trial} | await remove_fixed_items(self._context))

    async def _preview_alias(self, request: web.Request) -> web.Response:
        body = await read_json(request, PreviewRequest[Alias])
        alias = await asyncio.to_thread(normalize_alias, body.new)
        replayer = self._create_replayer(_apply_change(await self._read_overrides(), Change(body.old, alias)))
        forms, matcher = decline_name(alias.name), Aliases({alias.name: alias.place}, {alias.name: alias.forms})
        items = [item for item in await self._list_items() if any(matcher.find_matches(read_words(item.text)))]
        text = body.text or format_text("review", "alias.trial", genitive=forms.genitive.title())
        return json_response(
            {
                "place": describe_place(alias.place),
                "forms": forms._asdict(),
                "is_ambiguous": is_ambiguous_word(alias.name),
                "trial": await self._try_text(replayer, text, alias),
                "answered": [item.text for item in items if is_fixed(item, await replayer.replay_item(item))],
            }
        )

    async def _preview_answer(self, request: web.Request) -> web.Response:
        body = await read_json(request, PreviewRequest[Entry])
        entry, overrides = normalize_answer(body.new), await self._read_overrides()
        replayer = self._create_replayer(_apply_change(overrides, Change(body.old, entry)))
        items, answered, suggested = await self._list_items(), [], []
        for item, match in zip(items, await replayer.match_texts([item.text for item in items]), strict=True):
            if _is_same_entry(match.entry, entry) and _is_same_entry((await replayer.replay_item(item)).entry, entry):
                answered.append(item.text)
            elif any(_is_same_entry(suggestion, entry) for suggestion in match.suggestions):
                suggested.append(item.text)
        return json_response(
            {
                "trial": await self._try_text(replayer, body.text or next(iter(entry.list_examples()), ""), entry),
                "answered": answered,
                "suggested": suggested,
                "captured": await self._find_captured_questions(replayer, entry, body.old),
            }
        )

    async def _find_captured_questions(self, replayer: Replayer, entry: Entry, old: Entry | None) -> list[str]:
        """The questions of other entries that `entry` would answer: their titles, and examples with its keywords."""
        questions = [
            example
            for other in self._services.faq.list_entries()
            if not (_is_same_entry(other, entry) or _is_same_entry(other, old))
            for example in other.list_examples()
            if example == other.title or any(keyword in example.lower() for keyword in entry.list_keywords())
        ]
        pairs = zip(questions, await replayer.match_texts(questions), strict=True)
        return [question for question, match in pairs if _is_same_entry(match.entry, entry)][:MAX_CAPTURED_COUNT]

    async def _try_text(self, replayer: Replayer, text: str, override: Alias | Entry | None) -> dict[str, Any] | None:
        """Replay `text`, in its context if it is queued. It passes only if `override` is what handles it."""
        if not text.strip():
            return None
        item = next((item for item in await self._list_items() if item.text == text), None)
        item = item or ReviewItem(text, ReviewReason.NOT_UNDERSTOOD, None, self._context.clock(), owner="")
        replay = await replayer.replay_item(item)
        is_handled = _is_same_entry(replay.entry, override) if isinstance(override, Entry) else replay.has_alias
        return {"text": text, "reply": replay.reply, "is_passed": is_handled and replay.is_understood}

    async def _read_overrides(self) -> NluOverrides:
        await reload_nlu(self._context)
        return await read_overrides(Transaction(self._context.store))

    async def _list_items(self) -> list[ReviewItem]:
        """The latest item of each queued text."""
        return list({item.text: item for item in await self._review.purge_items(self._context.clock())}.values())

    def _create_replayer(self, overrides: NluOverrides) -> Replayer:
        return Replayer(self._services, overrides, self._context.clock())


def _normalize_changes[T](changes: list[Change[T]], normalize: Callable[[T], T]) -> list[Change[T]]:
    if any(change.old is None and change.new is None for change in changes):
        raise web.HTTPBadRequest(text="A change needs `old`, `new` or both.")
    return [Change(change.old, None if change.new is None else normalize(change.new)) for change in changes]


def _apply_change(overrides: NluOverrides, change: Change[Any]) -> NluOverrides:
    if change.old and change.old not in (*overrides.answers, *overrides.list_aliases()):
        raise web.HTTPConflict(text=format_text("admin", "stale_row"))
    replace_value = overrides.replace_alias if isinstance(change.new or change.old, Alias) else overrides.replace_answer
    return replace_value(change.old, change.new)


def _describe_change(change: Change[Any]) -> str:
    """An answer is named by its text, because its examples may be travellers' messages."""
    value, verb = change.new or change.old, "add" if not change.old else "edit" if change.new else "delete"
    if isinstance(value, Alias):
        return format_text("review", f"audit.{verb}_alias", alias=value.name, place=describe_place(value.place))
    assert isinstance(value, Entry)
    title = value.answer if len(value.answer) <= MAX_AUDIT_TITLE_LENGTH else f"{value.answer[:MAX_AUDIT_TITLE_LENGTH]}…"
    return format_text("review", f"audit.{verb}_answer", title=title)


def _is_same_entry(entry: Entry | None, other: Entry | None) -> bool:
    return entry is not None and other is not None and entry.key == other.key
