"""The pictures of a report."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from training.nlu.breakdown import Confusion
from training.nlu.run import Epoch

MAX_LABEL_COUNT = 32  # More cannot be read.
CURVES = {"intent": "intent accuracy", "slot_f1": "slot F1", "sentence": "sentence accuracy"}


def plot_confusion(confusion: Confusion, title: str, file: Path) -> None:
    """Cells hold counts, and are shaded by their share of the row."""
    errors: Counter[str] = Counter()
    for (truth, answer), count in confusion.items():
        for label in (truth, answer):
            errors[label] += count * (truth != answer)
    labels = sorted(label for label, _ in errors.most_common(MAX_LABEL_COUNT))
    counts = np.array([[confusion[truth, answer] for answer in labels] for truth in labels]).reshape(
        len(labels), len(labels)
    )
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    side = 3.5 + 0.27 * len(labels)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    if labels:
        axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts).tolist():
        colour = "white" if shares[row, column] > 0.4 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", size=7, color=colour)
    axes.set_xticks(range(len(labels)), labels, rotation=90, size=8)
    axes.set_yticks(range(len(labels)), labels, size=8)
    shown = f": the {len(labels)} most confused of {len(errors)}" if len(errors) > len(labels) else ""
    axes.set(title=title + shown, xlabel="read as", ylabel="labelled")
    figure.savefig(file)


def plot_epochs(epochs: Sequence[Epoch], file: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for metric, name in CURVES.items():
        axes.plot(range(1, len(epochs) + 1), [getattr(epoch.dev, metric) for epoch in epochs], marker=".", label=name)
    axes.set(title="Dev scores by epoch", xlabel="epoch", ylabel="%")
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(file)


def plot_distribution(counts: Counter[str], title: str, file: Path) -> None:
    labels, sizes = zip(*reversed(counts.most_common()), strict=True)
    figure = Figure(figsize=(7, 1.2 + 0.25 * len(labels)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(labels, sizes), padding=2, size=8)
    axes.margins(x=0.08, y=0.02)
    axes.set(title=title, xlabel="sentences")
    figure.savefig(file)
