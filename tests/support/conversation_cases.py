"""Reading and playing the cases in `tests/conversations`."""

from pathlib import Path

import pytest
import yaml

CASES = Path(__file__).parents[1] / "conversations"
# A case lists each of these that ends up set.
EXHAUSTIVE = (
    *("origin", "destination", "via", "date", "date_to", "return_date"),
    *("passengers", "cabin", "nonstop", "max_price", "airline"),
)
MAX_QUESTION_COUNT = 7
EXPECTED_FAILURES = frozenset((CASES / "expected_failures.txt").read_text("utf-8").split())


def mark_case(case):
    """A listed case must fail, so that the list stays true."""
    xfail = pytest.mark.xfail(reason="the shipped model misreads it", raises=AssertionError, strict=True)
    return pytest.param(case, id=case["name"], marks=xfail if case["name"] in EXPECTED_FAILURES else ())


def read_cases(paths):
    for path in paths:
        for kind, cases in yaml.load(path.read_text("utf-8"), yaml.CSafeLoader).items():
            for number, case in enumerate(cases, 1):
                yield {"kind": kind, "name": f"{path.stem}-{kind}-{number}", **case}


async def find_wrong_fields(dialogue, case):
    """Play a case, and return each wrong field with what the bot has and what it should have."""
    dialogue.chat = case["name"]
    await dialogue.send_text(*case["say"])
    answers = case["answers"] | {"confirmation": "так"} if "answers" in case else {}
    for _ in range(MAX_QUESTION_COUNT):
        if dialogue.asks in answers:
            await dialogue.send_text(answers[dialogue.asks])
    expected = dict.fromkeys(EXHAUSTIVE) | case["trip"]
    return {
        field: (dialogue.trip.get(field), expected_value)
        for field, expected_value in expected.items()
        if dialogue.trip.get(field) not in (expected_value if isinstance(expected_value, list) else [expected_value])
    }
