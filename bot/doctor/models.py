"""Checks of the NLU bundle, the policy bundle and the inference device."""

from collections.abc import AsyncIterator

from bot.doctor.findings import Finding, report_ok
from bot.registry.compatibility import check_route_recognition
from bot.registry.models import ModelRegistry, load_bot_model
from bot.registry.policy_reloader import PolicyReloader
from bot.settings import Settings
from nlu_engine.bundle import SHIPPED
from nlu_engine.session import open_session


async def check_nlu(settings: Settings) -> AsyncIterator[Finding]:
    """Load on the CPU, so that a missing GPU does not fail this check."""
    directory = ModelRegistry(settings).get_active_bundle()
    recognizer = load_bot_model(directory, settings.model_copy(update={"device": "cpu"}))
    check_route_recognition(recognizer, directory)
    yield report_ok(f"{directory or 'the shipped bundle'} runs, with {len(recognizer.manifest.labels.intents)} intents")


async def check_device(settings: Settings) -> AsyncIterator[Finding]:
    """Load the shipped bundle, so that a corrupt custom bundle does not fail this check."""
    yield report_ok(f"{open_session(SHIPPED, settings.device).provider} (LELEKA_DEVICE is {settings.device})")


async def check_policy(settings: Settings) -> AsyncIterator[Finding]:
    yield report_ok(
        f"{PolicyReloader.from_settings(settings).current.version}, "
        f"from {settings.policy_model or 'the shipped bundle'}"
    )
