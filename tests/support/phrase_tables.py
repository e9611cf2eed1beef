"""Tables of phrases and their right values, for the grammars' tests."""

from pathlib import Path

import pytest

TABLES = Path(__file__).parents[1] / "nlu_engine" / "resolvers" / "phrases"


def parametrize_phrases(table):
    """Run a test on each `text` of the table, whose lines are `expected: text | text`."""
    lines = (TABLES / f"{table}.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(": ", 1) for line in lines if line and not line.startswith("#")]
    cases = [(text, expected) for expected, texts in rows for text in texts.split(" | ")]
    return pytest.mark.parametrize(("text", "expected"), cases)
