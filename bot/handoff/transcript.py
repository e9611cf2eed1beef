"""The recent conversation as plain text."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.handoff.records import Transcript
from bot.messages import (
    Attachment,
    ButtonCallback,
    Message,
    SharedContact,
    Text,
    UnsupportedMedia,
    UserEvent,
    get_attachment,
)
from bot.nlg.renderer import Renderer
from nlu_engine.resolvers.travel_documents import mask_passport_numbers

MAX_TRANSCRIPT_LENGTH = 7000
MAX_TITLE_COUNT = 40
MAX_ENTRY_LENGTH = 4200  # Any one Telegram message fits, with its speaker.


def describe_event(renderer: Renderer, transcript: Transcript, event: UserEvent) -> str:
    """What the traveller did, in words."""
    if attachment := get_attachment(event):
        return f"{describe_attachment(renderer, attachment)} {event.text if isinstance(event, Text) else ''}".strip()
    if isinstance(event, UnsupportedMedia):
        return renderer.render_template(f"staff.extra.{event.kind}")
    if isinstance(event, SharedContact):
        return f"{event.given_name} {event.surname} {event.phone}".strip()
    if isinstance(event, ButtonCallback):
        title = transcript.titles.get(event.payload)
        return (
            renderer.render_template("staff.pressed", text=title)
            if title
            else renderer.render_template("staff.pressed_old")
        )
    return f"{renderer.render_template(f'staff.extra.{event.extra}')} {event.text}" if event.extra else event.text


def describe_attachment(renderer: Renderer, attachment: Attachment) -> str:
    return renderer.render_template(f"staff.extra.{attachment.kind}")


def append_entry(transcript: Transcript, speaker: str, text: str) -> Transcript:
    """The oldest entries make room. Further lines are indented, so that none passes for another speaker's."""
    entry = f"{speaker}: " + "\n   ".join(filter(str.strip, mask_passport_numbers(text).splitlines()))
    entries = [*transcript.entries, entry if len(entry) <= MAX_ENTRY_LENGTH else entry[: MAX_ENTRY_LENGTH - 1] + "…"]
    excess = sum(map(len, entries)) - MAX_TRANSCRIPT_LENGTH
    while excess > 0:
        excess -= len(entries.pop(0))
    return replace(transcript, entries=tuple(entries))


def append_messages(transcript: Transcript, speaker: str, messages: Sequence[Message]) -> Transcript:
    titles = dict(transcript.titles)
    for message in messages:
        transcript = append_entry(transcript, speaker, message.text)
        titles.update((button.payload, button.title) for row in message.buttons for button in row)
    return replace(transcript, titles=dict(list(titles.items())[-MAX_TITLE_COUNT:]))
