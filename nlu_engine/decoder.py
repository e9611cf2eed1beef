"""Decoding logits into a prediction with calibrated confidences."""

import math
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from nlu_engine.context import NluContext
from nlu_engine.labels import OUTSIDE, Floats, Labels, Logits, get_role
from nlu_engine.prediction import NluPrediction, Polarity, Scope, Span, Tagging, Token
from nlu_engine.viterbi import TagPath, Viterbi, continues_span

RANKED_INTENT_COUNT = 10
ACT_THRESHOLD = 0.5
PATH_COUNT = 4
MIN_ALTERNATIVE_PROBABILITY = 0.01
MAX_ALTERNATIVE_WORD_COUNT = 40  # A longer message gets only its best path, which bounds its CPU time.

Temperature = Annotated[float, Meta(gt=0)]


class Calibration(Struct, frozen=True):
    """Temperatures for the two classifiers, and Platt scaling for spans. The defaults are the identity."""

    intent_temperature: Temperature = 1.0
    act_temperature: Temperature = 1.0
    span_slope: float = 1.0
    span_shift: float = 0.0
    # A span's confidence is that of its role, such as `party`, and not of its exact tag. Format 1 has only the latter.
    is_per_role: bool = False


def compute_softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def compute_log_odds(probability: float) -> float:
    return math.log((probability + 1e-7) / (max(1 - probability, 0) + 1e-7))


def _compute_sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, 80)))


def _compute_softmax(logits: list[float], temperature: float = 1.0) -> list[float]:
    """The softmax of a short list, where NumPy's call overhead would exceed the arithmetic."""
    maximum = max(logits)
    powers = [math.exp((logit - maximum) / temperature) for logit in logits]
    total = sum(powers)
    return [power / total for power in powers]


def _classify_span[T](logits: Floats, classes: tuple[T, ...]) -> tuple[T, float]:
    """The class with the highest mean probability over the rows of `logits`, and that mean."""
    totals = [sum(column) for column in zip(*map(_compute_softmax, logits.tolist()), strict=True)]
    return classes[totals.index(max(totals))], max(totals) / len(logits)


class Decoder:
    def __init__(self, labels: Labels, transitions: Floats, calibration: Calibration) -> None:
        self._labels = labels
        self._tag_count = len(labels.tags)
        self._viterbi = Viterbi(transitions)
        self._calibration = calibration
        roles = np.array([get_role(tag[2:]) for tag in labels.tags] if calibration.is_per_role else labels.tags)
        self._equivalent_tags = (roles[:, None] == roles).astype(np.float32)

    def decode_logits(
        self, text: str, words: tuple[Token, ...], logits: Logits, context: NluContext | None = None
    ) -> NluPrediction:
        intent_names = self._labels.intents
        sentence = logits.sentence.tolist()
        intents = _compute_softmax(sentence[: len(intent_names)], self._calibration.intent_temperature)
        ranking = sorted(zip(intent_names, intents, strict=True), key=itemgetter(1), reverse=True)
        act_probabilities = self._compute_act_probabilities(sentence[len(intent_names) :])
        top_act, *other_acts = sorted(act_probabilities.items(), key=itemgetter(1), reverse=True)
        acts = (top_act, *(act for act in other_acts if act[1] > ACT_THRESHOLD))
        is_short = len(words) <= MAX_ALTERNATIVE_WORD_COUNT
        best, *others = self._viterbi.decode_paths(logits.words[:, : self._tag_count], PATH_COUNT if is_short else 1)
        spans = tuple(self._decode_spans(words, logits.words, best.tags))
        alternatives = tuple(self._decode_alternatives(words, logits.words, spans, best, others)) if is_short else ()
        top_intents = tuple(ranking[:RANKED_INTENT_COUNT])
        return NluPrediction(text, words, top_intents, acts, spans, act_probabilities, context, alternatives)

    def _compute_act_probabilities(self, logits: list[float]) -> dict[str, float]:
        temperature = self._calibration.act_temperature
        if self._labels.multi_label_acts:
            probabilities = [_compute_sigmoid(logit / temperature) for logit in logits]
        else:
            probabilities = _compute_softmax(logits, temperature)
        return dict(zip(self._labels.acts, probabilities, strict=True))

    def _decode_alternatives(
        self, words: tuple[Token, ...], logits: Floats, spans: tuple[Span, ...], best: TagPath, others: list[TagPath]
    ) -> Iterator[Tagging]:
        """The other tag paths, and the best one with a negated or out-of-scope span taken as a value of the trip."""
        for path in others:
            if path.probability >= MIN_ALTERNATIVE_PROBABILITY:
                yield Tagging(tuple(self._decode_spans(words, logits, path.tags)), path.probability)
        polarities, scopes = self._labels.polarities, self._labels.scopes
        scope_offset = self._tag_count + len(polarities)
        for span, (start, end) in zip(spans, _find_span_ranges(best.tags), strict=True):
            if scopes and (span.polarity, span.scope) != (Polarity.AFFIRMED, Scope.TRIP):
                rows = logits[start:end]
                affirmed = compute_softmax(rows[:, self._tag_count : scope_offset])[
                    :, polarities.index(Polarity.AFFIRMED)
                ]
                in_trip = compute_softmax(rows[:, scope_offset:])[:, scopes.index(Scope.TRIP)]
                if (
                    probability := best.probability * float(affirmed @ in_trip) / len(rows)
                ) >= MIN_ALTERNATIVE_PROBABILITY:
                    value = replace(span, polarity=Polarity.AFFIRMED, scope=Scope.TRIP)
                    yield Tagging(tuple(value if each is span else each for each in spans), probability)

    def _decode_spans(self, words: tuple[Token, ...], logits: Floats, tags: list[int]) -> Iterator[Span]:
        labels, calibration = self._labels, self._calibration
        if not any(tags):
            return
        tag_probabilities = compute_softmax(logits[:, : self._tag_count])
        scope_offset = self._tag_count + len(labels.polarities)
        for start, end in _find_span_ranges(tags):
            rows = logits[start:end]
            polarity, probability = _classify_span(rows[:, self._tag_count : scope_offset], labels.polarities)
            scope = Scope.TRIP
            if labels.scopes:
                scope, scope_probability = _classify_span(rows[:, scope_offset:], labels.scopes)
                probability *= scope_probability
            # The least probable tag and the probability that the span ends here also count.
            equivalents = self._equivalent_tags
            probability *= min(float(tag_probabilities[i] @ equivalents[tags[i]]) for i in range(start, end))
            if end < len(words):
                probability *= 1 - tag_probabilities.item(end, tags[start] + 1)
            log_odds = calibration.span_slope * compute_log_odds(probability) + calibration.span_shift
            yield Span(
                start=words[start].start,
                end=words[end - 1].end,
                slot=labels.slots[tags[start] // 2],
                text=_join_tokens(words[start:end]),
                confidence=_compute_sigmoid(log_odds),
                polarity=polarity,
                scope=scope,
            )


def _find_span_ranges(tags: list[int]) -> Iterator[tuple[int, int]]:
    """The half-open range of word indices of each span."""
    for start, tag in enumerate(tags):
        if tag != OUTSIDE and not continues_span(tag):
            end = start + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield start, end


def _join_tokens(tokens: tuple[Token, ...]) -> str:
    """Keep «нью-йорк» whole, but separate two words that were typed without a space."""
    text = tokens[0].text
    for previous, token in pairwise(tokens):
        needs_space = previous.end < token.start or (previous.text[-1:].isalpha() and token.text[:1].isalpha())
        text += f" {token.text}" if needs_space else token.text
    return text
