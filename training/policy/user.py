"""A simulated traveller. Of the bot's state they read only what its reply shows."""

from collections.abc import Iterable, Sequence
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from flights.rates import Rates
from nlu_engine.frame import Act, EntityCandidates, Mention, PassengerName, People, SemanticFrame, Slot
from policies.actions import CONFIRMATIONS, RELAXATIONS, REQUESTS, TRIP_SUMMARY_ACTIONS, Action
from policies.callbacks import CallbackData
from policies.ranking import filter_by_constraints
from policies.state.dialogue import SINGLE_ADULT, DialogueState
from policies.state.offers import PAGE_SIZE
from policies.state.trip import ENDPOINT_SLOTS, ESSENTIAL_SLOTS, REQUIRED_SLOTS, Trip
from policies.tracking.references import get_focused_offers
from training.policy.goals import (
    CONSTRAINT_SLOTS,
    DESTINATIONS,
    build_mention,
    is_slot_incorrect,
    move_goal_date,
    sample_date,
    sample_goal,
)
from training.policy.population import UserPopulation
from training.policy.reward import EpisodeOutcome

# Scales `missed_error_rate` for a value that is confirmed explicitly.
MISSED_ERROR_FACTORS = {**dict.fromkeys(CONFIRMATIONS, 0.1), Action.CONFIRM_TRIP: 0.25}
TRIP_DISPLAY_ACTIONS = TRIP_SUMMARY_ACTIONS | {Action.CONFIRM_HOLD}
# The probability of accepting each relaxation. For the date, it applies to each day of the shift.
RELAXATION_ACCEPT_RATES = {
    Action.RELAX_AIRLINE: 0.8,
    Action.RELAX_HOURS: 0.7,
    Action.RELAX_NONSTOP: 0.6,
    Action.RELAX_BUDGET: 0.4,
    Action.RELAX_DATE: 0.6,
    Action.RELAX_ALL: 0.5,
}
ESCALATION_ACCEPT_RATE = 0.5
RECOMMENDATION_REJECT_RATE = 0.2  # Of asking for other offers, though it suits: 333 of 1,664 replies to one in SGD.
PROMPT_VARIANTS = (Action.OFFER_HELP, Action.REVIEW_TRIP, Action.OFFER_TOP_TWO)  # Answered as `pending_action`.
NAMES = tuple(PassengerName(given_name, "KOVAL") for given_name in ("OLENA", "TARAS", "IRYNA", "MARKO", "LESIA"))
PHONE = "+380501234567"


class Utterance(Struct, frozen=True):
    frame: SemanticFrame
    is_structured: bool = False  # A button or a form field, which bypasses the error model.
    is_correction: bool = False


class SimulatedUser:
    is_date_flexible = has_price_objection = False

    def __init__(self, population: UserPopulation, rates: Rates, rng: Random) -> None:
        self.profile = population.sample_profile(rng)
        self.goal = sample_goal(rng)
        self.turn_budget = self.profile.turn_budget
        self.will_change_goal = rng.random() < self.profile.goal_change_rate
        self._rates = rates
        self._rng = rng

    def find_incorrect_slots(self, trip: Trip) -> list[Slot]:
        """The essential fields that a hold on this trip would get wrong, apart from those yet to be asked for."""
        wrong = [slot for slot in ESSENTIAL_SLOTS if is_slot_incorrect(self.goal, trip, slot)]
        is_return_missing = self.goal.return_date and not trip.round_trip
        return [*wrong, Slot.RETURN_DATE] if is_return_missing else wrong

    def is_assumption_wrong(self, state: DialogueState) -> bool:
        """Whether a search in `state` is for another trip than the goal."""
        is_party_wrong = state.trip.passengers is None and self.goal.passengers != SINGLE_ADULT
        return is_party_wrong or bool(self.find_incorrect_slots(state.trip))

    def build_opening(self) -> Utterance:
        self.turn_budget -= 1
        slots = (*REQUIRED_SLOTS, Slot.BUDGET, Slot.AIRLINE, Slot.NONSTOP)
        informed_slots = [
            slot
            for slot in slots
            if self.goal[slot] is not None and self._sample_bernoulli(self.profile.opening_slot_rate)
        ]
        return Utterance(SemanticFrame(Act.INFORM, self._build_mentions(informed_slots), intent="flight"))

    def build_reply(self, state: DialogueState, buttons: Sequence[CallbackData] = ()) -> Utterance | EpisodeOutcome:
        """The answer to `state.last_action`, whose message has `buttons`, or how the dialogue ends."""
        action = state.last_action
        if action in (Action.REQUEST_NAME, Action.REQUEST_PHONE):
            return self._fill_form(state)
        if action is Action.OFFER_PERSON and self._sample_bernoulli(ESCALATION_ACCEPT_RATE):
            return EpisodeOutcome.HANDED_OVER
        detected_slots = self._detect_errors(state)
        self.turn_budget -= 1 + bool(detected_slots)
        if self.turn_budget < 0:
            return EpisodeOutcome.ABANDONED
        if not detected_slots:
            return self._answer_prompt(state)
        if action is Action.OFFER_TOP_TWO and (slot := state.contested_slot) and detected_slots == [slot]:
            if state.rivals[slot][0].trip[slot] == self.goal[slot] and self._sample_bernoulli(self.profile.button_rate):
                return Utterance(SemanticFrame(Act.VALUE, (build_mention(self.goal, slot),)), True, is_correction=True)
        elif (action in MISSED_ERROR_FACTORS or action is Action.REVIEW_TRIP) and self._sample_bernoulli(
            self.profile.button_rate
        ):
            return Utterance(SemanticFrame(Act.NO), is_structured=True, is_correction=True)
        return Utterance(SemanticFrame(Act.NO, self._build_mentions(detected_slots)), is_correction=True)

    def _detect_errors(self, state: DialogueState) -> list[Slot]:
        action = state.pending_action if state.last_action in PROMPT_VARIANTS else state.last_action
        missed_error_rate = self.profile.missed_error_rate
        wrong = self.find_incorrect_slots(state.trip)
        if state.assumed_dates and state.trip.date == state.assumed_dates:  # A stated assumption is no error.
            wrong = [slot for slot in wrong if slot not in (Slot.DATE, Slot.RETURN_DATE)]
        if action in TRIP_DISPLAY_ACTIONS and not state.missing_slots:
            return [
                slot
                for slot in wrong
                if not self._sample_bernoulli(missed_error_rate * MISSED_ERROR_FACTORS.get(action, 1))
            ]
        asked = (
            ESSENTIAL_SLOTS
            if action is Action.CONFIRM_TRIP
            else (CONFIRMATIONS[action],)
            if action in MISSED_ERROR_FACTORS
            else ()
        )
        return [
            slot
            for slot in wrong
            if state.trip[slot] is not None
            and (slot in asked or (slot in state.changed_slots and not state.is_echo_omitted))
            and not self._sample_bernoulli(
                missed_error_rate * (MISSED_ERROR_FACTORS[action] if action and slot in asked else 1)
            )
        ]

    def _answer_prompt(self, state: DialogueState) -> Utterance:
        pending_action = state.pending_action
        if pending_action in REQUESTS:
            return self._inform_slot(REQUESTS[pending_action], state)
        if pending_action in MISSED_ERROR_FACTORS or pending_action is Action.CONFIRM_HOLD:
            return self._build_button_utterance(Act.YES)
        if pending_action in RELAXATIONS and state.results and pending_action in state.results.relaxations:
            return self._answer_relaxation(pending_action, state)
        match pending_action:
            case Action.REQUEST_RETURN if self.goal.return_date:
                return self._build_text_utterance(
                    Act.VALUE, replace(build_mention(self.goal, Slot.RETURN_DATE), slot=Slot.DATE)
                )
            case Action.REQUEST_RETURN:
                return self._build_text_utterance(Act.NO, build_mention(self.goal, Slot.RETURN_DATE))
            case Action.REQUEST_AGES if ages := self.goal[Slot.PASSENGERS].ages:
                return self._build_text_utterance(Act.VALUE, Mention(Slot.PASSENGERS, People(ages=ages)))
            case Action.OFFER_CANDIDATES if state.ambiguous_slot:
                return self._pick_place(state.ambiguous_slot, state.candidates[state.ambiguous_slot])
            case Action.NARROW if self.goal.hours:
                return self._build_button_utterance(Act.VALUE, build_mention(self.goal, Slot.HOURS))
            case Action.NARROW:
                return self._build_button_utterance(Act.ANY)
            case Action.SHOW_OFFERS if state.visible_offers:
                return self._review_offers(state)
            case Action.REPORT_NOTHING:
                return self._relax_goal(state.trip)
        return self._build_text_utterance(
            Act.INFORM, *self._build_mentions(self.find_incorrect_slots(state.trip) or REQUIRED_SLOTS)
        )

    def _inform_slot(self, slot: Slot, state: DialogueState) -> Utterance:
        profile = self.profile
        others = [other for other in state.missing_slots if other is not slot]
        if state.last_action is Action.REQUEST_OPEN:
            others = [other for other in others if self._sample_bernoulli(profile.open_answer_rate)]
            return self._build_text_utterance(Act.INFORM, *self._build_mentions([slot, *others]))
        guess = state.get_suggested_value(slot)
        if guess and guess[slot] == self.goal[slot] and state.last_action is state.pending_action:
            return self._build_button_utterance(Act.YES)
        if others and slot is profile.full_answer_slot:
            return self._build_text_utterance(Act.INFORM, *self._build_mentions([slot, *others]))
        if others and self._sample_bernoulli(profile.over_answer_rate):
            return self._build_text_utterance(Act.INFORM, *self._build_mentions([slot, others[0]]))
        mentions = self._build_mentions([slot])
        if slot in ENDPOINT_SLOTS and self._sample_bernoulli(profile.bare_answer_rate):
            return self._build_text_utterance(Act.VALUE, replace(mentions[0], slot=Slot.PLACE))
        has_button = slot is Slot.PASSENGERS and not self.goal[slot].children
        return (
            self._build_button_utterance(Act.VALUE, *mentions)
            if has_button
            else self._build_text_utterance(Act.VALUE, *mentions)
        )

    def _pick_place(self, slot: Slot, options: Sequence[str]) -> Utterance:
        place_mention = build_mention(self.goal, slot)
        is_offered = isinstance(place_mention.value, EntityCandidates) and place_mention.value.options[0] in options
        return (
            self._build_button_utterance(Act.VALUE, place_mention)
            if is_offered
            else self._build_text_utterance(Act.NO, place_mention)
        )

    def _review_offers(self, state: DialogueState) -> Utterance:
        assumed_slots = [Slot.DATE] if state.trip.date == state.assumed_dates else []
        if state.trip.passengers is None and self.goal.passengers != SINGLE_ADULT:
            assumed_slots += [] if self._sample_bernoulli(self.profile.missed_error_rate) else [Slot.PASSENGERS]
        if assumed_slots:
            return self._build_text_utterance(Act.INFORM, *self._build_mentions(assumed_slots))
        if self.will_change_goal:
            self.will_change_goal = False
            if self._sample_bernoulli(0.5):
                return self._change_goal_date()
            self.goal = replace(self.goal, destination=self._rng.choice(DESTINATIONS))
            return self._build_text_utterance(Act.INFORM, *self._build_mentions([Slot.DESTINATION]))
        unstated_slots = [slot for slot in CONSTRAINT_SLOTS if self.goal[slot] not in (None, state.trip[slot])]
        shown = get_focused_offers(state) if state.is_list_hidden else state.visible_offers
        suitable = filter_by_constraints(self.goal, shown, self._rates) if unstated_slots else shown
        if state.is_list_hidden and (suitable or not unstated_slots):
            is_rejected = not suitable or self._sample_bernoulli(RECOMMENDATION_REJECT_RATE)
            return self._build_button_utterance(Act.MORE if is_rejected else Act.YES)
        if not suitable:
            return self._build_text_utterance(Act.INFORM, *self._build_mentions(unstated_slots))
        number = state.page * PAGE_SIZE + state.visible_offers.index(suitable[0]) + 1
        return self._build_button_utterance(Act.CHOOSE, Mention(Slot.OFFER, number))

    def _answer_relaxation(self, relaxation: Action, state: DialogueState) -> Utterance:
        assert state.results is not None and state.trip.date is not None
        probability = RELAXATION_ACCEPT_RATES.get(relaxation, 1.0)
        goal = replace(self.goal, **dict.fromkeys(RELAXATIONS[relaxation]))
        if relaxation is Action.RELAX_DATE:
            day = state.results.relaxations[relaxation].legs[0].departs.date()
            probability **= abs((day - state.trip.date.first).days)
            goal = move_goal_date(goal, day)
        if goal != self.goal and not self._sample_bernoulli(probability):
            return self._build_button_utterance(Act.NO)
        self.goal = goal
        return self._build_button_utterance(Act.YES)

    def _relax_goal(self, trip: Trip) -> Utterance:
        self.goal = replace(self.goal, **dict.fromkeys(CONSTRAINT_SLOTS))
        if constraint_slots := [slot for slot in CONSTRAINT_SLOTS if trip[slot] is not None]:
            return self._build_text_utterance(Act.INFORM, *self._build_mentions(constraint_slots))
        return self._change_goal_date()

    def _change_goal_date(self) -> Utterance:
        self.goal = move_goal_date(self.goal, sample_date(self._rng))
        slots = (Slot.DATE, Slot.RETURN_DATE) if self.goal.return_date else (Slot.DATE,)
        return self._build_text_utterance(Act.INFORM, *self._build_mentions(slots))

    def _fill_form(self, state: DialogueState) -> Utterance:
        if state.last_action is Action.REQUEST_PHONE:
            return Utterance(SemanticFrame(Act.VALUE, (Mention(Slot.PHONE, PHONE),)), is_structured=True)
        names = tuple(Mention(Slot.NAME, NAMES[seat % len(NAMES)]) for seat in range(state.party.size))
        return Utterance(SemanticFrame(Act.VALUE, names), is_structured=True)

    def _build_mentions(self, slots: Iterable[Slot]) -> tuple[Mention, ...]:
        """With the day of departure comes the day of return, or at least that there is one."""
        mentions = {slot: build_mention(self.goal, slot) for slot in slots}
        if self.goal.return_date and Slot.DATE in mentions and Slot.RETURN_DATE not in mentions:
            exact = self._sample_bernoulli(0.5)
            mentions[Slot.RETURN_DATE] = (
                build_mention(self.goal, Slot.RETURN_DATE) if exact else Mention(Slot.ROUND_TRIP, True)
            )
        return tuple(mentions.values())

    def _build_text_utterance(self, act: Act, *mentions: Mention) -> Utterance:
        return Utterance(SemanticFrame(act, mentions))

    def _build_button_utterance(self, act: Act, *mentions: Mention) -> Utterance:
        """Answer by button with probability `button_rate`, and otherwise by text."""
        return Utterance(SemanticFrame(act, mentions), is_structured=self._sample_bernoulli(self.profile.button_rate))

    def _sample_bernoulli(self, probability: float) -> bool:
        return self._rng.random() < probability
