"""The dialogue so far, as one immutable record."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct, field

from flights.details import Details
from flights.offers import Offer, Provenance
from nlu_engine.frame import Act, PassengerName, Slot
from nlu_engine.values import DateRange, Money
from policies.actions import Action
from policies.state.bookings import HoldNotificationState, RequestKind
from policies.state.offers import PAGE_SIZE, OfferDescription, Results
from policies.state.trip import ENDPOINT_SLOTS, REQUIRED_SLOTS, Party, Trip
from policies.state.validation import ValidationIssue

SINGLE_ADULT = Party(adults=1)
CONFIRMATION_THRESHOLD = 0.9  # An act or a hint with at least this confidence is certain.
VALUE_CONFIRMATION_THRESHOLD = 0.95  # The same for a field's value, whose probability is calibrated in context.
MIN_SUGGESTED_PROBABILITY = 0.1


class FlowFrame(Struct, frozen=True, omit_defaults=True):
    """A flow that awaits an answer. The search and the form ask by `action`; a digression asks by `prompt`."""

    flow: str
    action: Action | None = None
    prompt: str | None = None
    subject: str = ""  # What the prompt is about, such as a booking code.


class Hypothesis(Struct, frozen=True):
    """A value that a field may have. `trip` has that field alone."""

    trip: Trip
    probability: float


class HistoryEntry(Struct, frozen=True, omit_defaults=True):
    """The trip and the selected offer before one change."""

    trip: Trip
    selection: OfferDescription | None = None


class FormSnapshot(Struct, frozen=True):
    passengers: tuple[PassengerName, ...]
    phone: str | None


class Itinerary(Struct, frozen=True):
    """A multi-city request, booked leg by leg. A leg with no destination returns to `home`."""

    remaining_legs: tuple[Trip, ...]
    booked_prices: tuple[Money, ...] = ()
    home: str | None = None


class Watch(Struct, frozen=True):
    id: str
    trip: Trip
    price: Decimal  # The lowest that the user has been told.
    currency: str
    source: Provenance


class DialogueState(Struct, frozen=True, omit_defaults=True):
    trip: Trip = Trip()
    confidence: dict[Slot, float] = {}  # For each set field; 1 once confirmed or pressed.
    rivals: dict[Slot, tuple[Hypothesis, ...]] = {}  # The values other than the trip's, most probable first.
    missed_return_probability: float = 0.0  # That a message asked for a return which the trip lacks.
    candidates: dict[Slot, tuple[str, ...]] = {}  # For a name that may stand for several places.
    overwritten_slots: tuple[Slot, ...] = field(default=(), name="overwritten")  # Replaced without a denial.
    implicitly_confirmed_slots: tuple[Slot, ...] = field(default=(), name="stated")  # Echoed in a full summary.
    closed_slots: tuple[Slot, ...] = field(default=(), name="closed")  # The endpoints in closed airspace.
    is_unreachable: bool = field(default=False, name="unreachable")  # No airport abroad can stand in for them.
    assumes_single_adult: bool = field(default=False, name="assumes_lone_adult")  # For a search, never for a hold.
    assumed_dates: DateRange | None = None  # The range that the bot searched when the user had named no date.
    has_bare_destination: bool = False  # The last message was a city alone, taken for the destination unasked.
    revision: int = 0  # Incremented whenever the buttons on screen become stale.
    history: tuple[HistoryEntry, ...] = ()  # Oldest first.
    open_search: Act | None = None  # `EXPLORE` or `NEXT_FLIGHT`, until the trip has the values that it needs.
    itinerary: Itinerary | None = None
    display_currency: str | None = None

    results: Results | None = None
    page: int = 0
    is_presented: bool = field(default=False, name="presented")  # The user has seen `results`.
    is_narrowed: bool = field(default=False, name="narrowed")
    is_recommended: bool = False  # One offer has been shown in place of a list, at some point of this trip.
    is_list_hidden: bool = False  # It is the only one of `results` that the user has seen.
    focus: OfferDescription | None = None  # The offer last talked about.
    pending_selection: OfferDescription | None = None  # Awaits results, or details that make it unambiguous.
    last_question: tuple[Act, ...] = ()  # The attributes last asked about.
    unanswered_question: str = ""  # The last message, while FAQ suggestions for it are on screen.

    selected_offer: Offer | None = field(default=None, name="chosen")
    passengers: tuple[PassengerName, ...] = ()
    phone: str | None = None
    details: Details = Details()
    special_needs: dict[RequestKind, str] = {}  # The traveller's words, until there is a booking to put them on.
    previous_form: FormSnapshot | None = None  # Before the last correction, for undo.
    is_correcting_name: bool = False  # The next name replaces the most similar one.
    replaced_booking: str | None = None  # The code of the hold that the next one replaces.
    is_additional_trip: bool = False  # The next hold replaces none, even on a route that is booked.
    is_hold_approved: bool = field(default=False, name="agreed")  # A yes to `selected_offer` at its price.
    is_hold_pending: bool = field(default=False, name="holding")
    approved_prompt_key: str | None = None  # Of the last yes that made a hold.
    bookings: dict[str, HoldNotificationState] = {}  # The live ones, by code.

    watches: tuple[Watch, ...] = ()
    is_watch_requested: bool = False  # Before there was a price to watch.
    next_watch_check: datetime | None = None

    stack: tuple[FlowFrame, ...] = ()  # The next message answers the last frame.
    last_action: Action | None = None
    repeat_count: int = field(default=0, name="repeats")  # Consecutive replies that were `last_action`.
    is_change_requested: bool = field(default=False, name="wants_change")  # A denial that named no field.

    # The last message.
    act: Act | None = None
    act_confidence: float = 1.0
    changed_slots: tuple[Slot, ...] = field(default=(), name="changed")
    validation_issues: tuple[ValidationIssue, ...] = field(default=(), name="notes")
    has_price_objection: bool = False  # The reply is yet to make a suggestion.
    is_echo_omitted: bool = False

    turn_count: int = field(default=0, name="turns")
    search_count: int = field(default=0, name="searches")
    correction_count: int = field(default=0, name="corrections")
    no_match_count: int = field(default=0, name="misses")  # Consecutive messages that were not understood.
    observation_count: int = field(default=0, name="heard")  # Acts and values with a confidence below 1.
    cumulative_uncertainty: float = field(default=0.0, name="doubt")  # The sum of 1 − confidence over them.
    low_confidence_count: int = 0  # Messages with an uncertain act or value.
    unanswered_count: int = 0  # Messages that left a request unanswered, or were not understood.
    denial_count: int = 0  # Denials of a tracked value.
    affirmation_count: int = 0  # Confirmations that proved needless.
    suggestion_count: int = 0
    opening_slot_count: int = 0  # The required fields in the first message.

    @property
    def pending_action(self) -> Action | None:
        """The open prompt of the search or the form, which a digression may cover."""
        return self.stack[0].action if self.stack else None

    @property
    def digression(self) -> FlowFrame | None:
        return self.stack[-1] if self.stack and self.stack[-1].prompt else None

    @property
    def party(self) -> Party:
        return self.trip.passengers or SINGLE_ADULT

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(passenger.full_name for passenger in self.passengers if passenger.is_complete)

    @property
    def missing_slots(self) -> tuple[Slot, ...]:
        required = REQUIRED_SLOTS[:-1] if self.assumes_single_adult and not self.selected_offer else REQUIRED_SLOTS
        return tuple(slot for slot in required if self.trip[slot] is None)

    @property
    def low_confidence_slots(self) -> tuple[Slot, ...]:
        return tuple(slot for slot, belief in self.confidence.items() if belief < VALUE_CONFIRMATION_THRESHOLD)

    @property
    def is_clean(self) -> bool:
        """Whether nothing in this episode has hinted at a misunderstanding."""
        return not (self.low_confidence_count or self.unanswered_count or self.denial_count)

    @property
    def contested_slot(self) -> Slot | None:
        """The filled field with the most probable rival."""
        slots = (slot for slot in self.rivals if self.trip[slot] is not None)
        return max(slots, key=self.get_rival_probability, default=None)

    def get_rival_probability(self, slot: Slot) -> float:
        return self.rivals[slot][0].probability if slot in self.rivals else 0.0

    def get_suggested_value(self, slot: Slot) -> Trip | None:
        """The best hypothesis for an empty field, if it is probable enough to mention in the request."""
        is_probable = self.trip[slot] is None and self.get_rival_probability(slot) >= MIN_SUGGESTED_PROBABILITY
        return self.rivals[slot][0].trip if is_probable else None

    @property
    def ambiguous_slot(self) -> Slot | None:
        """The place slot whose candidates are offered first."""
        return next((slot for slot in (*ENDPOINT_SLOTS, Slot.VIA) if slot in self.candidates), None)

    @property
    def offers(self) -> tuple[Offer, ...]:
        return self.results.offers if self.results else ()

    @property
    def visible_offers(self) -> tuple[Offer, ...]:
        return self.offers[self.page * PAGE_SIZE : (self.page + 1) * PAGE_SIZE]

    @property
    def has_next_page(self) -> bool:
        return len(self.offers) > (self.page + 1) * PAGE_SIZE
