"""A simulated user who also asks about offers, objects to prices, pauses, undoes, edits the form and digresses."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from flights.rates import Rates
from nlu_engine.frame import Act, EntityCandidates, Mention, SemanticFrame, Slot
from nlu_engine.grammars.dates import DatePhrase
from nlu_engine.prediction import Scope
from nlu_engine.values import DateRange
from policies.actions import REQUESTS, SUGGESTIONS, Action
from policies.callbacks import CallbackData
from policies.flows.buttons import AnswerType, build_answer_frame
from policies.state.dialogue import DialogueState
from policies.state.offers import describe_exactly
from policies.state.trip import Trip
from training.policy.goals import TODAY, build_mention, move_goal_date
from training.policy.population import UserPopulation
from training.policy.reward import EpisodeOutcome
from training.policy.user import SimulatedUser, Utterance

OFFER_QUESTIONS = (Act.ASK_BAGGAGE, Act.ASK_ARRIVAL, Act.ASK_AIRPORT, Act.ASK_REFUND)
CORRECTED_PHONE = "+380671112233"
# The probability that a user who objects to the price takes each suggestion. All are assumed.
SUGGESTION_ACCEPT_RATES = {
    Action.SUGGEST_DAY: 0.5,
    Action.SUGGEST_AIRPORT: 0.35,
    Action.SUGGEST_WATCH: 0.5,
    Action.SUGGEST_MANAGER: 0.5,
}
UNPERSUADED_STAY_RATE = 0.5  # Of booking although no suggestion was taken.


class ExtendedUser(SimulatedUser):
    """A message of their own accord costs a turn of reward, and none of the turn budget."""

    def __init__(self, population: UserPopulation, rates: Rates, rng: Random) -> None:
        super().__init__(population, rates, rng)
        assert population.extension is not None
        self._extension = extension = population.extension
        self.is_date_flexible = self._sample_bernoulli(extension.flexible_date_rate)
        self.has_price_objection = self._sample_bernoulli(extension.price_objection_rate)
        self._will_edit_form = self._sample_bernoulli(extension.form_edit_rate)
        self._echo_cost = rng.uniform(*extension.echo_cost)
        self._question_rate = extension.offer_question_rate
        self._previous_goal: Trip | None = None
        self._awaits_suggestion = False
        self._buttons: Sequence[CallbackData] = ()

    def build_reply(self, state: DialogueState, buttons: Sequence[CallbackData] = ()) -> Utterance | EpisodeOutcome:
        self._buttons = buttons
        if self._awaits_suggestion and (reply := self._answer_suggestion(state)):
            return reply
        if state.last_action in REQUESTS and state.changed_slots and not state.is_echo_omitted:
            self.turn_budget -= self._echo_cost
        if not self.find_incorrect_slots(state.trip) and (initiative := self._take_initiative(state)):
            return initiative
        return super().build_reply(state, buttons)

    def is_assumption_wrong(self, state: DialogueState) -> bool:
        if self.is_date_flexible and state.trip.date == state.assumed_dates:
            state = replace(state, trip=replace(state.trip, date=self.goal.date))
        return super().is_assumption_wrong(state)

    def _take_initiative(self, state: DialogueState) -> Utterance | None:
        if self._sample_bernoulli(self._extension.digression_rate):
            return self._build_text_utterance(Act.REMARK)
        if state.pending_action is Action.CONFIRM_HOLD and self._will_edit_form:
            self._will_edit_form = False
            frame = SemanticFrame(Act.EDIT_PASSENGER, (Mention(Slot.PHONE, CORRECTED_PHONE),))
            return Utterance(frame, is_structured=True)
        if state.pending_action is not Action.SHOW_OFFERS or not state.visible_offers:
            return None
        if self._previous_goal:
            self.goal, self._previous_goal = self._previous_goal, None
            return self._build_text_utterance(Act.UNDO)
        if self._sample_bernoulli(self._question_rate):
            self._question_rate = self._extension.follow_up_question_rate
            offer = Mention(Slot.OFFER, self._rng.randrange(len(state.visible_offers)) + 1, scope=Scope.OFFER)
            return self._build_text_utterance(
                self._rng.choice(OFFER_QUESTIONS), *(() if state.is_list_hidden else (offer,))
            )
        if self.has_price_objection:
            self.has_price_objection, self._awaits_suggestion = False, True
            return self._build_text_utterance(self._rng.choice((Act.TOO_EXPENSIVE, Act.PAUSE)))
        return None

    def _answer_suggestion(self, state: DialogueState) -> Utterance | EpisodeOutcome | None:
        """Return None to go on with the booking."""
        self._awaits_suggestion, action = False, state.last_action
        frames = [build_answer_frame(data, state) for data in self._buttons if data.type == AnswerType.SET]
        if action in (Action.SUGGEST_DAY, Action.SUGGEST_AIRPORT) and not frames:
            action = Action.SUGGEST_WATCH  # Nothing cheaper was found.
        if action in SUGGESTIONS and self._sample_bernoulli(SUGGESTION_ACCEPT_RATES[action]):
            if not (frames and frames[0]):
                return EpisodeOutcome.HANDED_OVER if action is Action.SUGGEST_MANAGER else EpisodeOutcome.WATCHING
            match frames[0].mentions[0].value:
                case EntityCandidates((code,)):
                    self.goal = replace(self.goal, origin=code)
                case DatePhrase() as phrase if isinstance(days := phrase.resolve_departure(TODAY), DateRange):
                    self.goal = move_goal_date(self.goal, days.first)
            return Utterance(frames[0], is_structured=True)
        return None if self._sample_bernoulli(UNPERSUADED_STAY_RATE) else EpisodeOutcome.ABANDONED

    def _inform_slot(self, slot: Slot, state: DialogueState) -> Utterance:
        frame = SemanticFrame(Act.VALUE, (build_mention(self.goal, slot),))
        is_on_button = any(data.argument == f"{slot}={self.goal[slot]}" for data in self._buttons)
        if is_on_button and self._sample_bernoulli(self.profile.button_rate):
            return Utterance(frame, is_structured=True)
        return super()._inform_slot(slot, state)

    def _review_offers(self, state: DialogueState) -> Utterance:
        if self.is_date_flexible and state.trip.date == state.assumed_dates and not self.goal.return_date:
            self.goal = replace(self.goal, date=describe_exactly(state.offers[0]).dates)
            return self._build_button_utterance(Act.CHOOSE, Mention(Slot.OFFER, 1))
        goal, will_change_goal = self.goal, self.will_change_goal
        utterance = super()._review_offers(state)
        if will_change_goal and self.goal != goal and self._sample_bernoulli(self._extension.undo_rate):
            self._previous_goal = goal
        return utterance
