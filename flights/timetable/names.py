"""Parsers of the cells that hold flight numbers, airports and cabins. Each raises `CellError`."""

import re
from functools import lru_cache

from flights.spelling import normalize_code
from flights.timetable.messages import CellError, format_message, quote_text
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars import options
from nlu_engine.values import Cabin

MAX_SUGGESTION_COUNT = 6
MAX_ROUTE_SEPARATOR_COUNT = 6

_FLIGHT_NUMBER = re.compile(r"([A-Z]{3}|[A-Z][A-Z0-9]|[0-9][A-Z])([0-9]{1,4})")
_ROUTE_SEPARATOR = re.compile(r" ?(?:->|[–—→>/]) ?| - ")


def parse_flight_number(text: str) -> tuple[str, int]:
    """Return the airline's code and the number."""
    if (match := _FLIGHT_NUMBER.fullmatch(normalize_code(text))) is None or "/" in text:
        raise CellError("invalid_flight_number")
    return match[1], int(match[2])


@lru_cache(maxsize=4096)
def parse_airport(text: str) -> str:
    """Return the IATA code. A misspelt name, or one with several airports, is an error that lists the candidates."""
    gazetteer = load_gazetteer()
    if text.isupper() and normalize_code(text) in gazetteer.airports:
        return normalize_code(text)
    match = gazetteer.find_place(text)
    airports = list(dict.fromkeys(airport for code in match.codes for airport in gazetteer.places[code].airports))
    # WAW, alone or beside the name, is the airport and not its city.
    written_codes = [code for code in airports if code in re.split(r"\W+", text.upper())]
    if match.score == 1 and len(candidates := written_codes or airports) == 1:
        return candidates[0]
    if not airports:
        raise CellError("no_airport" if match.score == 1 else "unknown_airport")
    suggestions = format_message("or").join(
        f"{code} ({gazetteer.airports[code].name})" for code in airports[:MAX_SUGGESTION_COUNT]
    )
    raise CellError("ambiguous_airport" if match.score == 1 else "misspelt_airport", options=suggestions)


def parse_route(text: str) -> tuple[str, str]:
    """Return the origin and the destination. A bare hyphen may also be part of a name: «Жешув-Шарм-ель-Шейх»."""
    separators = list(_ROUTE_SEPARATOR.finditer(text))
    if len(separators) > 1 or len(separators := separators or list(re.finditer("-", text))) > MAX_ROUTE_SEPARATOR_COUNT:
        raise CellError("invalid_route")
    routes = set()
    for separator in separators:
        try:
            routes.add((_parse_endpoint(text[: separator.start()]), _parse_endpoint(text[separator.end() :])))
        except CellError:
            if len(separators) == 1:
                raise
    if len(routes) != 1:
        raise CellError("invalid_route")
    return routes.pop()


def _parse_endpoint(text: str) -> str:
    try:
        return parse_airport(text.strip())
    except CellError as error:
        raise CellError("invalid_route_end", text=quote_text(text), error=error) from None


def parse_cabin(text: str) -> Cabin:
    if (cabin := options.parse_cabin(text)) is None:
        raise CellError("invalid_cabin")
    return cabin
