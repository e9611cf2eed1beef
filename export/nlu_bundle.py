"""From a training run to a checked and calibrated bundle."""

import shutil
from pathlib import Path

import msgspec
from msgspec.structs import replace

from export.builders import HalfBuilder, IntegerBuilder
from export.graph import build_graph
from export.parity import check_parity
from export.staging import compute_checksums, stage_bundle
from export.weights import WeightFile
from nlu_engine import bundle
from nlu_engine.bundle import Manifest
from nlu_engine.decoder import Calibration
from nlu_engine.prediction import NluPrediction
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import CPU, HalfSession, IntegerSession
from training.nlu.calibration import fit_calibration
from training.nlu.checkpoint import Checkpoint
from training.nlu.dataset import TrainingDataset
from training.nlu.example import list_messages
from training.nlu.metrics import compute_metrics, index_spans, score_examples

HALF_PARITY_TEXTS = 200  # A CPU emulates fp16 slowly.


def export_bundle(checkpoint: Checkpoint, dataset: TrainingDataset, directory: Path) -> Manifest:
    """`directory` is touched only once every check has passed."""
    with stage_bundle(directory, bundle.CPU_GRAPH_FILE) as staging_path:
        _write_model(checkpoint, staging_path)
        manifest = _check_and_calibrate(checkpoint, dataset, staging_path)
        bundle.write_manifest(staging_path, manifest)
    return manifest


def export_fine_tuned_bundle(
    checkpoint: Checkpoint, base: Manifest, provenance: dict[str, object], directory: Path
) -> None:
    """A short fine-tuning keeps the labels and the calibration of `base`. The caller scores the result."""
    with stage_bundle(directory, bundle.CPU_GRAPH_FILE) as staging_path:
        _write_model(checkpoint, staging_path)
        provenance = {"recipe": msgspec.to_builtins(checkpoint.run.config), **provenance}
        bundle.write_manifest(
            staging_path, replace(base, checksums=compute_checksums(staging_path), provenance=provenance)
        )


def _write_model(checkpoint: Checkpoint, directory: Path) -> None:
    weights = WeightFile()
    for name, builder in ((bundle.CPU_GRAPH_FILE, IntegerBuilder), (bundle.CUDA_GRAPH_FILE, HalfBuilder)):
        (directory / name).write_bytes(build_graph(checkpoint.model, builder(weights)).SerializeToString())
    (directory / bundle.WEIGHTS_FILE).write_bytes(weights.content)
    checkpoint.model.crf.build_transition_table().astype("<f4").tofile(directory / bundle.TRANSITIONS_FILE)
    shutil.copy(checkpoint.tokenizer.file, directory)


def _check_and_calibrate(checkpoint: Checkpoint, dataset: TrainingDataset, directory: Path) -> Manifest:
    run, dev = checkpoint.run, dataset.corpus.dev
    synonyms = dataset.corpus.synonyms
    manifest = Manifest(
        bundle.NLU_MANIFEST_FORMAT.version,
        run.language,
        run.labels,
        Calibration(is_per_role=True),
        synonyms,
        compute_checksums(directory),
        {},
    )
    integer = Recognizer(directory, manifest, IntegerSession(directory))
    half = Recognizer(directory, manifest, HalfSession(directory, CPU))

    texts, contexts = list_messages(dev)
    from_torch, from_integer = checkpoint.predict_batch(texts, contexts), integer.predict_batch(texts, contexts)
    sample = slice(None, None, len(texts) // HALF_PARITY_TEXTS + 1)
    from_half = half.predict_batch(texts[sample], contexts[sample])
    provenance = {
        "recipe": run.config,
        "teacher": run.teacher,
        "corpus_hash": run.corpus_hash,
        "agreement_with_torch": {
            "int8": check_parity("the int8 graph", texts, _extract_labels(from_torch), _extract_labels(from_integer)),
            "fp16": check_parity(
                "the fp16 graph", texts[sample], _extract_labels(from_torch[sample]), _extract_labels(from_half)
            ),
        },
        "dev": {
            "torch": compute_metrics(score_examples(dev, from_torch)),
            "int8": compute_metrics(score_examples(dev, from_integer)),
        },
        "epochs": run.epochs,
    }
    return replace(manifest, calibration=fit_calibration(integer, dev), provenance=msgspec.to_builtins(provenance))


def _extract_labels(predictions: list[NluPrediction]) -> list[object]:
    return [
        (prediction.intent, dict(prediction.acts).keys(), index_spans(prediction.spans)) for prediction in predictions
    ]
