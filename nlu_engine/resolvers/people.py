"""Resolves the `party.…` spans of one message to what it says of the travellers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from nlu_engine.frame import People
from nlu_engine.grammars.numbers import parse_number
from nlu_engine.prediction import Polarity, Span
from nlu_engine.resolvers.party import count_people, parse_age
from nlu_engine.values import ADULT_AGE

MAX_AGE_REPEATS = 9

_CHILD = re.compile(
    r"\b(?:дит|діт|дет|реб|немовл|мал(?:юк|еч|ыш|[иоау])|син|сын|дон[ьяюе]|доч|[ов]ну[кч]|підліт|kid|child)"
)
_REMOVAL_VERBS = (
    r"відпа[вдл]|отпа[лд]|відвали|[зс]ли[вл]|отвали|вибу[вл]|відмов|отказ|викресл|в[иыі]черк|видал|удал|прибер|прибра|убер|убра|зн[іи]ма|знім"
    r"|\bне (?:по)?(?:лет|їд|ед)|\bне (?:зможе|сможе)"
)
_REMOVAL_IN_SPAN = re.compile(rf"мінус|минус|minus|менш|меньш|^-|\bбез\b|\bне\b|{_REMOVAL_VERBS}")
REMOVAL_PATTERN = re.compile(_REMOVAL_VERBS)
_ADDITION = re.compile(
    r"\+|плюс|\b(?:і?ще|ше|ещ[её])\b|дода|доба|[вд]о?пиш|докин|\b(?:теж|тоже|також|также)\b|забу|забы"
    r"|при[єс]|долуч|більш|больш|замість|вместо|\b(?:з|із|зі|с|со) (?:нами|мною|мной)"
)
_WHOLE_PARTY = re.compile(r"\b(?:нас|ми|мы|всього|усього|всего|разом|тепер|теперь|будет?)\b")
_HEAD_COUNT = re.compile(r"квит|б[іи]л[еє]т|місц|мест|людин|особ|пас+ажир|\bодн[ао]$")
_WITH_SPEAKER = re.compile(
    r"(?<!не )\bя\b|\bмн[оеі]|\bмен[еяі]\b|\bсоб[оіе]|\+|плюс|\bі?ще\b|\b\w+(?:ома|ма|мя|ами|ями)\b"
)
_CONTINUATION = re.compile(r"(?:і|й|и|та|а ще|а ещ[её]) ")
_NOT_PEOPLE = re.compile(
    r"\b(?:к[іо]т(?:ом|иком)?|кішк|кошк|собак|песик|псом|валіз|чемодан|гітар|велосипед|лиж|візоч?к)"
)
_MINOR = re.compile(r"\b(?:дит|діт|дет|реб|немовл|мал[юеы]|підліт|школяр)")
_ADULT_ROLE = re.compile(r"студент|пенс[іи]онер|дідус|дедуш|бабус|бабуш")
_DATIVE = re.compile(r"(?:ові|[еє]ві|ньці|чці|мамі|маме|сестрі|сестре|бабусі|бабушке|дочке|сыну)$")
_SPEAKER = re.compile(r"\b(?:мен[еяі]|мне|себ[еяі]|на[см]|ми|мы|лечу|полечу|я (?:[зсіи]|теж|тоже))\b")
_ALL_ADULTS = re.compile(
    r"(?:\b(?:[ву]сі|обоє|обидв[аі]|об[ае]|все|тільки|лише|только|одні|all) .*|^)"
    r"(?:дорослі|взросл(?:і|ые)|велик[іи]|adults)$"
)


def resolve_people(spans: Sequence[Span], message: str) -> People | None:
    """`spans` share one polarity. `message` is the whole normalized text."""
    counts: Counter[str] = Counter()
    ages: list[int] = []
    is_uncounted = is_all_adults = False
    for span in _merge_counted_nouns(spans, message):
        kind = span.slot.removeprefix("party.")
        if kind == "children" and _ADULT_ROLE.search(span.text):
            kind = "adults"
        if kind == "companions" and _NOT_PEOPLE.search(span.text):
            continue
        if kind == "companions" and _CONTINUATION.match(message) and not _WHOLE_PARTY.search(message):
            kind = "added"
        elif kind == "companions" and parse_number(span.text) and not _WITH_SPEAKER.search(message):
            kind = "adults"  # «двоє лікарів» includes no third person who is writing.
        if kind == "age":
            ages += _parse_ages(span.text, message)
        elif _ALL_ADULTS.search(span.text) and (len(spans) > 1 or not parse_number(span.text)):
            is_all_adults = True
        elif (count := count_people(span.text)) is None:
            is_uncounted = True
        elif kind == "total":
            counts[kind] = count
        elif kind == "added":
            field, sign = _classify_change(span.text, count, message)
            counts[field] += sign * count
        else:
            counts[kind] += count
    if not (counts or ages or is_uncounted or is_all_adults):
        return None
    if spans[0].polarity is Polarity.NEGATED:
        return People(
            total=counts.get("total"),
            added_adults=-counts["companions"] - counts["adults"] - abs(counts["added_adults"]),
            added_children=-counts["children"] - counts["infants"] - abs(counts["added_children"]),
            uncounted=is_uncounted,
        )
    if (
        _is_for_others(spans, message)
        and all(age >= ADULT_AGE for age in ages)
        and (ages or not _MINOR.search(message))
    ):
        return People(
            adults=counts["children"] + counts["companions"] + counts["adults"] or None, total=counts.get("total")
        )
    return People(ages=tuple(ages), uncounted=is_uncounted, all_adults=is_all_adults, **counts)


def _merge_counted_nouns(spans: Sequence[Span], message: str) -> list[Span]:
    """The model may split «дві мої сестри» into a count and a noun, which would add up to three."""
    merged = list(spans[:1])
    for previous, span in pairwise(spans):
        is_one_phrase = re.search(rf"\b{re.escape(previous.text)} (?:\w{{3,}} )?{re.escape(span.text)}", message)
        is_count = " " not in previous.text and parse_number(previous.text) and parse_number(span.text) is None
        if previous.slot == span.slot != "party.age" and is_count and is_one_phrase:
            merged[-1] = replace(previous, text=f"{previous.text} {span.text}")
        else:
            merged.append(span)
    return merged


def _is_for_others(spans: Sequence[Span], message: str) -> bool:
    """In «квиток для доньки» and «синові треба», the speaker stays at home."""
    first = spans[0].text
    is_beneficiary = re.search(rf"\bдля (?:\w+ )?{re.escape(first)}", message) or _DATIVE.search(first)
    return bool(is_beneficiary) and not _SPEAKER.search(message)


def _parse_ages(text: str, message: str) -> list[int]:
    """The age in `text`, once for each child that has it: «двоє по 11»."""
    if (age := parse_age(text)) is None:
        return []
    repeated = re.search(rf"(\w+) по {re.escape(text)}\b", message)
    return [age] * min((repeated and parse_number(repeated[1])) or 1, MAX_AGE_REPEATS)


def _classify_change(text: str, count: int, message: str) -> tuple[str, int]:
    """The field of `People` that a `party.added` span changes, and the sign of the change."""
    group = "children" if _CHILD.search(text) else "adults"
    is_addition = _ADDITION.search(message)
    if _REMOVAL_IN_SPAN.search(text) or (REMOVAL_PATTERN.search(message) and not is_addition):
        return f"added_{group}", -1
    # «нас буде троє дорослих» gives the whole party, whatever the label.
    is_restated = _WHOLE_PARTY.search(message) or message == text
    is_whole_party = not is_addition and ((count > 1 and is_restated) or _HEAD_COUNT.search(text))
    return group if is_whole_party else f"added_{group}", 1
