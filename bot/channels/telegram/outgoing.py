"""Outbox items and their encoding."""

import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.channels.telegram.booking_jobs import DeliveryFailure, build_job_message
from bot.channels.telegram.ownership import tag_buttons
from bot.channels.telegram.splitting import attach_file, split_text
from bot.messages import Message
from bot.store.base import DAY, QueueMessage
from common.versioning import VersionedFormat

CALLBACK_LIFETIME_SECONDS = 150


class Address(Struct, frozen=True, array_like=True):
    chat_id: int
    topic: int | None = None
    reply_to: int | None = None  # In a group, this shows whose trip a reply is about.


class Reply(Struct, frozen=True, tag="reply"):
    chat: str | None  # The queue that receives `BotBlocked` if the send gets a 403.
    address: Address
    message: Message
    expires: float
    if_refused: QueueMessage | None = None


class CallbackAnswer(Struct, frozen=True, tag="press_answer"):
    query_id: str
    expires: float
    text: str | None = None  # Shown only to the user who pressed.


OUTBOX_FORMAT = VersionedFormat[Reply | CallbackAnswer](
    "the outbox item", Reply | CallbackAnswer, serialization="msgpack"
)


def build_outbox_messages(
    chat: str, address: bytes, messages: Sequence[Message], is_background: bool
) -> list[QueueMessage]:
    recipient = msgspec.msgpack.decode(address, type=Address)
    namespace, _, _, user_id, _ = chat.split(":")
    queue_messages, partition = [], None if recipient.chat_id > 0 else user_id
    for message in messages:
        *pieces, last = attach_file(split_text(message.text), message.attachment) or [Message("")]
        buttons = message.buttons if recipient.chat_id > 0 else tag_buttons(message.buttons, int(user_id))
        pieces.append(replace(message, text=last.text, buttons=buttons))
        failure = DeliveryFailure(message.booking_code, message.invoice is not None) if message.booking_code else None
        on_refusal = build_job_message(namespace, failure) if failure else None
        replies = (Reply(chat, recipient, piece, time.time() + DAY, on_refusal) for piece in pieces)
        queue_messages += [
            build_outbox_message(namespace, reply, is_background, partition)
            for reply in replies
            if reply.message.text or reply.message.attachment
        ]
    return queue_messages


def build_outbox_message(
    namespace: str, reply: Reply, is_background: bool = False, partition: str | None = None
) -> QueueMessage:
    """Each Telegram chat has one outbox, or one per `partition`. Partitions take turns at the chat's rate limit."""
    queue = f"{namespace}:outbox:{reply.address.chat_id}" + (f":{partition}" if partition else "")
    return QueueMessage(queue, OUTBOX_FORMAT.encode(reply), is_background)


def build_callback_answer(namespace: str, query_id: str, text: str | None = None) -> QueueMessage:
    """In an outbox of its own, so that the button's spinner waits for no turn and no other message."""
    answer = CallbackAnswer(query_id, time.time() + CALLBACK_LIFETIME_SECONDS, text)
    return QueueMessage(f"{namespace}:outbox:press-{query_id}", OUTBOX_FORMAT.encode(answer))
