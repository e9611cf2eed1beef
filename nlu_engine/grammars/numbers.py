"""Numbers in digits and words, which every other grammar builds on."""

import re
from decimal import Decimal

from nlu_engine.grammars.vocabulary import GrammarToken, Vocabulary

NUMERALS = ("number", "ordinal")
HALF = Decimal("0.5")

_WORDS = Vocabulary("numbers")
_GROUPED = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}( , |[ \u00a0\u202f.,'’])[0-9]{3}(?:\1[0-9]{3}){0,3}(?![0-9])")


def parse_number(text: str) -> int | None:
    """The first number in the text, if it is whole: «15-го», «двадцять пʼятий», «утрьох»."""
    number = find_first_number(scan_tokens(_WORDS, remove_group_separators(text)))
    return int(number) if number is not None and number == int(number) else None


def remove_group_separators(text: str) -> str:
    """Drop the separators between thousands: «3 500», «12.000»."""
    return _GROUPED.sub(lambda digits: digits[0].replace(digits[1], ""), text)


def is_amount(token: GrammarToken) -> bool:
    """Whether the token can be read as a quantity, as «2,5» can and «19.05.27» cannot."""
    return token.kind in NUMERALS or (token.kind == "digits" and token.number > 0)


def find_first_number(tokens: list[GrammarToken]) -> Decimal | None:
    return next((token.number for token in tokens if is_amount(token)), None)


def scan_tokens(vocabulary: Vocabulary, text: str) -> list[GrammarToken]:
    """The text's tokens, with each compound numeral as one."""
    tokens = vocabulary.scan_tokens(text)
    joined = []
    index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if is_amount(token) or token.kind == "scale":
            token, end = _parse_compound(tokens, index)
        joined.append(token)
        index = end
    return joined


def _parse_compound(tokens: list[GrammarToken], start: int) -> tuple[GrammarToken, int]:
    """The numeral at index `start`, and its end index. Its parts must decrease: «сто двадцять пʼять»."""
    total = group = Decimal(0)
    addend_limit = last_scale = Decimal("Infinity")
    index = start
    while index < len(tokens) and (index == start or tokens[index - 1].kind != "ordinal"):
        token = tokens[index]
        if token.kind == "scale" and token.number < last_scale:
            total += (group or 1) * token.number
            group, addend_limit, last_scale = Decimal(0), token.number, token.number
        elif token.kind == "and_half" and group and group == int(group):
            group, addend_limit = group + HALF, Decimal(0)
        elif is_amount(token) and token.number < addend_limit and not (group and token.name):
            group += token.number
            addend_limit = Decimal(0 if token.name or token.number < 20 else 10 if token.number < 100 else 100)
        else:
            break
        index += 1
    if index == start + 1 and tokens[start].kind != "scale":
        return tokens[start], index
    return GrammarToken("ordinal" if tokens[index - 1].kind == "ordinal" else "number", number=total + group), index
