"""The score table and the plot of learning curves."""

from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.table import Table

from training.policy.run import Curves
from training.policy.scores import Score


def build_score_table(scores: Iterable[Score]) -> Table:
    columns = ("errors", "policy", "success %", "turns", "reward", "wrong")
    table = Table(*columns, caption="95% intervals. Wrong: a hold on the wrong trip.", box=box.SIMPLE)
    for score in scores:
        low, high = score.success_interval
        table.add_row(
            "text" if score.error_rate is None else f"{score.error_rate:.0%}",
            score.policy,
            f"{100 * score.success:.1f} ({100 * low:.1f}–{100 * high:.1f})",
            f"{score.turns:.2f} ±{score.turns_interval[1] - score.turns:.2f}",
            f"{score.reward:.2f} ±{score.reward_interval[1] - score.reward:.2f}",
            f"{score.wrong_holds:.1%}",
        )
    return table


def plot_curves(curves: Curves, file: Path) -> None:
    from matplotlib.figure import Figure  # Scoring alone needs no training extra.

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker=".", label=name)
    axes.set(title="Mean reward over all error rates", xlabel="training dialogues", ylabel="reward")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(file)
