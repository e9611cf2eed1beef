"""What a turn asks of the outside before it can go on. Each docstring names the result."""

from collections.abc import Generator, Sequence
from enum import StrEnum
from typing import Any

from msgspec import Struct

from flights.offers import Purpose
from nlu_engine.prediction import NluPrediction
from policies.actions import Action
from policies.state.dialogue import DialogueState
from policies.state.trip import Trip


class SourceFailure(StrEnum):
    """The result of a flight query during an outage, which never means "no flights". The values name templates."""

    DOWN = "source_down"
    BUSY = "source_busy"


class SelectAction(Struct, frozen=True):
    """The policy's `Decision`."""

    state: DialogueState
    allowed: Sequence[Action]


class SearchOffers(Struct, frozen=True):
    """`Results` or a `SourceFailure`."""

    trip: Trip
    purpose: Purpose = Purpose.ASKED
    replaced_booking: str | None = None


class DescribeRoute(Struct, frozen=True):
    """`RouteFacts` or a `SourceFailure`."""

    trip: Trip


class ListRoutes(Struct, frozen=True):
    """A `RouteList`."""


class ReadBookings(Struct, frozen=True):
    """The chat's `BookingSummary` list, oldest first, ended ones included."""


class ForgetBookings(Struct, frozen=True):
    """Cancels the chat's holds and erases the user from its bookings. The `BookingSummary` of each that was live."""


class FindAnswer(Struct, frozen=True):
    """An `FaqMatch`."""

    prediction: NluPrediction
    is_operator_only: bool = False  # Skip the shipped entries.


class GetFaqEntry(Struct, frozen=True):
    """The `Entry` with this key, or None."""

    key: str


class RunOperatorAction(Struct, frozen=True):
    """A list of texts, each with its (title, payload) buttons, or None if the action failed."""

    name: str
    trip: Trip
    message: NluPrediction | str  # A prediction, or the text of a command.


class AnswerQuiz(Struct, frozen=True):
    """The best `Answer`, or None if `text` is no multiple-choice question."""

    text: str


type Query = (
    SelectAction
    | SearchOffers
    | DescribeRoute
    | ListRoutes
    | ReadBookings
    | ForgetBookings
    | FindAnswer
    | GetFaqEntry
    | RunOperatorAction
    | AnswerQuiz
)
type Steps[T = None] = Generator[Query, Any, T]
