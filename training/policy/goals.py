"""Simulated users' goals, and their conversion to slot mentions."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from nlu_engine.frame import Budget, EntityCandidates, Mention, People, Slot, Value
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.grammars.times import parse_hours
from nlu_engine.prediction import Polarity
from nlu_engine.values import DateRange, Money
from policies.state.trip import Party, Trip

NOW = datetime(2027, 3, 1, 9, tzinfo=ZoneInfo("Europe/Kyiv"))
TODAY = NOW.date()
ORIGINS = ("WAW", "KRK", "BUD", "PRG", "VIE", "RMO", "BER")
DESTINATIONS = ("LON", "ROM", "BCN", "LIS", "PAR", "MIL", "AMS", "ATH")
CITIES = ORIGINS + DESTINATIONS
AIRLINES = ("W6", "FR", "LO", "LH")
PARTS_OF_DAY = {parse_hours(words): words for words in ("вранці", "вдень", "ввечері")}
CONSTRAINT_SLOTS = (Slot.BUDGET, Slot.AIRLINE, Slot.NONSTOP, Slot.HOURS)
MIN_STAY_DAYS = 6  # Long enough that a nearby day of departure still comes before the way back.


def sample_goal(rng: Random) -> Trip:
    day = sample_date(rng)
    returns = rng.random() < 0.3
    ages = (rng.randrange(2, 12),) if rng.random() < 0.15 else ()
    euros = Decimal(rng.randrange(60, 260, 10) * (1 + returns))
    return Trip(
        origin=rng.choice(ORIGINS),
        destination=rng.choice(DESTINATIONS),
        date=DateRange(day, day),
        return_date=day + timedelta(rng.randint(MIN_STAY_DAYS, 14)) if returns else None,
        passengers=Party(rng.choice((1, 1, 1, 2, 2, 3)), len(ages), ages),
        budget=Budget(Money(euros, "EUR")) if rng.random() < 0.15 else None,
        airline=rng.choice(AIRLINES) if rng.random() < 0.1 else None,
        nonstop=rng.random() < 0.2 or None,
        hours=rng.choice(list(PARTS_OF_DAY)) if rng.random() < 0.3 else None,
    )


def sample_date(rng: Random) -> date:
    return TODAY + timedelta(rng.randint(1, 45))


def move_goal_date(goal: Trip, day: date) -> Trip:
    """The same trip on another day, with a stay of the same length."""
    assert goal.date is not None
    return replace(
        goal, date=DateRange(day, day), return_date=goal.return_date and goal.return_date + (day - goal.date.first)
    )


def build_mention(goal: Trip, slot: Slot) -> Mention:
    """Return a mention that sets `slot` to its value in `goal`, or clears it."""
    value: Value
    match goal_value := goal[slot]:
        case None:
            return Mention(slot, None, polarity=Polarity.CLEARED)
        case str():
            value = EntityCandidates((goal_value,))
        case DateRange():
            value = DatePhrase.from_date(goal_value.first)
        case date():
            value = DatePhrase.from_date(goal_value)
        case Party():
            value = People(adults=goal_value.adults, children=goal_value.children or None)
        case _:
            value = goal_value
    return Mention(slot, value)


def is_slot_incorrect(goal: Trip, trip: Trip, slot: Slot) -> bool:
    """Whether `trip` has a value for `slot` that differs from `goal`. Ages not yet requested are ignored."""
    tracked_value = trip[slot]
    if isinstance(tracked_value, Party) and not tracked_value.ages:
        return (tracked_value.adults, tracked_value.children) != (goal[slot].adults, goal[slot].children)
    return tracked_value is not None and tracked_value != goal[slot]
