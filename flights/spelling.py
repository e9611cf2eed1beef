"""Normalization of typed codes."""

import re

_HOMOGLYPHS = str.maketrans("АВЕІКМНОРСТУХ", "ABEIKMHOPCTYX")


def normalize_code(text: str) -> str:
    """Capitals and digits only, with Cyrillic look-alikes read as Latin: «73-н» is 73H."""
    return re.sub(r"[\W_]+", "", text).upper().translate(_HOMOGLYPHS)
