"""The filters that templates may use."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from importlib.resources import files
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from msgspec import Struct

from bot.nlg.grammar import FROM, IN, format_plural
from common.yaml_files import read_yaml
from flights.offers import Leg
from nlu_engine.gazetteer import Place, load_gazetteer
from nlu_engine.values import DateRange

RESPONSES = files("leleka_responses")
NO_BREAK = "\u00a0"


class Words(Struct, frozen=True):
    months: list[str]
    weekdays: list[str]
    currencies: dict[str, str]


WORDS = read_yaml(RESPONSES / "words.yaml", Words)


def decline_place(place: Place, case: str) -> str:
    """An airport is named after its city, which takes the case: «Лондона (Лутон)»."""
    city = load_gazetteer().places[place.city]
    form: str = getattr(city, case)
    return form if place.name == city.name else f"{form} ({place.name})"


def format_destination(place: Place) -> str:
    takes_na = load_gazetteer().places[place.city].takes_na
    return f"на {decline_place(place, 'accusative')}" if takes_na else f"до {decline_place(place, 'genitive')}"


def format_location(place: Place) -> str:
    return f"{'на' if load_gazetteer().places[place.city].takes_na else IN} {decline_place(place, 'locative')}"


def get_country_name(place: Place) -> str:
    country = load_gazetteer().countries.get(place.country)
    return country.name if country else place.country


def get_city(code: str) -> Place | None:
    """A live source may connect through an airport that the gazetteer lacks."""
    gazetteer = load_gazetteer()
    return gazetteer.places[gazetteer.airports[code].city] if code in gazetteer.airports else None


def format_airport(code: str) -> str:
    city = get_city(code)
    return f"{city.name} {code}" if city else code


def format_airport_location(code: str) -> str:
    city = get_city(code)
    return format_location(city) if city else f"{IN} {code}"


def get_airline_name(code: str) -> str:
    known = load_gazetteer().airlines.get(code)
    return known.name if known else code


@pass_context
def format_day(context: Context, day: date) -> str:
    """The year shows only when it is not this one."""
    return f"{day.day} {WORDS.months[day.month - 1]}" + ("" if day.year == context["today"].year else f" {day.year}")


@pass_context
def format_date_range(context: Context, span: DateRange) -> str:
    first, last = span.first, span.last
    if first == last:
        return f"{format_day(context, first)} ({format_weekday(first)})"
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{format_day(context, last)}"
    return f"{format_day(context, first)} – {format_day(context, last)}"


def format_weekday(day: date) -> str:
    return WORDS.weekdays[day.weekday()]


def format_time(value: datetime | time) -> str:
    return f"{value.hour:02}:{value.minute:02}"


def format_duration(length: timedelta) -> str:
    hours, minutes = divmod(int(length.total_seconds()) // 60, 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "год"), (minutes, "хв")) if count)


def format_money(amount: Decimal, currency: str) -> str:
    digits = f"{amount:,.2f}".removesuffix(".00").replace(",", NO_BREAK).replace(".", ",")
    return f"{digits}{NO_BREAK}{WORDS.currencies.get(currency, currency)}"


def join_items(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} та {last}" if others else last


def format_airport_name(code: str) -> str:
    """«Лондон, Лутон (LTN)»."""
    city, airport = get_city(code), load_gazetteer().airports.get(code)
    return f"{', '.join(dict.fromkeys((city.name, airport.name)))} ({code})" if city and airport else code


def format_flight_numbers(leg: Leg) -> str:
    return " + ".join(f"{segment.airline} {segment.number}" for segment in leg.segments)


def format_day_offset(leg: Leg) -> str:
    """« (+1 дн.)» for an arrival on another day, by the local calendars at both ends."""
    offset = (leg.arrives.date() - leg.departs.date()).days
    return f" ({offset:+} дн.)" if offset else ""


FILTERS: dict[str, Callable[..., Any]] = {
    "name": lambda place: decline_place(place, "name"),
    "genitive": lambda place: decline_place(place, "genitive"),
    "accusative": lambda place: decline_place(place, "accusative"),
    "from": lambda place: f"{FROM} {decline_place(place, 'genitive')}",
    "to": format_destination,
    "in": format_location,
    "at": format_airport_location,
    "short_day": lambda day: f"{day.day:02}.{day.month:02}",
    "digits": lambda day: f"{day:%d.%m.%Y}",
    "airport": format_airport,
    "airport_name": format_airport_name,
    "airline": get_airline_name,
    "airlines": lambda leg: " + ".join(dict.fromkeys(get_airline_name(segment.airline) for segment in leg.segments)),
    "country": get_country_name,
    "flights": format_flight_numbers,
    "day": format_day,
    "days": format_date_range,
    "day_offset": format_day_offset,
    "weekday": format_weekday,
    "clock": format_time,
    "duration": format_duration,
    "money": format_money,
    "listed": join_items,
    "plural": format_plural,
}
