import itertools
import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from released_data import MODELS, read_json
from typer.testing import CliRunner

from common.errors import InputError
from export.portable import nlu
from export.portable.model_file import build_model
from export.portable.nlu_parity import build_inputs
from export.portable.parse import Model
from leleka.main import app
from nlu_engine.context import parse_context
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import CPU, open_graph
from nlu_engine.tokenizer import Tokenizer

RELEASED_BUNDLE = MODELS / "nlu" / "bundle"
TEXTS = ["Потрібен квиток з Кракова до Нью-Йорка на п’ятницю", "дякую", "", "не з Рима, а з Мілана"]


def run_without_modules(module_names, code, *arguments, **options):
    """A module that is None in `sys.modules` cannot be imported."""
    prelude = f"import sys; sys.modules.update(dict.fromkeys({module_names!r})); "
    command = [sys.executable, "-c", prelude + code, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, **options).stdout


def run_export(*arguments, **variables):
    return CliRunner(env=variables).invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def list_nodes(graph):
    subgraphs = [attribute.g for node in graph.node for attribute in node.attribute if attribute.HasField("g")]
    return [*graph.node, *(node for subgraph in subgraphs for node in list_nodes(subgraph))]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """The shipped model, exported as in a plain installation."""
    path = tmp_path_factory.mktemp("portable")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LELEKA_HOME", str(tmp_path_factory.mktemp("home")))
        training_modules = ["torch", "transformers", "tokenizers", "safetensors", "matplotlib", "gymnasium", "seqeval"]
        arguments = ("export", "nlu", "--portable", "--out", path)
        run_without_modules(training_modules, "import leleka.__main__", *arguments, cwd=path)
    return path


@pytest.fixture(scope="module")
def inputs(directory):
    recognizer = Recognizer.from_bundle(device="cpu")
    contexts = [None, parse_context("offers:offer:origin,destination,date"), None, parse_context("collecting:date:")]
    return build_inputs(recognizer.predict_batch(TEXTS, contexts), Tokenizer(directory), recognizer.manifest.labels)


@pytest.fixture(scope="module")
def model(directory):
    return Model(directory)


def test_the_model_is_one_file_of_standard_operators_with_its_labels(directory):
    assert {file.name for file in directory.iterdir()} == {"model.onnx", "tokenizer.model", "parse.py", "MODEL_CARD.md"}
    proto = onnx.load(directory / "model.onnx", load_external_data=False)
    onnx.checker.check_model(proto, full_check=True)
    assert [opset.domain for opset in proto.opset_import] == [""]
    assert {node.domain for node in list_nodes(proto.graph)} == {""}
    assert not proto.functions
    assert not any(tensor.external_data for tensor in proto.graph.initializer)
    labels = json.loads(next(entry.value for entry in proto.metadata_props if entry.key == "labels"))
    assert "flight" in labels["intents"]
    assert "B-toloc.city_name" in labels["tags"]
    card = (directory / "MODEL_CARD.md").read_text("utf-8")
    assert all(f"`{tensor.name}`" in card for tensor in (*proto.graph.input, *proto.graph.output))


def test_the_exported_script_runs_without_leleka(directory):
    project_modules = ["leleka", "export", "training", "bot", "nlu_engine", "common", "onnx", "torch", "tokenizers"]
    code = "import runpy; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    output = run_without_modules(project_modules, code, directory / "parse.py", directory, *TEXTS[:3])
    request, thanks, empty = map(json.loads, output.splitlines())
    assert request["intent"] == Recognizer.from_bundle(device="cpu").predict_text(TEXTS[0]).intent
    assert [(span["slot"], span["text"]) for span in request["spans"]] == [
        ("fromloc.city_name", "Кракова"),
        ("toloc.city_name", "Нью-Йорка"),
        ("depart_date.day_name", "п’ятницю"),
    ]
    assert (thanks["act"], empty["spans"]) == ("thank", [])


def test_the_script_passes_the_context(model):
    contexts = [("phase=collecting", "prompt=origin"), ("phase=form", "prompt=name")]
    city, name = (model.parse_text("Софія", context)["spans"][0]["slot"] for context in contexts)
    assert city.endswith("city_name")
    assert "city" not in name


def test_the_script_takes_max_length_subwords_and_refuses_more(model):
    word_count = model.metadata["max_length"] - 2
    assert model.parse_text("до " * word_count)["intent"]
    with pytest.raises(ValueError, match="99 subwords, and max_length is 98"):
        model.parse_text("до " * (word_count + 1))


def test_the_reference_evaluator_gives_the_outputs_of_onnx_runtime(directory, model, inputs):
    expected = model.session.run(None, inputs)
    actual = ReferenceEvaluator(str(directory / "model.onnx")).run(None, inputs)
    for pair in zip(actual, expected, strict=True):
        np.testing.assert_allclose(*pair, atol=1e-4)


def test_a_text_gets_the_same_outputs_alone_and_in_a_padded_batch(model, inputs):
    batch_outputs = model.session.run(None, inputs)
    for index, length in enumerate(inputs["attention_mask"].sum(axis=1)):
        row = {name: array[[index], : None if name == "context" else length] for name, array in inputs.items()}
        for alone, in_batch in zip(model.session.run(None, row), batch_outputs, strict=True):
            np.testing.assert_allclose(alone[0], in_batch[index, : alone.shape[1]], atol=1e-4)
        assert not batch_outputs[2][index, row["word_ids"].max() + 1 :].any()


def test_viterbi_finds_the_path_that_exhaustive_search_finds(tmp_path):
    rng, tag_count, lengths = np.random.default_rng(0), 4, [5, 0, 1, 2, 3, 4, 5, 5]
    arrays = {
        "emissions": rng.normal(size=(len(lengths), 6, tag_count)).astype(np.float32),
        "is_word": (np.arange(6) < np.array(lengths)[:, None])[..., None],
        "transitions": rng.normal(scale=2, size=(tag_count + 1, tag_count + 1)).astype(np.float32),
    }
    graph = helper.make_graph(
        [helper.make_node("Viterbi", list(arrays), ["tags"], domain="leleka")],
        "viterbi",
        [],
        [helper.make_tensor_value_info("tags", TensorProto.INT64, [len(lengths), 6])],
        [onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    onnx.save(build_model(graph, {}), tmp_path / "viterbi.onnx")
    (tags,) = open_graph(tmp_path / "viterbi.onnx", CPU).run(None, {})

    def score_path(emissions, path):
        moves = itertools.pairwise((tag_count, *path, tag_count))
        return sum(arrays["transitions"][b, a] for a, b in moves) + sum(emissions[item] for item in enumerate(path))

    for emissions, length, actual in zip(arrays["emissions"], lengths, tags, strict=True):
        scores = {path: score_path(emissions, path) for path in itertools.product(range(tag_count), repeat=length)}
        assert actual.tolist() == [*max(scores, key=scores.get), *[0] * (6 - length)]


def test_a_released_bundle_in_use_is_exported_with_its_outputs(tmp_path):
    run_export("nlu", "--portable", "--out", tmp_path, LELEKA_MODEL=str(RELEASED_BUNDLE))
    model = Model(tmp_path)
    for expected in read_json(MODELS / "outputs.json")["nlu"]:
        result = model.parse_text(expected["text"])
        assert result["act"] == expected["act"]["name"]
        assert [(span["slot"], span["start"], span["end"]) for span in result["spans"]] == [
            (entity["entity"], entity["start"], entity["end"]) for entity in expected["entities"]
        ]


def test_a_training_run_is_exported_and_left_unchanged(tmp_path):
    pytest.importorskip("torch")
    run = shutil.copytree(MODELS / "nlu", tmp_path / "run", ignore=shutil.ignore_patterns("bundle"))
    run_export(run, "--portable", "--out", tmp_path / "out", "--corpus", MODELS / "corpus")
    assert Model(tmp_path / "out").parse_text("go from rome to oslo")["intent"] == "route"
    assert not (run / "bundle").exists()


@pytest.mark.parametrize(
    ("operator", "replacement", "output"),
    [("Sqrt", "Reciprocal", "probabilities"), ("ArgMax", "ArgMin", "tags")],
)
def test_a_wrong_graph_leaves_the_previous_export(operator, replacement, output, tmp_path, monkeypatch):
    def build_wrong_model(*arguments):
        proto = build_model(*arguments)
        for node in list_nodes(proto.graph):
            node.op_type = replacement if node.op_type == operator else node.op_type
        return proto

    nlu.export_portable_nlu(RELEASED_BUNDLE, tmp_path)
    previous = (tmp_path / "model.onnx").read_bytes()
    monkeypatch.setattr(nlu, "build_model", build_wrong_model)
    with pytest.raises(InputError, match=f"differ in their {output}"):
        nlu.export_portable_nlu(RELEASED_BUNDLE, tmp_path)
    assert (tmp_path / "model.onnx").read_bytes() == previous


def test_a_directory_with_another_model_is_left_alone(tmp_path):
    (tmp_path / "model.onnx").write_text("another model")
    with pytest.raises(InputError, match="holds other files"):
        nlu.export_portable_nlu(RELEASED_BUNDLE, tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--portable"], "needs a SOURCE"),
        (["missing", "--portable"], "got 'missing'"),
        ([MODELS / "qa", "--portable"], "an NLU or policy run or bundle"),
        (["policy"], "add --portable"),
    ],
)
def test_an_invalid_source_is_explained(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run_export(*arguments)
    assert not any(tmp_path.iterdir())
