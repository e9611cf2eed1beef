"""In a group, a button belongs to the member whose reply carried it. Its payload starts with that member's tag."""

import base64
import hashlib

from bot.messages import MAX_PAYLOAD_BYTES, Button

TAG_MARKER = "~"
TAG_LENGTH = 5

type Keyboard = tuple[tuple[Button, ...], ...]


def tag_buttons(rows: Keyboard, owner_id: int) -> Keyboard:
    """A payload too long for the tag stays untagged, as in release 0.1.0. The dialogue's own payloads all fit."""

    def tag_button(button: Button) -> Button:
        payload = _compute_tag(owner_id) + button.payload
        return Button(button.title, payload) if len(payload.encode()) <= MAX_PAYLOAD_BYTES else button

    return tuple(tuple(map(tag_button, row)) for row in rows)


def untag_payload(payload: str, user_id: int) -> str | None:
    """Return the dialogue's payload, or None if the button belongs to a member other than `user_id`."""
    if not payload.startswith(TAG_MARKER):
        return payload
    return payload[TAG_LENGTH:] if payload.startswith(_compute_tag(user_id)) else None


def _compute_tag(user_id: int) -> str:
    return TAG_MARKER + base64.urlsafe_b64encode(hashlib.blake2b(b"%d" % user_id, digest_size=3).digest()).decode()
