"""Parsing the multiple-choice question of an /ask command."""

import re

from nlu_engine.knowledge.questions import Question

_LIST_MARK = re.compile(r"^(?:[-•*–]|(?:\d{1,2}|[A-JА-Кa-jа-к])[.)])\s+")


def parse_question(message: str) -> Question:
    """Choices follow the question one a line, or on its line after the question mark, parted by ; or commas."""
    first, *choices = "".join(message.split(maxsplit=1)[1:]).splitlines() or [""]
    if len(choices) < 2:
        text, mark, listed = " ".join([first, *choices]).rstrip("? ").rpartition("?")
        first, choices = text + mark, re.split(";" if ";" in listed else r",(?!\d)| (?:чи|або|or) ", listed)
    return Question(first, tuple(_LIST_MARK.sub("", choice.strip()) for choice in choices if choice.strip()))
