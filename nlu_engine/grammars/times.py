"""Times of day and the windows around them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time
from itertools import pairwise

from nlu_engine.grammars.clock import DAY, HOUR, NOON, TimeOfDay, parse_time_of_day
from nlu_engine.grammars.numbers import scan_tokens
from nlu_engine.grammars.vocabulary import OTHER, GrammarToken, Vocabulary
from nlu_engine.values import TimeWindow

_WORDS = Vocabulary("numbers", "times")

# In hours. 0 and 24 leave that end open.
_PERIODS = {
    "dawn": (4, 8),
    "morning": (5, 12),
    "forenoon": (0, 12),
    "midday": (11, 15),
    "day": (12, 18),
    "afternoon": (12, 24),
    "evening": (18, 24),
    "night": (22, 5),
}
_MODIFIED_PERIODS = {
    ("early", None): (4, 9),
    ("early", "morning"): (4, 9),
    ("early", "evening"): (17, 20),
    ("late", None): (20, 24),
    ("late", "morning"): (9, 12),
    ("late", "evening"): (21, 24),
    ("late", "night"): (0, 5),
}
_MODIFIER_PERIODS: dict[str | None, str] = {"early": "morning", "late": "evening"}  # «о четвертій рано»
_BOUNDS = ("after", "before", "since")
_LINKS = (*_BOUNDS, "past", "dash", "or")


@dataclass(slots=True)
class _TimeExpression:
    """A time or a part of the day, with the words that qualify it."""

    link: str | None = None  # The preposition or conjunction before it.
    clock: TimeOfDay | None = None
    period: str | None = None
    modifier: str | None = None  # «рано» or «пізно».
    negated: bool = False
    is_period_first: bool = False  # The part of the day came first, as in «ввечері до 10», and gives the other end.

    def is_time(self) -> bool:
        return bool(self.clock or self.period or self.modifier)

    def is_closed_by(self, element: GrammarToken | TimeOfDay, following: GrammarToken | TimeOfDay) -> bool:
        if isinstance(element, TimeOfDay):
            return self.clock is not None
        if element.kind in _BOUNDS and not self.clock and not self.link and isinstance(following, TimeOfDay):
            return False  # In «ввечері після 7» the evening only says which seven.
        return self.is_time() if element.kind in _LINKS else element.kind == "period" and self.period is not None

    def add_element(self, element: GrammarToken | TimeOfDay) -> None:
        match element:
            case TimeOfDay():
                self.clock = element
            case GrammarToken("period", period):
                self.period = period
            case GrammarToken("early" | "late" as modifier):
                self.modifier = modifier
            case GrammarToken(link) if link in _LINKS:
                self.link, self.is_period_first = link, self.period is not None
            case GrammarToken("not") if not self.is_time():
                self.negated = True
            case GrammarToken("other") if not self.is_time():
                self.link = None  # It led to some other word: «до вокзалу о 7».

    def get_bounds(self) -> tuple[int, int]:
        if self.clock:
            minutes = self.clock.resolve_minutes(self.period or _MODIFIER_PERIODS.get(self.modifier))
            return minutes, minutes
        first, last = _MODIFIED_PERIODS.get((self.modifier or "", self.period)) or _PERIODS[self.period or ""]
        return first * HOUR, last * HOUR


def parse_hours(text: str, *, exact: bool = False) -> TimeWindow | None:
    """«після 18», «з 14 до 16», «рано вранці». A time with no bound gets an hour on either side, unless `exact`."""
    expressions = _parse_expressions(text)
    if not expressions:
        return None
    if (
        exact
        and len(clocks := [expression for expression in expressions if expression.clock]) == 1
        and clocks[0].link not in _BOUNDS
    ):
        return TimeWindow(moment := _convert_to_time(clocks[0].get_bounds()[0]), moment)
    after, before = (
        _build_window(expressions[0]) if len(expressions) == 1 else _build_range(expressions[0], expressions[-1])
    )
    hours = TimeWindow(
        _convert_to_time(after) if after > 0 else None, _convert_to_time(before) if 0 < before < DAY else None
    )
    return hours if hours != TimeWindow() else TimeWindow(before=time(23, 59))  # «до півночі»


def parse_clock(text: str) -> time | None:
    """The first time on the clock that the text names."""
    return next(
        (_convert_to_time(expression.get_bounds()[0]) for expression in _parse_expressions(text) if expression.clock),
        None,
    )


def _parse_expressions(text: str) -> list[_TimeExpression]:
    elements = list(_iterate_elements(scan_tokens(_WORDS, text)))
    expressions = [_TimeExpression()]
    for element, following in pairwise([*elements, OTHER]):
        if expressions[-1].is_closed_by(element, following):
            expressions.append(_TimeExpression())
        expressions[-1].add_element(element)
    # «день» is in too many other phrases to count beside a real time.
    fallback = [_TimeExpression(period="day")] if GrammarToken("daytime") in elements else []
    return [expression for expression in expressions if expression.is_time()] or fallback


def _iterate_elements(tokens: list[GrammarToken]) -> Iterator[GrammarToken | TimeOfDay]:
    index = 0
    while index < len(tokens):
        # «через дві години» is a wait, not two o'clock.
        clock = None if index and tokens[index - 1].kind == "in" else parse_time_of_day(tokens, index)
        yield clock[0] if clock else tokens[index]
        index += clock[1] if clock else 1


def _build_window(expression: _TimeExpression) -> tuple[int, int]:
    first, last = expression.get_bounds()
    if expression.is_period_first and expression.period:
        opens, closes = (hour * HOUR for hour in _PERIODS[expression.period])
        if 0 < (first - opens) % DAY < (closes - opens) % DAY:
            return (opens, first) if expression.link == "before" else (first, closes)
    if expression.link == "before":
        return 0, first
    if expression.link in ("after", "past") or (expression.link == "since" and expression.clock):
        return (first, DAY) if first % DAY else (0, _PERIODS["night"][1] * HOUR)
    if expression.clock:
        return (first - HOUR) % DAY, (last + HOUR) % DAY
    if expression.negated:
        # What is left of the day: «не вночі», «не дуже рано».
        return (last, DAY) if first < last <= NOON else (last % DAY, first)
    return first, last


def _build_range(start: _TimeExpression, end: _TimeExpression) -> tuple[int, int]:
    if start.link == "before" and end.link == "after":
        start, end = end, start
    first = start.get_bounds()[0]
    last = end.get_bounds()[0 if end.link == "before" else 1]
    if start.clock and end.clock:
        if end.period and not start.period:
            # «з 6 до 9 вечора» shares the evening; «з 11 до 9 вечора» cannot.
            first = min(
                start.clock.minutes,
                start.clock.resolve_minutes(end.period),
                key=lambda minutes: (last - minutes - 1) % DAY,
            )
        elif not end.period and not end.clock.digital and end.clock.minutes <= NOON:
            # «з 2 до 6» ends at the first six o'clock after the start.
            last = min(end.clock.minutes, end.clock.minutes + NOON, key=lambda minutes: (minutes - first - 1) % DAY)
    return first, last


def _convert_to_time(minutes: int) -> time:
    return time(*divmod(minutes % DAY, HOUR))
