"""A message as the tracker takes it: acts and typed values. Buttons and simulated users produce the same."""

from datetime import date
from enum import StrEnum

from msgspec import Struct

from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import NO_INTENT, NluPrediction, Polarity, Scope
from nlu_engine.values import Money, TimeWindow


class Act(StrEnum):
    INFORM = "inform"
    VALUE = "value"
    YES = "yes"
    NO = "no"
    ANY = "any"
    CHOOSE = "choose"
    BOOK = "book"
    MORE = "more"
    REPEAT = "repeat"
    START_OVER = "start_over"
    SWAP = "swap"
    GREET = "greet"
    THANK = "thank"
    BYE = "bye"
    HELP = "help"
    HUMAN = "human"
    QUESTION = "question"
    LIST_HOLDS = "list_holds"
    CANCEL_HOLD = "cancel_hold"
    WATCH = "watch"
    LIST_WATCHES = "list_watches"
    UNWATCH = "unwatch"
    OUT_OF_SCOPE = "out_of_scope"
    REMARK = "remark"
    PAUSE = "pause"
    RESUME = "resume"
    EMERGENCY = "emergency"
    COMPLAINT = "complaint"
    TOO_EXPENSIVE = "too_expensive"
    COMPARE = "compare"
    RECOMMEND = "recommend"
    UNDO = "undo"
    RESTORE_FIRST = "restore_first"
    EDIT_PASSENGER = "edit_passenger"
    REUSE_PASSENGERS = "reuse_passengers"
    CHANGE_BOOKING = "change_booking"
    NEW_TRIP = "new_trip"
    MULTI_CITY = "multi_city"
    EXPLORE = "explore"
    NEXT_FLIGHT = "next_flight"
    ASK_DEPARTURE = "ask_departure"
    ASK_ARRIVAL = "ask_arrival"
    ASK_DURATION = "ask_duration"
    ASK_STOPS = "ask_stops"
    ASK_AIRLINE = "ask_airline"
    ASK_NUMBER = "ask_number"
    ASK_AIRCRAFT = "ask_aircraft"
    ASK_AIRPORT = "ask_airport"
    ASK_BAGGAGE = "ask_baggage"
    ASK_PRICE = "ask_price"
    ASK_REFUND = "ask_refund"
    ASK_PASSENGERS = "ask_passengers"
    ASK_STATUS = "ask_status"
    ASK_OTHER = "ask_other"
    ASK_SAME = "ask_same"


ABOUT_TRIP = (Act.INFORM, Act.VALUE)
ATTRIBUTE_QUESTIONS = frozenset(act for act in Act if act.startswith("ask_"))


class Slot(StrEnum):
    """What a value is for. The trip's fields have the same names."""

    ORIGIN = "origin"
    DESTINATION = "destination"
    VIA = "via"
    DATE = "date"
    RETURN_DATE = "return_date"
    ROUND_TRIP = "round_trip"
    PASSENGERS = "passengers"
    CABIN = "cabin"
    NONSTOP = "nonstop"
    BUDGET = "budget"
    AIRLINE = "airline"
    HOURS = "hours"
    ARRIVAL_HOURS = "arrival_hours"
    RETURN_HOURS = "return_hours"
    SORT = "sort"
    BAGGAGE = "baggage"  # True for a checked bag in the fare, False for none.
    LAYOVER = "layover"  # The maximum, in minutes.

    # Not fields of the trip.
    PLACE = "place"
    NUMBER = "number"
    OFFER = "offer"
    NAME = "name"
    PHONE = "phone"
    BIRTH = "birth"
    GENDER = "gender"
    EMAIL = "email"
    PASSPORT = "passport"  # Its number.
    PASSPORT_EXPIRY = "passport_expiry"
    CITIZENSHIP = "citizenship"  # ISO 3166-1 alpha-2.
    PASSENGER = "passenger"  # A position from 1 among the recorded passengers, or the `Gender` of a relative.
    BOOKING_CODE = "booking_code"
    FLIGHT_NUMBER = "flight_number"  # The digits, as an int.
    AIRCRAFT = "aircraft"  # The normalized text.
    RETURN_AIRLINE = "return_airline"
    LEG = "leg"  # 0 for the outbound leg, 1 for the return leg.
    CURRENCY = "currency"  # ISO 4217, for displaying prices.
    CONDITION = "condition"  # A constraint that no other slot holds. It has only `Mention.text`.


class OfferRank(StrEnum):
    """A reference to offers by comparison. The value of `Slot.OFFER` is one of these or a position."""

    CHEAPEST = "cheapest"
    MOST_EXPENSIVE = "most_expensive"
    EARLIEST = "earliest"
    LATEST = "latest"
    EARLIEST_ARRIVAL = "earliest_arrival"
    LATEST_ARRIVAL = "latest_arrival"
    FASTEST = "fastest"
    SLOWEST = "slowest"
    MIDDLE = "middle"
    OTHER = "other"  # Not the offer last talked about.
    SAME = "same"  # The offer last talked about: «його», «цей», «той самий».
    ALL = "all"  # «обидва», «у них», «кожен».


class PassengerName(Struct, frozen=True, omit_defaults=True):
    """In the nominative and in passport Latin capitals, with no patronymic. A part that was not said is empty."""

    given_name: str = ""
    surname: str = ""

    @property
    def is_complete(self) -> bool:
        return bool(self.given_name and self.surname)

    @property
    def full_name(self) -> str:
        return f"{self.given_name} {self.surname}".strip()


class EntityCandidates(Struct, frozen=True):
    """The places or airlines that a name may stand for, likeliest first."""

    options: tuple[str, ...]


class Shift(Struct, frozen=True):
    days: int


class Numbers(Struct, frozen=True):
    values: tuple[int, ...]


class Budget(Struct, frozen=True):
    limit: Money
    for_all: bool = False


class People(Struct, frozen=True):
    """What one message says of the party. None is "not said"."""

    total: int | None = None
    adults: int | None = None
    companions: int | None = None  # Adults beside the speaker.
    children: int | None = None
    infants: int | None = None
    ages: tuple[int, ...] = ()
    added_adults: int = 0  # Negative for those who stay behind.
    added_children: int = 0
    uncounted: bool = False  # «з дітьми»
    all_adults: bool = False  # «всі дорослі»: the size stays, and none is a child.


Value = (
    EntityCandidates | DatePhrase | Shift | People | Budget | TimeWindow | Numbers | PassengerName | date | str | int
)


class Mention(Struct, frozen=True):
    slot: Slot
    value: Value | None  # None when the words mean nothing to the resolver, or only name the field.
    confidence: float = 1.0
    polarity: Polarity = Polarity.AFFIRMED
    text: str = ""
    scope: Scope = Scope.TRIP
    leg_index: int = 0  # In a multi-city request, the leg that the value belongs to.
    alternatives: tuple[Mention, ...] = ()  # Other readings of the same words, most probable first.


class SemanticFrame(Struct, frozen=True):
    act: Act
    mentions: tuple[Mention, ...] = ()
    confidence: float = 1.0  # Of the act.
    intent: str = NO_INTENT
    secondary_acts: tuple[Act, ...] = ()
    prediction: NluPrediction | None = None  # The model's output, for text that it parsed.
    emoji: str = ""  # The sign that stood for the act, in a message with no words.
    hints: tuple[Mention, ...] = ()  # Values in the mentioned scope. They count only where `mentions` fall short.
    missed_mentions: tuple[Mention, ...] = ()  # Values that only a less probable tagging has.
    act_alternatives: tuple[tuple[Act, float], ...] = ()  # The inactive acts with some probability, best first.

    @property
    def acts(self) -> tuple[Act, ...]:
        return (self.act, *self.secondary_acts)

    @property
    def affirmed_slots(self) -> set[Slot]:
        return {m.slot for m in self.mentions if m.polarity is Polarity.AFFIRMED and m.scope is Scope.TRIP}
