"""The values that resolvers make of spans."""

from datetime import date, time
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

ADULT_AGE = 18


class Cabin(StrEnum):
    ECONOMY = "economy"
    PREMIUM_ECONOMY = "premium_economy"
    BUSINESS = "business"
    FIRST = "first"


class Sort(StrEnum):
    PRICE = "price"
    DEPARTURE = "departure"
    DURATION = "duration"


class DateRange(Struct, frozen=True):
    """One day or a range, both ends included."""

    first: date
    last: date


class DateRejection(StrEnum):
    IMPOSSIBLE = "impossible"  # 31 червня
    PAST = "past"


class TimeWindow(Struct, frozen=True):
    """A window of local time. `after` later than `before` runs over midnight."""

    after: time | None = None
    before: time | None = None


class Money(Struct, frozen=True):
    amount: Decimal
    currency: str | None  # ISO 4217; None when the user named none.
