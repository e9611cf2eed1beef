"""Released bundles give their recorded outputs, and released training runs are exported and resumed."""

import csv
import json
import shutil
from importlib.util import find_spec

import pytest
from released_data import FIXTURE_TIME, MODELS, read_json

from nlu_engine.knowledge.index import Index
from policies.selection.features import FEATURE_COUNT
from policies.selection.network import read_bundle

OUTPUTS = read_json(MODELS / "outputs.json")
CONFIDENCE_TOLERANCE = 0.02  # int8 kernels differ between processors.
QUESTION = ("where is the fish?", "--choice", "hive", "--choice", "river", "--choice", "market")

requires_training_extra = pytest.mark.skipif(not find_spec("torch"), reason="the [train] extra is not installed")


@pytest.fixture
def models(tmp_path, monkeypatch):
    """A writable copy, as the working directory: the runs name their training data by relative paths."""
    monkeypatch.chdir(shutil.copytree(MODELS, tmp_path / "models"))
    return tmp_path / "models"


def assert_outputs_match(actual, expected):
    match expected:
        case dict():
            for key, value in expected.items():
                assert_outputs_match(actual[key], value)
        case list():
            for pair in zip(actual, expected, strict=True):
                assert_outputs_match(*pair)
        case float():
            assert actual == pytest.approx(expected, abs=CONFIDENCE_TOLERANCE)
        case _:
            assert actual == expected


def assert_nlu_outputs(run_leleka, bundle_directory):
    stdin = "".join(output["text"] + "\n" for output in OUTPUTS["nlu"])
    lines = run_leleka("parse", "--model", bundle_directory, stdin=stdin).splitlines()
    assert_outputs_match(list(map(json.loads, lines)), OUTPUTS["nlu"])


def assert_qa_outputs(run_leleka, bundle_directory):
    output = run_leleka("ask", *QUESTION, "--json", "--model", bundle_directory, "--index", MODELS / "knowledge.db")
    assert_outputs_match(json.loads(output), OUTPUTS["qa"])


def test_the_nlu_bundle_gives_its_outputs(run_leleka):
    assert_nlu_outputs(run_leleka, MODELS / "nlu" / "bundle")


@requires_training_extra
def test_the_nlu_run_is_exported_with_the_same_outputs(run_leleka, models):
    run_leleka("export", "nlu", "--out", "exported")
    assert_nlu_outputs(run_leleka, "exported")


@requires_training_extra
def test_the_interrupted_nlu_run_is_resumed(models):
    from training.nlu.dataset import TrainingDataset
    from training.nlu.loop import train_nlu_model
    from training.nlu.run import read_run

    run_directory = models / "nlu-interrupted"
    released_run = read_run(run_directory)
    train_nlu_model(released_run.config, TrainingDataset.from_path(models / "corpus"), run_directory, resume=True)
    first_epoch, second_epoch = read_run(run_directory).epochs
    assert (first_epoch,) == released_run.epochs
    assert second_epoch.loss < first_epoch.loss


@requires_training_extra
def test_the_qa_bundle_and_its_exported_run_give_their_outputs(run_leleka, models):
    assert_qa_outputs(run_leleka, "qa/bundle")
    run_leleka("export", "qa", "--out", "exported", "--index", "knowledge.db")
    assert_qa_outputs(run_leleka, "exported")


def test_the_policy_bundle_gives_its_values():
    features, expected = OUTPUTS["policy"]["features"], OUTPUTS["policy"]["values"]
    network, _ = read_bundle(MODELS / "policy")
    values = network.compute_q_values(features + [0.0] * (FEATURE_COUNT - len(features)))
    assert values[: len(expected)] == pytest.approx(expected, abs=1e-4)


def test_the_policy_bundle_runs_a_chat(run_leleka):
    stdin = json.dumps({"chat": "a", "text": "з Варшави до Лондона завтра, один дорослий"}) + "\n"
    output = run_leleka(
        "chat", "--json", "--now", FIXTURE_TIME, stdin=stdin, LELEKA_POLICY_MODEL=str(MODELS / "policy")
    )
    assert json.loads(output)["asks"] == "offer"


def test_the_promoted_model_stays_in_use(run_leleka, home):
    [promotion] = read_json(MODELS / "model-history.json")["promotions"]
    shutil.copytree(MODELS / "nlu" / "bundle", home / "models" / promotion["name"])
    shutil.copyfile(MODELS / "model-history.json", home / "models" / "history.json")
    assert f"In use: {home / 'models' / promotion['name']}" in run_leleka("model", "status")


def test_the_knowledge_index_has_every_edge():
    index = Index(MODELS / "knowledge.db")
    with (MODELS / "edges.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    concepts = {"fish", "bee", "camel", "bear", "market", "риб"}
    edges = {edge for concept in concepts for edges in index.get_neighbours(concept).values() for edge in edges}
    expected = {(row["relation"], row["start"], row["end"], float(row["weight"] or 1)) for row in rows}
    assert {(edge.relation, edge.start, edge.end, edge.weight) for edge in edges} == expected
