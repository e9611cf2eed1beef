"""Scores as Markdown tables."""

from collections.abc import Iterable, Sequence

from training.nlu.metrics import ExampleScore, compute_intervals, compute_metrics


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def format_headline(example_scores: Sequence[ExampleScore]) -> list[str]:
    """Intent accuracy, slot F1 and sentence accuracy, each with its interval."""
    estimates = compute_metrics(example_scores), *compute_intervals(example_scores)
    return [
        "{:.2f} ({:.1f}–{:.1f})".format(*(getattr(estimate, name) for estimate in estimates))
        for name in ("intent", "slot_f1", "sentence")
    ]
