"""What surrounds a request: more details, courtesy, emoji, and the marks between the ends of a bare route."""

import random
from collections.abc import Iterable, Sequence

from nlu_engine.prediction import Polarity
from training.nlu.example import Example
from training.nlu.segments import TextSegment, split_example

_LENGTHEN, _OPEN, _CLOSE, _EMOJI, _ROUTE_MARK = 0.12, 0.07, 0.05, 0.04, 0.5

_OPENINGS = (
    "Привіт! ", "привіт ", "Добрий день, ", "доброго дня ", "Добрий вечір! ", "доброго ранку, ", "Вітаю! ",
    "Здрастуйте, ", "Перепрошую, ", "вибачте ", "будь ласка ", "слухай, ", "ну ", "ой, ", "Здравствуйте, ", "хм, ",
)  # fmt: skip
_CLOSINGS = (" будь ласка", ", будь ласка", ", дякую", ". Дякую!", " пліз", " пожалуйста", ", якщо можна", " плз")
_EMOJIS = ("✈️", "🙂", "😊", "🙏", "🛫", "🌴", "😅", "🤔", "🇺🇦", "❤️", "🧳", ")", "))", ":)")
_ROUTE_MARKS = ("-", " - ", " — ", "–", " ", " ", " → ", "->", " > ", "/", " ✈️ ")
# A greeting or thanks beside these would change the act, or make it ambiguous.
_BARE_ACTS = ("greet", "thank", "bye", "yes", "no", "any", "remark")

# What a turn may add to a request, by the start of the slot's name. No topic may be in both.
_TOPICS = {
    "fromloc": "origin", "toloc": "destination", "stoploc": "stops", "flight_stop": "stops", "connect": "stops",
    "depart_date": "days", "return_date": "days", "arrive_date": "days", "round_trip": "way",
    "depart_time": "hours", "return_time": "hours", "arrive_time": "hours", "party": "party",
    "class_type": "cabin", "economy": "cabin", "airline_name": "airline", "airline_code": "airline",
    "cost_relative": "price", "fare_amount": "price", "fare_scope": "price",
}  # fmt: skip
_ONLY_IN_CONTEXT = ("shift", "added")


class Framer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._details = [
            segments
            for segments in (split_example(e) for e in examples if e.act == "value" and not e.context)
            if _is_detail_turn(segments)
        ]

    def append_detail(self, segments: list[TextSegment], example: Example, rng: random.Random) -> list[TextSegment]:
        """Follow a request with a turn that answers what it left open."""
        is_search = example.act == "inform" and example.intent in ("flight", "airfare")
        if not (is_search and self._details and rng.random() < _LENGTHEN):
            return segments
        detail, taken = rng.choice(self._details), _get_topics(segments)
        if any(segment.slot.startswith(("return_", "arrive_")) for segment in segments):
            taken |= {"days", "hours"}  # After «назад», a bare date or hour would be the return's.
        if taken & _get_topics(detail):
            return segments
        ending = segments[-1].text.rstrip()
        joint = " " if ending.endswith((".", "?", "!")) else rng.choice((", ", ", ", " ", ". "))
        return [*segments[:-1], TextSegment(ending + joint + detail[0].text), *detail[1:]]

    def add_framing(self, segments: list[TextSegment], example: Example, rng: random.Random) -> list[TextSegment]:
        segments = _vary_route_mark(segments, rng)
        is_scrap = example.act == "out_of_scope" and " " not in example.text
        if example.act not in _BARE_ACTS and not is_scrap:
            if rng.random() < _OPEN:
                segments[0] = TextSegment(rng.choice(_OPENINGS) + segments[0].text)
            if rng.random() < _CLOSE:
                segments[-1] = TextSegment(segments[-1].text.rstrip(".!") + rng.choice(_CLOSINGS))
        if rng.random() < _EMOJI:
            segments[-1] = TextSegment(segments[-1].text + rng.choice(("", " ")) + rng.choice(_EMOJIS))
        return segments


def _vary_route_mark(segments: list[TextSegment], rng: random.Random) -> list[TextSegment]:
    varied = list(segments)
    for index in range(2, len(segments) - 1, 2):
        lead, origin, between, destination = segments[index - 2 : index + 2]
        is_route = origin.slot.startswith("fromloc") and destination.slot.startswith("toloc")
        is_bare = not any(map(str.isalnum, between.text)) and not lead.text.lower().endswith(("з ", "зі ", "від "))
        if is_route and is_bare and rng.random() < _ROUTE_MARK:
            varied[index] = TextSegment(rng.choice(_ROUTE_MARKS))
    return varied


def _get_topics(segments: Iterable[TextSegment]) -> set[str]:
    return {_TOPICS.get(segment.slot.partition(".")[0], "other") for segment in segments if segment.slot}


def _is_detail_turn(segments: list[TextSegment]) -> bool:
    """A short turn that only gives values whose roles are plain. A «квиток» would turn `flight` into `airfare`."""
    spans = segments[1::2]
    return (
        bool(spans)
        and "other" not in _get_topics(spans)
        and all(span.polarity is Polarity.AFFIRMED and span.kind not in _ONLY_IN_CONTEXT for span in spans)
        and sum(len(segment.text.split()) for segment in segments[::2]) <= len(spans) + 1
        and not any(word in segment.text.lower() for segment in segments for word in ("квит", "білет", "билет"))
    )
