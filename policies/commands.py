"""What a turn leaves to be committed with its state: writes, and the records of the decision log."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from flights.offers import Offer
from flights.source import Travellers
from policies.actions import Action
from policies.selection.policy import Decision
from policies.selection.records import Ending
from policies.state.bookings import BookingSummary
from policies.state.dialogue import DialogueState
from policies.state.trip import Trip


class CreateHold(Struct, frozen=True):
    offer: Offer
    trip: Trip
    travellers: Travellers
    replaced_booking: str | None = None


class CancelBooking(Struct, frozen=True):
    code: str


class CorrectTravellers(Struct, frozen=True):
    code: str
    travellers: Travellers


class SharedFile(Struct, frozen=True):
    kind: str  # "photo" or "document".
    file_id: str


class Submission(StrEnum):
    RECEIPT = "receipt"
    REQUEST = "request"
    WITHDRAWAL = "withdrawal"  # Of the requests of one kind.
    NOTE = "note"  # Any other file, with its caption.


class SubmitToStaff(Struct, frozen=True):
    code: str
    submission: Submission
    text: str = ""
    file: SharedFile | None = None
    kind: str = ""  # A `RequestKind`.


class OpenHandoff(Struct, frozen=True):
    bookings: Sequence[BookingSummary]


class ForgetChat(Struct, frozen=True):
    has_pending_hold: bool


class LogDecision(Struct, frozen=True):
    state: DialogueState
    allowed: Sequence[Action]
    decision: Decision


class LogEpisodeEnd(Struct, frozen=True):
    ending: Ending
    state: DialogueState  # The episode's last.
    booking_code: str | None = None  # Links a later payment to the episode, and is not logged.


class LogRating(Struct, frozen=True):
    is_positive: bool


class LogUnansweredQuestion(Struct, frozen=True):
    pass


class ProposeExample(Struct, frozen=True):
    """The user asked `question`, then pressed the suggestion of an agency's FAQ entry."""

    entry_key: str
    question: str


type Command = (
    CreateHold
    | CancelBooking
    | CorrectTravellers
    | SubmitToStaff
    | OpenHandoff
    | ForgetChat
    | LogDecision
    | LogEpisodeEnd
    | LogRating
    | LogUnansweredQuestion
    | ProposeExample
)
