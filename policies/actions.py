"""What the bot can do next, and what it then waits for."""

from enum import StrEnum

from nlu_engine.frame import Slot


class Action(StrEnum):
    """A reply first echoes what was just understood, so going on without a `CONFIRM_…` confirms implicitly."""

    REQUEST_ORIGIN = "request_origin"
    REQUEST_DESTINATION = "request_destination"
    REQUEST_DATE = "request_date"
    REQUEST_PASSENGERS = "request_passengers"
    REQUEST_RETURN = "request_return"
    REQUEST_AGES = "request_ages"
    REQUEST_CHANGE = "request_change"
    OFFER_CANDIDATES = "offer_candidates"
    CONFIRM_ORIGIN = "confirm_origin"
    CONFIRM_DESTINATION = "confirm_destination"
    CONFIRM_DATE = "confirm_date"
    CONFIRM_PASSENGERS = "confirm_passengers"
    CONFIRM_TRIP = "confirm_trip"
    SEARCH = "search"
    NARROW = "narrow"
    SHOW_OFFERS = "show_offers"
    COMPARE_AIRPORTS = "compare_airports"
    RELAX_BUDGET = "relax_budget"
    RELAX_AIRLINE = "relax_airline"
    RELAX_NONSTOP = "relax_nonstop"
    RELAX_HOURS = "relax_hours"
    RELAX_VIA = "relax_via"
    RELAX_CABIN = "relax_cabin"
    RELAX_DATE = "relax_date"
    RELAX_ALL = "relax_all"
    RELAX_BAGGAGE = "relax_baggage"
    RELAX_LAYOVER = "relax_layover"
    REPORT_NOTHING = "report_nothing"
    REPORT_NO_ROUTE = "report_no_route"
    REQUEST_NAME = "request_name"
    REQUEST_PHONE = "request_phone"
    REQUEST_DETAIL = "request_detail"
    CONFIRM_HOLD = "confirm_hold"
    HOLD = "hold"
    OFFER_HELP = "offer_help"
    OFFER_PERSON = "offer_person"
    WAIT = "wait"
    ASSUME_ADULT = "assume_adult"
    ASSUME_DATES = "assume_dates"
    OMIT_ECHO = "omit_echo"
    REQUEST_OPEN = "request_open"  # Every missing field in one question, with no buttons.
    REVIEW_TRIP = "review_trip"  # `CONFIRM_TRIP` for a trip with no low-confidence value.
    OFFER_TOP_TWO = "offer_top_two"
    RECOMMEND_OFFER = "recommend_offer"
    SUGGEST_DAY = "suggest_day"
    SUGGEST_AIRPORT = "suggest_airport"
    SUGGEST_WATCH = "suggest_watch"
    SUGGEST_MANAGER = "suggest_manager"


REQUESTS = {
    Action.REQUEST_ORIGIN: Slot.ORIGIN,
    Action.REQUEST_DESTINATION: Slot.DESTINATION,
    Action.REQUEST_DATE: Slot.DATE,
    Action.REQUEST_PASSENGERS: Slot.PASSENGERS,
}
CONFIRMATIONS = {
    Action.CONFIRM_ORIGIN: Slot.ORIGIN,
    Action.CONFIRM_DESTINATION: Slot.DESTINATION,
    Action.CONFIRM_DATE: Slot.DATE,
    Action.CONFIRM_PASSENGERS: Slot.PASSENGERS,
}
CONFIRMATION_ACTIONS = frozenset({*CONFIRMATIONS, Action.CONFIRM_TRIP})
# The fields that each relaxation gives up. `RELAX_DATE` moves the date instead.
HOUR_LIMITS = ("hours", "arrival_hours", "return_hours", "avoided_hours")
RELAXATIONS: dict[Action, tuple[str, ...]] = {
    Action.RELAX_BUDGET: ("budget",),
    Action.RELAX_AIRLINE: ("airline",),
    Action.RELAX_NONSTOP: ("nonstop",),
    Action.RELAX_HOURS: HOUR_LIMITS,
    Action.RELAX_VIA: ("via",),
    Action.RELAX_CABIN: ("cabin",),
    Action.RELAX_DATE: (),
    Action.RELAX_ALL: ("budget", "airline", "nonstop", "via", "cabin", "baggage", "layover", *HOUR_LIMITS),
    Action.RELAX_BAGGAGE: ("baggage",),
    Action.RELAX_LAYOVER: ("layover",),
}
# These say nothing. They change the state, and the policy selects again.
PREPARING_ACTIONS = (Action.ASSUME_ADULT, Action.ASSUME_DATES, Action.OMIT_ECHO)
SUGGESTIONS = (Action.SUGGEST_DAY, Action.SUGGEST_AIRPORT, Action.SUGGEST_WATCH, Action.SUGGEST_MANAGER)
# The alternatives to the default course of a dialogue, whose payoff depends on the users.
ADAPTIVE_ACTIONS = (
    *PREPARING_ACTIONS,
    Action.REQUEST_OPEN,
    Action.REVIEW_TRIP,
    Action.OFFER_TOP_TWO,
    Action.RECOMMEND_OFFER,
    *SUGGESTIONS,
)
# After these the earlier question is still the open one.
PROMPT_PRESERVING_ACTIONS = frozenset({Action.OFFER_HELP, Action.OFFER_PERSON, Action.WAIT, *SUGGESTIONS})
FORM_ACTIONS = frozenset({Action.REQUEST_NAME, Action.REQUEST_DETAIL, Action.REQUEST_PHONE, Action.CONFIRM_HOLD})
PRESENTING_ACTIONS = frozenset(
    {Action.SHOW_OFFERS, Action.RECOMMEND_OFFER, Action.COMPARE_AIRPORTS, Action.REPORT_NOTHING, *RELAXATIONS}
)
TRIP_SUMMARY_ACTIONS = PRESENTING_ACTIONS | {Action.CONFIRM_TRIP, Action.REVIEW_TRIP}
