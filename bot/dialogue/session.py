"""Everything that is stored of a chat between its turns."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct, field

from bot.handoff.records import Handoff, Transcript
from common.versioning import Document, VersionedFormat
from policies.actions import FORM_ACTIONS
from policies.selection.records import Stage
from policies.state.bookings import BookingStatus
from policies.state.dialogue import DialogueState
from policies.tracking.reuse import split_names


class Episode(Struct, frozen=True):
    id: str
    stage: Stage = Stage.ASKING


class SessionState(Struct, omit_defaults=True):
    version: int
    last_message_time: datetime = field(name="seen")
    dialogue: DialogueState
    slots: dict[str, Any] = {}  # Set by the operator's actions.
    reply_count: int = field(default=0, name="replies")
    episode: Episode | None = None
    unrated_episode: str | None = field(default=None, name="unrated")  # Of the last hold, until it gets a rating.
    unpaid_episodes: dict[str, str] = {}  # By booking code, while the booking is live.
    transcript: Transcript | None = None  # Only where there is a staff chat to read it.
    handoff: Handoff | None = None

    @property
    def is_booking(self) -> bool:
        """From the selection of an offer, even one since dropped, until the hold is confirmed or over."""
        has_selected = self.dialogue.selected_offer is not None or (self.episode and self.episode.stage is Stage.CHOSE)
        return has_selected or any(each.status is BookingStatus.HELD for each in self.dialogue.bookings.values())


def _migrate_to_flow_stack(session: Document) -> Document:
    """Version 2 keeps the state of every flow in `dialogue`, open prompts on one stack, and names in two parts."""
    dialogue = session["dialogue"]
    moved_keys = {
        "followed": "bookings",
        "agreed_to": "approved_prompt_key",
        "watches": "watches",
        "wants_watch": "is_watch_requested",
        "next_check": "next_watch_check",
    }
    dialogue |= {new_key: session.pop(old_key) for old_key, new_key in moved_keys.items() if old_key in session}
    dialogue["passengers"] = msgspec.to_builtins(split_names(dialogue.pop("names", ())))
    stack = dialogue["stack"] = []
    if action := dialogue.pop("question", None):
        stack.append({"flow": "booking" if action in FORM_ACTIONS else "search", "action": action})
    if code := session.pop("cancelling", None):
        stack.append({"flow": "booking_changes", "prompt": "cancellation", "subject": code})
    if session.pop("offering_person", False):
        stack.append({"flow": "handoff", "prompt": "person"})
    return session


# JSON, because MessagePack would drop the UTC offsets of flight times.
SESSION_FORMAT = VersionedFormat("the chat state", SessionState, [_migrate_to_flow_stack])
encode_session = msgspec.json.Encoder().encode


def decode_session(stored: bytes | None, now: datetime) -> SessionState:
    if stored is None:
        # Starting from the clock keeps buttons from before an erased or expired state stale.
        return SessionState(SESSION_FORMAT.version, now, DialogueState(revision=int(now.timestamp())))
    return SESSION_FORMAT.decode(stored)
