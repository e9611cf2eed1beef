"""One value for each variable that a template may use. A name has the same type in every template."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from bot.agency import AgencySettings
from flights.offers import Leg, Segment
from nlu_engine.gazetteer import Place, load_gazetteer
from nlu_engine.values import DateRange

PLACES = ("place", "origin", "destination")
COUNTS = ("count", "total", "children", "km", "length")
TEXTS = ("text", "trip", "route", "price", "source", "code", "given_name", "surname")


def create_sample_values(place: Place | None = None, count: int = 2) -> dict[str, Any]:
    place = place or load_gazetteer().places["WAW"]
    day = date(2030, 5, 14)
    moment = datetime.combine(day, time(6, 40), UTC)
    leg = Leg((Segment("LO", count, "WAW", "LHR", moment, moment + timedelta(minutes=count)),))
    return {
        **dict.fromkeys(PLACES, place),
        **dict.fromkeys(COUNTS, count),
        **dict.fromkeys(TEXTS, "текст"),
        **dict.fromkeys(("day", "today"), day),
        **dict.fromkeys(("clock", "until"), moment.time()),
        "agency": AgencySettings(),
        "amount": Decimal(count),
        "places": [place],
        "items": ["один", "два"],
        "days": DateRange(day, day + timedelta(days=count)),
        "moment": moment,
        "currency": "EUR",
        "airports": ["WAW", "PVD"],
        "dates": [day],
        "airline": "LO",
        "airlines": ["LO", "W6"],
        "leg": leg,
        "legs": [leg, leg],
        "durations": [timedelta(minutes=count)],
    }
