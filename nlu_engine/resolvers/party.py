"""How many people a span names, and how old a child is."""

import re
from decimal import Decimal
from itertools import groupby, pairwise

from nlu_engine.grammars.numbers import find_first_number, is_amount, parse_number, scan_tokens
from nlu_engine.grammars.vocabulary import OTHER, GrammarToken, Vocabulary

_WORDS = Vocabulary("numbers", "party", short_typos=True)
_RELATIVE_WORDS = Vocabulary("numbers", "relatives")
_MONTHS_IN_YEAR = 12
# The model has tagged the span as people, so an unlisted noun is one person unless its ending may be a plural's.
_PLURAL_ENDING = re.compile(r"(?:[иіїыs]|[іїоеє]в|[^ц]ей|[аяиі]х|ята?|ь[яеи])$")
_COUPLES = re.compile(r"(\w+) (?:(?:подружн|сімейн|семейн)\w+|(?:\w+ )?пар[иы]?)")
_COLLECTIVE_NUMERAL = re.compile(r"[ув]?(?:дво|тро)[єеё]м?|[ув](?:двох|трьох)|\S{3,}еро")
_COLLECTIVE = re.compile(r"(?:о[єеїи]|[еі]р[ок]о?|[ое]х|[её]м|ом|йко)[хм]?$")


def count_people(text: str) -> int | None:
    """«двоє дорослих», «з дружиною», «мама і тато». A plural with no number («з дітьми») has no count."""
    if (couples := _COUPLES.fullmatch(text)) and (couple_count := parse_number(couples[1])):
        return 2 * couple_count
    tokens = _remove_ages(scan_tokens(_WORDS, text))
    groups = (list(group) for is_and, group in groupby(tokens, lambda token: token.kind == "and") if not is_and)
    counts = [_count_group(group) for group in groups]
    if None in counts:
        return None
    total = sum(filter(None, counts)) + (GrammarToken("with_me") in tokens)
    if total or find_first_number(tokens) == 0:
        return total
    return 1 if text[-3:].isalpha() and not _PLURAL_ENDING.search(text) else None


def is_relative(word: str) -> bool:
    return any(token.kind == "gender" for token in scan_tokens(_RELATIVE_WORDS, word))


def is_cardinal(text: str) -> bool:
    """«три» may be an age. «троє», «утрьох» and «сама» can only count people."""
    return [token.kind for token in scan_tokens(_WORDS, text)] == ["number"] and not _COLLECTIVE.search(text.lower())


def is_collective(text: str) -> bool:
    """«двоє» and «четверо» count people, and are never a day or a position."""
    return _COLLECTIVE_NUMERAL.fullmatch(text.lower()) is not None


def parse_age(text: str) -> int | None:
    """Whole years: «8 місяців» is 0, «півтора року» and «до двох років» are 1, «пʼятирічною» is 5."""
    tokens = scan_tokens(_WORDS, text)
    kinds = {token.kind for token in tokens}
    months = [
        unit.number * (count.number if is_amount(count) else 1)
        for count, unit in pairwise([OTHER, *(token for token in tokens if token.kind != "other")])
        if unit.kind == "age_unit"
    ]
    years = sum(months, Decimal(0)) / _MONTHS_IN_YEAR if months else find_first_number(tokens)
    if years is None:
        return 0 if "newborn" in kinds else None
    return int(years) - 1 if "under" in kinds and years == int(years) > 0 else int(years)


def parse_passenger_reference(text: str) -> int | str | None:
    """A position from 1 («у другого», «моє»; -1 is the last), or the gender of a relative: "f" or "m"."""
    for token in scan_tokens(_RELATIVE_WORDS, text):
        if token.kind == "gender":
            return token.name
        if token.kind == "position" or is_amount(token):
            return int(token.number)
    return None


def _remove_ages(tokens: list[GrammarToken]) -> list[GrammarToken]:
    """«з пʼятирічним сином» is one child, not five."""
    known = [token for token in tokens if token.kind != "other"]
    return [
        token
        for token, following in pairwise([*known, OTHER])
        if not (is_amount(token) and following.kind == "age_unit")
    ]


def _count_group(tokens: list[GrammarToken]) -> int | None:
    """The size of one group in a list; None when it is a plural of unknown size."""
    numbers = [token.number for token in tokens if is_amount(token)]
    if numbers:
        return int(numbers[0]) if numbers[0] == int(numbers[0]) else None
    people = [int(token.number) for token in tokens if token.kind == "people"]
    if people:
        return people[-1] or None
    return int(any(token.kind in ("alone", "newborn") for token in tokens))
