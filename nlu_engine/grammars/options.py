"""Parsers for a trip's options: cabin, sort order, stops, direction and budget scope."""

from nlu_engine.grammars.numbers import find_first_number, scan_tokens
from nlu_engine.grammars.vocabulary import GrammarToken, Vocabulary
from nlu_engine.values import Cabin, Sort

_WORDS = Vocabulary("numbers", "options")
_CABINS_BY_NUMBER = {1: Cabin.FIRST, 2: Cabin.ECONOMY}


def parse_cabin(text: str) -> Cabin | None:
    tokens = scan_tokens(_WORDS, text)
    named = [Cabin(token.name) for token in tokens if token.kind == "cabin"]
    if named:
        return Cabin.PREMIUM_ECONOMY if Cabin.PREMIUM_ECONOMY in named else named[0]
    return _CABINS_BY_NUMBER.get(int(find_first_number(tokens) or 0))


def parse_sort(text: str) -> Sort | None:
    """The order asked for. «дешевше за» sets a limit and «не найшвидший» asks for nothing, so neither has one."""
    tokens = scan_tokens(_WORDS, text)
    for index, token in enumerate(tokens):
        if token.kind == "sort":
            return (
                None
                if "not" in _get_kinds(tokens[:index]) or "limit" in _get_kinds(tokens[index:])
                else Sort(token.name)
            )
    return Sort.DEPARTURE if any(token.kind == "ordinal" and token.number == 1 for token in tokens) else None


def is_nonstop_requested(text: str) -> bool:
    tokens = scan_tokens(_WORDS, text)
    kinds = _get_kinds(tokens)
    if "optional" in kinds and "not" in kinds:
        return False
    if "direct" in kinds:
        return "not" not in _get_kinds(tokens[: kinds.index("direct")]) or "stop" in kinds
    count = find_first_number(tokens)
    return "stop" in kinds and ("not" in kinds if count is None else count == 0)


def is_one_way(text: str) -> bool:
    """For a span that names a kind of trip: «в один бік», «тільки туди», «без зворотного»."""
    tokens = scan_tokens(_WORDS, text)
    kinds = _get_kinds(tokens)
    if "back" in kinds:
        return "not" in kinds
    count = find_first_number(tokens)
    return "one_way" in kinds or ("there" in kinds if count is None else count == 1)


def is_for_all(text: str) -> bool:
    """Whether a budget covers the whole party («на всіх», «за двох») and not each person."""
    tokens = scan_tokens(_WORDS, text)
    kinds = _get_kinds(tokens)
    count = find_first_number(tokens)
    return count > 1 if count else "everyone" in kinds and "each" not in kinds


def parse_leg(text: str) -> int | None:
    """0 for the outbound leg, 1 for the return leg."""
    tokens = scan_tokens(_WORDS, text)
    kinds = _get_kinds(tokens)
    number = find_first_number(tokens)
    return 1 if "back" in kinds or number == 2 else 0 if "there" in kinds or number == 1 else None


def _get_kinds(tokens: list[GrammarToken]) -> list[str]:
    return [token.kind for token in tokens]
