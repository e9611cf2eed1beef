"""`leleka export`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Argument, Option

from common.errors import InputError
from leleka.knowledge import IndexOption
from leleka.nlu import DEFAULT_RUN
from leleka.qa import export_qa
from training.qa.run import RUN_FILE as QA_RUN_FILE

MODEL_NAMES = ("nlu", "policy")
PORTABLE_DIRECTORY = Path("runs/portable")


def export_model(
    source: Annotated[
        str | None,
        Argument(
            help="A directory made by `leleka train`. With --portable, also a bundle, or `nlu` or `policy` for the "
            "model in use.",
            show_default=str(DEFAULT_RUN),
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            file_okay=False,
            help="The output directory.",
            show_default=f"SOURCE/bundle, or {PORTABLE_DIRECTORY}/nlu and {PORTABLE_DIRECTORY}/policy",
        ),
    ] = None,
    portable: Annotated[bool, Option("--portable", help="Write one ONNX file with standard operators.")] = False,
    corpus: Annotated[Path | None, Option(help="Where the run's corpus is, if it has moved.")] = None,
    index: IndexOption = None,
) -> None:
    """Turn a training run into a checked int8 bundle for Leleka, or a model into an ONNX file for any runtime."""
    if portable:
        _export_portable_model(source, out, corpus)
        return
    run = Path(source or DEFAULT_RUN)
    if source in MODEL_NAMES and not run.exists():
        raise InputError(f"there is no directory {source}. To export the {source} model in use, add --portable")
    out = out or run / "bundle"
    if (run / QA_RUN_FILE).exists():
        export_qa(run, out, corpus, index)
        return
    _export_nlu_run(run, out, corpus)
    typer.echo(f"Wrote {_format_size(out)}. Try it: leleka parse --model {out}")


def _export_nlu_run(run: Path, out: Path, corpus: Path | None) -> None:
    from export.nlu_bundle import export_bundle
    from training.nlu.checkpoint import Checkpoint
    from training.nlu.dataset import TrainingDataset

    checkpoint = Checkpoint.from_directory(run)
    trained_on = Path(checkpoint.run.corpus) if checkpoint.run.corpus else None
    provenance = export_bundle(checkpoint, TrainingDataset.from_path(corpus or trained_on), out).provenance
    for graph, agreement in provenance["agreement_with_torch"].items():
        typer.echo(f"{graph}: every label agrees with torch on {agreement}% of dev texts")
    for engine, scores in provenance["dev"].items():
        typer.echo(f"{engine}: dev intent {scores['intent']}, slots {scores['slot_f1']}, sentence {scores['sentence']}")


def _export_portable_model(source: str | None, out: Path | None, corpus: Path | None) -> None:
    from bot.registry.models import ModelRegistry
    from bot.settings import load_settings
    from nlu_engine import bundle
    from policies.selection import network
    from training.nlu.run import RUN_FILE

    if source is None:
        raise InputError("--portable needs a SOURCE: `nlu`, `policy`, or the directory of a run or a bundle")
    directory = Path(source)
    if source == "nlu":
        _export_portable_nlu(ModelRegistry(load_settings()).get_active_bundle() or bundle.SHIPPED, out)
    elif source == "policy":
        _export_portable_policy(None, out)
    elif (directory / network.MANIFEST_FILE).is_file():
        _export_portable_policy(directory, out)
    elif (directory / RUN_FILE).is_file():
        with TemporaryDirectory() as bundle_directory:
            _export_nlu_run(directory, Path(bundle_directory), corpus)
            _export_portable_nlu(Path(bundle_directory), out)
    elif (directory / bundle.MANIFEST_FILE).is_file():
        _export_portable_nlu(directory, out)
    else:
        raise InputError(
            f"--portable takes `nlu`, `policy`, or the directory of an NLU or policy run or bundle, got {source!r}"
        )


def _export_portable_nlu(bundle_directory: Path, out: Path | None) -> None:
    from export.portable.model_file import SCRIPT_FILE
    from export.portable.nlu import export_portable_nlu

    out = out or PORTABLE_DIRECTORY / "nlu"
    text_count = export_portable_nlu(bundle_directory, out)
    typer.echo(f"portable: the probabilities and tags agree with the bundle on {text_count} texts")
    typer.echo(f'Wrote {_format_size(out)}. Try it: python {out / SCRIPT_FILE} {out} "з Кракова до Рима"')


def _export_portable_policy(bundle_directory: Path | None, out: Path | None) -> None:
    """Without `bundle_directory`, export the policy in use, with the retraining that the store has promoted."""
    import asyncio

    from bot.registry.policies import PolicyRegistry
    from bot.settings import load_settings
    from bot.store import open_store
    from export.portable.model_file import CARD_FILE
    from export.portable.policy import export_portable_policy
    from policies.selection.learned import LearnedPolicy

    async def load_live_policy() -> LearnedPolicy:
        settings = load_settings()
        if settings.policy == "rules":
            typer.echo("LELEKA_POLICY is `rules`, so the bot does not use the network being exported.", err=True)
        async with open_store(settings, is_read_only=True) as store:
            return await PolicyRegistry.from_settings(settings, store).load_live_policy()

    policy = LearnedPolicy.from_bundle(bundle_directory) if bundle_directory else asyncio.run(load_live_policy())
    out = out or PORTABLE_DIRECTORY / "policy"
    state_count = export_portable_policy(policy, out)
    typer.echo(f"portable: the Q-values agree with policy {policy.version} on {state_count} random states")
    typer.echo(f"Wrote {_format_size(out)}. {out / CARD_FILE} has an example.")


def _format_size(directory: Path) -> str:
    return f"{sum(file.stat().st_size for file in directory.iterdir()) / 1e6:.1f} MB"
