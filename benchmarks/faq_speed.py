"""The CPU time of one FAQ match, and of encoding the entries, by the size of the agency's FAQ."""

import tempfile
import time
from pathlib import Path
from random import Random

from timing import Percentiles, print_table

from bot.registry.faq import Faq
from nlu_engine.faq.entries import Entry
from nlu_engine.ukrainian import read_words
from training.faq.dataset import load_dataset
from training.nlu.dataset import PACKAGED_CORPUS

ENTRY_COUNTS = (0, 20, 1000)
QUERY_COUNT = 500


def measure_sizes(home: Path) -> None:
    rng, topics = Random(0), load_dataset(corpus=PACKAGED_CORPUS / "train" / "chat_remarks.tsv").topics
    entries = [
        Entry(keywords=topic.keywords, examples=topic.questions[start : start + 2], answer=topic.answer)
        for start in (0, 2, 4)
        for topic in topics
    ]
    queries = [read_words(rng.choice(rng.choice(topics).questions[6:])) for _ in range(QUERY_COUNT)]
    rows = []
    for entry_count in ENTRY_COUNTS:
        faq = Faq(home)
        faq.set_staff_entries(entries[:entry_count])
        milliseconds = []
        for words in queries:
            start_time = time.process_time()
            faq.match_words(words)
            milliseconds.append((time.process_time() - start_time) * 1e3)
        rows.append([str(entry_count), f"{milliseconds[0]:.0f} ms", str(Percentiles.from_samples(milliseconds[1:]))])
    print_table(["Agency's entries", "First match", "Later matches, p50 / p99"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        measure_sizes(Path(directory))
