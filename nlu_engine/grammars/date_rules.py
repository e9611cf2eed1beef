"""What a few neighbouring tokens say about a date, as fields of a `Point`.

Three more keys guide the assembly: `weak` marks a reading that gives way to any other, `longest` is the far end of a
range of lengths, and `measure` is a length's unit.
"""

from decimal import Decimal
from typing import Any

from nlu_engine.grammars.date_digits import expand_year, parse_digits
from nlu_engine.grammars.date_point import WEEKEND, WHOLE_WEEK, Length
from nlu_engine.grammars.numbers import HALF, NUMERALS, is_amount
from nlu_engine.grammars.vocabulary import OTHER, GrammarToken

Fields = dict[str, Any]
RuleMatch = tuple[Fields, int]  # With the number of tokens taken.

_MAX_RULE_TOKENS = 4
_FRACTIONS = {"half": ("first_half", "second_half"), "third": ("start", "middle", "end")}
_TENS_OF_DAYS = {10: "middle", 20: "twenties"}
_PERIODS = ("month", "unit", "relative", "season")
_RECURRING = ("weekday", "weekend", "month", "season", "holiday")


def parse_fields(tokens: list[GrammarToken], start: int, known: Fields) -> RuleMatch:
    """Parse from index `start`. `known` holds the fields of the same point so far."""
    lookahead = [*tokens[start : start + _MAX_RULE_TOKENS], *[OTHER] * _MAX_RULE_TOKENS]
    for rule in (_match_time_of_day, _match_rank, _match_relative, _match_length, _match_numeric):
        if found := rule(lookahead, known):
            return found
    return _get_named_fields(lookahead[0]), 1


def _match_time_of_day(lookahead: list[GrammarToken], known: Fields) -> RuleMatch | None:
    """Hours are not days: «через дві години» is today, and «о 18» says nothing of the date."""
    match lookahead:
        case [GrammarToken("in"), GrammarToken("hours"), *_]:
            return {"from_today": 0}, 2
        case [GrammarToken("in"), count, GrammarToken("hours" | "minutes" as unit), *_] if is_amount(count):
            return {"from_today": int(count.number) // 24 if unit == "hours" else 0}, 3
        case [GrammarToken("at"), hour, following, *_] if is_amount(hour) and following.kind != "month":
            return {}, 2
        case [hour, GrammarToken("hours" | "minutes"), *_] if is_amount(hour):
            return {}, 2
    return None


def _match_rank(lookahead: list[GrammarToken], known: Fields) -> RuleMatch | None:
    """«перша субота», «останній день», «друга половина», «у 20-х числах»."""
    first, second, third, *_ = lookahead
    if first.kind not in ("last", *NUMERALS):
        return None
    nth = -1 if first.kind == "last" else int(first.number)
    index = nth - 1 if nth > 0 else -1
    # The ordinal «пʼятий» folds to the cardinal «пʼяти».
    is_rank = (first.kind != "number" and nth <= 5) or (nth == 5 and not first.name and second.kind == "weekday")
    match second:
        case GrammarToken("fraction", "quarter") if nth <= 4:
            return {"quarter": (1, 2, 3, 4)[index]}, 2
        case GrammarToken("fraction", name) if nth <= len(_FRACTIONS.get(name, ())):
            return {"part": _FRACTIONS[name][index]}, 2
        case GrammarToken("numbered" | "dash") if GrammarToken("numbered") in (second, third):
            return {"part": _TENS_OF_DAYS.get(nth, "end")}, 2
        case GrammarToken("weekday" | "weekend") if is_rank and (
            third.kind in (*_PERIODS, "bound") or "month" in known or not first.name
        ):
            return _get_named_fields(second) | {"nth": nth}, 2
        case GrammarToken("unit", "week") if is_rank:
            return {"weekdays": WHOLE_WEEK, "nth": nth}, 2
        case GrammarToken("number", number=2) if is_rank and nth <= 1 and third == GrammarToken("unit", "week"):
            return {"part": _FRACTIONS["half"][index]}, 3
        case GrammarToken("unit", "day") if first.kind == "last":
            return {"part": "last_day"}, 2
        case GrammarToken("month") if first.kind == "last":
            return {"part": "last_day"}, 1
        case GrammarToken("unit", "day") if first.kind == "ordinal":
            # With no month it is the day of a trip, and «на другий день» is the next one.
            return {"day": nth} if third.kind in _PERIODS else {"length": Length(days=max(nth - 1, 1))}, 2
    return None


def _match_relative(lookahead: list[GrammarToken], known: Fields) -> RuleMatch | None:
    """«наступного тижня», «цієї суботи», «того ж дня», «протягом трьох днів»."""
    match lookahead:
        case [GrammarToken("same"), GrammarToken("unit", "day"), *_]:
            return {"length": Length()}, 2
        case [GrammarToken("same"), GrammarToken("unit", unit), *_]:
            return {"unit": unit}, 2
        case [GrammarToken("relative", number=relative), GrammarToken("unit", "day"), *_]:
            return {"length": Length(days=int(relative))}, 2
        case [GrammarToken("relative", number=relative), GrammarToken("unit", unit), *_]:
            return {"unit": unit, "relative": int(relative)}, 2
        case [GrammarToken("relative" | "nearest", number=relative), named, *_] if named.kind in _RECURRING:
            return _get_named_fields(named) | {"relative": int(relative)}, 2
        case [GrammarToken("relative" | "nearest" | "within"), count, GrammarToken("unit", unit), *_] if is_amount(
            count
        ):
            return {"length": Length.from_count(count.number, unit), "bound": "until"}, 3
        case [GrammarToken("nearest" | "within"), GrammarToken("unit", unit), *_]:
            return {"length": Length.from_count(1, unit), "bound": "until"}, 2
        case [GrammarToken("relative", number=relative), *_] if known.keys() == {"weekdays"}:
            return {"relative": int(relative)}, 1
    return None


def _match_length(lookahead: list[GrammarToken], known: Fields) -> RuleMatch | None:
    """«два тижні», «7-10 днів», «день-два», «днів на десять»."""
    match lookahead:
        case [
            GrammarToken("number", _, minimum),
            GrammarToken("dash" | "or" | "bound"),
            GrammarToken("number", _, maximum),
            GrammarToken("unit", unit),
            *_,
        ] if unit != "year":
            return {"length": Length.from_count(minimum, unit), "longest": Length.from_count(maximum, unit)}, 4
        case [count, GrammarToken("unit", unit), following, *_] if is_amount(count) and not _is_date(
            count, unit, known
        ):
            return _build_length_fields(count.number, unit, following), 2
        case [GrammarToken("in"), GrammarToken("unit", unit), following, *_] if following.kind not in (
            "dash",
            "or",
            "number",
        ):
            return _build_length_fields(1, unit, following), 2
        case [GrammarToken("unit", unit), *_] if known.keys() & {"part", "nth", "day"}:  # «до кінця місяця»
            return {} if unit == "day" or known.keys() & {"month", "year"} else {"unit": unit}, 1
        case [GrammarToken("unit", unit), GrammarToken("dash" | "or"), count, following, *_] if (
            count.number in (HALF + 1, 2) and following.kind != "unit"
        ):
            return {"length": Length.from_count(1, unit), "longest": Length.from_count(count.number, unit)}, 3
        case [GrammarToken("unit", unit), GrammarToken("in"), count, following, *_] if _is_count(count, following):
            return _build_length_fields(count.number, unit, following), 3
        case [GrammarToken("unit", unit), count, following, *_] if not known and _is_count(count, following):
            return _build_length_fields(count.number, unit, following), 2
        case [GrammarToken("unit", unit), following, *_]:
            return _build_length_fields(1, unit, following) | {"weak": True}, 1
    return None


def _is_date(count: GrammarToken, unit: str, known: Fields) -> bool:
    """«2027 року», «19.05 р.» and «15-го місяця» are not lengths."""
    is_dated = count.number > 12 or "month" in known or count.number % HALF != 0
    return count.kind == "ordinal" or (unit == "year" and is_dated)


def _is_count(count: GrammarToken, following: GrammarToken) -> bool:
    """Whether a number after a unit counts it, as it does not in «день 5 травня» or «рік 2028»."""
    return count.kind == "number" and count.number < 100 and following.kind not in ("month", "unit")


def _build_length_fields(count: Decimal | int, unit: str, following: GrammarToken) -> Fields:
    count += HALF if following.kind == "and_half" else 0
    return {"length": Length.from_count(-count if following.kind == "ago" else count, unit), "measure": unit}


def _match_numeric(lookahead: list[GrammarToken], known: Fields) -> RuleMatch | None:
    """A date in digits, a day or a year."""
    first, following, *_ = lookahead
    has_year_word = following == GrammarToken("unit", "year")
    if first.kind == "digits":
        return parse_digits(first.name), 1 + has_year_word
    if first.kind not in NUMERALS or first.number != int(first.number):
        return None
    number = int(first.number)
    if has_year_word:
        return {"year": expand_year(number)}, 2
    if len(first.name) == 4 and 1 <= number % 100 <= 12 and "month" not in known:  # «1905»
        return {"day": number // 100, "month": number % 100}, 1
    is_short_year = number > 24 and known.keys() == {"day", "month"} and following.kind != "month"
    if number >= 1000 or (is_short_year and first.kind == "number"):
        return {"year": expand_year(number)}, 1
    # Days are ordinals, so «один» beside a date, or digits after a whole one, count something else.
    is_stray = (
        first.kind == "number" and following.kind != "month" and (not first.name or known.keys() >= {"day", "month"})
    )
    return {"day": number, "weak": True} if is_stray else {"day": number}, 1


def _get_named_fields(token: GrammarToken) -> Fields:
    number = int(token.number)
    match token.kind:
        case "month" | "season":
            return {token.kind: number}
        case "part" | "holiday" | "rite":
            return {token.kind: token.name}
        case "weekday":
            return {"weekdays": (number, number)}
        case "weekend":
            return {"weekdays": WEEKEND}
        case "workdays":
            return {"weekdays": (0, 4)}
        case "this_week" | "next_week":
            return {"unit": "week", "relative": int(token.kind == "next_week")}
        case "today":
            return {"from_today": number}
        case "now":
            return {"from_today": 0, "weak": True}
        case "soon":
            return {"from_today": number, "bound": "until", "weak": True}
    return {}
