"""Cutting a text into words, in any language."""

import re

from nlu_engine.prediction import Token

WORD_PATTERN = re.compile(r"\d+(?:[.:/]\d+)*|[^\W\d_]+(?:['’ʼ][^\W\d_]+)*|\S")


def split_words(text: str) -> tuple[Token, ...]:
    """Lower-cased words, numbers and single marks, each with its place in the text."""
    return tuple(Token(match.start(), match.end(), match[0].lower()) for match in WORD_PATTERN.finditer(text))
