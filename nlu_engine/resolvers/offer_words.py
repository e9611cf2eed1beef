"""Labels words that identify an offer from the gazetteer and the word lists, where the model's label does not resolve.

The corpus holds few of the airlines, airports and day parts that an agency may sell, and the lexicons hold them all.
"""

import re

from msgspec.structs import replace

from nlu_engine.frame import ATTRIBUTE_QUESTIONS, Act
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars.times import parse_hours
from nlu_engine.prediction import NluPrediction, Polarity, Scope, Span
from nlu_engine.resolvers.names import NAME_LABELS
from nlu_engine.resolvers.offers import parse_offer

MAX_SCANNED_TOKEN_COUNT = 24
MIN_WORD_LENGTH = 3
NEGATIONS = ("не", "без", "крім", "кроме")
CHOOSING_ACTS = frozenset({Act.CHOOSE, Act.RECOMMEND, Act.CHANGE_BOOKING})
REFERRING_ACTS = ATTRIBUTE_QUESTIONS | CHOOSING_ACTS | {Act.BOOK, Act.COMPARE, Act.CANCEL_HOLD}
AIRLINE, AIRPORT, CITY, DAY_PART, OFFER = (
    "airline_name", "airport_name", "city_name", "depart_time.period_of_day", "offer"
)  # fmt: skip
BAGGAGE = "baggage"
BAGGAGE_PREPOSITIONS = ("з", "із", "зі", "с", "со", "без")  # «багаж докуплю» describes no offer.

_PLACE_ADJECTIVE = re.compile(r"[сзц]ьк(?:ий|ого|ому|им|ім|а|у|ої|ій|ою)$")
# The grammars forgive typos and read any numeral, which suits a tagged span. An untagged word must match a stem.
_DAY_PART = re.compile(
    r"[ув]?(?:ранков|ранішн|ранн|утрен|веч[іе]рн|н[іо]чн|денн|дневн|обідн)(?:[іиыо]й|ь?[ое]го|ь?ому)$"
)
_RANK = re.compile(
    r"(?:як)?(?:най|по)?(?:деш[еоё]в|дорож|дорог(?:ий|ого|ому|ой|ом)$|пізніш|раніш|швидш|коротш|довш|позже|поздн|танш)"
    r"|(?:за)?лиш(?:ається|ився)|оставш|інш(?:ий|ого|ому)$"
    r"|(?:по)?середи?н|(?:перш|перв|друг|втор|трет|останн|последн)(?:[іиыо]й|ь?[ое]го|ь?ому)$"
)
_NOT_AIRLINES = frozenset({"віз", "віза", "візи", "візу", "виза", "копійки", "тай"})
_CLOCK_TIME = re.compile(r"[012]?\d\.(?:00|1[3-9]|[2-5]\d)")  # No month has these numbers.
_BAGGAGE = re.compile(r"багаж|валіз|ч[еиу]м[оа]й?дан")
_RANK_FORM = re.compile(r"^най|^посеред|(?:[иіыо]й|[ое]го|[ое]му|[иіыое]м)$")


def label_offer_words(prediction: NluPrediction, spans: list[Span]) -> list[Span]:
    """A word that may not be meant as a reference gets the mentioned scope, and the tracker may use it as a hint."""
    acts = {act for act, _ in prediction.acts}
    spans = [_relabel_span(span, acts, prediction.text) for span in spans]
    if REFERRING_ACTS.isdisjoint(acts):
        return spans
    has_reference = any(span.scope is not Scope.MENTIONED and span.polarity is not Polarity.CLEARED for span in spans)
    added, previous_word = [], ""
    for token in prediction.words[:MAX_SCANNED_TOKEN_COUNT]:
        is_tagged = any(span.start <= token.start < span.end for span in spans)
        label = None if is_tagged else _find_label(token.text)
        if label and (label != BAGGAGE or previous_word in BAGGAGE_PREPOSITIONS):
            polarity = Polarity.NEGATED if previous_word in NEGATIONS else Polarity.AFFIRMED
            is_reference = not has_reference and _is_identifying(token.text, label, acts)
            scope = (Scope.BOOKING if Act.CANCEL_HOLD in acts else Scope.OFFER) if is_reference else Scope.MENTIONED
            added.append(Span(token.start, token.end, label, token.text, prediction.act_confidence, polarity, scope))
        previous_word = token.text
    return sorted(spans + added, key=lambda span: span.start)


def _is_identifying(word: str, label: str, acts: set[str]) -> bool:
    """A bare city may be where the user lives, and «він нічний?» asks about a day part."""
    if acts == {Act.BOOK}:
        return False
    if label == CITY:
        return Act.CHANGE_BOOKING not in acts and _PLACE_ADJECTIVE.search(word) is not None
    if Act.CANCEL_HOLD in acts:
        return False
    if label == OFFER:
        return _RANK_FORM.search(word) is not None
    return label in (AIRLINE, AIRPORT) or acts <= CHOOSING_ACTS


def _relabel_span(span: Span, acts: set[str], text: str) -> Span:
    """A reference whose label gives no value takes the label that does."""
    is_reference = span.scope in (Scope.OFFER, Scope.BOOKING) or Act.CHOOSE in acts
    if span.slot == "class_type" and _find_label(span.text) == AIRLINE:
        return replace(span, slot=AIRLINE)
    if not is_reference or span.polarity is Polarity.CLEARED:
        return span
    if span.slot == "flight_number" and span.text.isdecimal() and text.endswith("за ", 0, span.start):
        return replace(span, slot="fare_amount")
    if span.slot == "depart_date.date" and _CLOCK_TIME.fullmatch(span.text):
        return replace(span, slot="depart_time.time")
    gazetteer = load_gazetteer()
    if span.slot == OFFER:
        is_resolved = parse_offer(span.text) is not None
    elif span.slot.endswith(AIRLINE):
        is_resolved = bool(gazetteer.find_airline(span.text).codes)
    elif span.slot.endswith((AIRPORT, CITY)):
        is_resolved = gazetteer.find_place(span.text).score == 1
    elif span.slot == DAY_PART:
        is_resolved = parse_hours(span.text) is not None
    else:
        is_resolved = not (span.slot in NAME_LABELS and span.scope is Scope.OFFER)
    label = None if is_resolved else _find_label(span.text)
    return replace(span, slot=label) if label else span


def _find_label(text: str) -> str | None:
    """The label under which `text` is an exact entry of a lexicon."""
    if len(text) < MIN_WORD_LENGTH or text in _NOT_AIRLINES:
        return None
    if _BAGGAGE.match(text):
        return BAGGAGE
    gazetteer = load_gazetteer()
    if gazetteer.find_airline(text).score == 1:
        return AIRLINE
    if (place := gazetteer.find_place(text)).score == 1:
        return AIRPORT if gazetteer.places[place.codes[0]].is_airport else CITY
    if _DAY_PART.match(text) and parse_hours(text):
        return DAY_PART
    return OFFER if _RANK.match(text) and parse_offer(text) else None
