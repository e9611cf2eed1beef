"""Commands for the model that matches questions to FAQ entries."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

DEFAULT_RUN = Path("runs/faq")


def train_faq(
    out: Annotated[Path, Option(help="The directory for the run. Its finished stages are reused.")] = DEFAULT_RUN,
    seed: Annotated[int, Option(help="For the splits, the batches and the ranker.")] = 0,
) -> None:
    """Rebuild the FAQ model from our paraphrase groups. An agency's own entries need no training."""
    from training.faq.config import FaqTrainingConfig
    from training.faq.dataset import load_dataset
    from training.faq.train import MODEL_DIRECTORY_NAME, train_faq_model

    for kind, shares in train_faq_model(load_dataset(), FaqTrainingConfig(seed=seed), out).items():
        typer.echo(f"{kind:16}" + "  ".join(f"{name} {share:.1%}" for name, share in shares.items()))
    typer.echo(f"Wrote {out / MODEL_DIRECTORY_NAME}")
