"""The report that `leleka evaluate nlu` writes."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from nlu_engine.context import Contexts
from nlu_engine.prediction import NluPrediction
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import Device
from training.nlu import breakdown, markdown, plots
from training.nlu.breakdown import Pairs
from training.nlu.calibration import collect_outcomes, compute_calibration_error
from training.nlu.example import Example
from training.nlu.formats.tsv import format_spans
from training.nlu.metrics import compute_metrics, score_example
from training.nlu.run import RUN_FILE, Epoch
from training.nlu.subsets import DIALOGUES, SINGLE_MESSAGES, get_subset

REPORTED_ERROR_COUNT = 50
Predictor = Callable[[Sequence[str], Contexts], list[NluPrediction]]


def open_model(directory: Path | None, device: Device) -> tuple[Predictor, Sequence[Epoch]]:
    """A bundle, or a training run, which shows what quantising costs."""
    if directory and (directory / RUN_FILE).exists():
        from training.nlu.checkpoint import Checkpoint  # A bundle is scored without torch.

        checkpoint = Checkpoint.from_directory(directory)
        return checkpoint.predict_batch, checkpoint.run.epochs
    recognizer = Recognizer.from_bundle(directory, device)
    return recognizer.predict_batch, msgspec.convert(recognizer.manifest.provenance["epochs"], list[Epoch])


def write_report(pairs: Pairs, epochs: Sequence[Epoch], train: Sequence[Example], directory: Path) -> str:
    """Write report.md, scores.json and the pictures. Return the summary."""
    directory.mkdir(parents=True, exist_ok=True)
    summary = _summarize_scores(pairs, directory / "scores.json")
    plots.plot_epochs(epochs, directory / "epochs.png")
    plots.plot_distribution(
        Counter(example.intent for example in train), "Intents in train", directory / "distribution.png"
    )
    sections = ["# Understanding", summary, "## Training", "![By epoch](epochs.png)", "![Intents](distribution.png)"]
    confusions = {
        "Intents": breakdown.count_intent_confusions(pairs),
        "Acts": breakdown.count_act_confusions(pairs),
        "Slots": breakdown.count_slot_confusions(pairs),
    }
    for title, confusion in confusions.items():
        picture = f"{title.lower()}.png"
        plots.plot_confusion(confusion, title, directory / picture)
        scores = markdown.format_table(
            ["Label", "Count", "Precision", "Recall", "F1"], breakdown.compute_label_scores(confusion)
        )
        sections += [f"## {title}", f"![{title}]({picture})", scores]
    sections += [
        "## Worst errors",
        *(_format_error(*pair) for pair in breakdown.rank_errors(pairs)[:REPORTED_ERROR_COUNT]),
    ]
    (directory / "report.md").write_text("\n\n".join(sections) + "\n", "utf-8")
    return summary


def _summarize_scores(pairs: Pairs, scores_file: Path) -> str:
    groups = {"all": [score_example(*pair) for pair in pairs]}
    for (example, _), example_score in zip(pairs, groups["all"], strict=True):
        if kind := get_subset(example):
            groups.setdefault(kind, []).append(example_score)
            if kind != DIALOGUES:
                groups.setdefault(SINGLE_MESSAGES, []).append(example_score)
    scores = {name: compute_metrics(example_scores) for name, example_scores in groups.items()}
    errors = {name: compute_calibration_error(answers) for name, answers in collect_outcomes(pairs).items()}
    scores_file.write_bytes(msgspec.json.format(msgspec.json.encode(scores | {"calibration_error": errors})))
    rows = [
        [name, len(example_scores), *markdown.format_headline(example_scores), scores[name].act, scores[name].complete]
        for name, example_scores in groups.items()
    ]
    table = markdown.format_table(["Messages", "Count", "Intent", "Slot F1", "Sentence", "Act", "Complete"], rows)
    return f"{table}\n\nCalibration error: {', '.join(f'{name} {error:.3f}' for name, error in errors.items())}."


def _format_error(example: Example, prediction: NluPrediction) -> str:
    acts = "+".join(dict(prediction.acts))
    return (
        f"    {example.source} {example.context or ''}\n"
        f"    labelled  {example.intent}, {example.act}: {format_spans(example.text, example.marks)}\n"
        f"    predicted {prediction.intent}, {acts}: {format_spans(prediction.text, prediction.spans)}"
    )
