"""`leleka train policy`, `leleka evaluate policy` and `leleka retrain`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from common.errors import InputError

DEFAULT_EPISODE_COUNT = 20_000
MAX_EPISODE_COUNT = 1_000_000
PLOT_FILE = "reports/retraining.svg"


def train_policy(
    out: Annotated[Path, Option(file_okay=False, help="The directory for the run.")] = Path("runs/policy"),
    episodes: Annotated[
        int, Option(min=120, max=MAX_EPISODE_COUNT, help="Simulated dialogues for each agent.")
    ] = DEFAULT_EPISODE_COUNT,
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
) -> None:
    """Train the DQN, a Q-table and the rules on one budget. The defaults rebuild the shipped policy."""
    from training.policy.train import train_agents

    seconds = train_agents(out, episodes, seed)
    typer.echo(f"Trained in {seconds / 60:.1f} CPU-minutes. Next: leleka evaluate policy {out}")
    typer.echo(f"The bot runs it with LELEKA_POLICY_MODEL={out}")


def evaluate_policy(
    run: Annotated[
        Path | None, Argument(help="A directory made by `leleka train policy`.", show_default="the policy in use")
    ] = None,
    episodes: Annotated[int, Option(min=1, max=MAX_EPISODE_COUNT, help="Dialogues for each cell of the table.")] = 1000,
    text: Annotated[bool, Option(help="Also speak Ukrainian text through the model.")] = True,
    extended: Annotated[bool, Option(help="Users also ask about offers, object to prices, undo and digress.")] = False,
    json: Annotated[bool, Option("--json", help="Write a JSON line for each cell.")] = False,
) -> None:
    """Score each agent on held-out simulated users. Given a run, also plot its learning curves."""
    import msgspec
    from rich.console import Console

    from bot.registry.models import ModelRegistry
    from bot.settings import load_settings
    from nlu_engine.recognizer import Recognizer
    from training.policy.population import EXTENDED_HELD_OUT_POPULATION, HELD_OUT_POPULATION
    from training.policy.report import build_score_table, plot_curves
    from training.policy.run import load_agents, load_history
    from training.policy.scores import score_agents

    settings = load_settings()
    agents = load_agents(run or settings.policy_model)
    recognizer = Recognizer.from_bundle(ModelRegistry(settings).get_active_bundle(), settings.device) if text else None
    scores = score_agents(
        agents, episodes, recognizer, EXTENDED_HELD_OUT_POPULATION if extended else HELD_OUT_POPULATION
    )
    if json:
        for score in scores:
            typer.echo(msgspec.json.encode(score))
    else:
        Console().print(build_score_table(scores))
    if run and (history := load_history(run)):
        plot_curves(history.curves, run / "curves.png")
        typer.echo(f"Learning curves: {run / 'curves.png'}", err=json)


def run_retraining(
    file: Annotated[Path | None, Argument(help="A log written by --export.", show_default="the store's log")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Report, but change nothing in the store.")] = False,
    share: Annotated[
        float, Option(min=0.05, max=1, help="Of chats that test the candidate. 1 promotes it at once.")
    ] = 0.5,
    plot: Annotated[
        Path | None, Option(dir_okay=False, help="The SVG file.", show_default=f"LELEKA_HOME/{PLOT_FILE}")
    ] = None,
    json: Annotated[bool, Option("--json", help="Write the progress and the result as JSON lines.")] = False,
    status: Annotated[bool, Option("--status", help="Only show the live policy and the last rollout.")] = False,
    rollback: Annotated[bool, Option("--rollback", help="End the rollout, or else undo the last promotion.")] = False,
    export: Annotated[Path | None, Option(dir_okay=False, help="Only write the store's log to this file.")] = None,
) -> None:
    """Improve the policy from logged conversations. A running bot tests the result on a share of chats."""
    import asyncio
    import time

    import msgspec

    from bot.registry.policies import PolicyRegistry
    from bot.registry.rollout import check_rollout
    from bot.settings import load_settings
    from bot.store import open_store
    from training.policy.retraining import export_log, retrain_policy
    from training.policy.retraining_report import build_result_document, format_report, format_status, write_plot

    if rollback + status + bool(export) + bool(file or dry_run or plot) > 1:
        raise InputError("--rollback, --status and --export cannot be combined with other arguments")
    settings = load_settings()

    def print_output(text: str, document: object) -> None:
        typer.echo(msgspec.json.encode(document) if json else text)

    def print_progress(stage: str, fraction: float) -> None:
        if json:
            print_output("", {"event": "progress", "stage": stage, "fraction": fraction})

    async def run_operation() -> None:
        async with open_store(settings) as store:
            registry = PolicyRegistry.from_settings(settings, store)
            if export:
                line_count = await export_log(store, export)
                print_output(f"Wrote {line_count} lines to {export}.", {"line_count": line_count})
            elif rollback:
                version = await registry.roll_back()
                print_output(f"Rolled back to policy {version}.", {"live_version": version})
            elif status:
                current = registry.describe_promotions(await check_rollout(registry, time.time()))
                print_output(format_status(current), current)
            else:
                result = await retrain_policy(registry, time.time(), share, file, dry_run, print_progress)
                plot_file = (plot or settings.home / PLOT_FILE).absolute() if result.improvement.estimate else None
                try:
                    if plot_file:
                        write_plot(result.improvement, plot_file)
                except OSError as error:  # The rollout may have started, so the report still has to be printed.
                    plot_file = None
                    typer.echo(f"leleka: the plot was not written: {error}", err=True)
                text = format_report(result) + (f"\nPlot: {plot_file}" if plot_file else "")
                print_output(text, build_result_document(result, plot_file))

    asyncio.run(run_operation())
    if settings.policy == "rules" and not export:
        typer.echo("LELEKA_POLICY is `rules`, so the bot neither explores nor uses a retrained policy.", err=json)
