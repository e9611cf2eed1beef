"""Resolves the place spans of one role. A city, its airport and its country together are one place."""

from collections.abc import Sequence

from msgspec.structs import replace

from nlu_engine.frame import EntityCandidates, Mention, SemanticFrame, Slot
from nlu_engine.gazetteer import Match, load_gazetteer
from nlu_engine.prediction import Span

MAX_PLACE_COUNT = 8
MAX_CODE_LENGTH = 3

type ResolvedPlace = tuple[Span, Match]


def resolve_places(spans: Sequence[Span], text: str) -> list[ResolvedPlace]:
    """One item for each distinct place that `spans` name in the message `text`."""
    places: list[ResolvedPlace] = []
    for span in _merge_split_names(spans[:MAX_PLACE_COUNT]):
        place = span, _match_place(span.text, text[span.start : span.end].lower())
        if span.slot.endswith("airport_name") and not place[1].codes:
            place = span, load_gazetteer().find_airport_by_suffix(span.text)
        if places and (merged := _merge_nested_places(places[-1], place)):
            places[-1] = merged
        else:
            places.append(place)
    return places


def find_listed_places(frame: SemanticFrame) -> tuple[Mention, ...]:
    """The first word of a short message that is exactly a place's name, for an answer in which no span was found."""
    words = frame.prediction.words if frame.prediction else ()
    for word in words if len(words) <= MAX_PLACE_COUNT else ():
        if len(word.text) > MAX_CODE_LENGTH and (match := load_gazetteer().find_place(word.text)).score == 1:
            return (Mention(Slot.PLACE, EntityCandidates(match.codes), frame.confidence, text=word.text),)
    return ()


def is_in_country(town: Span, country: Span) -> bool:
    gazetteer = load_gazetteer()
    record = gazetteer.find_country(country.text) if country.slot.endswith("state_name") else None
    codes = gazetteer.find_place(town.text).codes
    return record is not None and any(gazetteer.places[code].country == record.code for code in codes)


def _merge_split_names(spans: Sequence[Span]) -> list[Span]:
    """The model may split «Сату-Маре» into two spans, as it would a route."""
    merged: list[Span] = []
    for span in spans:
        if merged and span.start - merged[-1].end <= 1:
            name = f"{merged[-1].text}-{span.text.lstrip('-')}"
            if load_gazetteer().find_place(name).score == 1:
                merged[-1] = replace(merged[-1], end=span.end, text=name)
                continue
        merged.append(span)
    return merged


def _match_place(normalized: str, typed: str) -> Match:
    gazetteer = load_gazetteer()
    match = gazetteer.find_place(normalized)
    if match.score < 1 and typed != normalized:
        # Spelling correction may have corrupted a foreign name.
        match = max(match, gazetteer.find_place(typed), key=lambda candidate: candidate.score)
    return match if match.codes else replace(gazetteer.find_clipped_place(normalized), alternatives=match.alternatives)


def _merge_nested_places(first: ResolvedPlace, second: ResolvedPlace) -> ResolvedPlace | None:
    """The narrower of two places, when it lies inside the other."""
    gazetteer = load_gazetteer()
    for (inner_span, inner), (outer_span, outer) in ((first, second), (second, first)):
        country = gazetteer.find_country(outer_span.text)
        codes = tuple(
            code
            for code in inner.codes
            if gazetteer.places[code].city in outer.codes
            or (country is not None and gazetteer.places[code].country == country.code)
        )
        if codes and gazetteer.find_country(inner_span.text) is None:
            return inner_span, replace(inner, codes=codes)
    return None
