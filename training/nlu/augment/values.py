"""New dates, clock times, sums, airlines and flight numbers, in the form of the ones they replace."""

import random
import re
from collections.abc import Callable
from functools import cache

from nlu_engine.gazetteer import tables
from nlu_engine.ukrainian.characters import unify_apostrophes
from training.nlu.augment.paradigms import CURRENCIES, DAYS, HOURS, MONTHS, PARTS_OF_DAY, ROUND_SUMS, WEEKDAYS, Paradigm
from training.nlu.segments import TextSegment

_NUMBER = re.compile(r"\d+")
_CLOCK = re.compile(r"\d{1,2}([:.])\d\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])\d{1,2}([./])\d{1,2}")
_DECLINED_AIRLINE = ("ом", "ою", "ими", "ями", "их", "ій", "и", "у")


def reword_values(segments: list[TextSegment], probability: float, rng: random.Random) -> list[TextSegment]:
    reworded = list(segments)
    for index, segment in enumerate(segments):
        if segment.is_value and (reword := _REWORDERS.get(segment.kind)) and rng.random() < probability:
            before_month = any(later.kind == "month_name" for later in segments[index + 2 : index + 3])
            if segment.kind == "day_number" and before_month and segments[index + 1].text == " ":
                reword = _sample_day_before_month
            reworded[index] = segment.replace_text(reword(unify_apostrophes(segment.text), rng))
    return reworded


def _sample_same_form(text: str, paradigm: Paradigm, rng: random.Random) -> str:
    word = text.lower()
    return next((rng.choice(paradigm)[row.index(word)] for row in paradigm if word in row), text)


def _sample_day(text: str, rng: random.Random) -> str:
    return _NUMBER.sub(str(rng.randint(1, 31)), _sample_same_form(text, DAYS, rng))


def _sample_day_before_month(text: str, rng: random.Random) -> str:
    """A month makes any way of writing the day a date. Alone, «12» and «дванадцятого» have different labels."""
    if not text.isdigit():
        return _sample_day(text, rng)
    day = rng.randint(1, 31)
    return rng.choice((str(day), str(day), str(day), f"{day}-го", f"{day}го", DAYS[day - 1][0], DAYS[day - 1][1]))


def _sample_date(text: str, rng: random.Random) -> str:
    day, month = rng.randint(1, 28), rng.randint(1, 12)
    return _DAY_AND_MONTH.sub(lambda date: f"{day:0{rng.randint(1, 2)}}{date[1]}{month:02}", text)


def _sample_time(text: str, rng: random.Random) -> str:
    hour, minute = rng.randint(1, 23), rng.choice((0, 0, 30, 5 * rng.randrange(12)))
    if clock := _CLOCK.fullmatch(text):
        return f"{hour:0{rng.randint(1, 2)}}{clock[1]}{minute:02}"
    if text.isdigit():
        return rng.choice((str(hour), str(hour), f"{hour}:{minute:02}"))
    if text.lower().startswith("двадцят"):
        return _sample_same_form(text, HOURS, rng)
    return " ".join(_sample_same_form(word, HOURS, rng) for word in text.split(" "))


def _sample_amount(text: str, rng: random.Random) -> str:
    amount = str(rng.randint(3, 99) * rng.choice((1, 10, 10, 100)))
    if text.isdigit():
        return amount
    return f"{rng.choice(ROUND_SUMS) if rng.random() < 0.2 else amount} {rng.choice(CURRENCIES)}"


def _sample_airline(text: str, rng: random.Random) -> str:
    return text if text.lower().endswith(_DECLINED_AIRLINE) else rng.choice(rng.choice(_load_airline_names()))


@cache
def _load_airline_names() -> list[list[str]]:
    # Such aliases as «польські» name an airline only beside a word that says so.
    return [
        [airline.name, airline.name, *(alias for alias in aliases if len(alias) > 3 and not alias.endswith("кі"))]
        for airline, aliases in tables.read_airlines()
    ]


_REWORDERS: dict[str, Callable[[str, random.Random], str]] = {
    "day_name": lambda text, rng: _sample_same_form(text, WEEKDAYS, rng),
    "month_name": lambda text, rng: _sample_same_form(text, MONTHS, rng),
    "period_of_day": lambda text, rng: _sample_same_form(text, PARTS_OF_DAY, rng),
    "day_number": _sample_day,
    "number": lambda text, rng: str(rng.randint(1, rng.choice((6, 31)))) if text.isdigit() else text,
    "date": _sample_date,
    "time": _sample_time,
    "start_time": _sample_time,
    "end_time": _sample_time,
    "fare_amount": _sample_amount,
    "airline_name": _sample_airline,
    "flight_number": lambda text, rng: _NUMBER.sub(str(rng.randint(10, rng.choice((999, 9999)))), text),
}
