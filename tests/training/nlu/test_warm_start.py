import pytest
from msgspec.structs import replace
from tiny_model import write_corpus

from common.errors import InputError
from nlu_engine.bundle import SHIPPED, read_manifest
from nlu_engine.context import parse_context
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import IntegerSession
from training.nlu.checkpoint import Checkpoint
from training.nlu.config import FINE_TUNING, SlotInput
from training.nlu.dataset import TrainingDataset
from training.nlu.loop import train_nlu_model
from training.nlu.run import Run

TEXTS = ["з Кракова до Рима завтра, двоє дорослих", "а в другого є валіза?", "Софія", "Софія"]
CONTEXTS = [None, *map(parse_context, ["offers:offer:origin,destination,date", "form:name:", "no_trip:origin:"])]


def list_labels(predictions):
    return [(each.intent, each.act, [(s.text, s.slot, s.scope) for s in each.spans]) for each in predictions]


def load_checkpoint(directory, labels, training_config=FINE_TUNING):
    return Checkpoint.from_bundle(directory, Run(training_config, labels, "ukrainian", None, ""), SHIPPED)


def test_a_model_loaded_from_a_bundle_predicts_as_the_bundle_though_labels_are_added(tmp_path):
    manifest = read_manifest(SHIPPED)
    labels = replace(manifest.labels, slots=("added_slot", *manifest.labels.slots))
    load_checkpoint(tmp_path, labels).save_state()
    expected = Recognizer(SHIPPED, manifest, IntegerSession(SHIPPED)).predict_batch(TEXTS, CONTEXTS)
    assert list_labels(Checkpoint.from_directory(tmp_path).predict_batch(TEXTS, CONTEXTS)) == list_labels(expected)


def test_fine_tuning_learns_a_corpus_with_other_labels(tmp_path):
    training_config = replace(
        FINE_TUNING, initial_bundle=str(SHIPPED), epochs=2, passes=1.5, batch_size=8, augment=False
    )
    run = train_nlu_model(
        training_config, TrainingDataset.from_path(write_corpus(tmp_path / "corpus")), tmp_path / "run"
    ).run
    assert run.epochs[-1].dev.intent == 100


def test_another_slot_head_is_refused(tmp_path):
    training_config = replace(FINE_TUNING, slot_input=SlotInput.INTENT_CONCAT)
    with pytest.raises(InputError, match="--slot-input token"):
        load_checkpoint(tmp_path, read_manifest(SHIPPED).labels, training_config)
