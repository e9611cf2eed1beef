"""How many sentences that are not about flying leave the trip empty. Usage: out_of_scope.py FILE.txt[.gz]…"""

import asyncio
import gzip
import re
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from bot.assistant import Assistant
from bot.messages import Text
from bot.settings import Settings

NOW = datetime.fromisoformat("2027-03-10T12:00:00+02:00")
ABOUT_FLYING = re.compile(r"літак|\bрейс|аеропорт|квит[ок]к|авіа|\b(пере|ви|по)л[іьо]+т(у|и|ом|ів)?\b", re.IGNORECASE)


async def score_sentences(paths: list[Path], home: Path) -> None:
    assistant = Assistant.from_settings(Settings(home=home, REDIS_URL=None))
    all_empty = all_count = 0
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            sentences = [line.strip() for line in file if not ABOUT_FLYING.search(line)]
        empty = 0
        for sentence in sentences:
            empty += not (await assistant.process_event("reader", None, Text(sentence), NOW)).summary["trip"]
        print(f"{path.name:20}{empty:6}/{len(sentences):<6}{empty / len(sentences):8.2%}")
        all_empty, all_count = all_empty + empty, all_count + len(sentences)
    print(f"{'all':20}{all_empty:6}/{all_count:<6}{all_empty / all_count:8.2%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(score_sentences([*map(Path, sys.argv[1:])], Path(directory)))
