"""From a question-answering run to a checked and calibrated bundle."""

import shutil
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from export.parity import check_parity
from export.qa_graph import build_graph
from export.staging import compute_checksums, stage_bundle
from export.weights import WeightFile
from nlu_engine.bundle import WEIGHTS_FILE, write_manifest
from nlu_engine.knowledge.answerer import GRAPH_FILE, MANIFEST_FILE, QA_MANIFEST_FORMAT, Answerer, Manifest
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.packing import MASKED_LOGIT
from nlu_engine.knowledge.questions import Question
from nlu_engine.labels import Floats
from training.qa.checkpoint import Checkpoint
from training.qa.dataset import split_questions
from training.qa.scoring import compute_accuracy, compute_correct_mask
from training.uncertainty import fit_temperature


def export_bundle(checkpoint: Checkpoint, questions: Path, index: Index, bundle_directory: Path) -> Manifest:
    """Check and calibrate on the held-out part of `questions`."""
    training_config = checkpoint.run.config
    _, held_out = split_questions(questions, training_config.held_out)
    with stage_bundle(bundle_directory, GRAPH_FILE) as staging_directory:
        weights = WeightFile()
        (staging_directory / GRAPH_FILE).write_bytes(build_graph(checkpoint.model, weights).SerializeToString())
        (staging_directory / WEIGHTS_FILE).write_bytes(weights.content)
        shutil.copy(checkpoint.tokenizer.file, staging_directory)
        manifest = Manifest(
            QA_MANIFEST_FORMAT.version,
            training_config.method,
            training_config.facts,
            1.0,
            compute_checksums(staging_directory),
            {},
        )

        rows = checkpoint.encode_questions(held_out, index)
        scores = {
            "torch": checkpoint.score_rows(rows),
            "int8": Answerer(staging_directory, manifest, index).score_rows(rows),
        }
        picks = ([logits.argmax() for logits in of_engine] for of_engine in scores.values())
        provenance = {
            "recipe": training_config,
            "questions_checksum": checkpoint.run.checksum,
            "agreement_with_torch": check_parity("the int8 graph", [asked.text for asked in held_out], *picks),
            "held_out": {
                engine: compute_accuracy(compute_correct_mask(held_out, of_engine))
                for engine, of_engine in scores.items()
            },
            "epochs": checkpoint.run.epochs,
        }
        temperature = _fit_temperature(held_out, scores["int8"])
        manifest = replace(manifest, temperature=temperature, provenance=msgspec.to_builtins(provenance))
        write_manifest(staging_directory, manifest, MANIFEST_FILE)
    return manifest


def _fit_temperature(questions: list[Question], scores: list[Floats]) -> float:
    width = max(map(len, scores))
    logits = np.array([np.pad(row, (0, width - len(row)), constant_values=MASKED_LOGIT) for row in scores])
    return fit_temperature(logits, np.array([[asked.answer] for asked in questions]) == np.arange(width))
