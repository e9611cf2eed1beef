"""Dates in digits: «19.05», «19/05/27», «19 05», «2027-05-19»."""

import re
from collections.abc import Iterator
from decimal import Decimal

from nlu_engine.grammars.vocabulary import GrammarToken

_LOOSE_DATE = re.compile(
    r"""
    (?<![0-9./:])
    (?: [0-9]{4} (?:\ ?-\ ?[0-9]{1,2}|\ [01][0-9]) (?:\ ?-\ ?|\ )[0-9]{1,2}     # 2027-05-19
      | [0-9]{1,2} \ ?-\ ? [01]?[0-9] \ ?-\ ? (?:[0-9]{4}|[2-9][0-9])           # 19-05-27
      | (?: [0-9]{1,2} (?:\ |\ ?[./]\ ) (?:0[1-9]|1[0-2])                       # 10 12, 19. 05
          | [0-9]{1,2} \ ?-\ ? 0[1-9]                                           # 10-05, but 10-12 is two days
          | (?:1[3-9]|[23][0-9]) (?:\ |\ ?-\ ?) (?:[1-9]|1[0-2])                # 25-12, 19 5
        ) (?:(?:\ |\ ?[./]\ )(?:20[0-9]{2}|2[5-9](?!\ ?[0-9])))?
    )
    (?![.,/:]?[0-9]|\ ?-?\ ?го)
    """,
    re.VERBOSE,
)
_NUMBERS = re.compile(r"[0-9]+")
_COMMA_DATE = re.compile(r"[0-9]{1,2},(?:0[1-9]|1[0-2])(?:,[0-9]{4}|,[2-9][0-9])?")
_SLASHED_DAYS = re.compile(r"[0-9]{1,2}/[1-9][0-9]?")  # «3/4 лютого»
_FIRST_YEAR_OF_LAST_CENTURY = 69  # As POSIX reads two digits.


def join_digits(text: str) -> str:
    """Put dots in dates written with hyphens or spaces, so that each is one token."""
    return _LOOSE_DATE.sub(lambda date: ".".join(_NUMBERS.findall(date[0])), text)


def split_lists(tokens: list[GrammarToken], *, month_is_named: bool) -> Iterator[GrammarToken]:
    """Commas join a date in «19,05» and a fraction in «1,5 тижня», but list days in «10,11 травня»."""
    for index, token in enumerate(tokens):
        is_fraction = token.name.endswith(",5") and any(unit.kind == "unit" for unit in tokens[index + 1 : index + 2])
        is_date = not month_is_named and _COMMA_DATE.fullmatch(token.name)
        is_list = "," in token.name or (month_is_named and _SLASHED_DAYS.fullmatch(token.name))
        if is_list and not is_fraction and not is_date:
            for day_index, day in enumerate(_NUMBERS.findall(token.name)):
                yield from [GrammarToken("and")] * bool(day_index)
                yield GrammarToken("ordinal", day, Decimal(day))
        else:
            yield token


def parse_digits(typed: str) -> dict[str, int]:
    """The fields of a date such as «19.05.27»; none for a time such as «18:30»."""
    if ":" in typed:
        return {}
    parts = _NUMBERS.findall(typed)
    if len(parts[0]) == 4:
        return dict(zip(("year", "month", "day"), map(int, parts), strict=False))
    if len(parts) == 2:
        return dict(zip(("month", "year") if len(parts[1]) == 4 else ("day", "month"), map(int, parts), strict=True))
    return {"day": int(parts[0]), "month": int(parts[1]), "year": expand_year(int(parts[2]))}


def expand_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000)
