import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib.metadata import version

import pytest
from released_data import MODELS

import leleka

NOW = datetime(2027, 3, 10, 12)


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LELEKA_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module")
def parser():
    return leleka.Parser.load()


@pytest.fixture(scope="module")
def client():
    with leleka.ChatClient(now=NOW) as opened:
        yield opened


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True).stdout


def test_importing_the_package_loads_no_dependency():
    imported = run_python("-c", "import sys, leleka; print(*sys.modules)").split()
    assert not {"numpy", "typer", "msgspec", "pydantic", "asyncio", "bot"} & set(imported)


def test_every_exported_name_exists():
    assert [getattr(leleka, name).__name__ for name in leleka.__all__] == leleka.__all__
    assert not hasattr(leleka, "Missing")


def test_the_module_runs_as_a_command_and_prints_its_version():
    assert run_python("-m", "leleka", "--version") == f"leleka {version('leleka')}\n"


def test_a_result_has_the_intent_and_the_entities(parser):
    result = parser.parse_text("🙂 рейси з Кракова до Рима, тільки не Ryanair")
    assert (result.intent, next(iter(result.acts))) == ("flight", "inform")
    assert 0.5 < result.confidence == result.intent_ranking["flight"] <= 1
    assert [(entity.entity, entity.value, entity.stance) for entity in result.entities] == [
        ("fromloc.city_name", "Кракова", "wanted"),
        ("toloc.city_name", "Рима", "wanted"),
        ("airline_name", "Ryanair", "rejected"),
    ]
    assert all(result.text[entity.start : entity.end] == entity.value for entity in result.entities)


def test_a_batch_keeps_its_order_and_a_blank_text_has_no_intent(parser):
    assert [result.intent for result in parser.parse_texts(iter(["дякую", " ", "рейси до Рима"]))] == [
        "thank",
        None,
        "flight",
    ]
    assert parser.parse_texts([]) == []


def test_invalid_arguments_are_refused(parser, tmp_path):
    with pytest.raises(leleka.InputError, match="longer than 4096"):
        parser.parse_text("а" * 4097)
    with pytest.raises(TypeError, match="use parse_text"):
        parser.parse_texts("дякую")
    with pytest.raises(leleka.InputError, match="is not a model bundle"):
        leleka.Parser.load(tmp_path)
    with pytest.raises(leleka.InputError, match="got 'gpu'"):
        leleka.Parser.load(device="gpu")


def test_the_model_in_use_is_the_default(monkeypatch):
    monkeypatch.setenv("LELEKA_MODEL", str(MODELS / "nlu" / "bundle"))
    assert leleka.Parser.load().parse_text("go from rome to oslo").intent == "route"


def test_a_chat_reaches_the_form_by_text_and_a_button(client):
    assert client.send_text("з Варшави до Лондона, один дорослий").asks == "date"
    offers = client.send_text("завтра")
    assert offers.asks == "offer"
    assert "2027-03-11" in str(offers.trip["date"])
    assert client.press_button(offers.buttons[0]).asks == "name"


async def test_chats_are_separate_across_threads_and_under_a_running_loop(client):
    texts = {"first": "з Варшави до Рима", "second": "з Кракова до Рима"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(client.send_text, texts.values(), texts))
    assert [client.send_text("завтра", chat).trip["origin"] for chat in texts] == ["WAW", "KRK"]


def test_a_failed_start_leaves_no_thread(monkeypatch, tmp_path):
    monkeypatch.setenv("LELEKA_MODEL", str(tmp_path))
    threads = set(threading.enumerate())
    with pytest.raises(leleka.InputError, match="is not a model bundle"):
        leleka.ChatClient()
    assert not [thread for thread in set(threading.enumerate()) - threads if thread.name == "leleka"]


def test_the_documented_examples_run_and_a_closed_client_refuses_messages(pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("LELEKA_HOME", str(tmp_path))
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", (pytestconfig.rootpath / "docs/python.md").read_text("utf-8"), re.S):
        exec(code, namespace)
    assert namespace["reply"].asks == "name"
    with pytest.raises(RuntimeError, match="closed"):
        namespace["client"].send_text("дякую")
