"""The share of conversation cases that end in the right trip, by kind. Usage: conversations.py [FILE.yaml…]"""

import asyncio
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from conversation_cases import CASES, find_wrong_fields, read_cases
from dialogue_client import open_dialogue

from bot.assistant import Assistant
from bot.settings import Settings


async def score_cases(paths: list[Path], home: Path) -> None:
    settings = Settings(home=home, REDIS_URL=None, exploration=0)
    by_kind = defaultdict(list)
    async with open_dialogue(Assistant.from_settings(settings), settings) as dialogue:
        for case in read_cases(paths):
            wrong = await find_wrong_fields(dialogue, case)
            by_kind[case["kind"]].append(not wrong)
            if wrong:
                print(case["name"], case["say"], case.get("answers", ""), wrong)
    by_kind["all"] = [right for kind in by_kind.values() for right in kind]
    for kind, results in by_kind.items():
        print(f"{kind:14}{sum(results):4}/{len(results):<4}{sum(results) / len(results):7.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(score_cases([*map(Path, sys.argv[1:])] or sorted(CASES.glob("*.yaml")), Path(directory)))
