"""Simulated users' parameters. docs/policy.md says which numbers come from corpora and which are assumed."""

from dataclasses import dataclass, replace
from random import Random

from nlu_engine.frame import Slot

Range = tuple[float, float]


@dataclass(frozen=True, slots=True)
class UserProfile:
    """One user's parameters. Each rate is a probability."""

    turn_budget: float  # Messages before the user abandons the dialogue. A correction counts twice.
    opening_slot_rate: float  # Of each field being in the first message.
    over_answer_rate: float  # Of an answer bringing another field along.
    bare_answer_rate: float  # «Краків» and not «з Кракова».
    missed_error_rate: float  # Of missing a wrong value that the bot confirms implicitly.
    button_rate: float  # Of using a button where there is one.
    goal_change_rate: float
    full_answer_slot: Slot | None

    @property
    def open_answer_rate(self) -> float:
        """Of giving each further field that an open question names. It is 1 in SGD; terse users give half."""
        return (1 + self.opening_slot_rate) / 2


@dataclass(frozen=True, slots=True)
class Extension:
    """The probabilities of what an `ExtendedUser` does beyond answering."""

    offer_question_rate: float = 0.38  # 636 of 1,664 replies to an offer in SGD.
    follow_up_question_rate: float = 0.13  # 123 of 971 replies to an answer in SGD.
    form_edit_rate: float = 0.19  # 100 of 517 replies to the final confirmation in SGD.
    digression_rate: float = 0.037  # 128 of 3,449 messages in MultiDoGO.
    undo_rate: float = 0.3  # After a change of goal.
    price_objection_rate: float = 0.2  # Of saying «дорого» or pausing at the offers.
    flexible_date_rate: float = 0.2  # Of accepting the cheapest day when the bot assumes the dates.
    echo_cost: Range = (0.0, 0.5)  # The turn budget that reading an echo uses.


@dataclass(frozen=True, slots=True)
class UserPopulation:
    """The ranges that `UserProfile` fields are sampled from."""

    turn_budget: Range = (12, 20)
    opening_slot_rate: Range = (0.1, 0.9)
    over_answer_rate: Range = (0.18, 0.38)
    bare_answer_rate: Range = (0.8, 0.96)
    missed_error_rate: Range = (0.1, 0.7)
    button_rate: Range = (0.0, 0.6)
    goal_change_rate: float = 0.12
    full_answer_slot: Slot | None = None  # A request for this slot is answered with every missing slot.
    extension: Extension | None = None

    def sample_profile(self, rng: Random) -> UserProfile:
        return UserProfile(
            turn_budget=rng.uniform(*self.turn_budget),
            opening_slot_rate=rng.uniform(*self.opening_slot_rate),
            over_answer_rate=rng.uniform(*self.over_answer_rate),
            bare_answer_rate=rng.uniform(*self.bare_answer_rate),
            missed_error_rate=rng.uniform(*self.missed_error_rate),
            button_rate=rng.uniform(*self.button_rate),
            goal_change_rate=self.goal_change_rate,
            full_answer_slot=self.full_answer_slot,
        )


TRAINING_POPULATION = UserPopulation()
HELD_OUT_POPULATION = UserPopulation(
    turn_budget=(11, 23),
    opening_slot_rate=(0.0, 1.0),
    over_answer_rate=(0.1, 0.5),
    bare_answer_rate=(0.6, 1.0),
    missed_error_rate=(0.15, 0.75),
    button_rate=(0.0, 0.5),
    goal_change_rate=0.15,
)
EXTENDED_TRAINING_POPULATION = replace(TRAINING_POPULATION, extension=Extension())
EXTENDED_HELD_OUT_POPULATION = replace(HELD_OUT_POPULATION, extension=Extension())
