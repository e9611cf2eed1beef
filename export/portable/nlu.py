"""From an NLU bundle to a portable model, its tokenizer, an example script and a model card."""

import shutil
from pathlib import Path
from typing import Any

from export.portable.model_file import MODEL_FILE, RESOURCES, SCRIPT_FILE, build_model, stage_export, write_model_card
from export.portable.nlu_graph import build_nlu_graph
from export.portable.nlu_parity import check_nlu_parity
from nlu_engine.bundle import Manifest, read_manifest
from nlu_engine.features import Shape
from nlu_engine.tokenizer import Tokenizer
from nlu_engine.windows import WINDOW
from nlu_engine.words import WORD_PATTERN


def export_portable_nlu(bundle_directory: Path, output_directory: Path) -> int:
    """Return the number of texts on which the model was checked against its bundle. A failure writes nothing."""
    manifest = read_manifest(bundle_directory)
    tokenizer = Tokenizer(bundle_directory)
    with stage_export(output_directory) as staging_path:
        model = build_model(build_nlu_graph(bundle_directory, manifest), _build_metadata(manifest, tokenizer))
        (staging_path / MODEL_FILE).write_bytes(model.SerializeToString())
        text_count = check_nlu_parity(staging_path / MODEL_FILE, bundle_directory, manifest)
        shutil.copy(tokenizer.file, staging_path)
        (staging_path / SCRIPT_FILE).write_bytes((RESOURCES / SCRIPT_FILE).read_bytes())
        write_model_card(
            staging_path, "nlu_card.md", model, manifest=manifest, tokenizer=tokenizer.file.name, text_count=text_count
        )
    return text_count


def _build_metadata(manifest: Manifest, tokenizer: Tokenizer) -> dict[str, Any]:
    labels = manifest.labels
    return {
        "labels": {name: getattr(labels, name) for name in ("intents", "acts", "tags", "polarities", "scopes")},
        "context_features": labels.context_features,
        "shape_flags": {str(flag.name).lower(): flag.value for flag in Shape},
        "tokenizer": {"file": tokenizer.file.name, "bos_id": tokenizer.bos_id, "eos_id": tokenizer.eos_id},
        "word_pattern": WORD_PATTERN.pattern,
        "max_length": WINDOW + 2,
    }
