"""Repairs a prediction where the typed text contradicts it: English words, split amounts and short dates."""

import re
from itertools import islice

from msgspec.structs import replace

from nlu_engine.frame import ATTRIBUTE_QUESTIONS, Act
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars.dates import parse_date
from nlu_engine.grammars.money import ISO_CURRENCY_CODES
from nlu_engine.grammars.vocabulary import is_latin_grammar_word
from nlu_engine.prediction import NluPrediction, Scope, Span, Token
from nlu_engine.resolvers.contacts import find_phone
from nlu_engine.resolvers.names import NAME_LABELS
from nlu_engine.resolvers.offer_words import label_offer_words
from nlu_engine.resolvers.span_agreement import reconcile_spans

MAX_SPAN_COUNT = 64  # Later spans are dropped, which bounds the CPU time of one message.

_PHONE_SHAPE = re.compile(r"\+?(?:[ ()]*[0-9]){10,13}")
_ORIGIN_PREPOSITION = re.compile(r"\b(?:зі?|[іи]з|со?|від) $", re.IGNORECASE)
_AMOUNT = re.compile(r"(?<![\w.,])(?P<number>[0-9]{1,9}(?:[.,][0-9]{1,2})?)(?![0-9])(?: ?(?P<code>[A-Za-z]{3})\b)?")


def repair_prediction(prediction: NluPrediction) -> NluPrediction:
    tokens = tuple(_restore_token(token, prediction.text) for token in prediction.words)
    spans = _merge_amounts([_relabel_span(span, prediction) for span in prediction.spans[:MAX_SPAN_COUNT]], prediction)
    spans = reconcile_spans(label_offer_words(prediction, spans), tokens, prediction.text, prediction.act)
    if tokens == prediction.words and tuple(spans) == prediction.spans:
        return prediction
    return replace(prediction, words=tokens, spans=tuple(_rebuild_text(span, tokens) for span in spans))


def _restore_token(token: Token, text: str) -> Token:
    """Normalization reads a word such as "Friday" as romanized Ukrainian."""
    typed = text[token.start : token.end].lower()
    return replace(token, text=typed) if typed != token.text and is_latin_grammar_word(typed) else token


def _relabel_span(span: Span, prediction: NluPrediction) -> Span:
    """«8 авг» is a date, though it has the shape of «8 осіб». Ten digits are no date, and no name is only mentioned."""
    if span.slot in NAME_LABELS and span.scope is Scope.MENTIONED and prediction.act != Act.REMARK:
        has_new_name = any(each.slot in NAME_LABELS and each.scope is Scope.TRIP for each in prediction.spans)
        return replace(span, scope=Scope.BOOKING if has_new_name else Scope.TRIP)
    if span.slot == "offer" and span.scope is Scope.MENTIONED and prediction.act in ATTRIBUTE_QUESTIONS:
        return replace(span, scope=Scope.OFFER)
    if (
        span.slot.endswith("_date.period")
        and not parse_date(span.text)
        and load_gazetteer().find_place(span.text).codes
    ):
        # «на Сонячний Берег» has the shape of «на травневі свята».
        is_origin = _ORIGIN_PREPOSITION.search(prediction.text, 0, span.start)
        return replace(span, slot="fromloc.city_name" if is_origin else "toloc.city_name")
    typed = prediction.text[span.start : span.end]
    if span.slot != "phone" and _PHONE_SHAPE.fullmatch(typed) and find_phone(typed):
        return replace(span, slot="phone", scope=Scope.TRIP)
    phrase = parse_date(span.text) if span.slot.startswith("party.") and span.text[:1].isdecimal() else None
    return replace(span, slot="depart_date.date") if phrase and phrase.start.day and phrase.start.month else span


def _merge_amounts(spans: list[Span], prediction: NluPrediction) -> list[Span]:
    """Make one `fare_amount` span of «7,5 тисяч», which the model may split, and of a number with an ISO code."""
    boundaries = {offset for token in prediction.words for offset in (token.start, token.end)}
    for match in islice(_AMOUNT.finditer(prediction.text), MAX_SPAN_COUNT):
        parts = [span for span in spans if span.start < match.end() and match.start() < span.end]
        code = (match["code"] or "").upper()
        is_amount = any(span.slot == "fare_amount" for span in parts)
        # MAD is also Madrid, and "all" an English word.
        is_code = match["code"] == code and code not in load_gazetteer().places
        has_currency = code in ISO_CURRENCY_CODES and (is_amount or is_code)
        end = match.end() if has_currency else match.end("number")
        parts = [span for span in parts if span.start < end]
        if parts and (has_currency or is_amount) and boundaries >= {match.start(), end}:
            start, end = min(match.start(), parts[0].start), max(end, parts[-1].end)
            merged = replace(parts[0], start=start, end=end, slot="fare_amount")
            spans = [merged if span is parts[0] else span for span in spans if span not in parts[1:]]
    return spans


def _rebuild_text(span: Span, tokens: tuple[Token, ...]) -> Span:
    return replace(span, text=" ".join(token.text for token in tokens if span.start <= token.start < span.end))
