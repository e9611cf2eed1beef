"""Maps span labels to slots, and resolves the spans of one slot, polarity and scope to mentions."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from nlu_engine.frame import Budget, EntityCandidates, Mention, Numbers, Shift, Slot, Value
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars import flight_details, options
from nlu_engine.grammars.dates import parse_date, parse_shift
from nlu_engine.grammars.money import parse_currency, parse_money
from nlu_engine.grammars.numbers import parse_number
from nlu_engine.grammars.times import parse_hours
from nlu_engine.labels import get_role
from nlu_engine.phrases import Phrases
from nlu_engine.prediction import Polarity, Scope, Span
from nlu_engine.resolvers import contacts
from nlu_engine.resolvers.names import resolve_names
from nlu_engine.resolvers.offers import parse_offer
from nlu_engine.resolvers.party import parse_passenger_reference
from nlu_engine.resolvers.people import resolve_people
from nlu_engine.resolvers.places import resolve_places

type PositionedMention = tuple[int, Mention]  # With its start offset in the message.

# Keyed by the label's part before the dot. ATIS labels that are absent say nothing about a trip.
SLOTS = {
    "fromloc": Slot.ORIGIN,
    "toloc": Slot.DESTINATION,
    "stoploc": Slot.VIA,
    **dict.fromkeys(("city_name", "airport_name", "airport_code", "state_name"), Slot.PLACE),
    **dict.fromkeys(("depart_date", "arrive_date"), Slot.DATE),
    "return_date": Slot.RETURN_DATE,
    "depart_time": Slot.HOURS,
    "arrive_time": Slot.ARRIVAL_HOURS,
    "return_time": Slot.RETURN_HOURS,
    "party": Slot.PASSENGERS,
    **dict.fromkeys(("class_type", "economy"), Slot.CABIN),
    "flight_stop": Slot.NONSTOP,
    "round_trip": Slot.ROUND_TRIP,
    **dict.fromkeys(("fare_amount", "fare_scope"), Slot.BUDGET),
    **dict.fromkeys(("airline_name", "airline_code"), Slot.AIRLINE),
    "return_airline": Slot.RETURN_AIRLINE,
    **dict.fromkeys(("cost_relative", "flight_mod"), Slot.SORT),
    "offer": Slot.OFFER,
    "number": Slot.NUMBER,
    "baggage": Slot.BAGGAGE,
    "layover": Slot.LAYOVER,
    "currency": Slot.CURRENCY,
    "condition": Slot.CONDITION,
    "leg": Slot.LEG,
    "flight_number": Slot.FLIGHT_NUMBER,
    "aircraft_code": Slot.AIRCRAFT,
    "booking_code": Slot.BOOKING_CODE,
    "passenger": Slot.PASSENGER,
    **dict.fromkeys(("given_name", "surname", "patronymic"), Slot.NAME),
    "phone": Slot.PHONE,
    "email": Slot.EMAIL,
    "birth_date": Slot.BIRTH,
}
PLACES = (Slot.ORIGIN, Slot.DESTINATION, Slot.VIA, Slot.PLACE)
DATES = (Slot.DATE, Slot.RETURN_DATE)
HOURS = (Slot.HOURS, Slot.ARRIVAL_HOURS, Slot.RETURN_HOURS)
AIRLINES = (Slot.AIRLINE, Slot.RETURN_AIRLINE)
LOW_COST_AIRLINES = ("FR", "W6", "U2", "VY", "PC", "EW", "DY", "HV", "V7")

NORMALIZED_TEXT_PARSERS: dict[Slot, Callable[[str], Value | None]] = {
    Slot.CABIN: options.parse_cabin,
    Slot.NONSTOP: options.is_nonstop_requested,
    Slot.ROUND_TRIP: lambda text: not options.is_one_way(text),
    Slot.LEG: options.parse_leg,
    Slot.OFFER: parse_offer,
    Slot.PASSENGER: parse_passenger_reference,
    Slot.LAYOVER: flight_details.parse_layover,
    Slot.AIRCRAFT: str,
    Slot.CONDITION: lambda _: None,
}
TYPED_TEXT_PARSERS: dict[Slot, Callable[[str], Value | None]] = {
    Slot.FLIGHT_NUMBER: flight_details.parse_flight_number,
    Slot.BOOKING_CODE: str.upper,
    Slot.PHONE: contacts.find_phone,
    Slot.EMAIL: contacts.find_email,
    Slot.BIRTH: contacts.parse_birth_date,
}
# Each span of these slots is a mention of its own.
SINGLE_SPAN_SLOTS = frozenset(
    {*AIRLINES, *TYPED_TEXT_PARSERS, Slot.OFFER, Slot.LEG, Slot.CURRENCY, Slot.PASSENGER, Slot.AIRCRAFT, Slot.CONDITION}
)
CONJUNCTIONS = frozenset({"чи", "або", "или", "ілі", "і", "й", "и", "та", "а", "ніж", "чем", "проти", "vs"})
# «+2 дні» and «через тиждень після того» count from the trip's date, not from today.
_FROM_TRIP_DATE = re.compile(
    r"^(?:\+|плюс )(?!.*мінус)|(?:після|від|после|от) (?:[тц]ь?ого|этого|тієї|цієї|той|этой)\b"
)


def get_slot(span: Span) -> Slot | None:
    slot = SLOTS.get(get_role(span.slot))
    return Slot.OFFER if slot is Slot.SORT and span.scope is Scope.OFFER else slot


def resolve_group(slot: Slot, spans: Sequence[Span], phrases: Phrases) -> Iterator[PositionedMention]:
    """`spans` are in text order and share `slot`, their polarity and their scope."""
    if spans[0].polarity is Polarity.CLEARED:
        yield spans[0].start, _build_mention(slot, spans, phrases)
    elif slot in PLACES:
        for span, match in resolve_places(spans, phrases.text):
            mention = _build_mention(slot, [span], phrases, EntityCandidates(match.codes) if match.codes else None)
            alternatives = tuple(
                replace(mention, value=EntityCandidates((code,)), confidence=span.confidence * probability)
                for code, probability in match.alternatives
            )
            confidence = span.confidence * (match.score if match.codes else 1)
            yield span.start, replace(mention, confidence=confidence, alternatives=alternatives)
    elif slot is Slot.NAME:
        for start, end, name in resolve_names(spans, phrases):
            yield start, replace(_build_mention(slot, spans, phrases, name), text=phrases.text[start:end])
    else:
        for part in _split_group(slot, spans, phrases):
            mention = _build_mention(slot, part, phrases, _resolve_value(slot, part, phrases))
            if slot is Slot.BAGGAGE:
                mention = replace(mention, polarity=Polarity.AFFIRMED)
            # «до» and «будні» share their labels with sort words.
            if mention.value is not None or SLOTS[get_role(part[0].slot)] is not Slot.SORT:
                yield part[0].start, mention


def _build_mention(slot: Slot, spans: Sequence[Span], phrases: Phrases, value: Value | None = None) -> Mention:
    first = spans[0]
    # A model without scopes tags every span as TRIP.
    is_offer = slot is Slot.OFFER and first.scope is Scope.TRIP and first.polarity is not Polarity.CLEARED
    confidence = min(span.confidence for span in spans)
    scope = Scope.OFFER if is_offer else first.scope
    return Mention(slot, value, confidence, first.polarity, phrases.get_typed_text(spans), scope)


def _split_group(slot: Slot, spans: Sequence[Span], phrases: Phrases) -> list[list[Span]]:
    """One list of spans for each value. Outside the trip scope, «о 6 чи о 21» identifies two offers."""
    if slot in SINGLE_SPAN_SLOTS:
        return [[span] for span in spans]
    if spans[0].scope is Scope.TRIP or slot is Slot.PASSENGERS:
        return [list(spans)]
    parts = [[spans[0]]]
    for span in spans[1:]:
        is_repeated = any(span.slot == earlier.slot for earlier in parts[-1])
        has_conjunction = not CONJUNCTIONS.isdisjoint(phrases.get_words_between(parts[-1][-1], span))
        if (is_repeated or has_conjunction) and not span.slot.endswith(("end_time", "fare_scope")):
            parts.append([])
        parts[-1].append(span)
    return parts


def _resolve_value(slot: Slot, spans: Sequence[Span], phrases: Phrases) -> Value | None:
    normalized = " ".join(span.text for span in spans)
    typed = " ".join(phrases.get_typed_text([span]) for span in spans)
    if parse := TYPED_TEXT_PARSERS.get(slot):
        return parse(typed) or (parse(normalized) if slot in (Slot.PHONE, Slot.BIRTH) else None)
    if slot is Slot.CABIN and len(spans) > 1 and phrases.get_words_between(spans[-2], spans[-1]):
        normalized = spans[-1].text  # «який бізнес, економ»
    if parse := NORMALIZED_TEXT_PARSERS.get(slot):
        return parse(normalized)
    if slot is Slot.CURRENCY:
        return parse_currency(typed.lower()) or parse_currency(normalized)
    if slot in DATES:
        return _resolve_date(spans, phrases)
    if slot in HOURS:
        return _resolve_hours(spans, phrases)
    if slot in AIRLINES and normalized.startswith("лоукост"):
        is_one_of = spans[0].scope is not Scope.TRIP or spans[0].polarity is Polarity.NEGATED
        return EntityCandidates(LOW_COST_AIRLINES) if is_one_of else None
    if slot in AIRLINES:
        return _resolve_airline(normalized, typed)
    if slot is Slot.PASSENGERS:
        return resolve_people(spans, phrases.normalized_text)
    if slot is Slot.BUDGET:
        return _resolve_budget(spans, phrases)
    if slot is Slot.BAGGAGE:
        return flight_details.has_checked_bag(normalized, is_negated=spans[0].polarity is Polarity.NEGATED)
    if slot is Slot.SORT:
        return next(filter(None, (options.parse_sort(span.text) for span in spans)), None)
    numbers = tuple(number for span in spans if (number := parse_number(span.text)) is not None)
    return Numbers(numbers) if numbers else None


def _resolve_date(spans: Sequence[Span], phrases: Phrases) -> Value | None:
    date_spans = [span for span in spans if not span.slot.endswith(".shift")]
    text = phrases.get_context_text(spans)
    if _FROM_TRIP_DATE.search(text) and (length := parse_date(text)) and length.stay:
        return Shift(length.stay)
    if date_spans and (phrase := parse_date(phrases.get_context_text(date_spans))):
        return phrase
    if all(span.slot.endswith(".period") for span in spans):
        return None  # «після посту» is not a day later.
    return Shift(days) if (days := parse_shift(text)) else parse_date(text)


def _resolve_hours(spans: Sequence[Span], phrases: Phrases) -> Value | None:
    """A negated mention holds the rejected window, so the grammar must not also apply «не»."""

    def is_relevant(word: str) -> bool:
        is_negation = word == "не" and spans[0].polarity is Polarity.NEGATED
        has_clock = any(":" in span.text for span in spans)
        is_count = parse_number(word) is not None and (has_clock or not any(s.slot.endswith("time") for s in spans))
        return not is_negation and not is_count  # «з двох ранкових» has no two o'clock.

    return parse_hours(phrases.get_context_text(spans, is_relevant), exact=spans[0].scope is not Scope.TRIP)


def _resolve_airline(normalized: str, typed: str) -> EntityCandidates | None:
    gazetteer = load_gazetteer()
    match = gazetteer.find_airline(normalized)
    if match.score < 1 and typed.lower() != normalized:
        match = max(match, gazetteer.find_airline(typed.lower()), key=lambda candidate: candidate.score)
    if not match.codes:  # «польські авіалінії LOT»
        match = next((each for each in map(gazetteer.find_airline, normalized.split()) if each.score == 1), match)
    return EntityCandidates(match.codes) if match.codes else None


def _resolve_budget(spans: Sequence[Span], phrases: Phrases) -> Budget | None:
    # In «від 100 до 200 євро» the limit is the last amount.
    for span in reversed(spans):
        if span.slot == "fare_amount" and (money := parse_money(span.text)):
            currency = parse_currency(phrases.get_typed_text([span]).lower()) or money.currency
            is_total = any(options.is_for_all(other.text) for other in spans if other.slot == "fare_scope")
            return Budget(replace(money, currency=currency), is_total)
    return None
