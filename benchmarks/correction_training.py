"""Time `leleka train corrections` on dev messages that the shipped model gets wrong, and print its comparison.

python benchmarks/correction_training.py 10
"""

import asyncio
import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.admin.review import CORRECTIONS_FORMAT, CORRECTIONS_KEY, Correction, Corrections, Label
from bot.settings import Settings
from bot.store import open_store
from bot.store.base import CompareAndSwap
from nlu_engine.recognizer import Recognizer
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.formats import read_corpus


def list_dev_errors() -> list[Correction]:
    recognizer, errors = Recognizer.from_bundle(device="cpu"), {}
    for example in read_corpus(PACKAGED_CORPUS / "dev").train:
        spans = tuple(Label(mark.start, mark.end, mark.slot, mark.polarity, mark.scope) for mark in example.marks)
        correction = Correction(example.text, example.intent, example.act, spans, context=example.context)
        if not correction.matches_prediction(recognizer.predict_text(example.text, example.context)):
            errors[example.text] = correction
    return random.Random(0).sample(list(errors.values()), len(errors))


async def store_corrections(home: Path, corrections: list[Correction]) -> None:
    async with open_store(Settings(_env_file=None, home=home, REDIS_URL=None)) as store:
        content = CORRECTIONS_FORMAT.encode(Corrections(tuple(corrections)))
        await store.swap_values([CompareAndSwap(CORRECTIONS_KEY, None, content)], [])


def measure_training(corrections: list[Correction]) -> None:
    with TemporaryDirectory() as directory:
        asyncio.run(store_corrections(Path(directory), corrections))
        environment = os.environ | {"LELEKA_HOME": directory, "REDIS_URL": ""}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "leleka", "train", "corrections"]
        subprocess.run(command, env=environment, cwd=directory, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{len(corrections)} corrections: {cpu_seconds:.0f} CPU-s, peak RSS {after.ru_maxrss >> 10} MiB", flush=True)


if __name__ == "__main__":
    dev_errors = list_dev_errors()
    for count in sorted(map(int, sys.argv[1:])):
        measure_training(dev_errors[:count])
