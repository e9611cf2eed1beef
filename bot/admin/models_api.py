"""The console's API for the NLU model: retraining on the corrections, comparison, promotion and rollback."""

import asyncio
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from aiohttp import web
from msgspec import Struct, to_builtins

from bot.actions.bindings import load_bindings
from bot.admin.auth import get_actor, restrict_to_admins
from bot.admin.commands import CommandEvent, run_json_command
from bot.admin.context import ConsoleContext
from bot.admin.jobs import JobProgress
from bot.admin.review import Correction, ReviewRepository
from bot.admin.review_api import remove_fixed_items
from bot.admin.sandbox import describe_prediction
from bot.channels.http.app import json_response, read_json
from bot.registry.compatibility import check_route_recognition
from bot.registry.models import Comparison, CorruptHistoryError, History, ModelRegistry, StoredModel, load_bot_model
from common.errors import InputError
from common.texts import format_text

JOB_NAME = "nlu_training"
TRAINING_ARGUMENTS = ("train", "corrections", "--json")
TRAINING_MODULES = ("torch", "torchcrf", "transformers")
MAX_COMPARED_COUNT = 200  # The newest corrections.
MAX_DIFFERENCE_COUNT = 30


class ModelRequest(Struct, frozen=True):
    active: str | None  # The name of the active model that the sender saw. None is the shipped model.
    name: str = ""
    is_forced: bool = False


class ModelsApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context
        self._registry = ModelRegistry(context.settings)
        self._review = ReviewRepository(context.store)

    def build_routes(self) -> list[web.RouteDef]:
        changes = [
            web.post("/api/model/train", self._start_training),
            web.post("/api/model/promote", self._promote_model),
            web.post("/api/model/rollback", self._roll_back_model),
            web.post("/api/model/rebuild", self._rebuild_history),
        ]
        return [
            web.get("/api/model", self._get_status),
            web.get("/api/model/differences/{name}", self._list_differences),
            *restrict_to_admins(changes),
        ]

    async def _get_status(self, _: web.Request) -> web.Response:
        status = {"is_pinned": self._registry.pinned is not None, "can_train": _has_training_modules()}
        try:
            history = self._registry.read_history()
        except CorruptHistoryError:
            return json_response(status | {"is_history_corrupt": True})
        return json_response(
            status
            | {
                "promotions": [self._describe_model(model) for model in history.promotions],
                "inactive": [self._describe_model(model) for model in reversed(history.inactive)],
            }
        )

    def _describe_model(self, model: StoredModel) -> dict[str, Any]:
        regression = model.comparison and model.comparison.regression
        return {**to_builtins(model), "title": self._get_title(model), "regression": regression}

    def _get_title(self, model: StoredModel | None) -> str:
        if model is None:
            return format_text("review", "model.shipped")
        return format_text("review", "model.title", created=model.created.astimezone(self._context.settings.timezone))

    async def _start_training(self, request: web.Request) -> web.Response:
        self._read_changeable_history()
        if not _has_training_modules():
            raise InputError(format_text("review", "model.needs_extra"))
        if not (corrections := await self._review.list_corrections()):
            raise InputError(format_text("review", "model.no_corrections"))
        author = get_actor(request).name
        await self._context.jobs.start_job(request, JOB_NAME, lambda progress: self._train_model(progress, author))
        await self._context.record_change(request, format_text("review", "audit.train", count=len(corrections)))
        return json_response({})

    async def _train_model(self, progress: JobProgress, author: str) -> dict[str, str]:
        def update_progress(event: CommandEvent) -> None:
            if event["event"] == "progress":
                progress.fraction, progress.message = (
                    event["fraction"],
                    format_text("review", f"stage.{event['stage']}"),
                )

        progress.message = format_text("review", "stage.loading")
        with TemporaryDirectory() as directory:
            arguments = [*TRAINING_ARGUMENTS, "--out", directory]
            result = await run_json_command(self._context.settings, arguments, update_progress)
            comparison = msgspec.convert(result["comparison"], Comparison)
            model = self._registry.add_bundle(Path(directory), comparison, self._context.clock(), author)
        return {"name": model.name}

    async def _list_differences(self, request: web.Request) -> web.Response:
        """The corrections that the named model reads otherwise than the active one, or still reads wrongly."""
        model = _find_model(self._registry.read_history(), request.match_info["name"])
        corrections = (await self._review.list_corrections())[::-1][:MAX_COMPARED_COUNT]
        return json_response(await asyncio.to_thread(self._compare_predictions, model, corrections))

    def _compare_predictions(self, model: StoredModel, corrections: Sequence[Correction]) -> list[dict[str, Any]]:
        bundles = self._registry.get_active_bundle(), self._registry.get_bundle_directory(model.name)
        recognizers, rows = [load_bot_model(bundle, self._context.settings) for bundle in bundles], []
        for correction in corrections:
            predictions = [recognizer.predict_text(correction.text, correction.context) for recognizer in recognizers]
            before, after = (
                describe_prediction(prediction) | {"is_correct": correction.matches_prediction(prediction)}
                for prediction in predictions
            )
            if not (before["is_correct"] and after["is_correct"]):
                rows.append({"before": before, "after": after})
        return sorted(rows, key=lambda row: row["after"]["is_correct"])[:MAX_DIFFERENCE_COUNT]

    async def _promote_model(self, request: web.Request) -> web.Response:
        body = await read_json(request, ModelRequest)
        model = _find_model(self._check_active_model(body), body.name)
        if model.comparison and model.comparison.regression and not body.is_forced:
            raise InputError(format_text("review", "model.regression"))
        await asyncio.to_thread(self._check_model, model)
        self._check_active_model(body)
        self._registry.promote_model(model.name)
        return await self._finish_switch(request, format_text("review", "audit.promote", title=self._get_title(model)))

    async def _roll_back_model(self, request: web.Request) -> web.Response:
        promotions = self._check_active_model(await read_json(request, ModelRequest)).promotions
        title = self._get_title(self._registry.roll_back())
        previous_title = self._get_title(promotions[-2] if len(promotions) > 1 else None)
        return await self._finish_switch(
            request, format_text("review", "audit.roll_back", title=title, previous_title=previous_title)
        )

    async def _rebuild_history(self, request: web.Request) -> web.Response:
        try:
            self._registry.read_history()
        except CorruptHistoryError:
            self._registry.rebuild_history(self._context.clock())
            return await self._finish_switch(request, format_text("review", "audit.rebuild"))
        raise web.HTTPConflict(text=format_text("review", "model.stale"))

    async def _finish_switch(self, request: web.Request, audit_text: str) -> web.Response:
        await self._context.record_change(request, audit_text)
        return json_response(await remove_fixed_items(self._context))

    def _check_model(self, model: StoredModel) -> None:
        """A model that fails here would stop the bot at its next start."""
        settings, directory = self._context.settings, self._registry.get_bundle_directory(model.name)
        try:
            recognizer = load_bot_model(directory, settings)
            check_route_recognition(recognizer, directory)
            load_bindings(settings.home, recognizer.manifest.labels)
        except InputError as error:
            raise InputError(format_text("review", "model.unusable", cause=error)) from None

    def _read_changeable_history(self) -> History:
        if self._registry.pinned:
            raise InputError(format_text("review", "model.pinned"))
        return self._registry.read_history()

    def _check_active_model(self, body: ModelRequest) -> History:
        """Refuse a repeated request, or one from a stale page."""
        if (history := self._read_changeable_history()).active_name != body.active:
            raise web.HTTPConflict(text=format_text("review", "model.stale"))
        return history


def _find_model(history: History, name: str) -> StoredModel:
    if (model := history.find_model(name)) is None:
        raise web.HTTPConflict(text=format_text("review", "model.stale"))
    return model


def _has_training_modules() -> bool:
    return all(map(find_spec, TRAINING_MODULES))
