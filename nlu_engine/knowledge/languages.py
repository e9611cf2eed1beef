"""The languages that have stems and sentence templates. Their alphabets tell them apart."""

import re
from enum import StrEnum

_CYRILLIC = re.compile("[\u0400-\u04ff]")


class Language(StrEnum):
    ENGLISH = "en"
    UKRAINIAN = "uk"


def detect_language(text: str) -> Language:
    return Language.UKRAINIAN if _CYRILLIC.search(text) else Language.ENGLISH
