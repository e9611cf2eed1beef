"""The console's API for retraining the dialogue policy."""

from aiohttp import web
from msgspec import Struct

from bot.admin.auth import restrict_to_admins
from bot.admin.commands import CommandEvent, run_json_command
from bot.admin.context import ConsoleContext
from bot.admin.etags import check_etag, compute_etag
from bot.admin.jobs import JobProgress
from bot.channels.http.app import json_response, read_json
from bot.registry.policies import PolicyRegistry, PolicyStatus
from common.texts import format_text
from policies.selection.promotions import Promotions

JOB_NAME = "policy_retraining"


class RetrainRequest(Struct, frozen=True):
    is_dry_run: bool = False


class RollbackRequest(Struct, frozen=True):
    etag: str


class PolicyApi:
    def __init__(self, context: ConsoleContext) -> None:
        self._context = context

    def build_routes(self) -> list[web.RouteDef]:
        return restrict_to_admins(
            [
                web.get("/api/policy", self._get_status),
                web.post("/api/policy/retrain", self._start_retraining),
                web.post("/api/policy/rollback", self._roll_back_policy),
            ]
        )

    async def _get_status(self, _: web.Request) -> web.Response:
        status = await self._open_registry().get_status()
        is_learned = self._context.settings.policy == "learned"
        return json_response({"status": status, "etag": compute_etag(_get_versions(status)), "is_learned": is_learned})

    async def _start_retraining(self, request: web.Request) -> web.Response:
        is_dry_run = (await read_json(request, RetrainRequest)).is_dry_run

        async def run_retraining(progress: JobProgress) -> CommandEvent:
            def report_progress(event: CommandEvent) -> None:
                if event["event"] == "progress":
                    progress.fraction = event["fraction"]
                    progress.message = format_text("admin", f"policy.stage.{event['stage']}")

            arguments = ["retrain", "--json", *(["--dry-run"] if is_dry_run else [])]
            result = await run_json_command(self._context.settings, arguments, report_progress)
            if result["outcome"] in ("rollout_started", "promoted"):
                text = format_text("admin", f"audit.policy_{result['outcome']}", version=result["candidate_version"])
                await self._context.record_change(request, text)
            return result

        return json_response(await self._context.jobs.start_job(request, JOB_NAME, run_retraining))

    async def _roll_back_policy(self, request: web.Request) -> web.Response:
        """The request names the versions that its sender saw, so that a repeated one undoes nothing more."""
        etag, registry = (await read_json(request, RollbackRequest)).etag, self._open_registry()

        def roll_back(promotions: Promotions) -> Promotions:
            check_etag(_get_versions(registry.describe_promotions(promotions)), etag)
            return promotions.roll_back()

        version = registry.describe_promotions(await registry.update_promotions(roll_back)).live_version
        await self._context.record_change(request, format_text("admin", "audit.policy_rollback", version=version))
        return json_response({})

    def _open_registry(self) -> PolicyRegistry:
        return PolicyRegistry.from_settings(self._context.settings, self._context.store)


def _get_versions(status: PolicyStatus) -> tuple[str, str | None]:
    return status.live_version, status.rollout.version if status.rollout else None
