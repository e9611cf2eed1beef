"""A passport's number, expiry date and citizenship, as typed."""

import re
from datetime import date

from msgspec import Struct

from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.resolvers.contacts import parse_birth_date

VISIBLE_CHARACTER_COUNT = 2
UKRAINIAN_NUMBER = re.compile(r"[A-Z]{2}\d{6}|\d{9}")  # A passport, or an ID card.
PASSPORT_KEYWORD = re.compile(r"паспорт|громадянств|гражданств|passport", re.IGNORECASE)
EXPIRY_KEYWORD = re.compile(r"дійсн|(?:строк|термін) дії", re.IGNORECASE)

_HOMOGLYPHS = str.maketrans("АВЕІКМНОРСТУХ", "ABEIKMHOPCTYX")
_LETTER = "[A-ZАВЕІКМНОРСТУХ]"
# ICAO 9303 allows up to nine characters. The series may be typed apart from the digits.
_NUMBER = re.compile(
    rf"(?<![\w+-])(?<!\d[./])(?:{_LETTER}{{2}}(?:[ ,№#-]{{1,3}}|,? номер )[0-9]{{3}} ?[0-9]{{3,4}}"
    rf"|(?=(?:{_LETTER}*[0-9]){{2}})(?:{_LETTER}|[0-9]){{7,9}})(?![\w@-]|[./]\d)",
    re.IGNORECASE,
)
_MIN_MASKED_LENGTH = 8  # Flight numbers and airlines' booking references are shorter.
_SHORT_YEAR = re.compile(r"(?<![\d./-])(\d\d?[./ -]\d\d?[./ -])(\d\d)(?![./ -]?\d)")
_DATE_END = re.compile(r"(?<=[./ ](?:19|20)\d\d)\b")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
# As a passport prints it: «14 ТРА/MAY 30».
_PRINTED_DATE = re.compile(rf"(\d\d?) ?(?:\w+ ?/ ?)?({'|'.join(_MONTHS)})[A-Z]* ?(\d\d)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+(?:['’ʼ-][^\W\d_]+)*")
_FILLER = re.compile(
    r"(?:паспорт|закордон|загран|громадян|граждан|дійсн|действ|термін|строк|срок|сері|сери|номер|чинн|видан"
    r"|січн|лют|берез|квіт|трав|черв|лип|серп|верес|жовт|листоп|груд)\w*"
    r"|до|по|дії|діє|рік|року|р|мій|моє|його|її|я|у|мене|нас|теж|також|ось|і|та|passport|valid|until"
)
_DEMONYM_STEMS = {
    "UA": ("укр", "ukr"),
    "PL": ("польс", "поляк", "польк"),
    "MD": ("молд",),
    "RO": ("румун",),
    "DE": ("німе", "німк"),
    "HU": ("угор",),
    "IL": ("ізраїл",),
    "US": ("американ",),
    "GB": ("британ",),
    "CA": ("канад",),
}


class PassportValues(Struct, frozen=True):
    number: str | None
    dates: tuple[date, ...]  # Earliest first. The last is the expiry date, after any birth or issue date.
    citizenship: str | None  # ISO 3166-1 alpha-2.
    has_other_words: bool  # The text has a word that is no part of these values or of their labels.


def parse_passport(text: str) -> PassportValues:
    number = None
    if match := _NUMBER.search(text):
        number = re.sub(r"номер|\W", "", match[0].lower()).upper().translate(_HOMOGLYPHS)
        text = text.replace(match[0], ";")
    text = _PRINTED_DATE.sub(lambda each: f"{each[1]}.{_MONTHS.index(each[2].upper()) + 1}.{each[3]}", text)
    words = [word for word in _WORD.findall(text) if not _FILLER.fullmatch(word.lower())]
    citizenship = _parse_citizenship(" ".join(words)) if words else None
    text = _SHORT_YEAR.sub(r"\g<1>20\2", text)
    dates = tuple(sorted(set(filter(None, map(parse_birth_date, (text, *_DATE_END.split(text)))))))
    return PassportValues(number, dates, citizenship, has_other_words=bool(words) and not citizenship)


def mask_passport_number(number: str) -> str:
    return f"***{number[-VISIBLE_CHARACTER_COUNT:]}"


def mask_passport_numbers(text: str) -> str:
    """Mask whatever in `text` has the shape of a passport number."""
    return _NUMBER.sub(
        lambda match: mask_passport_number(match[0]) if len(match[0]) >= _MIN_MASKED_LENGTH else match[0], text
    )


def _parse_citizenship(text: str) -> str | None:
    """The whole of `text` is a country's name, its two-letter code, or a demonym."""
    if re.fullmatch("[A-Z]{2}|ua", text):
        import phonenumbers

        return text.upper() if text.upper() in phonenumbers.SUPPORTED_REGIONS else None
    if " " not in text:
        for code, stems in _DEMONYM_STEMS.items():
            if text.lower().startswith(stems):
                return code
    country = load_gazetteer().find_country(text)
    return country.code if country else None
