"""The trip as text."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from bot.nlg.filters import WORDS
from bot.nlg.templates import TemplateRenderer
from nlu_engine.frame import Budget
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.values import TimeWindow
from policies.ranking import get_budget_currency
from policies.state.trip import ALTERNATIVE_FIELDS, ENDPOINT_SLOTS, Party, Trip

ALL_FIELDS = tuple(name for name in Trip.__struct_fields__ if name not in ALTERNATIVE_FIELDS.values())


def _describe_route(templates: TemplateRenderer, trip: Trip, slots: Collection[str] = ENDPOINT_SLOTS) -> str:
    places = load_gazetteer().places
    return " ".join(
        templates.render_template(
            "field.either",
            items=[templates.render_template(f"field.{slot}", place=places[code]) for code in trip.get_places(slot)],
        )
        for slot in ENDPOINT_SLOTS
        if slot in slots and trip[slot]
    )


def describe_trip(templates: TemplateRenderer, trip: Trip, fields: Collection[str] = ALL_FIELDS) -> str:
    parts = (
        _describe_field(templates, trip, name) for name in ALL_FIELDS if name in fields and name not in ENDPOINT_SLOTS
    )
    return ", ".join(filter(None, (_describe_route(templates, trip, fields), *parts)))


def describe_change(templates: TemplateRenderer, old: Trip, new: Trip, omitted_fields: Collection[str] = ()) -> str:
    """What the last message set, and the limits that it lifted."""
    changed = [name for name in ALL_FIELDS if getattr(old, name) != getattr(new, name) and name not in omitted_fields]
    return ", ".join(
        filter(None, (describe_trip(templates, new, changed), *_describe_dropped(templates, new, changed)))
    )


def _describe_dropped(templates: TemplateRenderer, trip: Trip, changed: list[str]) -> Iterator[str]:
    for name in changed:
        is_replaced = (name == "return_date" and trip.round_trip is not None) or (name == "via" and trip.nonstop)
        if getattr(trip, name) is None and not is_replaced and templates.has_template(f"dropped.{name}"):
            yield templates.render_template(f"dropped.{name}")


def _describe_field(templates: TemplateRenderer, trip: Trip, name: str) -> str:
    value = getattr(trip, name)
    if value is None or value == ():
        return ""
    template, places = f"field.{name}", load_gazetteer().places
    match name, value:
        case "stay", _ if trip.return_date:
            return ""
        case "stay", _:
            return templates.render_template(template if value else "field.same_day", count=value)
        case "round_trip", _:
            return (
                templates.render_template(template)
                if trip.lacks_return
                else ""
                if value
                else templates.render_template("field.one_way")
            )
        case "date", _ if trip.alternative_dates:
            return templates.render_template(
                "field.either",
                items=[templates.render_template(template, days=days) for days in trip.alternative_dates],
            )
        case "layover", _:
            return templates.render_template(template, durations=[timedelta(minutes=value)])
        case "via", _:
            return templates.render_template(template, place=places[value])
        case (("cabin" | "sort"), _):
            return templates.render_template(f"{template}.{value}")
        case "avoided_places", _:
            return templates.render_template(template, places=[places[code] for code in value])
        case "avoided_days", _:
            return templates.render_template(
                template, items=[templates.render_template("field.date", days=days) for days in value]
            )
        case "avoided_weekdays", _:
            return templates.render_template("field.avoided_days", items=[WORDS.weekdays[weekday] for weekday in value])
        case _, Party():
            return _describe_party(templates, value)
        case _, Budget(limit, for_all):
            template = "field.budget_for_all" if for_all else template
            return templates.render_template(template, amount=limit.amount, currency=get_budget_currency(value))
        case _, TimeWindow(after, before):
            side = "before" if after is None else "after" if before is None else "between"
            return templates.render_template(
                template, text=templates.render_template(f"hours.{side}", clock=after, until=before)
            )
    return templates.render_template(template, days=value, day=value, airline=value, airlines=value)


def _describe_party(templates: TemplateRenderer, party: Party) -> str:
    if not party.children:
        return templates.render_template("field.passengers", count=party.adults)
    ages = [templates.render_template("field.age" if age else "field.infant", count=age) for age in party.ages]
    return templates.render_template("field.family", count=party.adults, children=party.children, items=ages)
