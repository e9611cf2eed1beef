"""Assembles the points that a date phrase names. Word order is free: each word fills a field of the current point."""

from decimal import Decimal
from itertools import pairwise

from nlu_engine.grammars.date_digits import join_digits, split_lists
from nlu_engine.grammars.date_point import Length, Point
from nlu_engine.grammars.date_rules import Fields, parse_fields
from nlu_engine.grammars.numbers import NUMERALS, is_amount, scan_tokens
from nlu_engine.grammars.vocabulary import AMBIGUOUS, OTHER, GrammarToken, Vocabulary

_WORDS = Vocabulary("numbers", "units", "dates")
_SUNDAY = GrammarToken("weekday", number=Decimal(6))
_WEEK = GrammarToken("unit", "week")
_SLACK = GrammarToken("slack")
_LOWER_BOUNDS = ("after", "since")
_DAY_SELECTOR_FIELDS = frozenset({"day", "part", "nth"})


def parse_points(text: str) -> tuple[list[Point], bool, int]:
    """The points in the order said, whether they are alternatives, and the days of «плюс-мінус»."""
    tokens, slack = _extract_slack(_tokenize_date(text))
    if any(count.kind in NUMERALS and word == AMBIGUOUS for count, word in pairwise(tokens)):
        return [], False, 0  # «7 сервня» is not just the next 7th.
    points: list[Fields] = [{}]
    link = OTHER  # The token before this one, when it gave no fields.
    index = 0
    while index < len(tokens):
        fields, size = parse_fields(
            tokens, index, {} if link.kind in ("to", "dash", "or", "and", "bound") else points[-1]
        )
        if fields:
            _add_fields(points, fields, link, tokens[index + size] if index + size < len(tokens) else OTHER)
        link = OTHER if fields else tokens[index]
        index += size
    point_fields = ({key: fields[key] for key in fields.keys() - {"weak", "measure"}} for fields in points)
    return [Point(**fields) for fields in point_fields if fields.keys() - {"rite"}], _lists_alternatives(tokens), slack


def _lists_alternatives(tokens: list[GrammarToken]) -> bool:
    """«20 чи 24» and «20, 22 і 24» list separate days; «між 20 і 24» is a range."""
    kinds = {token.kind for token in tokens}
    return "or" in kinds or ("and" in kinds and kinds.isdisjoint({"between", "to", "dash", "bound"}))


def _tokenize_date(text: str) -> list[GrammarToken]:
    tokens = scan_tokens(_WORDS, text)
    # Beside a month's name, «10 12» and «05-09» are two days and not a date.
    month_is_named = any(token.kind == "month" for token in tokens)
    if not month_is_named and (joined := join_digits(text)) != text:
        tokens = scan_tokens(_WORDS, joined)
    return [
        token if token.kind != "sunday_or_week" else _WEEK if _is_week_count(before) else _SUNDAY
        for before, token in pairwise([OTHER, *split_lists(tokens, month_is_named=month_is_named)])
    ]


def _is_week_count(token: GrammarToken) -> bool:
    return token.kind in ("in", "within", "part") or (token.kind == "number" and token.number <= 6)


def _extract_slack(tokens: list[GrammarToken]) -> tuple[list[GrammarToken], int]:
    if _SLACK not in tokens:
        return tokens, 0
    index = tokens.index(_SLACK)
    match tokens[index + 1 : index + 3]:
        case [count, GrammarToken("unit", unit)] if is_amount(count):
            return tokens[:index] + tokens[index + 3 :], Length.from_count(count.number, unit).in_days
        case [GrammarToken("unit", unit), *_]:
            return tokens[:index] + tokens[index + 2 :], Length.from_count(1, unit).in_days
        case [GrammarToken("number", number=days)] if index > 0:
            return tokens[:index], int(days)
    return tokens, 1


def _add_fields(points: list[Fields], fields: Fields, link: GrammarToken, following: GrammarToken) -> None:
    """Put the fields in the last point, or open another when they cannot belong to it."""
    point = points[-1]
    is_linked = link.kind in ("to", "or", "bound")
    if "weak" in fields and point and not is_linked:
        return
    if extended := _extend_length(point, fields, link):
        points[-1] = extended
        return
    starts_date = "day" in fields and following.kind == "month"
    is_exact = starts_date or fields.keys() >= {"day", "month"}
    is_listed = link.kind in ("dash", "and")
    # «на Новий рік, 31 грудня» and «через тиждень, 15-го» are not ranges: the second half says which day.
    is_narrowed = (is_exact and point.keys() == {"holiday"}) or (
        "day" in fields
        and "weak" not in fields
        and point.keys() == {"length", "measure"}
        and not point["length"].months
    )
    if not is_linked and ("weak" in point or (is_narrowed and not is_listed)):
        point.clear()
    elif not is_linked and (
        (fields == {"from_today": 0} and "length" in point)  # «через три тижні від сьогодні»
        or ("holiday" in fields and point.keys() >= {"day", "month"} and not is_listed)
    ):
        return
    if link.kind == "bound" and link.name != "until" and point.keys() - {"nth"} == {"weekdays"}:
        point["bound"] = "next" if link.name in _LOWER_BOUNDS else "previous"  # «у суботу після Різдва»
    elif link.name in _LOWER_BOUNDS and "day" in fields and not starts_date and _is_whole_month(point):
        point["bound"] = link.name  # «у травні після 20-го»
    else:
        if point and (
            is_linked or _has_conflict(point, fields) or (starts_date and point.keys() & {"month", "holiday"})
        ):
            points.append(point := {})
        if link.kind == "bound":
            point["bound"] = link.name
    point |= fields
    if "longest" in point:
        points.append({"length": point.pop("longest")})


def _extend_length(point: Fields, fields: Fields, link: GrammarToken) -> Fields | None:
    """A length goes on with what it counts from («за тиждень до Різдва») or another unit («тиждень і три дні»)."""
    length = point.get("length")
    if length and link.kind == "bound" and "length" not in fields:
        sign = 1 if link.name in _LOWER_BOUNDS else -1
        return {"offset": Length(sign * length.months, sign * length.days)} | fields
    units = {point.get("measure"), fields.get("measure")}
    if length and link.kind in ("and", "other") and len(units - {None}) == 2:
        return {"length": Length(length.months + fields["length"].months, length.days + fields["length"].days)}
    return None


def _is_whole_month(point: Fields) -> bool:
    return ("month" in point or point.get("unit") == "month") and not point.keys() & _DAY_SELECTOR_FIELDS


def _has_conflict(point: Fields, fields: Fields) -> bool:
    return bool(
        point.keys() & fields.keys() or (point.keys() & _DAY_SELECTOR_FIELDS and fields.keys() & _DAY_SELECTOR_FIELDS)
    )
