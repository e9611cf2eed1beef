"""Times import, enrich and ask: python benchmarks/knowledge_speed.py EDGES QUESTIONS... [--model BUNDLE]"""

import argparse
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from nlu_engine.knowledge.answerer import Answerer
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.question_files import read_records
from nlu_engine.knowledge.text_lines import iterate_numbered_lines

QUESTION_COUNT = 50


def time_command(title: str, *arguments: object) -> None:
    command = [sys.executable, "-c", "from leleka.main import main; main()", *map(str, arguments)]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{title} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{title}: {wall:.1f} s, {cpu:.1f} s of CPU, peak memory {usage.ru_maxrss / 1024:.0f} MB")


def time_answers(answerer: Answerer, questions: Path) -> None:
    milliseconds = []
    for _, question in islice(read_records(questions), QUESTION_COUNT):
        started = time.perf_counter()
        answerer.rank_choices(question)
        milliseconds.append(1000 * (time.perf_counter() - started))
    print(f"one answer, model loaded: median {median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        index, questions = Path(directory, "knowledge.db"), Path(directory, "questions.jsonl")
        lines = [line.rstrip() for file in arguments.questions for _, line in iterate_numbered_lines(file)]
        questions.write_text("\n".join(lines), "utf-8")
        time_command("import", "knowledge", "import", arguments.edges, "--index", index)
        time_command(f"enrich {len(lines):,} questions", "knowledge", "enrich", questions, "--index", index)
        if arguments.model:
            asked = "Where do fish live?", "--choice", "river", "--choice", "desk"
            time_command("ask, from a cold start", "ask", *asked, "--model", arguments.model, "--index", index)
            time_answers(Answerer.from_bundle(arguments.model, Index(index)), questions)


if __name__ == "__main__":
    main()
