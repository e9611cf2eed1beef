"""The `reply_markup` of an outgoing message."""

from telegram import (
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    KeyboardButton,
    ReplyKeyboardMarkup,
    ReplyKeyboardRemove,
)

from bot.messages import Message

type Markup = InlineKeyboardMarkup | ReplyKeyboardMarkup | ReplyKeyboardRemove | None


def build_keyboard(message: Message, is_private: bool, has_contact_keyboard: bool) -> Markup:
    """Telegram allows one keyboard per message, and a contact request only in private chats."""
    if message.buttons:
        return InlineKeyboardMarkup(
            [[InlineKeyboardButton(key.title, callback_data=key.payload) for key in row] for row in message.buttons]
        )
    if message.requests_contact and is_private:
        button = KeyboardButton(message.requests_contact, request_contact=True)
        return ReplyKeyboardMarkup([[button]], resize_keyboard=True, one_time_keyboard=True)
    return ReplyKeyboardRemove() if has_contact_keyboard else None
