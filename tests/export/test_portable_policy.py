import asyncio
import json
import re

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from released_data import MODELS, read_json
from typer.testing import CliRunner

from bot.registry.policies import PolicyRegistry
from bot.store import open_store
from common.errors import InputError
from export.portable import policy as portable_policy
from leleka.main import app
from policies.actions import Action
from policies.selection.features import ACTION_COLUMNS, FEATURE_COUNT, extract_features
from policies.selection.learned import LearnedPolicy
from policies.selection.network import Network
from policies.selection.weight_update import Condition, Unit, WeightUpdate
from policies.state.dialogue import DialogueState

POLICY = LearnedPolicy.from_bundle()
FEATURES = extract_features(DialogueState())


@pytest.fixture
def export_policy(sqlite_settings, tmp_path):
    def run_export(source="policy"):
        runner = CliRunner(env={"LELEKA_HOME": str(sqlite_settings.home)})
        runner.invoke(
            app, ["export", str(source), "--portable", "--out", str(tmp_path / "out")], catch_exceptions=False
        )
        return onnx.load(tmp_path / "out" / "model.onnx", load_external_data=False)

    return run_export


def read_metadata(model):
    return {entry.key: json.loads(entry.value) for entry in model.metadata_props}


def compute_q_values(model, features):
    return ReferenceEvaluator(model).run(["q_values"], {"features": np.array([features], np.float32)})[0][0].tolist()


def test_the_shipped_policy_runs_in_the_reference_evaluator(export_policy, sqlite_settings):
    model = export_policy()
    onnx.checker.check_model(model, full_check=True)
    assert [opset.domain for opset in model.opset_import] == [""]
    assert compute_q_values(model, FEATURES) == pytest.approx(POLICY.network.compute_q_values(FEATURES), abs=1e-4)
    metadata = read_metadata(model)
    assert [ACTION_COLUMNS[Action(name)] for name in metadata["actions"]] == [*range(len(metadata["actions"]))]
    assert len(metadata["features"]) == len(FEATURES)
    assert not sqlite_settings.home.exists()


def test_the_example_in_the_model_card_runs(export_policy, tmp_path, monkeypatch, capsys):
    export_policy()
    monkeypatch.chdir(tmp_path / "out")
    exec(re.search(r"```python\n(.*?)```", (tmp_path / "out/MODEL_CARD.md").read_text("utf-8"), re.S)[1], {})
    assert capsys.readouterr().out.startswith("request_")


def test_a_promoted_policy_is_exported(export_policy, sqlite_settings):
    unit = Unit((Condition(0, 0.5, is_above=False),), (Action.REQUEST_DATE,), 10.0)
    update = WeightUpdate((unit,), replacements={Action.REQUEST_ORIGIN: (Action.REQUEST_DATE,)})

    async def promote_update():
        async with open_store(sqlite_settings) as store:
            registry = PolicyRegistry.from_settings(sqlite_settings, store)
            await registry.update_promotions(lambda promotions: promotions.start_rollout(update, share=1, now=0))

    asyncio.run(promote_update())
    model = export_policy()
    expected = update.apply_to_network(POLICY.network).compute_q_values(FEATURES)
    assert expected != pytest.approx(POLICY.network.compute_q_values(FEATURES), abs=1e-2)
    assert compute_q_values(model, FEATURES) == pytest.approx(expected, abs=1e-4)
    assert read_metadata(model)["version"] == f"{POLICY.network.name}.1"
    assert read_metadata(model)["replacements"] == {"request_origin": ["request_date"]}


def test_a_released_run_gives_its_recorded_values(export_policy):
    recorded = read_json(MODELS / "outputs.json")["policy"]
    features = recorded["features"] + [0.0] * (FEATURE_COUNT - len(recorded["features"]))
    values = compute_q_values(export_policy(MODELS / "policy"), features)
    assert values[: len(recorded["values"])] == pytest.approx(recorded["values"], abs=1e-4)


def test_a_policy_replaces_every_file_of_an_nlu_export(export_policy, tmp_path):
    export_policy(MODELS / "nlu" / "bundle")
    export_policy()
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"model.onnx", "MODEL_CARD.md"}


def test_a_wrong_graph_is_not_written(tmp_path, monkeypatch):
    wrong_graph = portable_policy._build_graph(Network([layer * 1.01 for layer in POLICY.network.layers]))
    monkeypatch.setattr(portable_policy, "_build_graph", lambda _: wrong_graph)
    with pytest.raises(InputError, match="Q-values differ"):
        portable_policy.export_portable_policy(POLICY, tmp_path / "out")
    assert not (tmp_path / "out").exists()
