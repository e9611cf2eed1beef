"""`leleka model` and `leleka train corrections`."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from common.errors import InputError

if TYPE_CHECKING:
    from bot.registry.models import Comparison, ModelRegistry
    from training.nlu.example import Example

DEFAULT_BUNDLE = Path("runs/nlu/bundle")
REGRESSION_MESSAGES = {
    "dev": "it loses more than {max_dev_loss:.0%} of the dev split",
    "corrections": "it reads fewer of your corrections right",
}

model_app = typer.Typer(help="Promote a retrained model, or roll it back.", no_args_is_help=True)


def train_corrections(
    out: Annotated[Path, Option(help="The directory for the bundle.")] = DEFAULT_BUNDLE,
    corpus: Annotated[Path | None, Option(help="What to replay and compare on.", show_default="our corpus")] = None,
    is_json: Annotated[bool, Option("--json", help="Print progress and the result as JSON lines.")] = False,
) -> None:
    """Fine-tune the NLU model on the corrections made in the admin console, and compare it with the one in use."""
    if not (corrections := read_corrections()):
        raise InputError("there are no corrections to learn: make some in the admin console")
    import msgspec
    import torch

    from bot.registry.models import FINE_TUNING_KEY, ModelRegistry
    from bot.settings import load_settings
    from export.nlu_bundle import export_fine_tuned_bundle
    from nlu_engine.bundle import read_manifest
    from nlu_engine.recognizer import Recognizer
    from training.nlu.corrections import compare_models
    from training.nlu.dataset import TrainingDataset, find_unknown_labels
    from training.nlu.fine_tuning import fine_tune_bundle

    def print_event(**event: object) -> None:
        if is_json:
            typer.echo(msgspec.json.encode(event))

    def print_progress(fraction: float) -> None:
        print_event(event="progress", stage="training", fraction=fraction)

    torch.set_num_threads(1)  # The bot may share this machine, and batches this small gain little from more.
    registry, dataset = ModelRegistry(load_settings()), TrainingDataset.from_path(corpus)
    base_manifest = read_manifest(base_bundle := registry.get_base_bundle())
    if not (learnable := [each for each in corrections if not find_unknown_labels(each, base_manifest.labels)]):
        raise InputError(f"every correction has a label that the model in {base_bundle} lacks")
    with TemporaryDirectory() as run_directory:
        checkpoint = fine_tune_bundle(base_bundle, dataset, learnable, Path(run_directory), print_progress)
        provenance: dict[str, object] = {FINE_TUNING_KEY: {"correction_count": len(learnable)}}
        export_fine_tuned_bundle(checkpoint, base_manifest, provenance, out)
    print_event(event="progress", stage="comparing", fraction=None)
    current, candidate = (Recognizer.from_bundle(bundle, "cpu") for bundle in (registry.get_active_bundle(), out))
    comparison = compare_models(current, candidate, dataset.corpus.dev, corrections)
    print_event(event="result", comparison=comparison)
    if not is_json:
        _print_comparison(comparison)
        typer.echo(f"Next: leleka model promote {out}")


@model_app.command("promote")
def promote_model(
    bundle: Annotated[Path, Argument(help="A bundle made by `leleka export`.")] = DEFAULT_BUNDLE,
    corpus: Annotated[Path | None, Option(help="Whose dev split to compare on.", show_default="our corpus")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only compare.")] = False,
    force: Annotated[bool, Option("--force", help="Promote it even if it is worse.")] = False,
) -> None:
    """Compare a model with the one in use, and replace that unless it is worse. Running bots follow."""
    from bot.actions.bindings import load_bindings
    from bot.registry.compatibility import check_route_recognition
    from bot.registry.models import MAX_DEV_LOSS, ModelRegistry, load_bot_model
    from bot.settings import load_settings
    from training.nlu.corrections import compare_models
    from training.nlu.dataset import TrainingDataset

    settings = load_settings()
    registry = ModelRegistry(settings)
    if registry.pinned and not dry_run:
        raise InputError("LELEKA_MODEL is set, so the bot would not use a promoted model. Unset it first.")
    candidate, current = load_bot_model(bundle, settings), load_bot_model(registry.get_active_bundle(), settings)
    check_route_recognition(candidate, bundle)
    load_bindings(settings.home, candidate.manifest.labels)  # The next start would refuse it otherwise.
    comparison = compare_models(current, candidate, TrainingDataset.from_path(corpus).corpus.dev, read_corrections())
    _print_comparison(comparison)
    if comparison.regression and not force:
        reason = REGRESSION_MESSAGES[comparison.regression].format(max_dev_loss=MAX_DEV_LOSS)
        raise InputError(f"{bundle} is not promoted: {reason}. --force overrules this.")
    if not dry_run:
        model = registry.add_bundle(bundle, comparison, datetime.now(settings.timezone))
        registry.promote_model(model.name)
        typer.echo(f"Promoted as {model.name}. To undo: leleka model rollback")


@model_app.command("rollback")
def roll_back_model() -> None:
    """Go back to the model before the last promotion."""
    registry = _open_registry()
    directory = registry.get_bundle_directory(registry.roll_back().name)
    typer.echo(f"Rolled back {directory.name}. To undo: leleka model promote --force {directory}")
    typer.echo(f"In use: {registry.get_active_bundle() or 'the shipped model'}")


@model_app.command("status")
def show_model_status() -> None:
    """Show the model in use and the promotions that led to it."""
    registry = _open_registry()
    typer.echo(f"In use: {registry.get_active_bundle() or 'the shipped model'}")
    history = registry.read_history()
    for title, models in (("Promoted as", history.promotions), ("Not in use:", history.inactive)):
        for model in reversed(models):
            typer.echo(f"\n{title} {model.name}")
            if model.comparison:
                _print_comparison(model.comparison)


def read_corrections() -> list[Example]:
    import asyncio

    from bot.admin.review import ReviewRepository
    from bot.settings import load_settings
    from bot.store import open_store
    from training.nlu.corrections import convert_corrections

    async def read_examples() -> list[Example]:
        async with open_store(load_settings()) as store:
            return convert_corrections(await ReviewRepository(store).list_corrections())

    return asyncio.run(read_examples())


def _open_registry() -> ModelRegistry:
    from bot.registry.models import ModelRegistry
    from bot.settings import load_settings

    return ModelRegistry(load_settings())


def _print_comparison(comparison: Comparison) -> None:
    typer.echo(f"{'Exact matches':<18}{'of':>6}{'old':>6}{'new':>6}")
    for title, score in (("dev split", comparison.dev), ("corrections", comparison.corrections)):
        typer.echo(f"{title:<18}{score.total:>6}{score.current:>6}{score.candidate:>6}")
