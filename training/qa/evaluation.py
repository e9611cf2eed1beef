"""Scoring models on the same questions, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlu_engine.knowledge.answerer import MANIFEST_FILE, load_answerer
from nlu_engine.knowledge.answers import Basis
from nlu_engine.knowledge.enrichment import find_concept_edges
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.questions import Question
from training.nlu.markdown import format_table
from training.qa.scoring import CorrectMask, compute_correct_mask
from training.uncertainty import bootstrap_interval

GRAPH_ALONE = Path("graph")  # In place of a model. An abstention counts as an error.


def compare_models(models: Sequence[Path], questions: Sequence[Question], index: Index) -> str:
    """A Markdown table with a row for each model. The gain over the first is paired by question."""
    linked = np.array([any(find_concept_edges(question, index)) for question in questions])
    results = [_evaluate_model(model, questions, index) for model in models]
    header = ["Model", f"All {len(questions):,}", f"Linked {linked.sum():,}", "Gain over the first"]
    rows = [
        [
            model,
            format_percentage(is_correct),
            format_percentage(is_correct[linked]),
            format_percentage(is_correct - results[0].astype(int), "+") if number else "",
        ]
        for number, (model, is_correct) in enumerate(zip(models, results, strict=True))
    ]
    return format_table(header, rows)


def _evaluate_model(model: Path, questions: Sequence[Question], index: Index) -> CorrectMask:
    is_bundle = (model / MANIFEST_FILE).exists()
    if is_bundle or model == GRAPH_ALONE:
        answerer = load_answerer(model if is_bundle else None, index)
        answers = ((question, answerer.rank_choices(question)[0]) for question in questions)
        return np.array(
            [
                best.basis is not Basis.ABSTAINED and item.choices.index(best.text) == item.answer
                for item, best in answers
            ]
        )
    from training.qa.checkpoint import Checkpoint  # A bundle is scored without torch.

    checkpoint = Checkpoint.from_directory(model)
    return compute_correct_mask(questions, checkpoint.score_rows(checkpoint.encode_questions(questions, index)))


def format_percentage(outcomes: NDArray[Any], sign: str = "") -> str:
    """A percentage with its 95% interval."""
    if not len(outcomes):
        return ""
    low, high = 100 * bootstrap_interval(outcomes, np.mean)
    return f"{100 * outcomes.mean():{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"
