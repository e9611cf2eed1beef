"""`leleka train belief`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def train_belief(
    model: Annotated[
        Path | None, Option(help="A bundle made by `leleka export`.", show_default="the shipped model")
    ] = None,
) -> None:
    """Fit the value calibration and the simulator's n-best lists to an NLU model, on noisy dev text."""
    import training
    from nlu_engine.recognizer import Recognizer
    from training.nlu.formats import load_corpus
    from training.policy.belief_fitting import fit_belief

    package_directory = Path(training.__file__).parent
    examples = load_corpus(package_directory / "corpus").dev
    scores = fit_belief(Recognizer.from_bundle(model, device="cpu"), examples, package_directory.parent)
    for name, each in scores.items():
        typer.echo(
            f"Dev text {name}, {each.value_count:,} values: "
            f"recall at 1 {each.recall_at_1[0]:.1%} → {each.recall_at_1[1]:.1%}, at 3 {each.recall_at_3:.1%}; "
            f"calibration error {each.calibration_error[0]:.3f} → {each.calibration_error[1]:.3f}; "
            f"Brier score {each.brier_score[0]:.3f} → {each.brier_score[1]:.3f}"
        )
    typer.echo("Next: leleka train policy")
