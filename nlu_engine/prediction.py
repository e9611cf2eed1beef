"""The model's output for one message, in any domain."""

from enum import StrEnum

from msgspec import Struct

from nlu_engine.context import NluContext

NO_INTENT = "none"
DEFAULT_ACT = "inform"


class Polarity(StrEnum):
    AFFIRMED = "wanted"
    NEGATED = "rejected"
    CLEARED = "cleared"


class Scope(StrEnum):
    """What a span refers to: it sets the trip, identifies an offer or a booking, or is only mentioned."""

    TRIP = "trip"
    OFFER = "offer"
    BOOKING = "booking"
    MENTIONED = "mentioned"


class Span(Struct, frozen=True):
    """`start` and `end` index the text as typed; `text` is the same tokens after normalization."""

    start: int
    end: int
    slot: str
    text: str
    confidence: float = 1.0
    polarity: Polarity = Polarity.AFFIRMED
    scope: Scope = Scope.TRIP


class Token(Struct, frozen=True):
    """`start` and `end` index the text as typed; `text` is the normalized spelling."""

    start: int
    end: int
    text: str


class Tagging(Struct, frozen=True):
    """A less probable labelling of the whole message."""

    spans: tuple[Span, ...]
    probability: float


class NluPrediction(Struct, frozen=True):
    text: str
    words: tuple[Token, ...]
    intents: tuple[tuple[str, float], ...]  # Most probable first.
    acts: tuple[tuple[str, float], ...]  # The active acts, most probable first. Never empty.
    spans: tuple[Span, ...]
    act_probabilities: dict[str, float] = {}  # Of every act, active or not.
    context: NluContext | None = None  # As the caller passed it.
    alternatives: tuple[Tagging, ...] = ()

    @property
    def intent(self) -> str:
        return self.intents[0][0]

    @property
    def act(self) -> str:
        return self.acts[0][0]

    @property
    def act_confidence(self) -> float:
        return self.acts[0][1]
