"""A flight's identity across imports: which departure of the new timetable continues one of the old."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from common.errors import InputError
from flights.data_files import TextDate
from flights.offers import Leg
from flights.spelling import normalize_code
from flights.timetable.schedule import Departure, Schedule
from nlu_engine.values import Cabin

MAX_SHIFT = timedelta(hours=24)
MAX_UNAMBIGUOUS_DATE_SHIFT = timedelta(hours=6)  # When the number also flies on the original date.
WINDOW_DAYS = 3  # Covers the predecessors of every candidate.


class FlightReference(NamedTuple):
    """A departure as staff type it: `PQ7101/03.06.2027`."""

    designator: str
    day: date

    @classmethod
    def from_text(cls, text: str) -> Self:
        designator, _, day = text.partition("/")
        try:
            return cls(normalize_code(designator), TextDate(day.strip()).value)
        except ValueError:
            raise InputError(f"{text!r} is not a flight and a date like PQ7101/03.06.2027") from None

    @classmethod
    def from_leg(cls, leg: Leg) -> Self:
        return cls(f"{leg.segments[0].airline}{leg.segments[0].number}", leg.departs.date())

    def __str__(self) -> str:
        return f"{self.designator}/{self.day:%d.%m.%Y}"


class FlightMatch(NamedTuple):
    """No `candidates` means that the flight was dropped. A certain match has at most one."""

    candidates: list[Departure]
    is_certain: bool


class _Slot(NamedTuple):
    designator: str
    departs: datetime  # Local wall-clock time, so that a daylight saving change does not lengthen a shift.


def match_flight(leg: Leg, cabin: Cabin, old: Schedule | None, new: Schedule) -> FlightMatch:
    """Find the departure on `leg`'s route that keeps its number within `MAX_SHIFT`, or its time under a new number.

    A departure that both timetables contain continues only itself, so a dropped day of a daily flight matches nothing.
    """
    previous = old.find_departure(leg, cabin) if old else None
    slot = _get_slot(previous.build_leg() if previous else leg)
    old_slots = set(_list_nearby_departures(old, leg, cabin)) if old and previous else {slot}
    departures = _list_nearby_departures(new, leg, cabin)
    if slot in departures:
        return FlightMatch([departures[slot]], is_certain=True)
    removed = old_slots - departures.keys()
    related = [added for added in departures if added not in old_slots and _find_predecessors(added, [slot])]
    successors = [added for added in related if slot in _find_predecessors(added, removed)]
    if len(successors) == 1 and _find_predecessors(successor := successors[0], removed) == {slot}:
        has_same_day_rival = any(each != successor and each.departs.date() == slot.departs.date() for each in related)
        if not has_same_day_rival or abs(successor.departs - slot.departs) <= MAX_UNAMBIGUOUS_DATE_SHIFT:
            return FlightMatch([departures[successor]], is_certain=True)
    return FlightMatch([departures[added] for added in related], is_certain=not related)


def find_referenced_departure(
    schedule: Schedule, reference: FlightReference, routes: Iterable[tuple[str, str]], cabin: Cabin
) -> Departure | None:
    departures = (each for route in routes for each in schedule.list_departures(*route, reference.day, cabin))
    return next((each for each in departures if FlightReference.from_leg(each.build_leg()) == reference), None)


def _find_predecessors(added: _Slot, removed: Iterable[_Slot]) -> set[_Slot]:
    """Return the `removed` slots with `added`'s time, and the nearest ones with its number."""
    shifts = {slot: abs(slot.departs - added.departs) for slot in removed}
    same_number = {slot: shift for slot, shift in shifts.items() if slot.designator == added.designator}
    min_shift = min([MAX_SHIFT, *same_number.values()])
    return {slot for slot, shift in shifts.items() if not shift or same_number.get(slot) == min_shift}


def _list_nearby_departures(schedule: Schedule, leg: Leg, cabin: Cabin) -> dict[_Slot, Departure]:
    days = (leg.departs.date() + timedelta(offset) for offset in range(-WINDOW_DAYS, WINDOW_DAYS + 1))
    departures = (each for day in days for each in schedule.list_departures(leg.origin, leg.destination, day, cabin))
    return {_get_slot(departure.build_leg()): departure for departure in departures}


def _get_slot(leg: Leg) -> _Slot:
    return _Slot(FlightReference.from_leg(leg).designator, leg.departs.replace(tzinfo=None))
