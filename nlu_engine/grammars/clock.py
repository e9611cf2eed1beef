"""Parses one time of day from tokens: «18:30», «7 30», «пів на восьму», «за чверть шоста»."""

import re

from msgspec import Struct

from nlu_engine.grammars.numbers import NUMERALS
from nlu_engine.grammars.vocabulary import GrammarToken

HOUR = 60
NOON = 12 * HOUR
DAY = 24 * HOUR

_DIGITAL = re.compile(r"([0-9]{1,2})[.,:]?([0-9]{2})(?::[0-9]{2})?")
_MAX_TIME_TOKENS = 5  # «за десять хвилин до шостої»


class TimeOfDay(Struct, frozen=True):
    minutes: int  # Since midnight, as said: «сьома» is 420 until a part of the day says otherwise.
    digital: bool = False  # Written like «03:00», which is the 24-hour clock.

    def resolve_minutes(self, period: str | None) -> int:
        """Minutes since midnight. With no part of the day, a spoken one to four o'clock is the afternoon."""
        if self.minutes >= NOON + HOUR:
            return self.minutes
        twelve_hour_minutes = self.minutes % NOON
        match period:
            case None:
                is_afternoon = not self.digital and HOUR <= self.minutes < 5 * HOUR
            case "night":
                return twelve_hour_minutes + NOON if twelve_hour_minutes >= 8 * HOUR else twelve_hour_minutes
            case "evening":
                return (
                    twelve_hour_minutes + NOON if twelve_hour_minutes >= HOUR else twelve_hour_minutes
                )  # «12 вечора» is midnight.
            case "day" | "midday" | "afternoon":
                is_afternoon = self.minutes < 9 * HOUR or (period == "afternoon" and self.minutes < NOON)
            case _:
                is_afternoon = False
        return self.minutes + NOON * is_afternoon


def parse_time_of_day(tokens: list[GrammarToken], start: int) -> tuple[TimeOfDay, int] | None:
    """The time at index `start`, and its token count."""
    lookahead = tokens[start : start + _MAX_TIME_TOKENS]
    return _parse_spoken(lookahead) or _parse_digital(lookahead)


def _parse_spoken(lookahead: list[GrammarToken]) -> tuple[TimeOfDay, int] | None:
    """Minutes first, then the hour that they lead to or follow."""
    for size, hour in enumerate(lookahead[1:], start=2):
        if hour.kind not in NUMERALS or not 1 <= hour.number < 30:
            continue
        match [token for token in lookahead[: size - 1] if token.kind != "minutes"]:
            case [GrammarToken("number", number=0.5)] | [
                GrammarToken("number", number=0.5),
                GrammarToken("onto" | "before"),
            ]:
                minutes = -30
            case [GrammarToken("short_of")] if not hour.name and hour.number > 20 and not _has_hour(lookahead[size:]):
                # «за двадцять восьма» has been joined into one numeral.
                return TimeOfDay(int(hour.number - 20) * HOUR - 20), size
            case [GrammarToken("short_of"), GrammarToken("number", number=remaining), *link] if _is_link(link):
                minutes = -int(remaining)
            case [GrammarToken("number", number=elapsed), GrammarToken("onto")] if (
                elapsed >= 5 and hour.kind == "ordinal"
            ):
                minutes = int(elapsed) - HOUR
            case [GrammarToken("number", "", elapsed)] if (
                elapsed >= 5 and hour.kind == "ordinal" and (elapsed == 15 or size > 2)
            ):
                minutes = int(elapsed) - HOUR
            case [GrammarToken("number", "", elapsed), GrammarToken("past")] if hour.kind == "ordinal":
                minutes = int(elapsed)
            case _:
                continue
        if abs(minutes) < HOUR and hour.number <= 24:
            total = int(hour.number) * HOUR + minutes
            # «пів на першу» is half past twelve.
            return TimeOfDay(total + NOON if total < HOUR else total % DAY), size
    return None


def _has_hour(tokens: list[GrammarToken]) -> bool:
    return any(token.kind in NUMERALS for token in tokens)


def _is_link(tokens: list[GrammarToken]) -> bool:
    return [token.kind for token in tokens] in ([], ["before"])


def _parse_digital(lookahead: list[GrammarToken]) -> tuple[TimeOfDay, int] | None:
    """The hour first, then any minutes."""
    first = lookahead[0]
    if first.kind == "clock":
        return TimeOfDay(int(first.number) * HOUR, digital=True), 1
    if first.kind in ("digits", "number") and (digits := _DIGITAL.fullmatch(first.name)):
        return _build_valid_time(int(digits[1]), int(digits[2]), 1, digital=True)
    if first.kind not in NUMERALS or first.number != int(first.number):
        return None
    hour = int(first.number)
    match lookahead[1:]:
        case [GrammarToken("minutes"), *_]:
            return None
        case [GrammarToken("number", "", 0), GrammarToken("number", "", minutes), *_]:
            return _build_valid_time(hour, int(minutes), 3, digital=False)
        case [GrammarToken("dash"), GrammarToken("number", typed, minutes), *_] if minutes > 24 or (
            typed.startswith("0") and (minutes == 0 or hour < 20)
        ):
            return _build_valid_time(hour, int(minutes), 3, digital=True)
        case [GrammarToken("number", typed, minutes), *_] if minutes >= 10 or typed.startswith("0"):
            return _build_valid_time(hour, int(minutes), 2, digital=bool(typed))
    return _build_valid_time(hour, 0, 1, digital=first.name.startswith("0"))


def _build_valid_time(hour: int, minutes: int, size: int, *, digital: bool) -> tuple[TimeOfDay, int] | None:
    total = hour * HOUR + minutes
    return (TimeOfDay(total, digital), size) if minutes < HOUR and total <= DAY else None
