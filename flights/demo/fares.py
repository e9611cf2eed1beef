"""Synthetic prices, in euros."""

from datetime import date
from functools import cache

from flights.demo.carriers import LONG_HAUL_KM, CarrierType
from flights.demo.hashing import compute_stable_hash
from flights.demo.itineraries import Itinerary
from flights.offers import Query
from flights.selling import compute_seating
from nlu_engine.values import Cabin

CURRENCY = "EUR"

CHILD_SHARE, INFANT_SHARE = 0.75, 0.1
LOWCOST_INFANT_FEE = 30  # For each flight. Children there pay the full fare.
THROUGH_FARE_FACTOR = 0.72  # One ticket costs less than its flights would apart.
REPRICING_INTERVAL_DAYS = 3

_CABIN_FACTORS = {Cabin.ECONOMY: 1.0, Cabin.PREMIUM_ECONOMY: 1.9, Cabin.BUSINESS: 3.4, Cabin.FIRST: 7.5}
_MONTH_FACTORS = (0.85, 0.82, 0.9, 1.0, 1.02, 1.2, 1.35, 1.35, 1.1, 0.98, 0.82, 0.95)
_WEEKDAY_FACTORS = (1.02, 0.9, 0.88, 0.98, 1.14, 1.02, 1.15)
_HOLIDAY_FACTOR = 1.45


def compute_adult_fare(itinerary: Itinerary, cabin: Cabin) -> float:
    """Return the fare before the day and demand factors."""
    fare = 0.0
    for flight in itinerary.flights:
        if flight.carrier.kind is CarrierType.NETWORK:
            fare += flight.carrier.price * (45 + 0.036 * flight.km + 0.02 * min(flight.km, LONG_HAUL_KM))
        else:
            fare += flight.carrier.price * (14 + 0.026 * flight.km)
    return (
        fare
        * _CABIN_FACTORS[cabin]
        * (THROUGH_FARE_FACTOR if itinerary.is_one_ticket and len(itinerary.flights) > 1 else 1)
    )


def compute_day_factor(day: date, days_ahead: int) -> float:
    is_holiday = (day.month == 12 and day.day >= 19) or (day.month == 1 and day.day <= 6)
    lead_time_factor = 0.9 + 0.9 / (1 + max(days_ahead, 0) // REPRICING_INTERVAL_DAYS * 0.45)
    return (
        (_HOLIDAY_FACTOR if is_holiday else _MONTH_FACTORS[day.month - 1])
        * _WEEKDAY_FACTORS[day.weekday()]
        * min(lead_time_factor, 1.7)
    )


@cache
def get_demand_factors() -> tuple[float, ...]:
    """Return price multipliers. A flight's index changes with its date and lead time, so prices can also fall."""
    return tuple(0.8 + compute_stable_hash("swing", str(index)) % 1000 / 2000 for index in range(251))


def compute_party_terms(query: Query) -> dict[bool, tuple[float, int]]:
    """Return the party's adult fare multiplier and its fee for each flight, keyed by `is_lowcost`."""
    seats, children, laps = compute_seating(query)
    return {
        True: (seats, laps * LOWCOST_INFANT_FEE),
        False: (seats - children * (1 - CHILD_SHARE) + laps * INFANT_SHARE, 0),
    }


def count_checked_bags(itinerary: Itinerary, cabin: Cabin) -> int | None:
    if not itinerary.is_one_ticket:
        return None
    if cabin is not Cabin.ECONOMY:
        return 2
    if itinerary.flights[0].carrier.kind is not CarrierType.NETWORK:
        return 0
    if any(flight.km > LONG_HAUL_KM for flight in itinerary.flights):
        return 1
    return (0, 1, 1, None)[itinerary.flights[0].seed % 4]
