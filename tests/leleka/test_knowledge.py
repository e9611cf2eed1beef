import json
import subprocess
import sys

import pytest
from processes import build_environment
from tiny_graph import TABLE, build_question_line, write_questions
from tiny_model import write_encoder
from typer.testing import CliRunner

from common.errors import InputError
from leleka.main import app

ASK = ("ask", "where is the fish?", "--choice", "hive", "--choice", "river")


def run_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def imported(tmp_path, monkeypatch):
    monkeypatch.setenv("LELEKA_HOME", str(tmp_path / "home"))
    (tmp_path / "edges.tsv").write_text(TABLE, "utf-8")
    assert "Imported 9 edges" in run_command("knowledge", "import", tmp_path / "edges.tsv")


def test_enrich_gives_each_line_back_with_its_context(tmp_path):
    record = json.loads(build_question_line("Where do bees live?", ["hive", "desert"])) | {"id": 7}
    (tmp_path / "questions").write_text(f"\ufeff{json.dumps(record)}\r\n\r\n", "utf-8")
    hive, desert = record["question"]["choices"]
    hive |= {"context": ["Bee is found at hive."], "linked": True}
    desert |= {"context": [], "linked": False}
    assert json.loads(run_command("knowledge", "enrich", tmp_path / "questions")) == record | {
        "context": hive["context"]
    }


FLAT = {"question": "Where do bees live?", "choices": ["hive", "desert"]}
COLUMNS = FLAT | {"choices": {"label": ["A", "B"], "text": ["hive", "desert"]}}


@pytest.mark.parametrize("record", [FLAT, COLUMNS])
@pytest.mark.parametrize("is_array", [False, True])
def test_enrich_takes_flat_questions_as_lines_or_an_array(tmp_path, record, is_array):
    text = "\n" + json.dumps([record] * 2, indent=2) if is_array else f"{json.dumps(record)}\n" * 2
    (tmp_path / "questions").write_text(text)
    facts = ["Bee is found at hive."]
    contexts = [{"context": facts, "linked": True}, {"context": [], "linked": False}]
    lines = run_command("knowledge", "enrich", tmp_path / "questions").splitlines()
    assert list(map(json.loads, lines)) == [record | {"context": facts, "choice_contexts": contexts}] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [(json.dumps([FLAT, {"question": "Why?"}]), "item 2: a question needs"), (json.dumps([FLAT])[:-1], "valid JSON")],
)
def test_an_error_in_an_array_is_located(tmp_path, text, message):
    (tmp_path / "questions").write_text(text)
    with pytest.raises(InputError, match=message):
        run_command("knowledge", "enrich", tmp_path / "questions")


def test_with_no_model_the_graph_answers_or_abstains():
    assert run_command(*ASK).startswith("river (100% of the evidence, from the graph alone)\n  Fish is found at river.")
    assert run_command("ask", "Where is Rome?", *ASK[2:]) == "No answer: the graph supports none of the choices.\n"


def test_each_mistake_is_named(tmp_path):
    (tmp_path / "questions").write_text(build_question_line("Why?", ["a", "b"]) + build_question_line("Why?", []))
    mistakes = {
        ("knowledge", "enrich", tmp_path / "questions"): "line 2: a question needs 2 to 10 choices",
        ("evaluate", "qa", tmp_path / "questions"): "line 1: `answerKey` must be one of the labels A, B",
        ("ask", "Why?"): "needs 2 to 10 choices, and this one has 0",
        (*ASK, "--index", tmp_path / "none"): "no knowledge index .* `leleka knowledge import FILE`",
        (*ASK, "--model", tmp_path): "not a model bundle",
    }
    for arguments, message in mistakes.items():
        with pytest.raises(InputError, match=message):
            run_command(*arguments)


def test_a_model_is_trained_exported_scored_and_asked_without_torch(tmp_path):
    questions, run = write_questions(tmp_path / "questions.jsonl"), tmp_path / "run"
    run_command("train", "qa", questions, "--out", run, "--encoder", write_encoder(tmp_path / "encoder"), "--epochs", 4)
    assert "agrees with torch on 100.0%" in run_command("export", run)
    scores = run_command("evaluate", "qa", questions, "--model", run, "--model", run / "bundle")
    assert scores.endswith("| 100.0 (100.0 to 100.0) | 100.0 (100.0 to 100.0) | +0.0 (+0.0 to +0.0) |\n")

    script = "import sys; sys.modules['torch'] = None; from leleka.main import main; main()"
    settings = build_environment(tmp_path, {"LELEKA_QA_MODEL": str(run / "bundle")})
    shown = subprocess.check_output([sys.executable, "-c", script, *ASK], env=settings, cwd=tmp_path, text=True)
    answer, fact, others = shown.splitlines()
    assert answer.startswith("river (")
    assert fact == "  Fish is found at river."
    assert others.startswith("Others: hive (")
