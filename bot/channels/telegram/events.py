"""Conversion of Telegram messages to events."""

import re

from telegram import Message, Update, User
from telegram.ext.filters import StatusUpdate

from bot.messages import Attachment, SharedContact, Text, UnsupportedMedia

COMMAND_FOR = re.compile(r"(/\w+)@(\w+)")


def parse_message(message: Message, bot_user: User) -> Text | SharedContact | UnsupportedMedia | None:
    """Return None for service messages, other bots' messages, and group messages not addressed to `bot_user`."""
    # Anonymous administrators and channels write through a placeholder bot.
    if message.is_automatic_forward or (message.from_user and message.from_user.is_bot and not message.sender_chat):
        return None
    text = message.text if message.text is not None else message.caption
    quoted = message.reply_to_message
    is_addressed = message.chat.type == "private" or bool(
        quoted and quoted.from_user and quoted.from_user.id == bot_user.id
    )
    if is_addressed and (contact := message.contact):
        return SharedContact.from_card(contact.phone_number, contact.first_name, contact.last_name or "")
    if text is None:
        media = UnsupportedMedia(_get_media_kind(message), parse_attachment(message))
        return media if is_addressed and not is_service_message(message) else None
    if command := COMMAND_FOR.match(text):
        return (
            Text(command[1] + text[command.end() :])
            if command[2].lower() == (bot_user.username or "").lower()
            else None
        )
    text, mentions = re.subn(rf"(?<!\w)@{bot_user.username}\b,?", "", text, flags=re.IGNORECASE)
    extra = None if message.text is not None else _get_media_kind(message)
    if mentions:
        return Text(text.strip(), extra, parse_attachment(message))
    return Text(text, extra, parse_attachment(message)) if is_addressed or text.startswith("/") else None


def parse_attachment(message: Message) -> Attachment | None:
    """Return the document, or the largest size of the photo. An animation is also sent as a document."""
    if message.photo:
        return Attachment("photo", message.photo[-1].file_id)
    document = None if message.animation else message.document
    return Attachment("document", document.file_id, file_name=document.file_name) if document else None


def is_service_message(message: Message) -> bool:
    """Such as a pin or a new title. Content of an unknown kind is not one, so it gets a reply."""
    return bool(StatusUpdate.ALL.check_update(Update(0, message)))


def _get_media_kind(message: Message) -> str:
    if message.voice or message.video_note:
        return "voice"
    if message.photo:
        return "photo"
    return "sticker" if message.sticker else "other"
