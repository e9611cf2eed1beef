"""Ukraine's passport romanization (Cabinet of Ministers resolution 55 of 2010)."""

import re
import unicodedata

_LETTERS = str.maketrans(
    dict(zip("абвгґдезиіїйклмнопрстуфыэ", "abvhgdezyiiiklmnoprstufye", strict=True))
    | {"є": "ie", "ж": "zh", "х": "kh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ю": "iu", "я": "ia", "ё": "e"}
    # Latin letters that Unicode does not decompose.
    | {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("ьъ'’ʼ‘`´", "")
)
# No Ukrainian name starts with и, so it is the Russian spelling of і.
_INITIAL_LETTERS = {"є": "ye", "ї": "yi", "й": "y", "ю": "yu", "я": "ya", "и": "i"}
_INITIAL_LETTER = re.compile(rf"(?<![^ -])[{''.join(_INITIAL_LETTERS)}]")


def romanize_name(name: str) -> str:
    """`name` in Latin capitals. Latin input only loses its diacritics and apostrophes."""
    lowered = unicodedata.normalize("NFKC", name).lower()
    latin = _INITIAL_LETTER.sub(lambda letter: _INITIAL_LETTERS[letter[0]], lowered)
    decomposed = unicodedata.normalize("NFD", latin.replace("зг", "zgh").translate(_LETTERS))
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).upper()
