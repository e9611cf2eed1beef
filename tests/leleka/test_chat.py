import json
import os
import shutil
import subprocess
import sys

import pytest
from dialogue_client import REQUEST

from nlu_engine.bundle import SHIPPED

NOW = ["--now", "2027-03-10T12:00"]
REPORT_IMPORTS = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "


def run_chat(home, lines, *options, prelude="", **settings):
    command = [sys.executable, "-c", prelude + "from leleka.main import main; main()", "chat", *options]
    environment = os.environ | {"LELEKA_HOME": str(home)} | settings
    return subprocess.run(
        command, input="\n".join(lines), capture_output=True, encoding="utf-8", env=environment, cwd=home
    )


def parse_replies(process):
    assert process.returncode == 0, process.stderr
    return [json.loads(line) for line in process.stdout.splitlines()]


def test_json_lines_follow_the_contract_and_go_on_after_a_restart(tmp_path):
    request = json.dumps({"chat": "a", "text": "з Кракова до Рима"})
    bad = ["nonsense", "", "[]", '{"chat": "a"}', '{"chat": "a", "text": 5}', "x" * 200_000]
    *errors, reply = parse_replies(run_chat(tmp_path, [*bad, request], "--json", *NOW))
    assert [list(error) for error in errors] == [["error"]] * len(bad)
    (message,) = reply.pop("messages")
    trip = {"origin": "KRK", "destination": "ROM"}
    assert reply == {"chat": "a", "intent": "flight", "actions": ["request_date"], "asks": "date", "trip": trip}
    assert message["text"] == "На яку дату шукати рейс із Кракова до Рима?"

    tomorrow = next(button["payload"] for button in message["buttons"] if button["title"] == "Завтра")
    presses = [json.dumps({"chat": name, "press": tomorrow}) for name in "ab"]
    own, other = parse_replies(run_chat(tmp_path, presses, "--json", *NOW))
    assert (own["trip"], other["trip"]) == (trip | {"date": "2027-03-11"}, {})


def test_a_person_holds_a_flight_by_button_numbers_without_torch(tmp_path):
    lines = [REQUEST, "#99", "#1", "Olena Koval", "+380670000000", "#1"]
    process = run_chat(tmp_path, lines, *NOW, prelude=REPORT_IMPORTS)
    assert "Кнопки з таким номером немає" in process.stdout
    assert "Заброньовано" in process.stdout
    imported = set(process.stderr.split())
    assert "onnxruntime" in imported
    assert not {"torch", "transformers"} & imported


def test_a_corrupt_bundle_stops_with_one_line(tmp_path):
    bundle = shutil.copytree(SHIPPED, tmp_path / "bundle")
    os.truncate(bundle / "weights.bin", 1000)
    process = run_chat(tmp_path, [], "--json", LELEKA_MODEL=str(bundle))
    assert process.returncode == 1
    assert len(process.stderr.splitlines()) == 1
    assert "weights.bin" in process.stderr


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [(["--now", "tomorrow"], {}, "--now"), ([], {"LELEKA_TIMEZONE": "Kyiv"}, "LELEKA_TIMEZONE")],
)
def test_a_bad_argument_or_setting_stops_with_one_line(tmp_path, options, settings, cause):
    process = run_chat(tmp_path, [], *options, **settings)
    assert (process.returncode, len(process.stderr.splitlines())) == (1, 1)
    assert cause in process.stderr


def test_a_shared_contact_answers_the_phone_question(tmp_path):
    texts = [{"chat": "a", "text": text} for text in (REQUEST, "перший", "Olena Koval")]
    requests = [*texts, {"chat": "a", "contact": "380670000000"}, {"chat": "a", "contact": "1", "text": "так"}]
    *_, reply, error = parse_replies(run_chat(tmp_path, map(json.dumps, requests), "--json", *NOW))
    assert reply["asks"] == "hold"
    assert "+380670000000" in reply["messages"][-1]["text"]
    assert "exactly one" in error["error"]
