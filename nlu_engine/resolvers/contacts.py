"""A passenger's phone, e-mail, birth date and gender. Each function scans a whole text, as typed."""

import re
from datetime import date
from itertools import islice, takewhile

from nlu_engine.grammars.numbers import NUMERALS, scan_tokens
from nlu_engine.grammars.vocabulary import Vocabulary

UKRAINE_COUNTRY_CODE = "380"
UKRAINIAN_MOBILE_PREFIXES = frozenset({
    "39", "50", "63", "66", "67", "68", "73", "75", "77", "91", "92", "93", "94", "95", "96", "97", "98", "99",
})  # fmt: skip
MIN_PHONE_DIGITS, MAX_PHONE_DIGITS = 8, 17  # The maximum includes the prefix 00.
MIN_UNPREFIXED_PHONE_DIGITS = 11  # A shorter number without a + may be a national one.
MAX_PHONE_CANDIDATES = 16
MAX_DICTATED_LENGTH = 200
MIN_BIRTH_YEAR = 1900

_NUMBER_WORDS = Vocabulary("numbers")
_DATE_WORDS = Vocabulary("numbers", "units", "dates")
_GENDER_WORDS = Vocabulary("genders")
_DIGIT_RUN = re.compile(r"(?<![\d+])(?<![A-Za-z])(\+ ?)?\(?\d(?:[ \u00a0().–-]{0,3}\d)*")
_DATE_OR_TIME = re.compile(
    r"(?<![\d.+-])(?:[0-3]?\d([./-])[01]?\d\1(?:19|20)\d\d|(?:19|20)\d\d-[01]\d-[0-3]\d"
    r"|[0-3]?\d\.[01]\d(?:\.\d\d)?(?!\.?\d)|\d\d?:\d\d)(?!\d)"
)
_LETTER_AS_ZERO = re.compile(r"(?<![^\W\d])[OО](?=\d\d)|(?<=\d)[OО](?![^\W\d])")
_DICTATION_START = re.compile(r"\b(?:плюс|нуль|ноль)\b")
# The North American and Italian grouping, whose first digits would pass for a country code.
_FOREIGN_NATIONAL = re.compile(r"\(?[1-9]\d\d\)?[ .-]\d{3}[ .-]\d{4}")
_PRICE_UNIT = re.compile(r" ?(?:грн|грив|євр|евр|дол|злот|uah|eur|usd|[₴€$])", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+@-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}(?![\w@])")
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})[\s./,-]{1,3}(\d\d?)[\s./,-]{1,3}(\d{1,4})(?!\d)")


def find_phone(text: str) -> str | None:
    """The first possible phone number in `text`, in E.164."""
    return _find_written_phone(text) or _find_dictated_phone(text.lower())


def _find_dictated_phone(text: str) -> str | None:
    """«нуль шістдесят сім триста дванадцять…»: each numeral contributes its digits."""
    if (start := _DICTATION_START.search(text)) is None:
        return None
    tokens = scan_tokens(_NUMBER_WORDS, text[start.start() : start.start() + MAX_DICTATED_LENGTH].replace(",", " "))
    numerals = takewhile(lambda token: token.kind == "number", tokens[start[0] == "плюс" :])
    return _normalize_phone("".join(token.name or str(token.number) for token in numerals), has_plus=start[0] == "плюс")


def _find_written_phone(text: str) -> str | None:
    without_dates = _DATE_OR_TIME.sub(";", _LETTER_AS_ZERO.sub("0", text))
    for run in islice(_DIGIT_RUN.finditer(without_dates), MAX_PHONE_CANDIDATES):
        if _PRICE_UNIT.match(without_dates, run.end()) or _FOREIGN_NATIONAL.fullmatch(run[0]):
            continue
        # Two numbers may be separated by a space alone.
        for candidate in (run[0], *(part for part in run[0].split()[:2] if len(part) > 9)):
            digits = "".join(str(int(digit)) for digit in candidate if digit.isdecimal())
            if phone := _normalize_phone(digits, has_plus=candidate.startswith("+")):
                return phone
    return None


def _normalize_phone(digits: str, *, has_plus: bool) -> str | None:
    if not MIN_PHONE_DIGITS <= len(digits) <= MAX_PHONE_DIGITS:
        return None
    if national := re.fullmatch(r"(?:(?:00)?380?|8)?0([1-9]\d{8})", digits):
        return f"+{UKRAINE_COUNTRY_CODE}{national[1]}"
    if len(digits) <= 9 and not has_plus:
        is_mobile = len(digits) == 9 and digits[:2] in UKRAINIAN_MOBILE_PREFIXES
        return f"+{UKRAINE_COUNTRY_CODE}{digits}" if is_mobile else None
    if digits.startswith("00"):
        digits, has_plus = digits[2:], True
    if digits.startswith(UKRAINE_COUNTRY_CODE):
        return None

    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    if not has_plus and len(digits) < MIN_UNPREFIXED_PHONE_DIGITS and not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def find_email(text: str) -> str | None:
    """The first e-mail address in `text`, if it is valid and ASCII, as airlines require."""
    match = _EMAIL.search(text)
    if match is None or not match[0].isascii():
        return None

    from email_validator import EmailNotValidError, validate_email

    try:
        return validate_email(match[0], check_deliverability=False).normalized
    except EmailNotValidError:
        return None


def parse_birth_date(text: str) -> date | None:
    """Day first, ISO, or with a month name. The year needs four digits, since two leave the century ambiguous."""
    for year, month, day in (*_find_numeric_dates(text), *_find_worded_dates(text.lower())):
        try:
            if year >= MIN_BIRTH_YEAR:
                return date(year, month, day)
        except ValueError, OverflowError:
            continue
    return None


def _find_numeric_dates(text: str) -> list[tuple[int, int, int]]:
    return [
        (int(first), int(month), int(last)) if len(first) == 4 else (int(last), int(month), int(first))
        for first, month, last in _NUMERIC_DATE.findall(text)
    ]


def _find_worded_dates(text: str) -> list[tuple[int, int, int]]:
    tokens = [token for token in scan_tokens(_DATE_WORDS, text) if token.kind in (*NUMERALS, "month")]
    dates = []
    for index, month in enumerate(tokens):
        if month.kind == "month":
            neighbours = [tokens[index + offset] for offset in (-1, 1, 2, -2) if 0 <= index + offset < len(tokens)]
            numbers = [int(token.number) for token in neighbours if token.kind != "month"]
            day = next((number for number in numbers if number <= 31), 0)
            year = next((number for number in numbers if number >= MIN_BIRTH_YEAR), 0)
            dates.append((year, int(month.number), day))
    return dates


def parse_gender(text: str) -> str | None:
    """Return "f" or "m" when `text` names exactly one gender. A noun such as «чоловік» counts only by itself."""
    tokens = scan_tokens(_GENDER_WORDS, text.lower())
    kinds = {token.kind for token in tokens}
    genders = {token.name for token in tokens if token.kind in ("gender", "person")}
    is_answer = "not" not in kinds and ("gender" in kinds or kinds == {"person"})
    return genders.pop() if is_answer and len(genders) == 1 else None
