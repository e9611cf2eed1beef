"""Builds frames from labelled messages, as if the model had predicted the labels."""

import re

from nlu_engine.interpret import build_frame
from nlu_engine.prediction import NluPrediction, Polarity, Scope, Span
from nlu_engine.ukrainian import read_words

ANNOTATION = re.compile(r"\[([^]]+)]\(([@#*]?)([!~]?)([\w.]+)\)")
SCOPES = {"": Scope.TRIP, "@": Scope.OFFER, "#": Scope.BOOKING, "*": Scope.MENTIONED}
POLARITIES = {"": Polarity.AFFIRMED, "!": Polarity.NEGATED, "~": Polarity.CLEARED}


def build_gold_frame(annotated, acts="value"):
    return build_frame(build_gold_prediction(annotated, acts))


def build_gold_prediction(annotated, acts):
    """`annotated` has the corpus's inline spans. `acts` are joined with `+`, and a runner-up follows a `/`."""
    text = ANNOTATION.sub(r"\1", annotated)
    tokens = read_words(text)
    spans = []
    for match in ANNOTATION.finditer(annotated):
        start = len(ANNOTATION.sub(r"\1", annotated[: match.start()]))
        end = start + len(match[1])
        normalized = " ".join(token.text for token in tokens if start <= token.start < end)
        spans.append(Span(start, end, match[4], normalized, 1.0, POLARITIES[match[3]], SCOPES[match[2]]))
    acts, _, runner_up = acts.partition("/")
    scored_acts = tuple((act, 0.6 if runner_up else 0.95) for act in acts.split("+"))
    probabilities = dict(scored_acts) | ({runner_up: 0.3} if runner_up else {})
    return NluPrediction(text, tokens, (("none", 1.0),), scored_acts, tuple(spans), probabilities)


def resolve_values(annotated, acts="value"):
    return [mention.value for mention in build_gold_frame(annotated, acts).mentions]
