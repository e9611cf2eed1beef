import json

from tiny_model import create_tiny_config, write_corpus, write_encoder
from typer.testing import CliRunner

from leleka.main import app
from training.nlu.dataset import TrainingDataset
from training.nlu.loop import train_nlu_model
from training.nlu.run import read_run
from training.nlu.table import train_table_rows


def run_command(*arguments, text=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=text, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_another_domain_is_trained_distilled_exported_scored_and_served(tmp_path):
    corpus, encoder, run = write_corpus(tmp_path / "corpus"), write_encoder(tmp_path / "encoder"), tmp_path / "run"
    train_nlu_model(create_tiny_config(encoder), TrainingDataset.from_path(corpus), tmp_path / "teacher")
    student = ["--encoder", encoder, "--width", 0.5, "--epochs", 20, "--rate", 0.005, "--no-augment"]
    run_command("train", "nlu", corpus, "--out", run, "--teacher", tmp_path / "teacher", *student)
    assert "int8: every label agrees with torch on 100.0%" in run_command("export", run)

    run_command("evaluate", "nlu", corpus, "--model", run / "bundle", "--out", tmp_path / "report")
    assert json.loads((tmp_path / "report" / "scores.json").read_text())["requests"]["intent"] == 100
    assert "| requests | 8 | 100.00 (100.0–100.0) |" in (tmp_path / "report" / "report.md").read_text("utf-8")
    pictures = {file.stem for file in (tmp_path / "report").glob("*.png")}
    assert pictures == {"acts", "distribution", "epochs", "intents", "slots"}

    parsed = json.loads(run_command("parse", "--model", run / "bundle", text="go from Rome to Oslo\n"))
    assert {entity["entity"]: entity["value"] for entity in parsed["entities"]} == {
        "from.station": "Rome",
        "to.station": "Oslo",
    }


def test_by_default_the_whole_encoder_is_trained_first_as_the_teacher(tmp_path):
    corpus, encoder, run = write_corpus(tmp_path / "corpus"), write_encoder(tmp_path / "encoder"), tmp_path / "run"
    run_command("train", "nlu", corpus, "--out", run, "--encoder", encoder, "--epochs", 1, "--teacher-epochs", 2)
    assert len(read_run(run / "teacher").epochs) == 2
    assert read_run(run).teacher == read_run(run / "teacher").config


def test_the_table_has_a_row_for_each_head_and_trains_no_cell_twice(tmp_path):
    dataset = TrainingDataset.from_path(write_corpus(tmp_path / "corpus"))
    training_config = create_tiny_config(write_encoder(tmp_path / "encoder", "bert"), epochs=1)
    table = list(train_table_rows("en", dataset, training_config, tmp_path / "cells"))
    assert [row[1] for row in table] == ["hᵢ", "hᵢ with CRF", "h₀ ⊙ hᵢ", "cᵢ ⊙ hᵢ"]
    saved = {file: file.stat().st_mtime_ns for file in (tmp_path / "cells").glob("*/*")}
    assert list(train_table_rows("en", dataset, training_config, tmp_path / "cells")) == table
    assert saved == {file: file.stat().st_mtime_ns for file in saved}
