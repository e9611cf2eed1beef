"""The state as others see it: the model, `chat --json`, and the slots of the operator's actions."""

from typing import Any

from nlu_engine.context import NluContext, Phase, Prompt
from policies.actions import CONFIRMATION_ACTIONS, FORM_ACTIONS, RELAXATIONS, Action
from policies.state.dialogue import DialogueState
from policies.state.trip import ESSENTIAL_SLOTS, Trip
from policies.tracking.form import get_missing_detail
from policies.tracking.passports import PASSPORT_SLOTS
from policies.tracking.roles import get_requested_slot

PROMPT_NAMES = {
    **dict.fromkeys(CONFIRMATION_ACTIONS, "confirmation"),
    **dict.fromkeys(RELAXATIONS, "relaxation"),
    Action.REQUEST_AGES: "child_ages",
    Action.REQUEST_CHANGE: "change",
    Action.REPORT_NO_ROUTE: "change",
    Action.COMPARE_AIRPORTS: "airport",
    Action.REQUEST_NAME: "name",
    Action.REQUEST_PHONE: "phone",
    Action.CONFIRM_HOLD: "hold",
}

SERIALIZED_TRIP_FIELDS = frozenset(
    {"origin", "destination", "via", "date", "date_to", "return_date", "stay_days", "passengers", "children"}
    | {
        "child_ages",
        "cabin",
        "nonstop",
        "airline",
        "avoided_airlines",
        "baggage",
        "max_layover_minutes",
        "sort",
        "max_price",
        "currency",
    }
    | {
        "max_price_for_all",
        *(f"{leg}_{side}" for leg in ("depart", "arrive", "return") for side in ("after", "before")),
    }
)


def get_prompt_name(state: DialogueState) -> str | None:
    """What the next message is expected to answer: `asks` in `chat --json`."""
    action = state.pending_action
    if state.digression:
        return state.digression.prompt
    if action in PROMPT_NAMES:
        return PROMPT_NAMES[action]
    slot = get_missing_detail(state) if action is Action.REQUEST_DETAIL else get_requested_slot(state)
    return slot and slot.value


def build_nlu_context(state: DialogueState) -> NluContext:
    action, name = state.pending_action, get_prompt_name(state)
    if action is Action.OFFER_CANDIDATES and not state.digression:
        name = Prompt.AIRPORT
    elif name in PASSPORT_SLOTS:  # The model was not trained on these prompts, and this is the nearest one.
        name = Prompt.EMAIL
    prompt = Prompt(name) if name and name in Prompt else Prompt.CONFIRMATION if name else Prompt.NONE
    filled = {slot.value for slot in ESSENTIAL_SLOTS if state.trip[slot] is not None} - {prompt}
    if prompt is Prompt.HOLD:
        phase = Phase.FINAL
    elif action in FORM_ACTIONS and not state.digression:
        phase = Phase.FORM
    elif prompt in (Prompt.OFFER, Prompt.RELAXATION):
        phase = Phase.OFFERS
    elif state.bookings and prompt in (Prompt.NONE, Prompt.BOOKING, Prompt.CANCELLATION):
        phase = Phase.BOOKED
    else:
        phase = Phase.COLLECTING if filled else Phase.NO_TRIP
    return NluContext(phase, prompt, frozenset(filled | {"booking"} if state.bookings else filled))


def serialize_trip(trip: Trip) -> dict[str, Any]:
    """Only what the user has said."""
    days, party, budget = trip.date, trip.passengers, trip.budget
    fields: dict[str, Any] = {
        "origin": trip.origin,
        "destination": trip.destination,
        "via": trip.via,
        "date": days and days.first.isoformat(),
        "date_to": days.last.isoformat() if days and trip.is_flexible else None,
        "return_date": trip.return_date and trip.return_date.isoformat(),
        "stay_days": trip.stay,
        "passengers": party and party.size,
        "children": (party and party.children) or None,
        "child_ages": list(party.ages) if party and party.ages else None,
        "cabin": trip.cabin,
        "nonstop": trip.nonstop,
        "airline": trip.airline,
        "avoided_airlines": list(trip.avoided_airlines) or None,
        "sort": trip.sort,
        "baggage": trip.baggage,
        "max_layover_minutes": trip.layover,
    }
    if budget:
        amount = budget.limit.amount
        fields["max_price"] = int(amount) if amount == int(amount) else float(amount)
        fields["currency"] = budget.limit.currency
        fields["max_price_for_all"] = budget.for_all or None
    for name, hours in (("depart", trip.hours), ("arrive", trip.arrival_hours), ("return", trip.return_hours)):
        for side, clock in (("after", hours.after), ("before", hours.before)) if hours else ():
            fields[f"{name}_{side}"] = None if clock is None else f"{clock:%H:%M}"
    return {name: value for name, value in fields.items() if value is not None}
