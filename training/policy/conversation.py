"""One simulated dialogue, through the bot's own `advance_dialogue` and search."""

from functools import cache, lru_cache
from random import Random

from msgspec.structs import replace

from bot.bookings.search import FlightSearchService
from flights.airspace import load_shipped_airspace
from flights.demo import DemoSource
from flights.offers import Purpose
from flights.rates import load_shipped_rates
from flights.routes import RouteList
from nlu_engine.faq.entries import FaqMatch
from policies.actions import Action
from policies.acts import MessageEnd
from policies.commands import CreateHold
from policies.engine import Transition, advance_dialogue, resume_dialogue
from policies.queries import DescribeRoute, FindAnswer, ListRoutes, Query, ReadBookings, SearchOffers, SelectAction
from policies.route_facts import RouteFacts
from policies.selection.policy import Decision, Policy
from policies.state.dialogue import DialogueState
from policies.state.offers import Results
from policies.summary import build_nlu_context
from policies.turn import DialogueContext
from training.policy.error_model import ErrorModel
from training.policy.extended_user import ExtendedUser
from training.policy.goals import NOW
from training.policy.population import UserPopulation
from training.policy.reward import CORRECTION_REWARD, OUTCOME_REWARDS, TURN_REWARD, WASTED_SEARCH_REWARD, EpisodeOutcome
from training.policy.user import SimulatedUser, Utterance

SEARCH_CACHE_SIZE = 2048


@cache
def get_demo_search_service() -> FlightSearchService:
    return FlightSearchService(DemoSource(), load_shipped_airspace(), load_shipped_rates())


class Conversation:
    """Advances until the mask allows several actions. One seed gives every policy the same user and goal."""

    def __init__(self, population: UserPopulation, error_model: ErrorModel, seed: int, has_staff: bool = False) -> None:
        self._rng = Random(seed)
        self._error_model = error_model
        search_service = get_demo_search_service()
        self._context = DialogueContext(
            NOW, search_service.airspace, search_service.rates, contact="staff" if has_staff else None
        )
        self.user = (ExtendedUser if population.extension else SimulatedUser)(
            population, search_service.rates, self._rng
        )
        self.state = DialogueState()
        self.allowed: tuple[Action, ...] = ()
        self.outcome: EpisodeOutcome | None = None
        self.turn_count = 0
        self.reward = 0.0
        self._start_turn(self.user.build_opening())
        self._run_to_choice(None)

    def apply_action(self, action: Action) -> None:
        self._run_to_choice(Decision(action))

    def run_policy(self, policy: Policy) -> None:
        # The policy has a generator of its own, so that its draws do not change the user.
        rng = Random(0)
        while self.outcome is None:
            self.apply_action(policy.select_action(self.state, self.allowed, rng).action)

    def _run_to_choice(self, result: object) -> None:
        while self.outcome is None:
            step = resume_dialogue(self._steps, result)
            if isinstance(step, SelectAction):
                self.state, self.allowed = step.state, tuple(step.allowed)
                if len(step.allowed) > 1:
                    return
            if isinstance(step, Transition):
                self._finish_turn(step)
                result = None
            else:
                result = self._run_query(step)

    def _run_query(self, query: Query) -> object:
        match query:
            case SelectAction(_, (action,)):
                return Decision(action)
            case SearchOffers(trip, purpose):
                is_wasted = purpose is Purpose.ASKED and self.user.is_assumption_wrong(replace(self.state, trip=trip))
                self.reward += WASTED_SEARCH_REWARD * is_wasted
                return _search_offers(query)
            case DescribeRoute():
                return RouteFacts()
            case ListRoutes():
                return RouteList()
            case FindAnswer():
                return FaqMatch()
            case ReadBookings():
                return []
        return None

    def _start_turn(self, utterance: Utterance) -> None:
        frame = utterance.frame
        if not utterance.is_structured:
            frame = self._error_model.corrupt_frame(frame, self._rng, build_nlu_context(self.state))
        self._steps = advance_dialogue(self.state, frame, self._context)
        self.turn_count += 1
        self.reward += TURN_REWARD + CORRECTION_REWARD * utterance.is_correction

    def _finish_turn(self, transition: Transition) -> None:
        self.state = transition.state
        if any(isinstance(command, CreateHold) for command in transition.commands):
            response: Utterance | EpisodeOutcome = (
                EpisodeOutcome.WRONG_HOLD if self.user.find_incorrect_slots(self.state.trip) else EpisodeOutcome.SUCCESS
            )
        else:
            ends = (act for act in transition.system_acts if isinstance(act, MessageEnd))
            buttons = [button.data for end in ends for row in end.buttons for button in row]
            response = self.user.build_reply(self.state, buttons)
        if isinstance(response, EpisodeOutcome):
            self.outcome = response
            self.reward += OUTCOME_REWARDS[response]
        else:
            self._start_turn(response)


@lru_cache(SEARCH_CACHE_SIZE)
def _search_offers(query: SearchOffers) -> Results:
    """The demo source never awaits anything, so its search needs no event loop."""
    try:
        get_demo_search_service().search_trip(query.trip, NOW, query.purpose).send(None)
    except StopIteration as finished:
        results: Results = finished.value
        return results
    raise RuntimeError("the demo source awaited I/O")
