"""The Rasa bot that Leleka is measured beside. Its environment and its model are made once, and kept in runs/rasa."""

import json
import os
import resource
import subprocess
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from harness import Server

from nlu_engine.prediction import NO_INTENT

VERSION = "3.6.21"
PROJECT = Path(__file__).resolve().parent / "rasa_project"
RUN_DIRECTORY = PROJECT.parents[1] / "runs" / "rasa"
PYTHON = RUN_DIRECTORY / "env" / "bin" / "python"
ENVIRONMENT = {
    "RASA_TELEMETRY_ENABLED": "false",
    "HOME": str(RUN_DIRECTORY),  # Rasa keeps settings there.
    "TF_INTRA_OP_PARALLELISM_THREADS": "1",
    "TF_INTER_OP_PARALLELISM_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "PYTHONWARNINGS": "ignore",
}


def install_rasa():
    if not PYTHON.with_name("rasa").exists():
        create = ["micromamba", "create", "--yes", "--prefix", RUN_DIRECTORY / "env", "--override-channels"]
        subprocess.run([*create, "--channel", "conda-forge", "python=3.10", "pip"], check=True)
        subprocess.run([PYTHON, "-m", "pip", "install", f"rasa=={VERSION}"], check=True)


def ensure_model(examples, epochs):
    """The model's file, and how it was trained."""
    directory = RUN_DIRECTORY / f"{len(examples)}-sentences-{epochs}-epochs"
    record = directory / "training.json"
    if not record.exists():
        install_rasa()
        _write_project(directory, examples, epochs)
        command = [PYTHON, "-m", "rasa", "train", "--out", ".", "--fixed-model-name", "model", "--skip-validation"]
        before = _get_child_cpu_minutes()
        subprocess.run(command, cwd=directory, env=os.environ | ENVIRONMENT, check=True)
        minutes = round(_get_child_cpu_minutes() - before, 1)
        record.write_text(json.dumps({"sentences": len(examples), "epochs": epochs, "CPU-minutes": minutes}))
    return directory / "model.tar.gz", json.loads(record.read_text())


def create_server(directory, model, port, redis_url):
    arguments = ["-m", "rasa", "run", "--model", model, "--endpoints", PROJECT / "endpoints.yml", "--quiet"]
    arguments += ["--connector", "rest", "--interface", "127.0.0.1", "--port", str(port)]
    return Server(directory, ENVIRONMENT | {"REDIS_PORT": str(urlsplit(redis_url).port)}, arguments, PYTHON)


def get_intent(example):
    """Rasa has one label for a message, so one with no request is named for its act, as in `leleka parse`."""
    return example.act if example.intent == NO_INTENT else example.intent


def _write_project(directory, examples, epochs):
    nlu, roles = [_convert_example(example) for example in examples], defaultdict(set)
    for entity in (entity for example in nlu for entity in example["entities"]):
        roles[entity["entity"]] |= {entity.get("role")} - {None}
    domain = yaml.safe_load((PROJECT / "domain.yml").read_bytes()) | {
        "intents": sorted({example["intent"] for example in nlu}),
        "entities": [{name: {"roles": sorted(roles[name])}} if roles[name] else name for name in sorted(roles)],
    }
    files = {
        "config.yml": (PROJECT / "config.yml").read_text("utf-8").replace("EPOCHS", str(epochs)),
        "domain.yml": yaml.safe_dump(domain, allow_unicode=True),
        "data/rules.yml": (PROJECT / "rules.yml").read_text("utf-8"),
        "data/nlu.json": json.dumps({"rasa_nlu_data": {"common_examples": nlu}}),  # Its YAML reader takes minutes.
    }
    (directory / "data").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (directory / name).write_text(text, "utf-8")


def _convert_example(example):
    """`fromloc.city_name` is the entity `city_name` in the role `fromloc`."""
    entities = []
    for mark in example.marks:
        role, _, name = mark.slot.rpartition(".")
        entity = {"start": mark.start, "end": mark.end, "value": example.text[mark.start : mark.end], "entity": name}
        entities.append(entity | ({"role": role} if role else {}))
    return {"text": example.text, "intent": get_intent(example), "entities": entities}


def _get_child_cpu_minutes():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) / 60
