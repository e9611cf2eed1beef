"""Normalized keys that the Cyrillic and Latin spellings of a name share.

Both functions keep line breaks, so an index folds all its names in one call.
"""

import re
import unicodedata

# Longer groups come first. They follow the ways people write Ukrainian in Latin letters.
_LATIN_GROUPS = {
    "shch": "щ", "sch": "ш", "iia": "ия", "iya": "ия", "iiu": "ию", "iyu": "ию", "yie": "ие", "yye": "ие",
    "iie": "ие", "iye": "ие", "zgh": "зг", "sh": "ш", "ch": "ч", "sz": "ш", "cz": "ч",
    "zh": "ж", "kh": "х", "ts": "ц", "ph": "ф",
    "ya": "я", "ja": "я", "yu": "ю", "ju": "ю", "ce": "це", "ci": "ци", "cy": "ци", "x": "кс",
}  # fmt: skip
_LATIN_GROUP = re.compile("|".join(_LATIN_GROUPS))
_LETTERS = str.maketrans("abcdefghijklmnopqrstuvwyzłøđıæðþіыєэґ", "абкдефггииклмнопкрстуввизлодиедтииеег")
# Soft signs, apostrophes, and the accents that decomposition leaves, which also turns й into и, ї into і and ё into е.
_SILENT = re.compile("[ьъ'’ʼ‘`´ʹ′\u00ad\u0300-\u036f]")
_SEPARATORS = re.compile(r"[^а-я0-9\n]+")

# «сз» and «цз» are Polish sz and cz, transliterated letter by letter.
_SOUNDS = (
    ("сз", "ш"),
    ("цз", "ч"),
    ("иа", "я"),
    ("ия", "я"),
    ("иу", "ю"),
    ("ию", "ю"),
    ("е", "и"),
    ("х", "г"),
    ("щ", "ш"),
)
_DOUBLED = re.compile(r"([а-я])(?=\1)")


def fold_spelling(text: str) -> str:
    """Lower-case Russian-alphabet words with single spaces: «Кам’янець-Подільський» is «камянец подилскии»."""
    bare = _SILENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    cyrillic = _LATIN_GROUP.sub(lambda group: _LATIN_GROUPS[group[0]], bare).translate(_LETTERS)
    return _SEPARATORS.sub(" ", cyrillic)


def fold_sound(spelling: str) -> str:
    """Merge what sounds alike in a folded spelling: е and и, г and х, doubled letters."""
    for written, replacement in _SOUNDS:
        spelling = spelling.replace(written, replacement)
    return _DOUBLED.sub("", spelling)
