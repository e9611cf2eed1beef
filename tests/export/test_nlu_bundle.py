import numpy as np
import pytest
from msgspec.structs import replace
from tiny_model import STATIONS, create_tiny_config, torch, write_corpus, write_encoder

from common.errors import InputError
from export import encoder
from export.nlu_bundle import export_bundle
from export.portable.nlu import export_portable_nlu
from export.portable.parse import Model
from nlu_engine.context import parse_context
from nlu_engine.prediction import Scope
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import CPU, HalfSession
from training.nlu.batches import load_inputs
from training.nlu.config import SlotInput
from training.nlu.dataset import TrainingDataset
from training.nlu.encoding import Message, encode_inputs
from training.nlu.loop import train_nlu_model

TEXTS = ["how much is it from new york to rome", "no, not bergen"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return TrainingDataset.from_path(write_corpus(tmp_path_factory.mktemp("corpus")))


@pytest.fixture(scope="module")
def checkpoint(dataset, tmp_path_factory):
    directory = tmp_path_factory.mktemp("run")
    return train_nlu_model(create_tiny_config(write_encoder(directory / "encoder")), dataset, directory)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("xlm-roberta", {"width": 0.75}),
        ("bert", {"slot_input": SlotInput.SENTENCE_PRODUCT, "mean_pooling": False, "crf": False}),
        ("bert", {"slot_input": SlotInput.INTENT_PRODUCT, "share_slot_parts": False}),
        ("xlm-roberta", {"slot_input": SlotInput.INTENT_CONCAT, "share_intent_parts": True}),
    ],
)
def test_every_graph_gives_the_results_of_torch(kind, changes, dataset, tmp_path):
    trained = train_nlu_model(
        create_tiny_config(write_encoder(tmp_path / "encoder", kind), **changes), dataset, tmp_path
    )
    directory = tmp_path / "bundle"
    manifest = export_bundle(trained, dataset, directory)
    assert manifest.provenance["dev"]["int8"]["complete"] == 100

    for recognizer in (
        Recognizer.from_bundle(directory, "cpu"),
        Recognizer(directory, manifest, HalfSession(directory, CPU)),
    ):
        for text, (words, scores) in zip(TEXTS, recognizer.compute_logits(TEXTS), strict=True):
            arrays = encode_inputs([Message(text, words)], trained.tokenizer, manifest.labels)
            with torch.no_grad():
                expected = trained.model(load_inputs(arrays, torch.device("cpu")))
            for ours, theirs in zip(scores, (expected[:2], expected[2:4]), strict=True):
                reference = torch.cat(theirs, dim=-1)[0].numpy()
                assert np.abs(ours - reference).mean() < 0.05 * reference.std()

    export_portable_nlu(directory, tmp_path / "portable")
    result = Model(tmp_path / "portable").parse_text(TEXTS[0])
    assert (result["intent"], [span["text"] for span in result["spans"]]) == ("price", ["new york", "rome"])


def test_a_model_trained_on_dialogues_uses_context_scopes_and_several_acts(tmp_path):
    turns = [
        line.format(station)
        for station in STATIONS
        for line in (
            "none\t[{}](station)\tvalue\tcollecting:origin:",
            "none\t[{}](surname)\tvalue\tform:name:origin",
            "none\tto [{}](@to.station) please how much\tchoose+ask_price\toffers:offer:origin",
        )
    ]
    corpus = write_corpus(tmp_path / "corpus")
    (corpus / "train" / "dialogues.tsv").write_text("\n".join(turns * 3))
    dataset, bundle = TrainingDataset.from_path(corpus), tmp_path / "bundle"
    training_config = create_tiny_config(write_encoder(tmp_path / "encoder"))
    teacher = train_nlu_model(training_config, dataset, tmp_path / "teacher")
    manifest = export_bundle(
        train_nlu_model(replace(training_config, epochs=3), dataset, tmp_path / "run", teacher), dataset, bundle
    )

    texts = ["rome", "rome", "to oslo please how much", "go from rome to oslo"]
    contexts = [*map(parse_context, ("collecting:origin:", "form:name:origin", "offers:offer:origin")), None]
    half_session = HalfSession(bundle, CPU)
    assert len(half_session.compute_logits([half_session.build_probe_row()])) == 1
    for recognizer in (Recognizer.from_bundle(bundle, "cpu"), Recognizer(bundle, manifest, half_session)):
        origin, name, choice, request = recognizer.predict_batch(texts, contexts)
        assert recognizer.uses_context
        assert [span.slot for span in (*origin.spans, *name.spans)] == ["station", "surname"]
        assert dict(choice.acts).keys() == {"choose", "ask_price"}
        assert [span.scope for span in (*choice.spans, *request.spans)] == [Scope.OFFER, Scope.TRIP, Scope.TRIP]


def test_a_graph_that_disagrees_with_torch_leaves_the_old_bundle(checkpoint, dataset, tmp_path, monkeypatch):
    before = export_bundle(checkpoint, dataset, tmp_path)
    monkeypatch.setattr(encoder, "_add_layer", lambda _graph, states, *_: states)
    with pytest.raises(InputError, match="the int8 graph and torch disagree"):
        export_bundle(checkpoint, dataset, tmp_path)
    assert Recognizer.from_bundle(tmp_path, "cpu").manifest.checksums == before.checksums


def test_a_directory_of_other_files_is_left_alone(checkpoint, dataset, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(InputError, match="holds other files"):
        export_bundle(checkpoint, dataset, tmp_path)


def test_no_pair_of_products_can_overflow_a_cpu_without_vnni(checkpoint, dataset, tmp_path):
    import onnx

    export_bundle(checkpoint, dataset, tmp_path)
    model = onnx.load(tmp_path / "cpu.onnx").graph
    names = {node.input[1] for node in model.node if node.op_type == "DynamicQuantizeMatMul"}
    matrices = [onnx.numpy_helper.to_array(tensor) for tensor in model.initializer if tensor.name in names]
    assert len(matrices) == 8
    assert 2 * 255 * max(int(np.abs(matrix).max()) for matrix in matrices) < 2**15
