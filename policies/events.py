"""The inputs of a turn, after parsing."""

from msgspec import Struct

from flights.offers import Offer
from nlu_engine.frame import SemanticFrame
from policies.acts import SystemAct
from policies.callbacks import CallbackData
from policies.commands import SharedFile
from policies.state.bookings import BookingSummary


class SlashCommand(Struct, frozen=True):
    name: str
    text: str


class UnparsedMessage(Struct, frozen=True):
    """A message with no text that the model could take."""

    explanation: SystemAct


class FileReceived(Struct, frozen=True):
    """A photo or a document. If no flow takes it, `caption` is the turn's input."""

    file: SharedFile
    text: str
    caption: UserInput | None  # None for an album's further files, which get no reply of their own.


class SubmissionFailed(Struct, frozen=True):
    """A `SubmitToStaff` command was refused, or kept failing."""


class TimerFired(Struct, frozen=True):
    pass


class BookingsChanged(Struct, frozen=True):
    """Staff or an import changed one of the chat's bookings."""


class HoldCompleted(Struct, frozen=True):
    """`failure` names a template under `holds`, and is set whenever `booking` is not."""

    booking: BookingSummary | None = None
    failure: str | None = None
    repriced_offer: Offer | None = None


class CancellationCompleted(Struct, frozen=True):
    booking: BookingSummary | None  # None when the action kept failing.


class TravellersUpdated(Struct, frozen=True):
    booking: BookingSummary | None


type UserInput = SemanticFrame | CallbackData | SlashCommand | UnparsedMessage
type SystemEvent = (
    TimerFired | BookingsChanged | HoldCompleted | CancellationCompleted | TravellersUpdated | SubmissionFailed
)
type DialogueInput = UserInput | FileReceived | SystemEvent
