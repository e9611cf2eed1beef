"""How the whole bot answers FAQ questions, each sent to a new chat. By default, those of faq_agencies/test."""

import argparse
import asyncio
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from bot.assistant import Assistant
from bot.messages import Text
from bot.registry.faq import FILE_NAME
from bot.settings import Settings
from nlu_engine.faq.entries import Entry
from training.policy.scores import compute_wilson_interval

NOW = datetime.fromisoformat("2027-03-10T12:00:00+02:00")
AGENCIES_DIRECTORY = Path(__file__).parent / "faq_agencies" / "test"


class Query(Struct):
    text: str
    entry: int | None  # The index of the entry that answers it.


class Agency(Struct):
    entries: list[Entry]
    queries: list[Query]


async def count_outcomes(assistant: Assistant, agency: Agency, is_verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for query in agency.queries:
        messages = (await assistant.process_event("traveller", None, Text(query.text), NOW)).messages
        text = "\n".join(message.text for message in messages)
        payloads = " ".join(button.payload for message in messages for row in message.buttons for button in row)
        answered = {index for index, entry in enumerate(agency.entries) if entry.answer in text}
        suggested = {index for index, entry in enumerate(agency.entries) if entry.key in payloads}
        is_correct = answered == {query.entry} - {None}
        if query.entry is None:
            counts.update(unrelated=1, false_answer=not is_correct, false_suggestion=bool(suggested))
        else:
            is_reachable = is_correct or query.entry in suggested
            counts.update(related=1, answered=is_correct, reachable=is_reachable, wrong=bool(answered - {query.entry}))
        if is_verbose and not is_correct:
            print(f"{query.text} | expected {query.entry}, answered {answered}, suggested {suggested} | {text[:70]!r}")
    return counts


def print_counts(name: str, counts: Counter[str]) -> None:
    print(f"{name}: {counts['related']} rewordings, {counts['unrelated']} unrelated messages")
    outcomes = {"related": ("answered", "reachable", "wrong"), "unrelated": ("false_answer", "false_suggestion")}
    for total, names in outcomes.items():
        for outcome in names:
            low, high = compute_wilson_interval(share := counts[outcome] / counts[total], counts[total])
            print(f"  {outcome:18}{share:6.1%} ({low:.1%} to {high:.1%})")


async def score_agencies(paths: list[Path], home: Path, is_verbose: bool) -> None:
    assistant, totals = Assistant.from_settings(Settings(home=home, REDIS_URL=None, exploration=0)), Counter[str]()
    for path in paths:
        agency = msgspec.json.decode(path.read_bytes(), type=Agency)
        (home / FILE_NAME).write_bytes(msgspec.json.encode({"questions": agency.entries}))
        counts = await count_outcomes(assistant, agency, is_verbose)
        print_counts(path.stem, counts)
        totals += counts
    print_counts("all", totals)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=sorted(AGENCIES_DIRECTORY.glob("*.json")))
    parser.add_argument("-v", "--verbose", action="store_true", help="print each query that is not answered correctly")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(score_agencies(arguments.paths, Path(directory), arguments.verbose))
