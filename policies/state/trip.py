"""What the user has asked for, with no defaults filled in."""

import datetime as dt
from typing import Any

from msgspec import Struct

from nlu_engine.frame import Budget, Slot
from nlu_engine.values import Cabin, DateRange, Sort, TimeWindow

ENDPOINT_SLOTS = (Slot.ORIGIN, Slot.DESTINATION)
REQUIRED_SLOTS = (*ENDPOINT_SLOTS, Slot.DATE, Slot.PASSENGERS)
ESSENTIAL_SLOTS = (*REQUIRED_SLOTS, Slot.RETURN_DATE)  # With any of these wrong it is another trip.

ALTERNATIVE_FIELDS = {
    Slot.ORIGIN: "alternative_origins",
    Slot.DESTINATION: "alternative_destinations",
    Slot.DATE: "alternative_dates",
}


class Party(Struct, frozen=True):
    adults: int
    children: int = 0  # Infants too.
    ages: tuple[int, ...] = ()  # Those known so far.

    @property
    def size(self) -> int:
        return self.adults + self.children

    @property
    def lacks_ages(self) -> bool:
        return len(self.ages) < self.children


class Trip(Struct, frozen=True, omit_defaults=True):
    origin: str | None = None
    destination: str | None = None
    via: str | None = None
    date: DateRange | None = None
    return_date: dt.date | None = None
    stay: int | None = None  # Set when the way back was given as a length, so that it follows the departure.
    round_trip: bool | None = None
    passengers: Party | None = None
    cabin: Cabin | None = None
    nonstop: bool | None = None
    budget: Budget | None = None
    airline: str | None = None
    hours: TimeWindow | None = None
    arrival_hours: TimeWindow | None = None
    return_hours: TimeWindow | None = None
    sort: Sort | None = None
    avoided_airlines: tuple[str, ...] = ()
    avoided_places: tuple[str, ...] = ()
    avoided_days: tuple[DateRange, ...] = ()
    avoided_weekdays: tuple[int, ...] = ()
    avoided_hours: TimeWindow | None = None
    baggage: bool | None = None  # True when the fare must include a checked bag.
    layover: int | None = None  # The maximum, in minutes.
    # Compared with `origin`, `destination` and each other until an offer is selected. The dates lie within `date`.
    alternative_origins: tuple[str, ...] = ()
    alternative_destinations: tuple[str, ...] = ()
    alternative_dates: tuple[DateRange, ...] = ()

    def __getitem__(self, slot: Slot) -> Any:
        return getattr(self, slot)

    @property
    def lacks_return(self) -> bool:
        return bool(self.round_trip) and self.return_date is None and self.stay is None

    @property
    def has_alternatives(self) -> bool:
        return bool(self.alternative_origins or self.alternative_destinations or self.alternative_dates)

    @property
    def has_single_date(self) -> bool:
        """Whether it is a one-way trip on one day, which can move to another without other changes."""
        return self.date is not None and not self.is_flexible and self.return_date is None

    def get_places(self, slot: Slot) -> tuple[str, ...]:
        """Return the value of the endpoint `slot` with its alternatives."""
        return (self[slot], *getattr(self, ALTERNATIVE_FIELDS[slot])) if self[slot] else ()

    @property
    def is_flexible(self) -> bool:
        return self.date is not None and self.date.first != self.date.last
