import json

import pytest
from policy_logs import write_log
from typer.testing import CliRunner

from common.errors import InputError
from leleka.main import app


@pytest.fixture
def leleka(tmp_path):
    runner = CliRunner(env={"LELEKA_HOME": str(tmp_path / "home"), "LELEKA_DEVICE": "cpu"})

    def run_command(*arguments):
        result = runner.invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_command


def test_a_run_is_trained_scored_and_plotted(leleka, tmp_path):
    pytest.importorskip("torch", reason="torch is not installed: pip install '.[train]'")
    run_command = tmp_path / "run"
    leleka("train", "policy", "--episodes", 120, "--out", run_command)
    lines = [
        json.loads(line) for line in leleka("evaluate", "policy", run_command, "--episodes", 3, "--json").splitlines()
    ]
    cells = [(rate, name) for rate in (0, 0.15, 0.3, None) for name in ("learned", "rules", "tabular")]
    assert [(line["error_rate"], line["policy"]) for line in lines] == cells
    assert all(line["reward_interval"][0] <= line["reward"] <= line["reward_interval"][1] for line in lines)
    assert (run_command / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_the_shipped_policy_is_scored_by_default(leleka):
    table = leleka("evaluate", "policy", "--episodes", 5, "--no-text")
    assert "30%" in table and "learned" in table and "text" not in table


def test_an_empty_store_is_not_enough_evidence(leleka, tmp_path):
    assert "Not enough evidence yet" in leleka("retrain")
    assert "Wrote 0 lines" in leleka("retrain", "--export", tmp_path / "log.jsonl")


def test_a_file_with_a_cut_line_is_learned_from_and_rolled_back(leleka, tmp_path):
    log = write_log(tmp_path / "log.jsonl", 600)
    log.write_bytes(log.read_bytes()[:-20])
    report = leleka("retrain", log)
    assert "truncated or corrupt lines: 1." in report and "request_origin -> request_date" in report
    assert f"Plot: {tmp_path}" in report and "serves 50% of chats" in leleka("retrain", "--status")
    assert leleka("retrain", "--rollback").endswith(".0.\n")


def test_json_lines_give_the_progress_and_the_result(leleka, tmp_path):
    log, plot = write_log(tmp_path / "log.jsonl", 600), tmp_path / "plot.svg"
    *progress, result = map(json.loads, leleka("retrain", log, "--json", "--share", 1, "--plot", plot).splitlines())
    assert [progress[0]["stage"], progress[-1]["stage"], progress[-1]["fraction"]] == ["reading", "fitting", 1]
    assert (result["outcome"], result["plot"]) == ("promoted", str(plot)) and plot.is_file()
    assert result["reward_after"] == pytest.approx(result["reward_before"] + result["gain"])
    assert json.loads(leleka("retrain", "--status", "--json"))["live_version"] == result["candidate_version"]


@pytest.mark.parametrize(("options", "expected_error"), [([], "no log record"), (["--rollback"], "cannot be combined")])
def test_bad_arguments_are_refused(leleka, tmp_path, options, expected_error):
    (tmp_path / "notes.txt").write_text("not a log\n")
    with pytest.raises(InputError, match=expected_error):
        leleka("retrain", tmp_path / "notes.txt", *options)
