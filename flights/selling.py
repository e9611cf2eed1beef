"""The rules of sale that the demo and the operator's timetable share."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from flights.details import SEATED_AGE
from flights.offers import Offer, Query

DAYS_ON_SALE = 365
MAX_OFFER_COUNT = 1200  # For one search.
MAX_DAILY_OFFER_COUNT = 120
FULL_FARE_AGE = 12
HOLD_ENDS_BEFORE_DEPARTURE = timedelta(minutes=45)


class Seating(NamedTuple):
    seats: int
    children: int  # The seats that go at a child's fare.
    laps: int


def compute_seating(query: Query) -> Seating:
    """An adult holds one infant, and any further one needs a seat."""
    ages = query.child_ages
    laps = min(sum(age < SEATED_AGE for age in ages), query.adults)
    return Seating(query.adults + len(ages) - laps, sum(age < FULL_FARE_AGE for age in ages) - laps, laps)


def compute_daily_offer_limit(partition_count: int, min_count: int) -> int:
    """Divide `MAX_OFFER_COUNT` among `partition_count` days, or pairs of a day and a route."""
    return min(max(MAX_OFFER_COUNT // max(partition_count, 1), min_count), MAX_DAILY_OFFER_COUNT)


def compute_hold_expiry(offer: Offer, now: datetime, hold_duration: timedelta) -> datetime:
    return min(now.astimezone(UTC) + hold_duration, offer.legs[0].departs - HOLD_ENDS_BEFORE_DEPARTURE).astimezone(UTC)
