"""Makes a message's spans agree with each other and with the function words between them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from nlu_engine.frame import ABOUT_TRIP, Act
from nlu_engine.labels import get_role
from nlu_engine.prediction import Polarity, Scope, Span, Token
from nlu_engine.resolvers.name_forms import find_given_name_forms, is_patronymic
from nlu_engine.resolvers.names import GIVEN_NAME, NAME_LABELS, SURNAME

REPLACEMENT_WORDS = frozenset({"замість", "вместо", "замісць"})
CORRECTION_WORDS = frozenset({"ой", "тобто", "вірніше", "точніше", "вернее", "точнее", "тьфу"})
DENIALS = ("без ", "не хочу ", "ніяких ", "жодних ", "никаких ")
DATE_ROLES = ("depart_date", "return_date")
CHANGE_STEMS = ("змін", "замін", "помін", "замен", "помен", "смен")

_DIRECTION = re.compile(r"(?:^|[,.;]|\bа) ?(?:туд[иа]|(?P<back>назад|обратно)) (?:на |[ву] )?$")
_CONFIRMING = re.compile(r"(?<!не )\b(?:правильн|вірн|верн[аоы])|\bт[аеі] (?:сам|же?\b)|без змін")
_APPROVAL = re.compile(r" (?:[-—] )?(?:правильн|вірн|верн)[аоиі]\b")
_CLAUSE = re.compile(r"(?:(?! а )[^,.;!?])+")
KEEPING_PATTERN = re.compile(
    r"\b(?:(?:за)?лиш(?:и(?:ти)?\b|іть|ай|аємо|те)|залиш\b|(?:за)?лишається|оста[её]тся|хай нов"
    r"|остав(?:ь|ить|те|\b)|не (?:чіпа|міня|зміню|трога|меня))"
)
_SURNAME_WORD = re.compile(r"прізвищ|фам[иі]л")
_GIVEN_NAME_WORD = re.compile(r"\b[іи]м['’ʼ]?(?:я|ен[іи])\b")


def reconcile_spans(spans: list[Span], tokens: Sequence[Token], text: str, act: str) -> list[Span]:
    lowered = text.lower()
    spans = [_apply_polarity_word(span, lowered) for span in _complete_names(spans, tokens, text)]
    spans = _apply_direction_words(_join_scopes(_negate_replaced_values(spans, tokens), text), lowered)
    return _apply_field_word(_exempt_kept_spans(spans, lowered, act), lowered)


def _apply_polarity_word(span: Span, text: str) -> Span:
    if span.polarity is Polarity.NEGATED and text.endswith("натомість ", 0, span.start):
        return replace(span, polarity=Polarity.AFFIRMED)  # Unlike «замість», it precedes the new value.
    if (
        span.polarity is Polarity.NEGATED
        and _APPROVAL.match(text, span.end)
        and not text.endswith("не ", 0, span.start)
    ):
        return replace(span, polarity=Polarity.AFFIRMED)  # «Париж правильно, а дата ні»
    is_deniable = span.slot == "baggage" or (span.slot == "flight_stop" and span.text.startswith("пересад"))
    is_negated = is_deniable and span.polarity is Polarity.AFFIRMED and text.endswith(DENIALS, 0, span.start)
    return replace(span, polarity=Polarity.NEGATED) if is_negated else span


def _complete_names(spans: list[Span], tokens: Sequence[Token], text: str) -> list[Span]:
    """Join a hyphenated name, and take an untagged capitalized word after a given name for its surname."""
    result: list[Span] = []
    for span in spans:
        last = result[-1] if result else None
        is_name = last is not None and last.slot in NAME_LABELS and span.slot in NAME_LABELS
        if last and is_name and span.start - last.end <= 1 and "-" in text[last.end - 1 : span.start + 1]:
            result[-1] = replace(last, end=span.end)
        else:
            result.append(span)
    words = {token.start: token for token in tokens if not any(s.start <= token.start < s.end for s in spans)}
    for index, span in reversed(list(enumerate(result))):
        word = words.get(span.end + 1) if span.slot == GIVEN_NAME and text[span.end : span.end + 1] == " " else None
        has_surname = index > 0 and result[index - 1].slot == SURNAME and result[index - 1].end + 1 == span.start
        if word and text[word.start : word.end].istitle() and not has_surname and not is_patronymic(word.text):
            result.insert(index + 1, replace(span, start=word.start, end=word.end, slot=SURNAME, text=word.text))
    return result


def _apply_direction_words(spans: list[Span], text: str) -> list[Span]:
    """A date right after «туди» is the departure, and one right after «назад» the return, to its last part."""
    if any(get_role(span.slot) in DATE_ROLES and text.startswith(" туд", span.end) for span in spans):
        return spans  # In «у суботу туди, в неділю назад», the words follow their dates.
    result: list[Span] = []
    role = None
    for span in spans:
        gap = text[result[-1].end if result else 0 : span.start]
        if span.polarity is Polarity.CLEARED or get_role(span.slot) not in DATE_ROLES:
            role = None
        elif match := _DIRECTION.search(gap):
            role = DATE_ROLES[match["back"] is not None]
        elif result and get_role(result[-1].slot) == DATE_ROLES[0] and OSA.distance(gap.strip(" ,"), "назад") <= 1:
            role = DATE_ROLES[1]
        elif gap != " ":
            role = None
        result.append(replace(span, slot=span.slot.replace(get_role(span.slot), role)) if role else span)
    return result


def _negate_replaced_values(spans: list[Span], tokens: Sequence[Token]) -> list[Span]:
    """Of two values for one slot, «замість» rejects the one after it, and «тобто» the one before it."""
    replaced = set()
    for first, second in pairwise(spans):
        if (first.slot, first.scope, first.polarity) == (second.slot, second.scope, second.polarity):
            words = {token.text for token in tokens if first.end <= token.start < second.start}
            is_change = words == {"на"} and any(token.text.startswith(CHANGE_STEMS) for token in tokens)
            is_correction = not CORRECTION_WORDS.isdisjoint(words) and first.slot not in NAME_LABELS
            if not REPLACEMENT_WORDS.isdisjoint(words):
                replaced.add(second)
            elif (is_change and first.scope is Scope.TRIP) or is_correction:
                replaced.add(first)
    return [replace(span, polarity=Polarity.NEGATED) if span in replaced else span for span in spans]


def _join_scopes(spans: list[Span], text: str) -> list[Span]:
    """The adjacent parts of one name, date or time are in one scope, the more confident part's."""
    for index, (first, second) in enumerate(pairwise(spans)):
        is_one_role = get_role(first.slot) == get_role(second.slot) or {first.slot, second.slot} <= set(NAME_LABELS)
        is_one_value = is_one_role and first.slot != second.slot and text[first.end : second.start] == " "
        if is_one_value and first.scope is not second.scope:
            scope = max(first, second, key=lambda span: span.confidence).scope
            spans[index : index + 2] = replace(first, scope=scope), replace(second, scope=scope)
    return spans


def _exempt_kept_spans(spans: list[Span], text: str, act: str) -> list[Span]:
    """In «місто поверніть, а дату залиште», the act spares the second clause. «дата та сама» clears nothing."""
    targets = [span for span in spans if span.polarity is Polarity.CLEARED or span.scope is Scope.BOOKING]
    is_plain = act in (*ABOUT_TRIP, Act.NO, Act.YES)
    if len(targets) < (1 if is_plain else 2):
        return spans
    patterns = (KEEPING_PATTERN, _CONFIRMING) if is_plain else (KEEPING_PATTERN,)
    clauses = [match.span() for match in _CLAUSE.finditer(text) if any(each.search(match[0]) for each in patterns)]
    kept = [span for span in targets if any(start <= span.start < end for start, end in clauses)]
    return spans if kept == targets and not is_plain else [span for span in spans if span not in kept]


def _apply_field_word(spans: list[Span], text: str) -> list[Span]:
    """After «прізвище», a lone name is the surname."""
    names = [span for span in spans if span.slot in NAME_LABELS and span.polarity is not Polarity.CLEARED]
    new_names = [span for span in names if span.scope is Scope.TRIP and span.polarity is Polarity.AFFIRMED]
    if len(new_names) != 1 or new_names[0].slot != GIVEN_NAME or _GIVEN_NAME_WORD.search(text):
        return spans
    name = new_names[0]
    is_surname = _SURNAME_WORD.search(text, 0, name.start) and not find_given_name_forms(name.text)
    return [replace(span, slot=SURNAME) if span is name and is_surname else span for span in spans]
