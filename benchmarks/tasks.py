"""The share of booking tasks that pass, by kind. By default, every file in tests/conversations/tasks."""

import argparse
import asyncio
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from booking_tasks import CONVERSATIONS_DIRECTORY, load_tasks, open_agency, play_task

from bot.assistant import Assistant
from bot.settings import Settings


async def score_tasks(paths: list[Path], home: Path, is_verbose: bool) -> None:
    settings = Settings(home=home, REDIS_URL=None, exploration=0)
    assistant, results, wrong_hold_count = Assistant.from_settings(settings), defaultdict(list), 0
    async with open_agency(assistant, settings) as client:
        for task in load_tasks(paths):
            errors, transcript, has_wrong_hold = await play_task(client, assistant, task)
            results[task["kind"]].append(not errors)
            wrong_hold_count += has_wrong_hold
            if errors and is_verbose:
                print(f"== {task['name']}", transcript, *(f"FAILED {error}" for error in errors), sep="\n")
    results["all"] = [passed for kind_results in results.values() for passed in kind_results]
    for kind, passed in results.items():
        print(f"{kind:16}{sum(passed):4}/{len(passed):<4}{sum(passed) / len(passed):7.1%}")
    print(f"{'wrong holds':16}{wrong_hold_count:4}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=sorted((CONVERSATIONS_DIRECTORY / "tasks").iterdir()))
    parser.add_argument("-v", "--verbose", action="store_true", help="print the transcript of each failed task")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(score_tasks(arguments.paths, Path(directory), arguments.verbose))
