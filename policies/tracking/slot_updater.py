"""Applying one message's mentions to the trip, field by field."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from msgspec.structs import replace

from nlu_engine.frame import Budget, EntityCandidates, Mention, People, Shift, Slot
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import Polarity
from nlu_engine.values import DateRange, DateRejection, TimeWindow
from policies.state.dialogue import DialogueState
from policies.state.trip import ALTERNATIVE_FIELDS, ENDPOINT_SLOTS, Trip
from policies.state.validation import ValidationCode, ValidationIssue
from policies.tracking.party import MAX_PARTY_SIZE, merge_party, remove_from_party
from policies.tracking.roles import HEURISTIC_CONFIDENCE, is_same_place

TRIP_SLOTS = tuple(slot for slot in Slot if slot in Trip.__struct_fields__)
ROUTE_SLOTS = (*ENDPOINT_SLOTS, Slot.VIA)
DATE_ERROR_CODES = {
    DateRejection.IMPOSSIBLE: ValidationCode.IMPOSSIBLE_DATE,
    DateRejection.PAST: ValidationCode.PAST_DATE,
}
UNRESOLVED_CODES = {
    **dict.fromkeys(ROUTE_SLOTS, ValidationCode.UNKNOWN_PLACE),
    Slot.AIRLINE: ValidationCode.UNKNOWN_AIRLINE,
}
POLARITY_ORDER = (Polarity.AFFIRMED, Polarity.CLEARED, Polarity.NEGATED)
DAY_WORDS = ("числ", "день", "дн")
MAX_EXCLUSION_COUNT = 12
MAX_CANDIDATE_COUNT = 6
MAX_ALTERNATIVE_COUNT = 7


class SlotUpdater:
    """Scratch space for one call of the tracker. The state that it starts from is never touched."""

    def __init__(self, state: DialogueState, today: date) -> None:
        self.trip = state.trip
        self.confidence = dict(state.confidence)
        self.candidates = dict(state.candidates)
        self.issues: list[ValidationIssue] = []
        self.mentioned_slots: list[Slot] = []
        self._today = today
        self._old_date = state.trip.date

    def set_slot(self, slot: Slot, value: object, confidence: float = 1.0) -> None:
        if value == self.trip[slot]:
            # A repeated value is new evidence for it.
            confidence = 1 - (1 - confidence) * (1 - self.confidence.get(slot, 0))
        self._write_slot(slot, value)
        self.confidence[slot] = confidence
        self.candidates.pop(slot, None)
        self.mentioned_slots.append(slot)

    def add_issue(self, code: ValidationCode, text: str = "") -> None:
        self.issues.append(ValidationIssue(code, text))

    def clear_slot(self, slot: Slot) -> None:
        self._write_slot(slot, None)
        if slot is Slot.RETURN_DATE:
            self.trip = replace(self.trip, stay=None)
        self.confidence.pop(slot, None)
        self.candidates.pop(slot, None)

    def swap_endpoints(self) -> None:
        origin, destination = ENDPOINT_SLOTS
        other = {origin: destination, destination: origin}
        trip = replace(self.trip, origin=self.trip.destination, destination=self.trip.origin)
        self.trip = replace(
            trip, alternative_origins=trip.alternative_destinations, alternative_destinations=trip.alternative_origins
        )
        self.confidence = {other.get(slot, slot): value for slot, value in self.confidence.items()}
        self.candidates = {other.get(slot, slot): value for slot, value in self.candidates.items()}

    def apply_mentions(self, mentions: Iterable[Mention]) -> None:
        """Affirmed values go first, so that «не 15-го, а 16-го» still finds the month it refers to."""
        known = [m for m in mentions if m.slot in TRIP_SLOTS or m.slot is Slot.PLACE]
        for mention in sorted(known, key=lambda m: (POLARITY_ORDER.index(m.polarity), m.slot is not Slot.DATE)):
            if mention.polarity is Polarity.NEGATED:
                self._negate_mention(mention)
            elif mention.slot is Slot.PLACE:
                continue
            elif mention.polarity is Polarity.AFFIRMED:
                self._affirm_mention(mention)
            elif mention.slot not in self.mentioned_slots and not self._is_open_already(mention):
                self._remove_constraint(mention.slot)
        self._reconcile_return()

    def _write_slot(self, slot: Slot, value: object) -> None:
        alternatives = {ALTERNATIVE_FIELDS[slot]: ()} if slot in ALTERNATIVE_FIELDS else {}
        self.trip = replace(self.trip, **{slot.value: value}, **alternatives)

    def _affirm_mention(self, mention: Mention) -> None:
        slot, value = mention.slot, mention.value
        if value is None:
            self.add_issue(UNRESOLVED_CODES.get(slot, ValidationCode.UNCLEAR_VALUE), mention.text)
        elif isinstance(value, EntityCandidates):
            self._affirm_entity(mention, value.options)
        elif isinstance(value, People):
            self._affirm_party(mention, value)
        elif isinstance(value, DatePhrase | Shift):
            (self._affirm_date if slot is Slot.DATE else self._affirm_return)(mention, value)
        elif isinstance(value, Budget) and value.limit.currency is None and self.trip.budget:
            limit = replace(self.trip.budget.limit, amount=value.limit.amount)
            self.set_slot(slot, Budget(limit, value.for_all or self.trip.budget.for_all), mention.confidence)
        elif isinstance(value, TimeWindow) and slot is Slot.HOURS and self.trip.hours:
            self.set_slot(slot, _narrow_window(self.trip.hours, value), mention.confidence)
        elif slot in (Slot.NONSTOP, Slot.BAGGAGE) and not value:
            self.clear_slot(slot)
        else:
            self.set_slot(slot, value, mention.confidence)
            if slot is Slot.NONSTOP and Slot.VIA not in self.mentioned_slots:
                self.clear_slot(Slot.VIA)
            if slot is Slot.ROUND_TRIP and not value and Slot.RETURN_DATE not in self.mentioned_slots:
                self.clear_slot(Slot.RETURN_DATE)

    def _affirm_entity(self, mention: Mention, options: tuple[str, ...]) -> None:
        slot = mention.slot
        if slot is Slot.AIRLINE:
            self.set_slot(slot, options[0], mention.confidence)
            self._remove_item("avoided_airlines", options[0])
            return
        if slot in ENDPOINT_SLOTS and slot in self.mentioned_slots and self.trip[slot]:
            self._add_alternative(slot, options[0])
            return
        offered = [code for code in options if code in self.candidates.get(slot, ())]
        if len(offered) > 1 and options[:MAX_CANDIDATE_COUNT] == self.candidates[slot]:
            # The same words again get the likeliest reading, to be confirmed, instead of the same buttons.
            mention, offered = replace(mention, confidence=HEURISTIC_CONFIDENCE), offered[:1]
        if len(options) > 1 and len(offered) != 1:
            if self.trip[slot] not in options:
                self.clear_slot(slot)
                self.candidates[slot] = options[:MAX_CANDIDATE_COUNT]
            self.mentioned_slots.append(slot)
            return
        code = (offered or options)[0]
        for other in ROUTE_SLOTS:
            if other is not slot and is_same_place(code, self.trip[other]):
                if other in self.mentioned_slots:
                    self.add_issue(ValidationCode.SAME_PLACE, mention.text)
                    return
                self.clear_slot(other)
            elif other is not slot and other in ENDPOINT_SLOTS and code in self.trip.get_places(other):
                self._remove_item(ALTERNATIVE_FIELDS[other], code)
        self.set_slot(slot, code, mention.confidence)
        self._remove_item("avoided_places", code)
        if slot is Slot.VIA:
            self.clear_slot(Slot.NONSTOP)

    def _add_alternative(self, slot: Slot, code: str) -> None:
        """«з Відня або з Праги» compares both. A name that is already an endpoint adds nothing."""
        places = self.trip.get_places(slot)
        if not any(is_same_place(code, place) for end in ENDPOINT_SLOTS for place in self.trip.get_places(end)):
            self.trip = replace(self.trip, **{ALTERNATIVE_FIELDS[slot]: (*places[1:], code)[:MAX_ALTERNATIVE_COUNT]})

    def _affirm_party(self, mention: Mention, said: People) -> None:
        party = merge_party(self.trip.passengers, said)
        if party is not None and party.adults >= 1 and party.size <= MAX_PARTY_SIZE:
            self.set_slot(Slot.PASSENGERS, party, mention.confidence)
            return
        self.clear_slot(Slot.PASSENGERS)
        self.mentioned_slots.append(Slot.PASSENGERS)
        if party is not None:
            self.add_issue(ValidationCode.PARTY_SIZE, mention.text)

    def _affirm_date(self, mention: Mention, value: DatePhrase | Shift) -> None:
        current = self.trip.date
        if isinstance(value, DatePhrase) and value.stay == 1 and current and not self.trip.is_flexible:
            value = Shift(1)  # «а наступного дня?» counts from the trip, not from today.
        if isinstance(value, DatePhrase):
            days = value.resolve_departure(self._today, current)
        elif current is None:
            self.add_issue(ValidationCode.UNCLEAR_VALUE, mention.text)
            return
        else:
            step = timedelta(days=value.days)
            days = DateRange(max(current.first + step, self._today), current.last + step)
            if days.last < self._today:
                self.add_issue(ValidationCode.PAST_DATE, mention.text)
                return
        if isinstance(days, DateRejection):
            self.clear_slot(Slot.DATE)
            self.add_issue(DATE_ERROR_CODES[days], mention.text)
        else:
            self.set_slot(Slot.DATE, days, mention.confidence)
            if days.first == days.last:
                self.trip = replace(self.trip, avoided_days=(), avoided_weekdays=())
            elif isinstance(value, DatePhrase):
                self.trip = replace(self.trip, alternative_dates=value.resolve_alternatives(self._today, current))

    def _affirm_return(self, mention: Mention, value: DatePhrase | Shift) -> None:
        trip = self.trip
        back: date | DateRejection | None = None
        stay = None
        if isinstance(value, DatePhrase):
            stay = value.stay
            if stay is None:
                back = value.resolve_return(self._today, trip.date.first if trip.date else None)
        elif trip.stay is not None:
            stay = max(0, trip.stay + value.days)
        elif trip.return_date is not None:
            back = trip.return_date + timedelta(days=value.days)
        else:
            self.add_issue(ValidationCode.UNCLEAR_VALUE, mention.text)
            return
        if isinstance(back, DateRejection):
            self.clear_slot(Slot.RETURN_DATE)
            self.add_issue(DATE_ERROR_CODES[back], mention.text)
        else:
            self.set_slot(Slot.RETURN_DATE, back, mention.confidence)
        self.trip = replace(self.trip, stay=stay, round_trip=True)

    def _negate_mention(self, mention: Mention) -> None:
        slot, value = mention.slot, mention.value
        if isinstance(value, EntityCandidates):
            self._negate_entity(slot, value.options)
        elif slot in self.mentioned_slots:
            if isinstance(value, DatePhrase) and slot is Slot.DATE and self.trip.is_flexible:
                self._correct_range(value)
        elif slot is Slot.NONSTOP and value is False:  # «пересадок не хочу»
            self.set_slot(slot, True, mention.confidence)
        elif isinstance(value, People):
            if (party := remove_from_party(self.trip.passengers, value)) != self.trip.passengers:
                self.set_slot(slot, party, mention.confidence)
            elif not (value.added_children or value.uncounted):
                self.clear_slot(slot)
        elif isinstance(value, DatePhrase) and slot is Slot.DATE:
            self._negate_dates(value)
        elif isinstance(value, TimeWindow) and slot is Slot.HOURS:
            self.trip = replace(self.trip, avoided_hours=value)
            if self.trip.hours == value:
                self.clear_slot(slot)
        elif slot in (Slot.RETURN_DATE, Slot.BUDGET, Slot.BAGGAGE) or (slot in TRIP_SLOTS and value == self.trip[slot]):
            self.clear_slot(slot)

    def _negate_entity(self, slot: Slot, options: tuple[str, ...]) -> None:
        if slot is Slot.AIRLINE:
            self._add_exclusions("avoided_airlines", options)
            if self.trip.airline in options:
                self.clear_slot(slot)
            return
        places = load_gazetteer().places
        current = self.trip[slot] if slot in ROUTE_SLOTS else None
        # «не з Модліна» leaves Warsaw as the origin and only rules out that airport.
        remaining = (
            [code for code in self.trip.get_places(slot) if code not in options] if slot in ENDPOINT_SLOTS else []
        )
        if remaining and len(self.trip.get_places(slot)) > 1:
            self.trip = replace(self.trip, **{slot.value: remaining[0], ALTERNATIVE_FIELDS[slot]: tuple(remaining[1:])})
        elif (
            current is not None and slot not in self.mentioned_slots and {current, places[current].city} & set(options)
        ):
            self.clear_slot(slot)
        self._add_exclusions(
            "avoided_places", [c for c in options if slot not in ENDPOINT_SLOTS or places[c].is_airport]
        )
        if left := tuple(code for code in self.candidates.get(slot, ()) if code not in options):
            self.candidates[slot] = left

    def _correct_range(self, rejected: DatePhrase) -> None:
        """«не травня, а червня» keeps the day that was set in May. Any other rejection cuts days out of the range."""
        old, new = self._old_date, self.trip[Slot.DATE]
        is_month = rejected.start.month and not rejected.start.day
        if old and old.first == old.last and is_month and old.first.month == rejected.start.month:
            day = new.last.replace(day=min(old.first.day, new.last.day))
            if day >= new.first:
                self.trip = replace(self.trip, date=DateRange(day, day))
        else:
            self._negate_dates(rejected)

    def _negate_dates(self, phrase: DatePhrase) -> None:
        current = self.trip.date
        days = phrase.resolve_departure(self._today, current)
        if isinstance(days, DateRejection):
            return
        if days == current:
            self.clear_slot(Slot.DATE)
        elif phrase.start.weekdays and not phrase.start.has_period:
            weekdays = [(days.first + timedelta(ahead)).weekday() for ahead in range((days.last - days.first).days + 1)]
            self._add_exclusions("avoided_weekdays", weekdays)
            if current and not self.trip.is_flexible and current.first.weekday() in weekdays:
                self.clear_slot(Slot.DATE)
        elif current is None or (days.first <= current.last and current.first <= days.last):
            self._add_exclusions("avoided_days", [days])

    def _is_open_already(self, cleared: Mention) -> bool:
        """«число неважливе» after «у серпні» keeps August."""
        return cleared.slot is Slot.DATE and self.trip.is_flexible and cleared.text.lower().startswith(DAY_WORDS)

    def _remove_constraint(self, slot: Slot) -> None:
        self.clear_slot(slot)
        if slot in (Slot.RETURN_DATE, Slot.ROUND_TRIP):
            self.clear_slot(Slot.RETURN_DATE)
            self.clear_slot(Slot.ROUND_TRIP)
        elif slot is Slot.AIRLINE:
            self.trip = replace(self.trip, avoided_airlines=())
        elif slot is Slot.HOURS:
            self.trip = replace(self.trip, avoided_hours=None, arrival_hours=None)

    def _add_exclusions(self, field: str, values: Iterable[Any]) -> None:
        avoided = tuple(dict.fromkeys((*getattr(self.trip, field), *values)))
        self.trip = replace(self.trip, **{field: avoided[-MAX_EXCLUSION_COUNT:]})

    def _remove_item(self, field: str, value: str) -> None:
        if value in (avoided := getattr(self.trip, field)):
            self.trip = replace(self.trip, **{field: tuple(other for other in avoided if other != value)})

    def _reconcile_return(self) -> None:
        """Keep the way back after the way there."""
        trip = self.trip
        if trip.stay is not None:
            back = trip.date.first + timedelta(days=trip.stay) if trip.date and not trip.is_flexible else None
            self.trip = replace(trip, return_date=back)
        elif trip.date and trip.return_date and trip.return_date < trip.date.first:
            self.clear_slot(Slot.RETURN_DATE)
            self.add_issue(ValidationCode.RETURN_TOO_EARLY)


def _narrow_window(known: TimeWindow, said: TimeWindow) -> TimeWindow:
    """«до 20» after «після 14» gives the window its other end. A bound that cannot close it starts a new one."""
    is_other_end = (known.after is None, known.before is None) == (said.before is None, said.after is None)
    after, before = said.after or known.after, said.before or known.before
    return TimeWindow(after, before) if is_other_end and after and before and after < before else said
