"""The dialogue context in which the model interprets a message."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

FILLED_NAMES = ("origin", "destination", "date", "return_date", "passengers", "booking")


class Phase(StrEnum):
    NO_TRIP = "no_trip"
    COLLECTING = "collecting"
    OFFERS = "offers"
    FORM = "form"
    FINAL = "final"
    BOOKED = "booked"


class Prompt(StrEnum):
    """What the bot has just asked."""

    NONE = "none"
    ORIGIN = "origin"
    DESTINATION = "destination"
    DATE = "date"
    PASSENGERS = "passengers"
    RETURN_DATE = "return_date"
    CHILD_AGES = "child_ages"
    HOURS = "hours"
    AIRPORT = "airport"
    CONFIRMATION = "confirmation"
    RELAXATION = "relaxation"
    CHANGE = "change"
    OFFER = "offer"
    NAME = "name"
    PHONE = "phone"
    BIRTH = "birth"
    GENDER = "gender"
    EMAIL = "email"
    HOLD = "hold"
    BOOKING = "booking"
    CANCELLATION = "cancellation"
    PERSON = "person"


class NluContext(Struct, frozen=True):
    """`filled` is a subset of `FILLED_NAMES`. The model ignores any other name."""

    phase: Phase
    prompt: Prompt = Prompt.NONE
    filled: frozenset[str] = frozenset()

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the context embeddings that the model sums."""
        return f"phase={self.phase}", f"prompt={self.prompt}", *(f"filled={name}" for name in sorted(self.filled))

    def __str__(self) -> str:
        return f"{self.phase}:{self.prompt}:{','.join(name for name in FILLED_NAMES if name in self.filled)}"


type Contexts = Sequence[NluContext | None]


def parse_context(text: str) -> NluContext:
    """Parse `phase:prompt:filled`, the inverse of `str(context)`. Raise `ValueError` for any other `text`."""
    if len(parts := text.split(":")) != 3:
        raise ValueError(f"a context must be phase:prompt:filled, got «{text}»")
    filled = frozenset(parts[2].replace(",", " ").split())
    if unknown := filled.difference(FILLED_NAMES):
        raise ValueError(f"filled must list some of {', '.join(FILLED_NAMES)}, got «{min(unknown)}»")
    return NluContext(Phase(parts[0]), Prompt(parts[1]), filled)
