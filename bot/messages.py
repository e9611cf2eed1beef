"""The channel-independent input and output types of a turn."""

import re
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, Protocol

from msgspec import Struct

MAX_PAYLOAD_BYTES = 64


class Attachment(Struct, frozen=True, omit_defaults=True):
    """A file, given by Telegram's `file_id` or by its `content`."""

    kind: Literal["document", "photo"] = "document"
    file_id: str | None = None
    content: bytes | None = None
    file_name: str | None = None


class Text(Struct, frozen=True, tag="text"):
    """A text message. One that starts with `/` is a command, with no `@botname`."""

    text: str
    extra: str | None = None  # For staff: the kind of attachment that the text is a caption of, or "edited".
    attachment: Attachment | None = None


class ButtonCallback(Struct, frozen=True, tag="press"):
    payload: str


class UnsupportedMedia(Struct, frozen=True, tag="unreadable"):
    """A message with no text."""

    kind: str  # "voice", "photo", "sticker" or "other".
    attachment: Attachment | None = None  # Set for a photo and for a document.
    continues_album: bool = False  # The album's first file has had the reply.


class SharedContact(Struct, frozen=True, tag="contact"):
    """A contact card, which need not be the sender's own. `phone` is not validated."""

    phone: str
    given_name: str = ""
    surname: str = ""

    @classmethod
    def from_card(cls, phone: str, given_name: str = "", surname: str = "") -> SharedContact:
        """Restore the `+` that Telegram omits. No country code starts with 0, so a national `phone` is unchanged."""
        return cls(re.sub(r"^(?=[1-9])", "+", phone.strip()), given_name, surname)


class TimerEvent(Struct, frozen=True, tag="wake"):
    """The chat's timer, set by `TurnResult.timer_due_at`, is due."""


class HoldChanged(Struct, frozen=True, tag="hold_changed"):
    """Staff or an import changed one of the chat's bookings."""


class Effect(Struct, frozen=True):
    """A side effect. It is committed first and run afterwards, so a crash cannot repeat it under a new key."""

    key: str
    action: str
    slots: dict[str, Any]


class EffectDone(Struct, frozen=True, tag="effect_done"):
    key: str
    action: str
    result: dict[str, Any] | None  # None when every attempt failed.


class HandoffStep(StrEnum):
    CLAIM = "claim"
    SAY = "say"
    CORRECT = "correct"
    RELEASE = "release"
    STAFF_UNREACHABLE = "staff_unreachable"
    TRAVELLER_UNREACHABLE = "traveller_unreachable"


class Manager(Struct, frozen=True):
    id: int
    name: str


class HandoffEvent(Struct, frozen=True, tag="handoff"):
    """A manager's action in the staff chat, or a delivery failure. A traveller's input never creates one."""

    step: HandoffStep
    ticket: str | None = None  # None means whichever handoff is open.
    manager: Manager | None = None
    text: str = ""
    attachment: Attachment | None = None


UserEvent = Text | ButtonCallback | SharedContact | UnsupportedMedia
Event = UserEvent | TimerEvent | HoldChanged | EffectDone | HandoffEvent


def get_attachment(event: Event) -> Attachment | None:
    return event.attachment if isinstance(event, Text | UnsupportedMedia) else None


class Button(Struct, frozen=True):
    title: str
    payload: str  # At most `MAX_PAYLOAD_BYTES`, and 5 fewer to be tied to one member of a group.


class Invoice(Struct, frozen=True):
    title: str  # At most 32 characters.
    amount: Decimal
    currency: str


class Message(Struct, frozen=True):
    """Plain text, never markup, with rows of buttons."""

    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    # Title of a button that shares the user's contact. Telegram shows it in private chats, if `buttons` is empty.
    requests_contact: str | None = None
    attachment: Attachment | None = None  # `text` is its caption, and may be empty.
    invoice: Invoice | None = None  # For the booking `booking_code`. `text` describes it in at most 255 characters.
    booking_code: str | None = None  # Staff are notified if Telegram refuses the message.


class StaffButton(Struct, frozen=True):
    title: str
    step: HandoffStep
    ticket: str


class StaffNote(Struct, frozen=True):
    """Plain text for the staff chat. A reply to a note with a button is meant for the traveller."""

    text: str
    button: StaffButton | None = None
    attachment: Attachment | None = None
    booking_buttons: tuple[tuple[Button, ...], ...] = ()  # Instead of `button`, in a note on a booking.


class TurnResult(Struct, frozen=True):
    """Everything a turn changes. The store commits it in one step."""

    state: bytes
    messages: tuple[Message, ...] = ()
    effects: tuple[Effect, ...] = ()
    log: tuple[bytes, ...] = ()  # JSON lines for retraining; no names, texts or chat ids.
    timer_due_at: datetime | None = None  # The timer's due time. It replaces the previous one.
    is_forgotten: bool = False  # Erase the chat's state and log records instead of saving them.
    summary: dict[
        str, Any
    ] = {}  # `intent`, `actions`, `asks`, `trip` and `trace`, for middleware and channels. Not stored.
    staff_notes: tuple[StaffNote, ...] = ()
    is_handed_off: bool = False  # The chat is handed over, and the bot is silent.


class EventHandler(Protocol):
    """The dialogue as workers see it. State is opaque to them."""

    async def process_event(self, chat: str, state: bytes | None, event: Event, now: datetime) -> TurnResult: ...

    async def perform_effect(self, chat: str, effect: Effect, now: datetime) -> EffectDone:
        """Run a committed effect. Idempotent by `effect.key`. An exception causes a retry."""

    def render_notice(self, name: str) -> Message:
        """Render the runtime's fixed reply `name`, such as `too_fast`, `failed` or `edited`."""
